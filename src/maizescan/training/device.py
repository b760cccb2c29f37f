"""Make the most of the machine at hand: device, precision, memory layout, threads.

The choices follow from the hardware, never from a timing, so that a run repeats exactly.
`benchmarks/training.py --settings` measures them.
"""

import ctypes
import platform
from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn

from maizescan.errors import MaizescanError
from maizescan.parallel import available_cores
from maizescan.training import recipe
from maizescan.training.distributed import ProcessGroup

_GLIBC_TRIM_THRESHOLD, _GLIBC_MMAP_MAX = -1, -4


class Device:
    """Where and how this process computes."""

    def __init__(self, wanted: recipe.MachineConfig) -> None:
        present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
        kind = next(kind for kind in present if present[kind]) if wanted.device == "auto" else wanted.device
        if not present[kind]:
            raise MaizescanError(f"machine.device is {kind}, and PyTorch finds no such device here.")
        self.group = ProcessGroup(cpu=kind == "cpu")
        self.target = torch.device(kind)  # In a group, each process has had its own GPU made the current one.
        self.bfloat16 = _has_bfloat16(kind) if wanted.precision == "auto" else wanted.precision == "bfloat16"
        cores = max(1, available_cores() // self.group.on_this_machine)
        # Not PyTorch's own number in a group: `torchrun` sets that to 1, however many cores there are.
        self.threads = wanted.threads or (cores if self.group.size > 1 else min(torch.get_num_threads(), cores))
        # A few CPU cores are best spent on the network itself.
        spare_cores = cores // 8 if kind == "cpu" else cores - 1
        self.workers = min(8, spare_cores) if wanted.workers == "auto" else wanted.workers
        self.cache_bytes = wanted.cache_mb * 2**20

        torch.set_num_threads(self.threads)
        torch.backends.cudnn.deterministic = True
        _keep_freed_memory()

    def __str__(self) -> str:
        each = f"{self.target.type}, {'bfloat16' if self.bfloat16 else 'float32'}, {self.threads} threads"
        return each if self.group.size == 1 else f"{self.group.size} processes, each {each}"

    def place(self, network: nn.Module) -> None:
        network.to(self.target)
        if self.target.type != "mps":
            network.to(memory_format=torch.channels_last)
        if self.target.type == "cpu" and self.bfloat16:
            for layer in network.modules():
                if type(layer) is nn.Conv2d and layer.groups > 1:
                    layer.__class__ = _Float32Conv

    def autocast(self) -> AbstractContextManager[object]:
        return torch.autocast(self.target.type, torch.bfloat16, enabled=self.bfloat16)


class _Float32Conv(nn.Conv2d):
    """On a CPU, a depthwise convolution's gradient is several times slower in bfloat16."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


def _has_bfloat16(kind: str) -> bool:
    """In hardware, that is: emulated, it is far slower than float32."""
    if kind == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return kind == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and every step then pays to fault it in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_GLIBC_MMAP_MAX, 0)
        libc.mallopt(_GLIBC_TRIM_THRESHOLD, -1)
