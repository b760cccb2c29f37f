import pytest
import torch

from maizescan import MaizescanError
from maizescan.training import recipe
from maizescan.training.device import Device
from maizescan.training.distributed import ProcessGroup


def pretend(monkeypatch, cuda=False, mps=False, cpu_bfloat16=False):
    alone = ProcessGroup(cpu=True)
    monkeypatch.setattr("maizescan.training.device.ProcessGroup", lambda cpu: alone)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: not including_emulation)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: cpu_bfloat16)


@pytest.mark.parametrize(
    ("hardware", "device", "bfloat16"),
    [
        ({"cuda": True, "mps": True}, "cuda", True),
        ({"mps": True, "cpu_bfloat16": True}, "mps", False),
        ({"cpu_bfloat16": True}, "cpu", True),
        ({}, "cpu", False),
    ],
)
def test_device_and_precision_follow_the_hardware(monkeypatch, hardware, device, bfloat16):
    pretend(monkeypatch, **hardware)
    chosen = Device(recipe.MachineConfig())
    assert (chosen.target.type, chosen.bfloat16) == (device, bfloat16)


def test_a_device_that_is_not_there_is_an_error(monkeypatch):
    pretend(monkeypatch)
    with pytest.raises(MaizescanError, match="no such device"):
        Device(recipe.MachineConfig(device="cuda"))
