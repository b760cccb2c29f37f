"""A network's outputs for many photos, and those of a frozen backbone kept on disk."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from maizescan.progress import track
from maizescan.training.data.loader import Batch, Loader, PhotoLoader
from maizescan.training.data.sampling import BatchPlan
from maizescan.training.device import Device

Forward = Callable[[Tensor], Tensor]


def outputs_for(forward: Forward, loader: Loader, plans: Sequence[BatchPlan], device: Device, title: str) -> Tensor:
    """A row for each photo, in the photos' order. The processes share the work."""

    def work(mine: Sequence[BatchPlan]) -> Iterator[Tensor]:
        for batch in track(loader.batches(mine), title, len(mine)):
            with torch.no_grad(), device.autocast():
                output = forward(batch.inputs.to(device.target))
            yield output.float().cpu()

    order = np.concatenate([plan.indices for plan in plans]).argsort()
    return torch.cat(device.group.shared_out(work, plans))[order]


class FeatureLoader:
    """A few fixed views of each photo, put through `forward` once. The first view is the plain photo."""

    def __init__(
        self, forward: Forward, photos: PhotoLoader, views: int, seed: int, file: Path, device: Device
    ) -> None:
        self._plain = photos.plain_plans()
        if device.group.leads:
            file.write_bytes(b"")
        for view in range(views):
            plans = [BatchPlan(each, (seed, view, each[0]) if view else None) for each, _ in self._plain]
            features = outputs_for(forward, photos, plans, device, f"Features, view {view + 1} of {views}")
            if device.group.leads:
                with file.open("ab") as out:
                    out.write(features.numpy().data)
        device.group.wait()
        self._features = np.memmap(file, np.float32, "r").reshape(views, len(photos.cache), -1)

    def plain_plans(self) -> list[BatchPlan]:
        return self._plain

    def batches(self, plans: Sequence[BatchPlan]) -> Iterator[Batch]:
        for indices, seed in plans:
            views = np.random.default_rng(seed).integers(len(self._features), size=len(indices)) if seed else 0
            yield Batch(torch.from_numpy(np.array(self._features[views, indices])))
