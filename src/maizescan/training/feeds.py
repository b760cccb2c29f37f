"""What the loop is fed: views of photos, or the stored features of a frozen backbone."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from maizescan.files import replacing
from maizescan.progress import track
from maizescan.training.machine import Machine
from maizescan.training.network import Classifier
from maizescan.training.views import Batch, BatchPlan, Views, in_order

INFERENCE_BATCH = 16

Network = Callable[[Tensor], Tensor]


class Feed(Protocol):
    def __len__(self) -> int: ...

    def batches(self, plans: Sequence[BatchPlan]) -> Iterator[Batch]: ...


def outputs_for(network: Network, feed: Feed, machine: Machine, description: str) -> Tensor:
    """The network's output for each plain photo of `feed`. The team shares the work."""
    work = partial(_outputs, network, feed, machine, description)
    return torch.cat(machine.team.shared_out(work, in_order(len(feed), INFERENCE_BATCH)))


def _outputs(
    network: Network, feed: Feed, machine: Machine, description: str, plans: Sequence[BatchPlan]
) -> Iterator[Tensor]:
    for batch in track(feed.batches(plans), description, len(plans)):
        with torch.no_grad(), machine.autocast():
            output = network(batch.inputs.to(machine.device))
        yield output.float().cpu()


class FrozenFeatures:
    """A few fixed views of each photo, put through the backbone once. The first view is the plain photo."""

    def __init__(
        self, classifier: Classifier, photos: Views, views: int, seed: int, file: Path, machine: Machine
    ) -> None:
        if machine.team.leads and not file.exists():  # A resumed run has them already.
            classifier.eval()
            with replacing(file) as draft, draft.open("wb") as out:
                for view in range(views):
                    description = f"Features, view {view + 1} of {views}"
                    plans = in_order(len(photos), INFERENCE_BATCH, (seed, view) if view else None)
                    for pooled in _outputs(classifier.pooled, photos, machine, description, plans):
                        out.write(pooled.numpy().tobytes())
        machine.team.wait()
        self._features = np.memmap(file, np.float32, "r", shape=(views, len(photos), classifier.head.inputs))

    def __len__(self) -> int:
        return len(self._features[0])

    def batches(self, plans: Sequence[BatchPlan]) -> Iterator[Batch]:
        for indices, seed in plans:
            views = np.random.default_rng(seed).integers(len(self._features), size=len(indices)) if seed else 0
            yield Batch(torch.from_numpy(np.array(self._features[views, indices])))
