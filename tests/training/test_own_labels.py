"""Tags, features and relations other than UD's are learned, predicted and scored as they are."""

import json

import pytest

import tiny
import treeling
from support import assert_refused, run_cli, with_cells
from treeling import corpus

RELATIONS = {"root": "Pred", "nsubj": "comp:subj", "obj": "comp:obj@x", "punct": "root"}


def renamed(_, cells):
    cells[3] = cells[3].lower()[::-1]
    cells[5] = cells[5].replace("=", ".").lower()
    cells[7] = RELATIONS.get(cells[7], f"mod:{cells[7][::-1].upper()}")


def used(sentences, column):
    return {cell for sentence in sentences for cell in getattr(sentence, column)}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "own.conllu"
    path.write_text(with_cells(tiny.TRAIN.read_text("utf-8"), renamed), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def own_parser(train, model, own, tmp_path_factory):
    """A model that began as one of UD, and has hardly been trained since."""
    folder = tmp_path_factory.mktemp("own") / "model"
    settings = {"training.start": str(model), "training.steps": 1, "training.learning_rate": 1e-6}
    train(own, folder, settings=settings, labels="own", dev=own)
    return treeling.load(folder)


def test_the_refusal_names_the_option(own, tmp_path):
    assert_refused(run_cli("train", own, "-o", tmp_path / "model"), "--labels own")
    assert_refused(run_cli("audit", own), "--labels own")


def test_the_starting_models_labels_are_carried_over_and_never_predicted(own_parser, own):
    gold, labels = list(corpus.read(own)), own_parser.model.network.vocabulary.labels
    assert {*labels["upos"]} == used(gold, "upos")
    assert {*labels["deprels"], "Pred"} == used(gold, "deprels")
    parsed = list(own_parser.annotate(gold))
    assert all(each.deprels[each.heads.index(0)] == "Pred" for each in parsed)
    scores = treeling.evaluate(gold, parsed, labels="own")
    assert min(scores["UPOS"], scores["LAS"]) > 70


def test_keep_knows_the_users_root(own_parser, own):
    gold = list(corpus.read(own))
    assert [*map(str, own_parser.annotate(gold, keep=True))] == [*map(str, gold)]
    given = corpus.from_words(["Иван", "пие", "."], 1).annotated(deprels=["root", "_", "Pred"])
    [parsed] = own_parser.annotate([given], keep=True)
    assert (parsed.heads[2], parsed.deprels[0]) == (0, "root")


def test_keep_under_a_model_of_ud_names_the_option(parser, own):
    with pytest.raises(treeling.InputError, match="--labels own"):
        list(parser.annotate(corpus.read(own), keep=True))


def test_a_student_has_its_teachers_labels(own_parser, own, raw):
    settings = {"training.steps": 2, "raw.words": 100}
    student = treeling.distill(raw, own_parser, treebanks=own, settings=settings)
    gold = list(corpus.read(own))
    assert used(student.annotate(gold), "deprels") <= used(gold, "deprels")


def test_crossval_takes_the_option(own, encoder):
    options = ["-k", 2, "--encoder", encoder, *tiny.set_options(steps=2), "--json"]
    spreads = json.loads(run_cli("crossval", own, "--labels", "own", *options).stdout)
    assert ("LAS" in spreads, "CLAS" in spreads) == (True, False)


def test_labels_are_scored_whole(tmp_path):
    words = corpus.from_words(["a", "b"], 1).annotated(upos=["n", "v"], heads=[2, 0])
    gold = words.annotated(deprels=["comp:obj", "root"], feats=["erg|pl", "a|b"])
    system = words.annotated(deprels=["comp:obl", "root"], feats=["erg|sg", "b|a"])
    corpus.write([gold], path := tmp_path / "gold.conllu")
    official = run_cli("evaluate", path, "-", "--json", stdin=str(system))
    assert (json.loads(official.stdout)["LAS"], "--labels own" in official.stderr) == (100, True)
    options = ["--labels", "own", "--details", "--json"]
    whole = json.loads(run_cli("evaluate", path, "-", *options, stdin=str(system)).stdout)
    assert (whole["LAS"], whole["UFeats"], "comp:obl" in whole["relations"]) == (50, 50, True)
    assert "✗" in run_cli("view", "-", "--gold", path, "--labels", "own", stdin=str(system)).stdout
