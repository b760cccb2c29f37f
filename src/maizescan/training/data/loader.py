"""Batches of views of photos. The views of one batch have one size."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from maizescan.datasets.sample import Sample
from maizescan.photos.decode import load_pixels
from maizescan.photos.sizes import Size, nearest
from maizescan.training.augment.compose import Composer, Roles
from maizescan.training.augment.layers import size_of
from maizescan.training.data.cache import PhotoCache, RegionFinder
from maizescan.training.data.sampling import BatchPlan
from maizescan.training.device import Device
from maizescan.training.recipe import Recipe

cv2.setNumThreads(0)  # Its pool would only contend with PyTorch's.

INFERENCE_BATCH = 16
# Most photos are near a square. Only a few shapes, since PyTorch prepares its kernels anew for each.
TRAINING_FRAMES = [*[(1, 1)] * 7, *[(4, 3)] * 5, (2, 1), (2, 1), (3, 1), (5, 1)]


class Batch(NamedTuple):
    """The fields of `View`, stacked. Plain photos and stored features have no partners or flaws."""

    inputs: Tensor
    regions: Tensor = torch.empty(0)
    partners: Tensor | None = None
    flaws: Tensor | None = None


class Loader(Protocol):
    def plain_plans(self) -> list[BatchPlan]:
        """Batches that hold each plain photo once."""

    def batches(self, plans: Sequence[BatchPlan]) -> Iterator[Batch]: ...


class _Batches(Dataset[Batch]):
    """A batch depends on its plan alone, not on which worker makes it or on what came before."""

    def __init__(
        self, cache: PhotoCache, sizes: list[Size], composer: Composer | None, second_look_sizes: Sequence[Size]
    ) -> None:
        self.cache = cache
        self.sizes = sizes
        self.second_look_sizes = second_look_sizes
        self.composer = composer

    def __getitem__(self, plan: BatchPlan) -> Batch:
        if self.composer and plan.seed:
            random = np.random.default_rng(plan.seed)
            width, height = TRAINING_FRAMES[random.integers(len(TRAINING_FRAMES))]
            is_tall = not self.composer.amounts.quarter_turns and random.random() < 0.5  # Or else the file turns it.
            enlarge = self.composer.amounts.enlarge if self.second_look_sizes else 0
            sizes = self.second_look_sizes if enlarge and random.random() < enlarge else self.sizes
            size = nearest(sizes, (height, width) if is_tall else (width, height))
            views = self.composer.views(plan.indices, size, random)
            return Batch(*(torch.from_numpy(np.array(field)) for field in zip(*views, strict=True)))
        photos = np.stack([self.cache[index] for index in plan.indices])
        pixels = np.stack([load_pixels(photo[..., :3], self.sizes) for photo in photos])
        return Batch(torch.from_numpy(pixels), torch.from_numpy(photos[..., 3:]).squeeze(3))


class PhotoLoader:
    def __init__(
        self,
        cache: PhotoCache,
        sizes: list[Size],
        composer: Composer | None = None,
        workers: int = 0,
        second_look_sizes: Sequence[Size] = (),
    ) -> None:
        self.cache = cache
        self._plans: list[BatchPlan] = []  # Refilled for each pass, so that the workers start only once.
        self._loader = DataLoader(
            _Batches(cache, sizes, composer, second_look_sizes),
            batch_size=None,
            sampler=self._plans,
            num_workers=workers,
            multiprocessing_context="spawn" if workers else None,
            persistent_workers=workers > 0,
            generator=torch.Generator(),  # Its own, or starting the workers would shift dropout's numbers.
        )

    def plain_plans(self) -> list[BatchPlan]:
        by_size = defaultdict(list)
        for index in range(len(self.cache)):
            by_size[size_of(self.cache[index])].append(index)
        return [
            BatchPlan(alike[start : start + INFERENCE_BATCH], None)
            for alike in by_size.values()
            for start in range(0, len(alike), INFERENCE_BATCH)
        ]

    def batches(self, plans: Sequence[BatchPlan]) -> Iterator[Batch]:
        self._plans[:] = plans
        return iter(self._loader)


def train_and_val_loaders(
    splits: tuple[Sequence[Sample], Sequence[Sample]],
    regions: tuple[RegionFinder | None, RegionFinder | None],
    roles: Roles,
    sizes: list[Size],
    recipe: Recipe,
    device: Device,
    scratch: Path,
    second_look_sizes: Sequence[Size] = (),
) -> tuple[PhotoLoader, PhotoLoader]:
    # Crops are cut from a larger copy, so that they are as sharp as real close-ups.
    larger = [(width * 8 // 7, height * 8 // 7) for width, height in sizes]
    train_sizes = larger if recipe.augmentation.crop[0] < 0.8 else sizes
    train = PhotoCache(splits[0], train_sizes, scratch / "train.pixels", device.cache_bytes, regions[0])
    val = PhotoCache(splits[1], sizes, scratch / "val.pixels", device.cache_bytes - train.bytes_used, regions[1])
    if device.group.leads:
        train.fill()
        val.fill()
    device.group.wait()
    composer = Composer(train, recipe.augmentation, roles, recipe.network.flaws)
    return PhotoLoader(train, sizes, composer, device.workers, second_look_sizes), PhotoLoader(val, sizes)
