"""Choosing a device, with stand-ins for the GPUs."""

import pytest
import torch

import treeling
from treeling._util import devices, distributed
from treeling._util.devices import using_device

NO_KERNELS = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def gpus(monkeypatch):
    """Two GPUs are listed. Those whose numbers are put into this set fail when they are used."""
    broken = set()

    def run(device):
        if (device.index or 0) in broken:
            raise RuntimeError(f"{NO_KERNELS}\nFor debugging, consider...")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(devices, "_run_small_network", run)
    devices._automatic.cache_clear()
    yield broken
    devices._automatic.cache_clear()


def test_a_choice_lasts_for_its_block(gpus):
    with using_device("cuda:1"):
        for name, expected in {None: "cuda:1", "cpu": "cpu", "auto": "cuda"}.items():
            with using_device(name):
                assert str(distributed.device()) == expected
        assert str(distributed.device()) == "cuda:1"
    assert str(distributed.device()) == "cuda"


def test_a_gpu_that_cannot_run_is_passed_over_with_one_line(gpus, model, caplog):
    gpus.add(0)
    assert treeling.load(model).model.network.device.type == distributed.device().type == "cpu"
    assert caplog.messages == [
        f"warning: using the CPU, since the GPU cannot be used: {NO_KERNELS}"
    ]


def test_the_trial_really_computes():
    devices._run_small_network(devices.CPU)
    with pytest.raises(RuntimeError):
        devices._run_small_network(torch.device("meta"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gpu", "Use auto, cpu"),
        ("cuda:-1", "Use auto, cpu"),
        ("cuda:2", "the last GPU is cuda:1"),
        ("cuda:1", "no kernel image"),
        ("mps", "finds no such GPU"),
    ],
)
def test_a_named_device_is_never_replaced_by_another(gpus, monkeypatch, name, cause):
    gpus.add(1)
    monkeypatch.setattr(torch.mps, "is_available", lambda: False)
    with pytest.raises(treeling.InputError, match=cause), using_device(name):
        pass


def test_each_launched_process_has_its_own_gpu(gpus, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("LOCAL_RANK", "1")
    with using_device("cuda"):
        assert str(distributed.device()) == "cuda:1"
    with pytest.raises(treeling.InputError, match="cannot share"), using_device("cuda:0"):
        pass
    gpus.add(1)
    with pytest.raises(treeling.InputError, match="--device cpu"):
        distributed.device()
