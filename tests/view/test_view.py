from xml.etree import ElementTree

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
from support import assert_refused, run_cli
from treeling import corpus, view
from treeling.corpus.confidence import with_confidence
from treeling.view.svg import GOLD, WRONG, draw_svg
from treeling.view.terminal import draw_text
from treeling.view.trees import tree_of

FIRST = next(corpus.read(tiny.TRAIN))


def drawn(tmp_path, sentences, suffix, **options):
    view.draw(sentences, tmp_path / f"out.{suffix}", **options)
    return (tmp_path / f"out.{suffix}").read_text(encoding="utf-8")


def texts(svg):
    return {each.text: each.attrib for each in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_words_hang_under_their_heads():
    assert run_cli("view", tiny.TRAIN, "--only", "train-1").stdout.split("\n")[:-2] == [
        "# train-1",
        "root  2 чете  (čete)  VERB",
        "├─ nsubj  1 Детето  (Deteto)  NOUN",
        "├─ obj  4 книга  (kniga)  NOUN",
        "│  └─ amod  3 нова  (nova)  ADJ",
        "└─ punct  5 .  PUNCT",
    ]
    assert_refused(run_cli("view", tiny.TRAIN, "--only", "nowhere"), "no sentence 'nowhere'")


@given(st.lists(st.none() | st.integers(0, 5), min_size=5, max_size=5))
def test_each_word_is_drawn_once_even_without_a_tree(heads):
    tree = tree_of(corpus.from_words(list("vwxyz"), 1).annotated(heads=heads), None)
    assert [draw_text(tree).count(word) for word in "vwxyz"] == [1] * 5
    assert set("vwxyz") <= set(texts(str(draw_svg(tree))))


@pytest.mark.parametrize(("words", "sign"), [("Ali keldi bügün", 1), ("BBC ئەلى كەلدى", -1)])
def test_words_run_in_the_direction_of_their_script(tmp_path, words, sign):
    found = texts(drawn(tmp_path, [corpus.from_words(words.split(), 1)], "svg"))
    places = [sign * float(found[word]["x"]) for word in words.split()]
    assert places == sorted(places)
    assert len(found) == 4 + 2 * (sign < 0)  # the words, a blank tag, and the romanisations


def test_confidence_is_shaded(tmp_path):
    sentence = with_confidence(FIRST, {"upos": [0.1, 1, 1, 1, None], "heads": [1, 1, 0.6, 1, 1]})
    assert "amod ▓60%  3" in drawn(tmp_path, [sentence], "txt")
    boxes = ElementTree.fromstring(drawn(tmp_path, [sentence], "svg")).findall(".//{*}rect")
    assert [box.get("fill-opacity") for box in boxes if box.get("fill") != "#fff"] == [
        "0.90",
        "0.40",
    ]


def test_a_comparison_shows_just_the_mistakes(tmp_path):
    system = FIRST.annotated(upos=["X", *FIRST.upos[1:]], heads=[2, 0, 2, 2, 2])
    marks = [
        line.partition("✗ ")[2]
        for line in drawn(tmp_path, [system], "txt", gold=[FIRST]).split("\n")
    ]
    assert [*filter(None, marks)] == ["gold: NOUN", "gold: amod of 4"]
    picture = drawn(tmp_path, [system], "svg", gold=[FIRST])
    assert (picture.count(f'stroke="{WRONG}"'), picture.count(f'stroke="{GOLD}"')) == (1, 1)
    recut = corpus.from_words(["Дете", "то", *FIRST.forms[1:]], 1).annotated(
        upos=["NOUN", "DET", *FIRST.upos[1:]],
        heads=[3, 1, 0, 5, 3, 3],
        deprels=["nsubj", "det", *FIRST.deprels[1:]],
    )
    text = drawn(tmp_path, [recut], "txt", gold=[FIRST])
    assert text.count("✗") == text.count("no such word") == 2


def test_markup_and_control_characters_stay_text(tmp_path):
    words = ["</text><script>x</script>", "&amp;", "\x1b[2J", "\u202eabc"]
    sentence = corpus.from_words(words, "<i>").annotated(upos=["<b>"] * 4)
    assert {*words[:2], r"\x1b[2J", r"\u202eabc", "<b>"} == set(
        texts(drawn(tmp_path, [sentence], "svg"))
    )
    assert not {"\x1b", "\u202e"} & set(drawn(tmp_path, [sentence], "txt"))
    assert not any(tag in drawn(tmp_path, [sentence], "html") for tag in ("<script", "<i>", "<b>"))


def test_parsed_sentences_draw_themselves(parser):
    several = parser.parse("Иван пие чай. " * 25)
    assert isinstance(several[0], conllu.TokenList)
    assert several[0] == conllu.parse(several[0].serialize())[0]
    assert several._repr_html_().count("<svg") == 20
    several[0][0]["form"] = "Петър"
    assert ">Петър</text>" in several[0]._repr_html_()
