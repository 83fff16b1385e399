"""Training that starts from a model: the starter, or the user's own."""

import pytest

import tiny
import treeling
from support import run_cli, violations, with_cells
from treeling import corpus
from treeling._util.hashes import digest
from treeling.model.folder import MODEL, STARTER
from treeling.model.labels import Vocabulary
from treeling.recipes import load_recipe
from treeling.training.warm_start import WarmStart

STILL = {"training.steps": 1, "training.learning_rate": 1e-9}


def changed(path, change):
    text = with_cells(tiny.TRAIN.read_text("utf-8"), lambda _, cells: change(cells))
    path.write_text(text, "utf-8")
    return path


def test_the_starter_is_small_credited_and_made_by_its_recipe():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) < 20e6
    assert "CC BY-SA 4.0" in (STARTER / "README.md").read_text("utf-8")
    shipped, recipe = MODEL.read(STARTER)[0].recipe, load_recipe("starter")
    for section in ("encoder", "spelling", "context", "heads", "training"):
        assert getattr(shipped, section) == getattr(recipe, section)


def test_the_starter_is_still_the_one_that_stopped_runs_of_release_0_1_began_from():
    stored = MODEL.read(STARTER)[0].vocabulary
    start = WarmStart.find(load_recipe(), None, stored)
    assert start.identity.startswith("7d49f2c053df6fbc")
    rows = stored.model_dump(mode="json")
    assert digest([rows["spelling"], rows["labels"]]).startswith("6a02a8d86876dcc0")


def test_parse_needs_no_model(tmp_path):
    assert run_cli("parse", tiny.TEST, "-o", tmp_path / "out.conllu").returncode == 0
    assert violations(tmp_path / "out.conllu") == ""
    scores = treeling.evaluate(tiny.TEST, tmp_path / "out.conllu")
    assert scores["UPOS"] > 85
    assert scores["LAS"] > 75


def test_by_default_training_starts_from_the_starter():
    parser = treeling.train(tiny.TRAIN, settings=STILL)
    assert treeling.evaluate(tiny.TEST, parser.annotate(corpus.read(tiny.TEST)))["LAS"] > 70


def test_another_encoder_starts_from_scratch_and_says_so(train, caplog):
    caplog.set_level("INFO", "treeling")
    train(settings=STILL)
    assert any("from scratch" in line and "encoder" in line for line in caplog.messages)


def test_labels_keep_their_weights_in_a_new_order(train, parser, model, tmp_path):
    gold = list(corpus.read(tiny.TRAIN))
    corpus.write(gold[::-1] + gold[:3] * 9, tmp_path / "more.conllu")
    again = train(tmp_path / "more.conllu", settings=STILL | {"training.start": str(model)})
    by_frequency = Vocabulary.collect(gold[::-1] + gold[:3] * 9, parser.model.network.recipe)
    assert by_frequency.labels["upos"] != parser.model.network.vocabulary.labels["upos"]
    assert list(map(str, again.annotate(gold))) == list(map(str, parser.annotate(gold)))


def test_a_new_subtype_starts_as_its_relation(train, model, tmp_path):
    def add_subtype(cells):
        cells[7] += ":new" * (cells[7] == "obj")

    settings = STILL | {"training.start": str(model)}
    network = train(changed(tmp_path / "t.conllu", add_subtype), settings=settings).model.network
    new, old = map(network.vocabulary.labels["deprels"].index, ["obj:new", "obj"])
    scorer = network.relations
    by_label = scorer.bilinear.unflatten(1, (scorer.linear.out_features, -1))
    assert by_label[:, old].abs().mean() > 1e-3
    assert by_label[:, new].allclose(by_label[:, old], atol=1e-6)


def test_trees_without_tags_keep_all_that_the_start_knows(train, parser, model, tmp_path):
    untagged = changed(tmp_path / "t.conllu", lambda cells: cells.__setitem__(3, "_"))
    train(untagged, tmp_path / "again", settings=STILL | {"training.start": str(model)})
    gold = list(corpus.read(tiny.TRAIN))
    ours, theirs = (
        each.predict(gold, with_arcs=True) for each in (treeling.load(tmp_path / "again"), parser)
    )
    # The trees may differ, since the rules that depend on tags cannot apply.
    for new, old in zip(ours, theirs, strict=True):
        assert (new.arcs[1:].argmax(1) == old.arcs[1:].argmax(1)).all()
    assert set(ours[0].sentence.upos) == {"_"}


@pytest.mark.parametrize(
    "change", [{"modules.task_reduction": 2}, {"modules.kind": "unipelt"}, {"modules.task": False}]
)
def test_a_start_with_other_modules_is_refused(train, tmp_path, change):
    settings = STILL | {"modules.task": True}
    train(output=tmp_path / "start", settings=settings)
    with pytest.raises(treeling.InputError, match=next(iter(change))):
        train(settings=settings | change | {"training.start": str(tmp_path / "start")})


def test_a_named_start_that_does_not_fit_is_refused(train, model):
    with pytest.raises(treeling.InputError, match=r"context\.size"):
        train(settings={"training.start": str(model), "context.size": 8})
