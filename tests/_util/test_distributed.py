"""Two processes on loopback give what one gives."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch

import shared_jobs
import tiny
from support import run_cli


def launch(launcher, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {
        "torch.distributed.run": f"--nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}",
        "accelerate.commands.launch": f"--multi_gpu --num_processes 2 --main_process_port {port}",
    }
    command = [sys.executable, "-m", launcher, *options[launcher].split(), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=False)


@pytest.fixture(scope="module")
def outputs(encoder, model, raw, tmp_path_factory):
    one, two = tmp_path_factory.mktemp("one"), tmp_path_factory.mktemp("two")
    shared_jobs.run(one, encoder, model, raw)
    result = launch("torch.distributed.run", shared_jobs.__file__, two, encoder, model, raw)
    assert result.returncode == 0, result.stderr
    return one, two


@pytest.mark.parametrize("name", ["quick", "udify", "adapted"])
def test_training_matches(outputs, name):
    one, two = (
        safetensors.torch.load_file(path / name / "weights.safetensors") for path in outputs
    )
    # Adam magnifies rounding in the few weights whose true gradient is zero, such as a key's bias.
    for key in one.keys() - {key for key in one if key.endswith("key.bias")}:
        if one[key].numel():
            assert (one[key] - two[key]).abs().median() < 1e-5, key


@pytest.mark.parametrize("name", ["parsed.conllu", "made.conllu", "udify.history.jsonl", "refusal"])
def test_files_match(outputs, name):
    one, two = ((path / name).read_text().replace(str(path), "") for path in outputs)
    assert one == two != ""


def test_nothing_else_is_left(outputs):
    one, two = (sorted(path.name for path in Path(folder).iterdir()) for folder in outputs)
    assert one == two


def test_the_command_runs_under_accelerate_and_writes_once(model):
    arguments = ["parse", tiny.TEST, "--model", model]
    launched = launch("accelerate.commands.launch", "-m", "treeling", *arguments)
    assert launched.returncode == 0
    assert launched.stdout == run_cli(*arguments).stdout != ""
