from html import escape

import pytest

from support import EXAMPLES, run_cli
from treeling import corpus, view

STORY = EXAMPLES / "story-analysed.conllu"
FIRST = next(corpus.read(STORY))
ALWAYS = ["house-LOC", "‘A small girl slept in a house.’"]


@pytest.mark.parametrize("format", ["text", "svg", "html"])
def test_glosses_always_show_and_lemmas_and_features_on_request(format):
    lemma = "<duma>" if format == "text" else ">duma<"
    for option, asked in (("--lemmas", lemma), ("--features", "Case=Loc")):
        drawn = run_cli("view", STORY, "--only", FIRST.sent_id, "--format", format, option).stdout
        assert [drawn.count(text) for text in ALWAYS] == [1, 1]
        assert [text for text in (lemma, "Case=Loc") if text in drawn] == [asked]


def test_a_notebook_shows_them():
    plain = view.show(corpus.to_tokenlist(FIRST))._repr_html_()
    assert all(text in plain for text in ALWAYS)
    assert "Case=Loc" not in plain
    assert "Case=Loc" in view.show([FIRST], features=True)._repr_html_()


@pytest.mark.parametrize("suffix", ["svg", "html"])
@pytest.mark.parametrize("comment", ["text_en", "text[eng]", "translation"])
def test_markup_in_them_stays_text(comment, suffix, tmp_path):
    sentence = corpus.from_words(["sa"], "1").annotated(
        misc=["MGloss=<b>\\p"], lemmas=["<u>"], feats=["<s>"], comments=f"# {comment} = <i>\n"
    )
    view.draw([sentence], output := tmp_path / f"a.{suffix}", lemmas=True, features=True)
    drawn = output.read_text(encoding="utf-8")
    for markup in ("<b>|", "<u>", "<s>", "‘<i>’"):
        assert escape(markup) in drawn
        assert markup not in drawn
