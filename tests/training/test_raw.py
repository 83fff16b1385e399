"""Learning from raw text: affix vectors, self-training and distillation."""

import subprocess
import sys

import pytest
import torch

import tiny
import treeling
from support import run_cli, violations
from treeling import corpus
from treeling.model.layers import SpellingEmbedding
from treeling.rawtext.filtering import sample_raw
from treeling.training.checkpoint import Checkpoint
from treeling.training.count_vectors import feature_vectors
from treeling.training.evaluator import METRICS

RAW = {"raw.labelled_words": 500, "raw.vector_size": 4, "raw.steps": 6}


def test_words_that_keep_the_same_company_get_like_vectors():
    nouns, verbs = ["cat", "dog", "owl"], ["ran", "hid", "fell"]
    text = [["the", noun, "then", verb, "."] for noun in nouns for verb in verbs] * 3
    features = [f"word {word}" for word in (*nouns, *verbs, "the", "then", ".", "unseen")]
    vectors = feature_vectors(text, features, 3)
    likeness = torch.cosine_similarity(vectors[:6, None], vectors[:6], dim=-1)
    assert min(likeness[:3, :3].min(), likeness[3:, 3:].min()) > 0.9 > likeness[:3, 3:].max()
    assert not vectors[-1].any()


def test_absorbing_count_vectors_changes_no_vector():
    torch.manual_seed(0)
    reader, features = (
        SpellingEmbedding([*"abcdefghi"], 8, 0.3).eval(),
        torch.randint(10, (5, 4)),
    )
    plain = reader(features)
    reader.add_count_vectors(torch.randn(9, 6))
    reader.read_hints.data.normal_()
    hinted = reader(features)
    reader.absorb_count_vectors()
    assert not torch.allclose(hinted, plain)
    torch.testing.assert_close(reader(features), hinted)
    assert list(reader.state_dict()) == ["embed.weight"]


def test_the_model_knows_the_raw_words_and_no_encoder_is_made(train, raw, tmp_path, caplog):
    caplog.set_level("INFO", "treeling")
    trained = train(output=tmp_path / "model", raw=raw, settings=RAW)
    assert any(line.startswith("Labelled 50") for line in caplog.messages)
    assert any("ѫ" in feature for feature in trained.model.network.vocabulary.spelling)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    loaded, text = treeling.load(tmp_path / "model"), list(corpus.read_input(raw))[:50]
    assert list(map(str, loaded.annotate(text))) == list(map(str, trained.annotate(text)))


def test_a_run_stopped_in_its_second_round_resumes_exactly(
    train, raw, tmp_path, monkeypatch, caplog
):
    def save_and_stop(self, model, optimizer, progress):
        save(self, model, optimizer, progress)
        if self.path.stem == "original-mixed" and progress.step == 2:
            raise KeyboardInterrupt

    save, options = (
        Checkpoint.save,
        {"raw": raw, "settings": RAW | {"training.checkpoint_seconds": 0}},
    )
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_and_stop)
        train(output=tmp_path / "model", **options)
    caplog.set_level("INFO", "treeling")
    resumed = train(output=tmp_path / "model", resume=True, **options)
    assert "Resuming at step 2" in caplog.messages
    assert resumed.identity() == train(**options).identity()


def test_with_dev_no_round_beats_the_result_and_dev_is_kept_out(train, raw, tmp_path, caplog):
    caplog.set_level("INFO", "treeling")
    parser = train(raw=[raw, tiny.TEST], dev=tiny.TEST, settings=RAW)
    assert any(f"{len(list(corpus.read(tiny.TEST)))} excluded" in line for line in caplog.messages)
    totals = [sum(row[metric] for metric in METRICS) for row in parser.history]
    scores = treeling.evaluate(tiny.TEST, parser.annotate(corpus.read(tiny.TEST)), partial=True)
    assert sum(scores[metric] for metric in METRICS) == pytest.approx(totals[-1], abs=0.1)
    assert totals[-1] >= max(totals[:10])


def test_every_raw_file_has_its_share_of_the_limit(raw, tmp_path):
    (tmp_path / "own.txt").write_text("Малък собствен текст.", "utf-8")
    sentences = sample_raw([raw, tmp_path / "own.txt"], 100, (), None)
    assert ["Малък", "собствен", "текст", "."] in [sentence.forms for sentence in sentences]
    assert 100 <= sum(map(len, sentences)) < 120


def test_the_time_budget_ends_the_second_round(train, raw):
    settings = RAW | {"raw.steps": 100_000, "raw.minutes": 0.01}
    history = train(raw=raw, watch=tiny.TEST, settings=settings).history
    steps = [row["step"] for row in history]
    assert steps == sorted(set(steps))
    assert 18 < steps[-1] < 100_000


def test_a_student_follows_its_teacher_without_transformers(model, parser, raw, tmp_path):
    student, parsed = tmp_path / "student", tmp_path / "parsed.conllu"
    settings = {"context.size": 16, "training.learning_rate": 0.02, "training.batch_words": 256}
    result = run_cli("distill", raw, "-m", model, "-o", student, *tiny.as_options(settings))
    assert result.returncode == 0, result.stderr
    code = (
        "import sys, treeling; treeling.load(sys.argv[1]).parse_file(*sys.argv[2:]);"
        "assert 'transformers' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, student, raw, parsed], check=True)
    assert violations(parsed) == ""
    agreement = treeling.evaluate(parser.annotate(corpus.read_input(raw)), parsed)
    assert agreement["UPOS"] > 85
    assert agreement["UAS"] > 70
    # Wherever a model is: as a teacher, and as a start.
    treeling.augment.augment(raw, student, tmp_path / "made.conllu", sentences=5)
    assert len(list(corpus.read(tmp_path / "made.conllu"))) == 5
    settings |= {"training.start": str(student), "training.steps": 1}
    treeling.train(tiny.TRAIN, recipe="student", settings=settings)
