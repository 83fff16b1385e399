"""`audit` finds slips, and its copy of their sentences leads back to the treebank."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny
import treeling
from support import assert_refused, run_cli, with_cells
from treeling import corpus
from treeling.auditing.faults import fault_findings, without_faults
from treeling.recipes import load_recipe
from treeling.training import folds
from treeling.training.data import read_annotated

CLEAN = tiny.TRAIN.read_text(encoding="utf-8")
LEARNED = {"training.steps": 60, "training.learning_rate": 0.02}
# By sentence, word and column.
SLIPS = {(1, "5", 3): "NOUN", (3, "3", 6): "2", (3, "1", 7): "nsbuj"}


def with_slips(slips):
    def plant(number, cells):
        for (sentence, word, column), value in slips.items():
            if (sentence, word) == (number, cells[0]):
                cells[column] = value

    return with_cells(CLEAN, plant)


@pytest.fixture
def treebank(tmp_path):
    (path := tmp_path / "mine.conllu").write_text(with_slips(SLIPS), encoding="utf-8")
    return path


@pytest.fixture
def options(encoder):
    return ["-k", 2, "--encoder", encoder, *tiny.set_options(steps=1)]


def test_planted_slips_come_first(treebank, encoder):
    options = ["-k", 2, "--encoder", encoder, *tiny.as_options(tiny.SETTINGS | LEARNED)]
    suspects = json.loads(run_cli("audit", treebank, *options, "--json", "--threshold", 0.1).stdout)
    assert {(each["line"], each["annotated"], each["suggested"]) for each in suspects[:4]} >= {
        (16, "NOUN", "PUNCT"),
        (30, "2", "4"),  # only the model can suggest a head
        (28, "nsbuj", "nsubj"),
    }
    assert min(each["confidence"] for each in suspects) >= 0.1


def test_the_highlighted_copy_is_merged_back_and_never_trained_on(treebank, options, tmp_path):
    command = ["audit", treebank, *options, "--highlight", copy := tmp_path / "check.conllu"]
    assert f"{treebank}:28: DEPREL is nsbuj, perhaps nsubj (100%)" in run_cli(*command).stdout
    [sentence] = [each for each in corpus.read(copy) if each.sent_id == "train-2"]
    assert "5" in corpus.to_tokenlist(sentence).metadata["highlight tokens"].split()
    assert run_cli(*command, "--threshold", 0.02).returncode == 0

    copy.write_text(copy.read_text("utf-8").replace("nsbuj", "nsubj"), encoding="utf-8")
    assert_refused(run_cli(*command), "would be lost")
    assert treeling.merge(treebank, copy, treebank).problems == []
    merged = treebank.read_text("utf-8").replace("# annotation = model-labelled\n", "")
    expected = with_slips({**SLIPS, (3, "1", 7): "nsubj"})
    assert merged == expected.replace("# annotation = model-labelled\n", "")
    assert len(read_annotated(load_recipe(), tmp_path).sentences) == CLEAN.count("\n\n")


def test_the_models_read_the_dictionary(treebank, encoder, tmp_path, monkeypatch):
    (table := tmp_path / "words.tsv").write_text("form\tupos\nкнига\tNOUN\n", encoding="utf-8")
    lexicons, fit = [], folds.fit_model

    def noting(*arguments):
        fitted = fit(*arguments)
        lexicons.append(treeling.Parser(fitted.model).featurizer.reader.lexicon)
        return fitted

    monkeypatch.setattr(folds, "fit_model", noting)
    settings = tiny.SETTINGS | {"training.steps": 1}
    treeling.audit(treebank, 2, encoder=encoder, settings=settings, lexicon=table)
    assert [each.lookup("книга")[0].upos for each in lexicons] == ["NOUN"] * 2


@pytest.mark.parametrize("blank", [(6, 7), (2, 3, 5), (7,)])
def test_blank_columns_are_no_findings(blank, encoder, tmp_path):
    def clear(_, cells):
        for column in blank:
            cells[column] = "_"

    (path := tmp_path / "some.conllu").write_text(with_cells(CLEAN, clear), encoding="utf-8")
    settings = tiny.SETTINGS | {"training.steps": 1}
    suspects = treeling.audit(path, 2, threshold=0, encoder=encoder, settings=settings)
    names = {2: "LEMMA", 3: "UPOS", 5: "FEATS", 6: "HEAD", 7: "DEPREL"}
    assert {each.column for each in suspects} == {names[at] for at in names if at not in blank}


CELLS = st.sampled_from(["0", "1", "2", "3", "9", "root", "obj", "x y", "_"])


@settings(max_examples=200)
@given(st.dictionaries(st.tuples(st.just(0), st.sampled_from("12345"), st.integers(2, 7)), CELLS))
def test_any_invalid_cells_are_findings_and_are_kept_out_of_training(slips):
    sentence = corpus.Sentence(with_slips(slips).partition("\n\n")[0] + "\n\n")
    assert without_faults(sentence, "ud").training_problems() == []
    assert bool(fault_findings([sentence], "ud")) == bool(sentence.training_problems())


def test_a_folders_dev_and_test_files_are_checked_too(treebank, options, tmp_path):
    treebank.rename(tmp_path / "x-ud-dev.conllu")
    corpus.write(corpus.read(tiny.TEST), tmp_path / "x-ud-train.conllu")
    assert "x-ud-dev.conllu:28: DEPREL is nsbuj" in run_cli("audit", tmp_path, *options).stdout


def test_a_rule_that_is_broken_throughout_is_named(options, tmp_path):
    (path := tmp_path / "habits.conllu").write_text(CLEAN.replace("nsubj", "advmod"), "utf-8")
    assert "often breaks UD's rule rel-upos-advmod" in run_cli("audit", path, *options).stderr
