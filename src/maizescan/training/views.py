"""Batches of views of photos, from a bounded cache of decoded pixels."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from maizescan.datasets.sample import Sample
from maizescan.errors import MaizescanError
from maizescan.parallel import ordered_map
from maizescan.photos.decode import PhotoError, Pixels, load_square
from maizescan.progress import track
from maizescan.training.machine import Machine
from maizescan.training.recipe import Recipe
from maizescan.training.scenes.composer import Composer, Roles

cv2.setNumThreads(0)  # Its pool would only contend with PyTorch's.

RegionFinder = Callable[[Sample, Pixels], Pixels]


class PhotoCache:
    """Decoded photos in one memory-mapped file that workers share. Those past `max_bytes` decode each time.

    With `regions`, each photo has what that gives as a fourth channel.
    """

    def __init__(
        self, samples: Sequence[Sample], side: int, file: Path, max_bytes: int, regions: RegionFinder | None = None
    ) -> None:
        self.samples = samples
        self.side = side
        self._regions = regions
        self._file = file
        channels = 4 if regions else 3
        self._shape = (min(len(samples), max_bytes // (side * side * channels)), side, side, channels)
        self._pixels: Pixels | None = None

    def fill(self) -> None:
        # Written, not mapped, so that a full disk is an error and not a crash.
        with self._file.open("wb") as out:
            decoded = ordered_map(self._decode, self.samples[: self._shape[0]])
            for pixels in track(decoded, "Decoding photos", self._shape[0]):
                out.write(pixels.tobytes())

    @property
    def bytes_used(self) -> int:
        return int(np.prod(self._shape))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_pixels": None}  # A spawned worker maps the file itself.

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> Pixels:
        if index >= self._shape[0]:
            return self._decode(self.samples[index])
        if self._pixels is None:
            self._pixels = np.memmap(self._file, np.uint8, "r", shape=self._shape)
        return np.asarray(self._pixels[index])

    def _decode(self, sample: Sample) -> Pixels:
        try:
            pixels = load_square(sample.path, self.side)
        except PhotoError as error:
            raise MaizescanError(f"{sample.path} changed during training. {error}") from None
        return np.dstack([pixels, self._regions(sample, pixels)]) if self._regions else pixels


class BatchPlan(NamedTuple):
    indices: list[int]
    seed: tuple[int, ...] | None  # None: the plain photos, as the model will meet them


class Batch(NamedTuple):
    """The fields of `View`, stacked. Plain photos and stored features have no partners or flaws."""

    inputs: Tensor
    regions: Tensor = torch.empty(0)
    partners: Tensor | None = None
    flaws: Tensor | None = None


def in_order(count: int, batch_size: int, seed: tuple[int, ...] | None = None) -> list[BatchPlan]:
    return [
        BatchPlan(list(range(start, min(count, start + batch_size))), seed and (*seed, start))
        for start in range(0, count, batch_size)
    ]


class _Batches(Dataset[Batch]):
    """A batch depends on its plan alone, not on which worker makes it or on what came before."""

    def __init__(self, cache: PhotoCache, size: int, composer: Composer | None) -> None:
        self.cache = cache
        self.size = size
        self.composer = composer

    def __getitem__(self, plan: BatchPlan) -> Batch:
        if self.composer and plan.seed:
            random = np.random.default_rng(plan.seed)
            views = self.composer.views(plan.indices, random)
            return Batch(*(torch.from_numpy(np.array(field)) for field in zip(*views, strict=True)))
        photos = np.stack([self.cache[index] for index in plan.indices])
        pixels = np.stack([load_square(photo[..., :3], self.size) for photo in photos])
        return Batch(torch.from_numpy(pixels), torch.from_numpy(photos[..., 3:]).squeeze(3))


class Views:
    def __init__(self, cache: PhotoCache, size: int, composer: Composer | None = None, workers: int = 0) -> None:
        self._count = len(cache)
        self._plans: list[BatchPlan] = []  # Refilled for each pass, so that the workers start only once.
        self._loader = DataLoader(
            _Batches(cache, size, composer),
            batch_size=None,
            sampler=self._plans,
            num_workers=workers,
            multiprocessing_context="spawn" if workers else None,
            persistent_workers=workers > 0,
            generator=torch.Generator(),  # Its own, or starting the workers would shift dropout's numbers.
        )

    def __len__(self) -> int:
        return self._count

    def batches(self, plans: Sequence[BatchPlan]) -> Iterator[Batch]:
        self._plans[:] = plans
        return iter(self._loader)


def train_and_val_views(
    splits: tuple[Sequence[Sample], Sequence[Sample]],
    regions: tuple[RegionFinder | None, RegionFinder | None],
    roles: Roles,
    recipe: Recipe,
    machine: Machine,
    scratch: Path,
) -> tuple[Views, Views]:
    size, amounts = recipe.network.size, recipe.augmentation
    # Crops are cut from a larger copy, so that they are as sharp as real close-ups.
    side = size * 8 // 7 if amounts.crop[0] < 0.8 else size
    train = PhotoCache(splits[0], side, scratch / "train.pixels", machine.cache_bytes, regions[0])
    val = PhotoCache(splits[1], size, scratch / "val.pixels", machine.cache_bytes - train.bytes_used, regions[1])
    if machine.team.leads:
        train.fill()
        val.fill()
    machine.team.wait()
    return Views(train, size, Composer(train, size, amounts, roles), machine.workers), Views(val, size)
