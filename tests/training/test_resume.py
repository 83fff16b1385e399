"""Seeds, checkpoints and the vector cache: the same job always gives the same bytes."""

import os
import time

import pytest
import torch

import tiny
import treeling
from support import run_cli, start_cli
from treeling import corpus
from treeling._util.files import cache_root
from treeling.training.checkpoint import Checkpoint

CHECKPOINT = "model.checkpoint/original.stage"
OFTEN = {"training.checkpoint_seconds": 0}


def weights(model):
    return (model / "weights.safetensors").read_bytes()


@pytest.fixture
def stop(train, monkeypatch):
    """Train, and press Ctrl-C just after the checkpoint of `step`."""

    def stop(step, **options):
        def save_and_stop(self, model, optimizer, progress):
            save(self, model, optimizer, progress)
            if progress.step == step:
                raise KeyboardInterrupt

        save = Checkpoint.save
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Checkpoint, "save", save_and_stop)
            train(settings=OFTEN, **options)

    return stop


def test_a_killed_run_resumes_to_the_same_model(train, encoder, tmp_path):
    model = tmp_path / "model"
    options = tiny.set_options(steps=150, checkpoint_seconds=0.2)
    arguments = ["train", tiny.TRAIN, "-o", model, "--encoder", encoder, *options]
    process = start_cli(arguments, [os.devnull] * 3)
    while not (tmp_path / CHECKPOINT).exists():
        assert process.is_alive()
        time.sleep(0.01)
    with pytest.raises(treeling.InputError, match="another run"):
        train(output=model, force=True)
    process.kill()
    process.join()
    assert not model.exists()
    assert "Resuming at step" in run_cli(*arguments, "--resume").stderr
    train(output=tmp_path / "unbroken", settings={"training.steps": 150})
    assert weights(model) == weights(tmp_path / "unbroken")
    assert not (tmp_path / "model.checkpoint").exists()


@pytest.mark.parametrize("step", [1, 7, 12])
def test_resuming_keeps_the_best_dev_weights(train, stop, tmp_path, step):
    stop(step, output=tmp_path / "model", dev=tiny.TEST)
    train(output=tmp_path / "model", dev=tiny.TEST, settings=OFTEN, resume=True)
    train(output=tmp_path / "unbroken", dev=tiny.TEST)
    assert weights(tmp_path / "model") == weights(tmp_path / "unbroken")


def test_the_best_dev_score_is_the_models(train, caplog):
    caplog.set_level("INFO", "treeling")
    parser = train(dev=tiny.TEST, settings={"training.learning_rate": 0.3, "training.steps": 30})
    lines = [message.split() for message in caplog.messages if message.startswith("dev:")]
    totals = [sum(map(float, line[2::2])) for line in lines]
    scores = treeling.evaluate(tiny.TEST, parser.annotate(corpus.read(tiny.TEST)), partial=True)
    assert len(totals) == 10
    assert sum(scores[metric] for metric in lines[0][1::2]) == pytest.approx(max(totals), abs=0.3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--resume"),
        ({"resume": True, "seed": 1}, "seed"),
        ({"resume": True, "treebanks": tiny.TEST}, "data"),
        ({"resume": True, "settings": {"training.steps": 20}}, "training.steps"),
    ],
)
def test_a_checkpoint_is_kept_from_other_jobs(train, stop, tmp_path, options, message):
    stop(3, output=tmp_path / "model")
    saved = (tmp_path / CHECKPOINT).read_bytes()
    with pytest.raises(treeling.InputError, match=message):
        train(output=tmp_path / "model", **{"settings": OFTEN} | options)
    assert (tmp_path / CHECKPOINT).read_bytes() == saved


def test_a_stopped_replacement_is_not_told_to_start_again(train, stop, tmp_path):
    train(output=tmp_path / "model", seed=1)
    stop(3, output=tmp_path / "model", force=True)
    with pytest.raises(treeling.InputError, match="--resume and --force together"):
        train(output=tmp_path / "model", resume=True)


def test_a_damaged_checkpoint_is_refused(train, tmp_path):
    (tmp_path / CHECKPOINT).parent.mkdir()
    (tmp_path / CHECKPOINT).write_bytes(b"cut short")
    with pytest.raises(treeling.InputError, match="cannot be resumed"):
        train(output=tmp_path / "model", resume=True)


def test_resume_starts_an_unstarted_run_and_leaves_a_finished_one(train, tmp_path):
    train(output=tmp_path / "model", resume=True)
    written = (tmp_path / "model" / "model.json").stat().st_mtime_ns
    train(output=tmp_path / "model", resume=True)
    assert (tmp_path / "model" / "model.json").stat().st_mtime_ns == written


def test_the_seed_alone_decides(train, tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        torch.rand(1)
        state = torch.get_rng_state()
        train(output=tmp_path / name, seed=seed)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")
    assert torch.equal(state, torch.get_rng_state())


def test_the_cache_saves_work_and_never_changes_a_result(train, tmp_path, monkeypatch):
    monkeypatch.setenv("TREELING_CACHE", str(tmp_path / "cache"))
    train(output=tmp_path / "cold")
    [cached] = (cache_root() / "vectors").iterdir()
    first_file = cached.stat().st_ino
    train(output=tmp_path / "warm")
    assert cached.stat().st_ino == first_file
    cached.unlink()
    cached.write_bytes(b"cut short")
    train(output=tmp_path / "damaged")
    monkeypatch.setenv("TREELING_CACHE", str(cached))
    train(output=tmp_path / "unwritable")
    assert (
        len({weights(tmp_path / name) for name in ("cold", "warm", "damaged", "unwritable")}) == 1
    )


def test_the_cache_tells_encoders_apart_and_keeps_its_bound(train, tmp_path, monkeypatch):
    monkeypatch.setenv("TREELING_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TREELING_CACHE_GB", str(60_000 / 2**30))
    seen = set()
    for seed in range(4):
        train(encoder=tiny.make_encoder(tmp_path / "encoder", seed=seed))
        seen |= set((cache_root() / "vectors").iterdir())
    assert len(seen) == 4
    assert 0 < sum(path.stat().st_size for path in seen if path.exists()) <= 60_000
