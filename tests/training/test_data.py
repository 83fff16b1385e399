"""What `train` makes of incomplete and faulty treebanks."""

import os
import shutil

import pytest
import torch

import tiny
import treeling
from support import assert_refused, run_cli, with_cells
from treeling import corpus
from treeling.corpus.treebank_files import treebank_files
from treeling.model.labels import gold_labels

GOLD = tiny.TRAIN.read_text(encoding="utf-8")
COLUMNS = {"lemmas": 2, "upos": 3, "xpos": 4, "feats": 5, "heads": 6, "deprels": 7}
LEARN = {"training.steps": 120, "training.learning_rate": 0.02}


@pytest.fixture
def edited(tmp_path):
    def edited(change, name="edited.conllu"):
        (tmp_path / name).write_text(with_cells(GOLD, change), encoding="utf-8")
        return tmp_path / name

    return edited


def cells_of(parser, column):
    sentences = parser.annotate(corpus.read(tiny.TRAIN))
    return {cell for sentence in sentences for cell in getattr(sentence, column)}


@pytest.mark.parametrize(
    ("blank", "expected"),
    [
        (["lemmas"], {"lemmas": {"_"}}),
        (["upos"], {"upos": {"_"}}),
        (["feats"], {"feats": {"_"}}),
        (["deprels"], {"deprels": {"root", "dep"}}),
        (["heads", "deprels"], {"heads": {None}, "deprels": {"_"}}),
    ],
)
def test_a_blank_column_switches_its_head_off(train, edited, tmp_path, blank, expected):
    def erase(_, cells):
        for column in blank:
            cells[COLUMNS[column]] = "_"

    train(edited(erase), tmp_path / "model")
    parser = treeling.load(tmp_path / "model")
    assert {column: cells_of(parser, column) for column in expected} == expected


def test_blank_cells_are_not_learned(train, edited):
    def erase_most(number, cells):
        cells[4] = cells[3][:2]
        if (number + int(cells[0])) % 3:
            cells[2:8] = "_" * 6

    parser = train(edited(erase_most), settings=LEARN)
    for column in ("lemmas", "upos", "xpos", "deprels"):
        assert "_" not in cells_of(parser, column)
    scores = treeling.evaluate(tiny.TRAIN, parser.annotate(corpus.read(tiny.TRAIN)))
    assert min(scores["UPOS"], scores["UFeats"], scores["UAS"]) > 45


def test_blank_feats_are_a_label_only_on_annotated_words():
    sentence = corpus.from_words(list("abc"), 1).annotated(upos=["NOUN", "ADP", "_"])
    assert gold_labels(sentence, "feats") == [None] * 3
    sentence = sentence.annotated(feats=["Number=Sing,Dual|Case=Nom", "_", "_"])
    assert gold_labels(sentence, "feats") == ["Case=Nom|Number=Dual,Sing", "_", None]


def test_subtypes_and_xpos_are_learned(train, edited):
    def refine(_, cells):
        cells[4] = cells[3].lower()
        cells[7] = cells[7].replace("nsubj", "nsubj:own")

    parser = train(edited(refine), settings=LEARN)
    assert "nsubj:own" in cells_of(parser, "deprels")
    assert {"noun", "verb"} <= cells_of(parser, "xpos")


def test_ranges_empty_nodes_and_odd_forms_train(train, tmp_path):
    rows = ["1-2 Ab _ _ _ _ _ _ _ _", "1 # # X _ _ 0 root _ _", "1.1 e _ _ _ _ _ _ 1:dep _"]
    rows += ["2 _ _ X _ _ 1 dep _ _", "3 a~b a~b X _ _ 1 dep _ _", "", "1 x _ X _ _ 0 root _ _"]
    text = "\n".join(rows).replace(" ", "\t").replace("~", " ")
    (tmp_path / "odd.conllu").write_text(text)
    parsed = train(tmp_path / "odd.conllu").parse(["#", "_", "a b"])
    assert [token["lemma"] for token in parsed] == ["#", "_", "a b"]


def test_a_parsers_own_output_trains(train, parser, tmp_path):
    parser.parse_file(tiny.TRAIN.with_name("text.txt"), tmp_path / "parsed.conllu")
    assert "_" not in cells_of(train([tiny.TRAIN, tmp_path / "parsed.conllu"]), "lemmas")


def test_unannotated_sentences_change_nothing(train, edited):
    def erase(_, cells):
        cells[2:8] = "_" * 6

    blank = edited(erase)
    alone, mixed = (
        train(paths).model.network.state_dict() for paths in (tiny.TRAIN, [blank, tiny.TRAIN])
    )
    torch.testing.assert_close(alone, mixed, rtol=0, atol=0)
    with pytest.raises(treeling.InputError, match="no annotated sentence"):
        train(blank)


def test_all_problems_are_reported_before_anything_else(edited, tmp_path):
    def spoil(number, cells):
        if cells[0] == "1" and number < 3:
            column, value = [(6, "0"), (3, "Noun"), (6, "77")][number]
            cells[column] = value

    bad, dev = edited(spoil), edited(spoil, "dev.conllu")
    arguments = ["--dev", dev, "-o", tmp_path / "model", "--encoder", tmp_path / "absent"]
    places = ["edited.conllu", "dev.conllu", "line 12", "line 20"]
    assert_refused(run_cli("train", bad, *arguments), *places, "train-1", "Noun", "77")
    assert set(tmp_path.iterdir()) == {bad, dev}


@pytest.mark.parametrize(
    ("names", "trained_on"),
    [
        (["batch1", "dev", "test", "train"], ["train", "batch1"]),
        (["batch1", "test"], ["batch1"]),
        (["xx_a-ud-test", "not-to-release/source"], ["xx_a-ud-test"]),
        (["xx_a-ud-train", "xx_a-ud-test", "not-to-release/source"], ["xx_a-ud-train"]),
    ],
)
def test_a_folder_gives_all_that_is_not_held_out(tmp_path, names, trained_on):
    (tmp_path / "not-to-release").mkdir()
    for name in names:
        (tmp_path / f"{name}.conllu").touch()
    assert [path.stem for path in treebank_files(tmp_path, "train")] == trained_on


def test_a_watched_file_may_have_a_name_that_is_not_utf_8(train, tmp_path):
    watched = shutil.copy(tiny.TEST, tmp_path / os.fsdecode(b"caf\xe9.conllu"))
    train(output=tmp_path / "model", watch=watched, settings={"training.steps": 1})
    assert "caf" in (tmp_path / "model.history.jsonl").read_text("utf-8")
