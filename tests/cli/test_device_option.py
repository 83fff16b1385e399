"""`--device`, in each command that runs a network."""

import pytest
import typer.main

import tiny
import treeling
from support import assert_refused, run_cli
from treeling.cli import app


@pytest.mark.parametrize(
    "command",
    ["train", "parse", "crossval", "select", "audit", "serve", "adapt", "augment", "distill"],
)
def test_each_command_refuses_a_device_that_is_absent(command):
    with pytest.raises(treeling.InputError, match="cuda:63 cannot be used"):
        typer.main.get_command(app).commands[command].make_context("", ["--device", "cuda:63"])


def test_the_named_device_is_used(model, train):
    named, usual = (run_cli("parse", tiny.TEST, "-m", model, *o) for o in (["--device", "cpu"], []))
    assert named.stdout == usual.stdout != ""
    assert_refused(run_cli("parse", tiny.TEST, "-m", model, "--device", "gpu"), "no device 'gpu'")
    with pytest.raises(treeling.InputError, match="no device"):
        train(device="gpu")
    with pytest.raises(treeling.InputError, match="no device"):
        treeling.load(model, device="gpu")
