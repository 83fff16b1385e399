"""No score or calibration may use what a model has learned, or what a model has labelled."""

import re

import pytest

import tiny
import treeling
from support import benchmark_data, with_cells
from treeling import corpus
from treeling.corpus import drafts
from treeling.model.folder import MODEL, STARTER
from treeling.model.summary import SentenceSet
from treeling.training import folds

GOLD = list(corpus.read(tiny.TRAIN))
NEW = list(corpus.read(tiny.TEST))
FOLDS = {"calibration.folds": 2}
STILL = {"training.steps": 1, "training.learning_rate": 1e-9}


def written(path, sentences):
    corpus.write(sentences, path)
    return path


def las_of(parser):
    [scores] = parser.model.summary.scores.values()
    return scores["LAS"]


@pytest.fixture
def fold_log(monkeypatch):
    """The start and the training sentences of each fold's model."""
    log, fit = [], folds.fit_model

    def noting(data, recipe, *rest):
        log.append((recipe.training.start, data.sentences))
        return fit(data, recipe, *rest)

    monkeypatch.setattr(folds, "fit_model", noting)
    return log


@pytest.fixture
def machine_made(parser, raw, tmp_path):
    sentences = list(corpus.read_input(raw, "words"))[:64]
    return written(tmp_path / "drafts.conllu", parser.annotate(sentences))


def test_a_set_holds_its_sentences_however_they_are_cut():
    found = SentenceSet.of(GOLD[:5]) | SentenceSet.of(GOLD[5:])
    assert found == SentenceSet.of(GOLD[::-1])
    assert all(sentence in found for sentence in GOLD)
    assert corpus.from_words(["".join(GOLD[0].forms)], 1) in found
    assert not any(sentence in found for sentence in NEW)


def test_the_card_scores_only_what_the_start_has_not_learned(train, model, parser):
    child = train([tiny.TRAIN, tiny.TEST], settings=FOLDS | STILL | {"training.start": str(model)})
    on_new = treeling.evaluate(NEW, parser.annotate(NEW))["LAS"]
    assert on_new < treeling.evaluate(GOLD, parser.annotate(GOLD))["LAS"] - 5
    assert las_of(child) == pytest.approx(on_new)


def test_with_nothing_new_the_folds_do_without_the_start(train, model):
    child = train(settings=FOLDS | {"training.start": str(model)})
    fresh = train(settings=FOLDS)
    assert (child.model.summary.scores, child.model.calibration) == (
        fresh.model.summary.scores,
        fresh.model.calibration,
    )


def test_a_grandparents_data_counts_too(train, model, encoder, tmp_path, fold_log):
    train(tiny.TEST, tmp_path / "child", STILL | {"training.start": str(model)})
    settings = tiny.SETTINGS | STILL | {"training.start": str(tmp_path / "child")}
    treeling.crossval(tiny.TRAIN, 2, encoder=encoder, settings=settings)
    assert [start for start, _ in fold_log] == ["", ""]


def test_audit_checks_every_sentence_with_a_model_that_never_saw_it(model, encoder, fold_log):
    settings = tiny.SETTINGS | STILL | {"training.start": str(model)}
    treeling.audit([tiny.TRAIN, tiny.TEST], 2, encoder=encoder, settings=settings)
    assert [start for start, _ in fold_log] == ["", ""]
    assert sum(len(sentences) for _, sentences in fold_log) == len(GOLD) + len(NEW)


def test_dev_and_watched_sentences_that_are_trained_on_are_not_scored(train, tmp_path, caplog):
    mixed = written(tmp_path / "mixed.conllu", GOLD + NEW)
    leaky, clean = train(dev=mixed, watch=mixed), train(dev=tiny.TEST, watch=tiny.TEST)
    assert [*leaky.model.summary.scores.values()] == [*clean.model.summary.scores.values()]
    assert leaky.model.calibration == clean.model.calibration
    assert f"dev: {len(GOLD)} of its {len(GOLD + NEW)} sentences are in the training" in caplog.text


def test_dev_that_is_the_training_data_is_no_dev(train):
    leaky, alone = train(dev=tiny.TRAIN, settings=FOLDS), train(settings=FOLDS)
    assert (leaky.model.summary.scores, leaky.model.calibration) == (
        alone.model.summary.scores,
        alone.model.calibration,
    )


def test_drafts_change_no_score_and_no_calibration(train, machine_made, encoder, tmp_path, caplog):
    mixed = train([tiny.TRAIN, machine_made], tmp_path / "model", FOLDS)
    alone = train(settings=FOLDS)
    assert (mixed.model.summary.scores, mixed.model.calibration) == (
        alone.model.summary.scores,
        alone.model.calibration,
    )
    assert re.search(r"64 of its 64 sentences are untouched drafts.*`# draft` line", caplog.text)
    assert "64 were model-labelled drafts" in (tmp_path / "model" / "README.md").read_text("utf-8")
    options = {"encoder": encoder, "settings": tiny.SETTINGS}
    assert treeling.crossval([tiny.TRAIN, machine_made], 2, **options) == treeling.crossval(
        tiny.TRAIN, 2, **options
    )
    suspects = treeling.audit([tiny.TRAIN, machine_made], 2, threshold=0, **options)
    assert {suspect.file for suspect in suspects} == {str(tiny.TRAIN)}


def test_drafts_are_no_dev_until_they_are_checked(train, machine_made, tmp_path):
    assert "dev" not in str(train(dev=machine_made).model.summary.scores)
    with pytest.raises(treeling.InputError, match="untouched draft"):
        treeling.crossval(machine_made)
    checked = map(drafts.without_draft_mark, corpus.read(machine_made))
    assert "dev" in str(
        train(dev=written(tmp_path / "checked.conllu", checked)).model.summary.scores
    )


def test_the_starters_credit_and_data_reach_every_descendant(raw, tmp_path):
    first, second, student = (tmp_path / name for name in ("first", "second", "student"))
    quick = STILL | {"calibration.folds": 0}
    treeling.train(tiny.TRAIN, first, settings=quick)
    teacher = treeling.train(tiny.TEST, second, settings=quick | {"training.start": str(first)})
    record = treeling.distill(
        raw, teacher, student, settings=STILL | {"raw.words": 50}
    ).model.summary
    for folder in (first, second, student):
        assert "CC BY-SA 4.0" in (folder / "README.md").read_text("utf-8")
    assert [each.role for each in record.ancestors] == ["teacher", "start", "start"]
    assert all(sentence in record.learned for sentence in GOLD + NEW)
    assert set(MODEL.read(STARTER)[0].record.learned.numbers) < set(record.learned.numbers)
    assert teacher.model.summary.began_as_starter
    assert not record.began_as_starter


def test_a_model_from_scratch_claims_no_credit(model):
    assert "BY-SA" not in (model / "README.md").read_text("utf-8").upper()


def test_the_starter_knows_its_sources_and_no_benchmark_language():
    data, learned = benchmark_data(), MODEL.read(STARTER)[0].record.learned
    assert all(sentence in learned for sentence in corpus.read(data / "sources" / "wo_wtb.conllu"))
    assert not any(each in learned for each in corpus.read(data / "splits/ug/0/test.conllu"))


def tagged(path, prefix, respell=str):
    def change(_, cells):
        cells[1], cells[2], cells[4] = respell(cells[1]), "_", prefix + cells[3]

    path.write_text(with_cells(tiny.TRAIN.read_text("utf-8"), change), "utf-8")
    return path


def xpos_of(parser):
    return {tag for sentence in parser.annotate(GOLD + NEW) for tag in sentence.xpos}


def test_a_helper_treebank_lends_no_xpos(train, tmp_path):
    helper = tagged(tmp_path / "helper.conllu", "theirs-", lambda form: f"ъ{form[::-1]}")
    train([tiny.TEST, helper], tmp_path / "model")
    assert xpos_of(treeling.load(tmp_path / "model")) == {"_"}
    both = train([tagged(tmp_path / "mine.conllu", "ours-"), helper, helper])
    assert {tag.partition("-")[0] for tag in xpos_of(both)} == {"ours"}


def test_a_later_batch_of_the_same_language_may_bring_xpos(train, tmp_path):
    assert "_" not in xpos_of(train([tiny.TEST, tagged(tmp_path / "batch.conllu", "ours-")]))


def test_a_helper_treebank_lends_a_student_no_xpos(parser, raw, tmp_path):
    helper = tagged(tmp_path / "helper.conllu", "theirs-", lambda form: f"ъ{form[::-1]}")
    settings = STILL | {"raw.words": 50}
    student = treeling.distill(raw, parser, treebanks=[tiny.TEST, helper], settings=settings)
    assert xpos_of(student) == {"_"}
