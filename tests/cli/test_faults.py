"""Each long command under each fault: no traceback, and what was there before stays."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import safetensors.torch

import faults
import tiny
import treeling
from support import assert_refused, run_cli
from treeling import bigram, corpus

WRITE_FOLDERS = ("train", "distill", "adapt")
WRITE_FILES = (
    "parse",
    "augment",
    "select",
    "translit",
    "view",
    "bigram parse",
    "bigram fit",
    "audit",
)
PRINT = (*WRITE_FILES[:6], "evaluate", "analyze", "crossval", "audit")


@pytest.fixture(scope="module")
def commands(encoder, model, raw, tmp_path_factory):
    table = tmp_path_factory.mktemp("table") / "table"
    bigram.fit(corpus.read(tiny.TRAIN)).table.save(table)
    training = ["--encoder", encoder, *tiny.set_options(steps=3)]
    return {
        "train": ["train", tiny.TRAIN, *training, "--force", "-o"],
        "distill": [
            "distill",
            tiny.TRAIN,
            "-m",
            model,
            "--set",
            "training.steps=2",
            "--force",
            "-o",
        ],
        "adapt": [
            "adapt",
            raw,
            "--encoder",
            encoder,
            *tiny.as_options(tiny.ADAPT | {"adapt.steps": 1}),
            "--force",
            "-o",
        ],
        "parse": ["parse", tiny.TRAIN, "-m", model, "-o"],
        "augment": ["augment", tiny.TRAIN, "-m", model, "-o"],
        "select": ["select", tiny.TEST, "-m", model, "--force", "-o"],
        "translit": ["translit", tiny.TRAIN, "-o"],
        "view": ["view", tiny.TRAIN, "-o"],
        "bigram parse": ["bigram", "parse", tiny.TRAIN, "-m", table, "-o"],
        "bigram fit": ["bigram", "fit", tiny.TRAIN, "--force", "-o"],
        "audit": [
            "audit",
            tiny.TRAIN,
            "-k",
            2,
            "--threshold",
            0,
            *training,
            "--force",
            "--highlight",
        ],
        "crossval": ["crossval", tiny.TRAIN, "-k", 2, *training, "--json"],
        "evaluate": ["evaluate", tiny.TRAIN, tiny.TRAIN, "--json"],
        "analyze": ["analyze", tiny.TRAIN, "--json"],
    }


def content(path):
    return (
        {file.name: file.read_bytes() for file in path.iterdir()}
        if path.is_dir()
        else path.read_bytes()
    )


@pytest.mark.parametrize("name", WRITE_FOLDERS + WRITE_FILES)
def test_earlier_output_survives_and_the_command_can_be_repeated(commands, name, tmp_path):
    output = tmp_path / "output"
    assert run_cli(*commands[name], output).returncode == 0
    earlier = content(output)
    stops = [
        partial(faults.signal_while_saving, number, tmp_path)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
    ]
    for fault in (faults.fill_disk, *stops):
        result = run_cli(*commands[name], output, prepare=fault)
        assert_refused(result, *["Make room"] * (fault is faults.fill_disk))
        assert content(output) == earlier
        assert result.returncode == -signal.SIGKILL or not [*tmp_path.glob(".*")]
    assert run_cli(*commands[name], output).returncode == 0
    assert content(output) == earlier


@pytest.mark.parametrize("name", PRINT)
def test_a_closed_pipe_ends_a_command_quietly(commands, name):
    result = run_cli(*commands[name][:-1], prepare=partial(faults.close_pipe, 1))
    assert result.returncode == 1
    assert "rror" not in result.stderr


def test_training_goes_on_when_its_log_is_closed(commands, tmp_path):
    result = run_cli(*commands["train"], tmp_path / "model", prepare=partial(faults.close_pipe, 2))
    assert result.returncode == 0
    assert (tmp_path / "model" / "model.json").exists()


@pytest.mark.parametrize("name", WRITE_FILES)
def test_an_output_never_replaces_its_input(commands, name, tmp_path):
    own = shutil.copy(tiny.TRAIN, tmp_path)
    arguments = [own if each in (tiny.TRAIN, tiny.TEST) else each for each in commands[name]]
    assert_refused(run_cli(*arguments, own), "is an input")
    assert content(tmp_path / tiny.TRAIN.name) == content(tiny.TRAIN)


def test_runs_can_share_an_empty_cache_that_keeps_nothing(commands, tmp_path, monkeypatch):
    monkeypatch.setenv("TREELING_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TREELING_CACHE_GB", "0")
    with ThreadPoolExecutor() as pool:
        results = [*pool.map(lambda name: run_cli(*commands["train"], tmp_path / name), "abc")]
    assert [result.returncode for result in results] == [0] * 3
    assert content(tmp_path / "a") == content(tmp_path / "b") == content(tmp_path / "c")


def test_no_other_input_is_replaced_either(commands, tmp_path):
    own = shutil.copy(tiny.TRAIN, tmp_path)
    table = commands["bigram parse"][-2]
    for arguments in (
        ["analyze", own, "-o", own],
        ["audit", tmp_path, "--force", "--highlight", own],
        [*commands["bigram parse"], table],
        ["translit", tiny.TEST, "--scheme", own, "-o", own],
    ):
        assert_refused(run_cli(*arguments), "is an input")


def test_resume_does_not_take_a_model_of_an_earlier_start_for_finished(train, tmp_path):
    options = {
        "output": tmp_path / "model",
        "settings": {"training.start": str(tmp_path / "start")},
    }
    train(output=tmp_path / "start")
    first = train(**options).identity()
    train(output=tmp_path / "start", seed=1, force=True)
    assert train(**options, resume=True, force=True).identity() != first


def test_an_encoder_whose_layers_alone_have_changed_is_noticed(train, raw, tmp_path):
    base = tiny.make_encoder(tmp_path / "base")
    train(output=tmp_path / "start", encoder=base)
    treeling.adapt.adapt(
        raw, tmp_path / "adapted", encoder=base, settings=tiny.ADAPT | {"adapt.steps": 1}
    )
    weights = safetensors.torch.load((base / "model.safetensors").read_bytes())
    changed = {name: weight * (3 if ".layer." in name else 1) for name, weight in weights.items()}
    safetensors.torch.save_file(changed, base / "model.safetensors", {"format": "pt"})
    with pytest.raises(treeling.ModelError, match="not the one that was adapted"):
        train(encoder=tmp_path / "adapted")
    with pytest.raises(treeling.InputError, match="another encoder"):
        train(encoder=base, settings={"training.start": str(tmp_path / "start")})


def test_a_first_save_into_an_existing_folder_can_be_repeated(commands, tmp_path):
    (tmp_path / "model").mkdir()
    for name in (".next.safetensors", "desktop.ini"):
        (tmp_path / "model" / name).touch()
    assert run_cli(*commands["train"], tmp_path / "model").returncode == 0
