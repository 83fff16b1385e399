"""Machine output is marked, until a person changes it."""

import pytest

import tiny
import treeling
from treeling import bigram, corpus
from treeling.augment import augment
from treeling.corpus.confidence import with_confidence
from treeling.corpus.drafts import (
    ARTIFICIAL,
    human_part,
    is_draft,
    with_draft_mark,
    without_draft_mark,
)
from treeling.translit import romanize_sentence

GOLD = next(corpus.read(tiny.TRAIN))
DRAFT = with_draft_mark(GOLD)


@pytest.mark.parametrize("column", ["lemmas", "upos", "xpos", "feats", "heads", "deprels"])
def test_a_correction_in_any_column_ends_a_draft(column):
    cells = [*getattr(DRAFT, column)[:-1], 1 if column == "heads" else "other"]
    corrected = DRAFT.annotated(**{column: cells})
    assert not is_draft(corrected)
    assert not is_draft(romanize_sentence(corrected))


def test_saving_in_an_editor_or_romanising_does_not():
    comments = (
        "".join(sorted(DRAFT.comments.splitlines(keepends=True))) + "# highlight tokens = 1\n"
    )
    resaved = str(DRAFT.annotated(comments=comments, misc=["A=b"] * len(DRAFT)))
    assert is_draft(corpus.from_text(resaved.replace("\n", "\r\n"), "conllu")[0])
    assert is_draft(romanize_sentence(DRAFT))
    assert not is_draft(without_draft_mark(DRAFT))


def test_a_sentence_of_augment_without_a_hash_is_a_draft():
    assert is_draft(GOLD.annotated(comments=f"{ARTIFICIAL}, self\n"))


def test_all_that_annotates_marks_its_output_once(parser, raw, tmp_path):
    augment(raw, parser, tmp_path / "augmented", sentences=2, read=5)
    table = bigram.fit([GOLD], iterations=0).table
    bigram.parse_file(table, tmp_path / "augmented", tmp_path / "bigram")
    for sentences in (
        map(corpus.as_sentence, parser.parse("Иван спи.")),
        parser.annotate([DRAFT]),
        treeling.select(raw, parser, sentences=2, pool=5),
        corpus.read(tmp_path / "augmented"),
        corpus.read(tmp_path / "bigram"),
    ):
        assert {(is_draft(s), s.comments.count("# draft")) for s in sentences} == {(True, 1)}


def test_keep_leaves_the_highlights_of_given_cells_to_the_annotator(parser):
    doubtful = dict.fromkeys(("upos", "heads", "deprels"), [0.1] * len(GOLD))
    edited = with_confidence(GOLD, doubtful).annotated(
        comments="# highlight tokens = 2\n", lemmas=["_"] * len(GOLD)
    )
    [filled] = parser.annotate([edited], keep=True, confidence=True)
    assert "_" not in filled.lemmas
    assert [line for line in filled.comments.split("\n") if "highlight" in line] == [
        "# highlight tokens = 2"
    ]


def test_the_mark_tells_a_persons_cells_from_the_models(parser):
    given = GOLD.annotated(lemmas=["_"] * len(GOLD), upos=["_", *GOLD.upos[1:]])
    [draft] = parser.annotate([given], keep=True)
    assert " filled LEMMA UPOS:1 " in draft.comments
    for later in (draft, *parser.annotate([draft], keep=True)):
        assert str(human_part(later)) == str(given)
    assert human_part(romanize_sentence(draft)).upos == given.upos


def test_a_treebank_stays_gold_where_a_model_only_added_lemmas(parser, encoder, tmp_path):
    bare = [each.annotated(lemmas=["_"] * len(each)) for each in corpus.read(tiny.TRAIN)]
    corpus.write(parser.annotate(bare, keep=True), path := tmp_path / "filled.conllu")
    scores = treeling.evaluate(path, tiny.TRAIN)
    assert (scores["LAS"], "Lemmas" in scores) == (100, False)
    settings = tiny.SETTINGS | {"training.steps": 2}
    spreads = treeling.crossval(path, 2, encoder=encoder, settings=settings)
    assert ("LAS" in spreads, "Lemmas" in spreads) == (True, False)
