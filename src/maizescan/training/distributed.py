"""The processes that train one run together under `torchrun`. Without it, the group is this process alone."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr
from datetime import timedelta
from itertools import chain
from typing import Any, TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.utils import broadcast, gather_object
from torch import nn

from maizescan.errors import MaizescanError

Job = TypeVar("Job")
Result = TypeVar("Result")

LONGEST_WAIT = timedelta(hours=12)  # for the leader, which decodes the photos and exports alone


class ProcessGroup:
    def __init__(self, *, cpu: bool) -> None:
        handlers = [
            InitProcessGroupKwargs(timeout=LONGEST_WAIT),
            DistributedDataParallelKwargs(find_unused_parameters=True),
        ]
        self._accelerator = Accelerator(cpu=cpu, mixed_precision="no", kwargs_handlers=handlers)
        self.size: int = self._accelerator.num_processes
        self.rank: int = self._accelerator.process_index
        self.leads = self.rank == 0  # The leader alone writes.
        self.on_this_machine = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        if self.on_this_machine > self.size:
            raise MaizescanError("Processes cannot train together on this device. Add --set machine.device=cpu.")

    def wait(self) -> None:
        self._accelerator.wait_for_everyone()

    def share_of(self, jobs: Sequence[Job]) -> Sequence[Job]:
        return jobs[self.rank :: self.size]

    def gathered(self, mine: Result) -> list[Result]:
        """What each process gives, by rank."""
        return list(gather_object([mine]))

    def shared_out(self, work: Callable[[Sequence[Job]], Iterable[Result]], jobs: Sequence[Job]) -> list[Result]:
        """Each job is done once, by one process, and every process gets all the results in order."""
        numbered = list(zip(self.share_of(range(len(jobs))), work(self.share_of(jobs)), strict=True))
        return [result for _, result in sorted(chain(*self.gathered(numbered)), key=lambda pair: pair[0])]

    def learning_together(self, learner: nn.Module) -> nn.Module:
        """A module that calls the function it is given. Gradients of the result are averaged over the group."""
        together: nn.Module = self._accelerator.prepare_model(_Caller(learner), device_placement=False)
        return together

    def take_leaders_statistics(self, network: nn.Module) -> None:
        """Batch normalisation drifts apart in a step, and it is the leader's that is saved."""
        broadcast(list(network.buffers()))


class _Caller(nn.Module):
    """`DistributedDataParallel` sees only `forward`, and an objective calls its network in other ways too."""

    def __init__(self, learner: nn.Module) -> None:
        super().__init__()
        self.learner = learner

    def forward(self, work: Callable[[], Any]) -> Any:
        return work()


@contextmanager
def leader_speaks() -> Iterator[None]:
    """Around all of a training: only the leader's messages show, though anyone's error does."""
    follows = "LOCAL_RANK" in os.environ and int(os.environ.get("RANK", 0)) > 0
    with open(os.devnull, "w") as nowhere, redirect_stderr(nowhere) if follows else nullcontext():  # noqa: PTH123
        yield
    # Not after an error: this may wait for the others, which `torchrun` stops only once this process has ended.
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
