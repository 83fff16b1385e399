"""Files of tensors: the library is the oracle for their format."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

import treeling
from treeling.model.storage.tensorfile import read_metadata, read_tensors, serialized
from treeling.training.checkpoint import Checkpoint, Progress

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, and any file name")


def test_the_library_reads_every_kind_of_tensor_back(tmp_path):
    tensors = {
        "mask": torch.tensor([True, False, True]),
        "half": torch.randn(3).bfloat16(),
        "scalar": torch.tensor(2.0),
        "empty": torch.zeros(0, 4),
        "transposed": torch.randn(2, 3).T,
        "ид": torch.arange(5),
    }
    (tmp_path / "file").write_bytes(b"".join(serialized(tensors, {"step": "3"})))
    for read in (safetensors.torch.load_file, read_tensors):
        torch.testing.assert_close(read(tmp_path / "file"), tensors, rtol=0, atol=0)
    assert read_metadata(tmp_path / "file") == {"step": "3"}


def test_a_checkpoint_is_written_from_the_weights_own_memory(tmp_path, monkeypatch):
    model, parts = torch.nn.Linear(4, 4, bias=False), []

    def watched(*arguments):
        parts.extend(serialized(*arguments))
        return parts

    monkeypatch.setattr("treeling.training.checkpoint.serialized", watched)
    Checkpoint(tmp_path / "file", {}).save(model, torch.optim.AdamW(model.parameters()), Progress())
    assert np.shares_memory(np.asarray(parts[-1]), model.weight.detach().numpy())


@on_linux
def test_a_restored_checkpoint_is_neither_open_nor_mapped(tmp_path):
    model = torch.nn.Linear(4, 4)
    optimizer, checkpoint = torch.optim.AdamW(model.parameters()), Checkpoint(tmp_path / "a", {})
    model(torch.ones(4)).sum().backward()
    optimizer.step()
    checkpoint.save(model, optimizer, Progress(best_weights={"best": torch.ones(3)}))
    progress = checkpoint.restore(model, optimizer)
    assert progress.best_weights["best"].tolist() == [1, 1, 1]
    assert str(checkpoint.path) not in Path("/proc/self/maps").read_text()
    assert checkpoint.path not in [link.resolve() for link in Path("/proc/self/fd").iterdir()]


@on_linux
def test_a_name_that_is_not_utf_8_can_be_saved_to_resumed_and_loaded(train, tmp_path, monkeypatch):
    folder = tmp_path / os.fsdecode(b"mod\xe8le")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("treeling.training.run.save_model", lambda *_, **__: 1 / 0)
        train(output=folder)
    assert any(tmp_path.glob("*.checkpoint/*.stage"))
    parser = train(output=folder, resume=True)
    assert treeling.load(folder).parse("Той спи.") == parser.parse("Той спи.")
