"""Decide what each view of a photo shows. Every class is treated alike, so that no setting predicts a label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import Size
from maizescan.training.augment.camera import developed, framed
from maizescan.training.augment.cutouts import cut_out, laid_on, seen_from_afar
from maizescan.training.augment.flaws import spoilt
from maizescan.training.augment.grafts import grafted
from maizescan.training.augment.grounds import ground_from, plain_ground, with_finger
from maizescan.training.augment.layers import leaf_share
from maizescan.training.recipe import Augmentation

NO_FLAW = -1


class Photos(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Pixels: ...


@dataclass(frozen=True)
class Roles:
    """What each photo may be used for."""

    healthy: NDArray[np.bool_]  # takes other photos' lesions
    sick: NDArray[np.bool_]  # of a known cause
    donor: NDArray[np.bool_]  # its lesions alone show that cause
    maize: NDArray[np.bool_]  # its label holds when healthy leaves are in view too
    weights: NDArray[np.float64]


class View(NamedTuple):
    pixels: Pixels
    regions: Pixels  # levels as in `layers`; empty if the photos have none
    partner: int  # a second photo whose condition is in view; or else the photo itself
    flaw: int  # a position in the composer's flaws


class Composer:
    def __init__(self, photos: Photos, amounts: Augmentation, roles: Roles, flaws: Sequence[str] = ()) -> None:
        self.photos = photos
        self.amounts = amounts
        self.roles = roles
        self.flaws = flaws
        self._healthy = (roles.weights * roles.healthy).cumsum()
        self._donors = (roles.weights * roles.donor).cumsum()
        self._named = (roles.weights * (roles.healthy | roles.sick)).cumsum()

    def views(self, indices: Sequence[int], size: Size, random: Generator) -> Iterator[View]:
        return (self._view(index, size, random) for index in indices)

    def _view(self, index: int, size: Size, random: Generator) -> View:
        amounts, roles = self.amounts, self.roles
        partner, flaw = index, NO_FLAW
        if self.flaws and random.random() < amounts.spoil:
            flaw = int(random.integers(len(self.flaws)))
        if flaw != NO_FLAW and self.flaws[flaw] == "too_far":
            scene = seen_from_afar(self._ground(size, random), cut_out(self.photos[index], random), random)
        elif (roles.sick[index] or roles.healthy[index]) and random.random() < amounts.pair:
            partner = _draw(self._named if roles.sick[index] else self._healthy, random)
            scene = self._pair(index, partner, size, random)
        elif self._healthy[-1] and random.random() < amounts.mosaic:
            scene = self._mosaic(index, size, random)
        else:
            scene = self._staged(self._leaf(index, random), size, random)

        regions = np.zeros((0, 0), np.uint8)
        if scene.shape[2] == 4:
            scene, regions = cast(Pixels, cv2.cvtColor(scene, cv2.COLOR_RGBA2RGB)), scene[..., 3]
        pixels = developed(scene, amounts, random)
        return View(pixels if flaw == NO_FLAW else spoilt(pixels, self.flaws[flaw], random), regions, partner, flaw)

    def _leaf(self, index: int, random: Generator) -> Pixels:
        """The photo, or its lesions on a healthy leaf from elsewhere. Another plant may get maize's, as a decoy."""
        photo, scene = self.photos[index], None
        may_be_decoy = self.amounts.decoy and self._donors[-1] and not self.roles.maize[index]
        if self.roles.donor[index] and self._healthy[-1] and random.random() < self.amounts.graft:
            scene = grafted(photo, self.photos[_draw(self._healthy, random)], random)
        elif may_be_decoy and random.random() < self.amounts.decoy:
            scene = grafted(self.photos[_draw(self._donors, random)], photo, random)
        return photo if scene is None else scene

    def _staged(self, photo: Pixels, size: Size, random: Generator) -> Pixels:
        if random.random() < self.amounts.backdrop:
            return on_new_ground(photo, self._ground(size, random), random)
        return framed(photo, size, self.amounts, random)

    def _ground(self, size: Size, random: Generator) -> Pixels:
        if random.random() < 0.45:
            return plain_ground(size, random)
        candidates = (self.photos[index] for index in random.integers(len(self.photos), size=5))
        return ground_from(min(candidates, key=leaf_share), size, random)

    def _pair(self, index: int, partner: int, size: Size, random: Generator) -> Pixels:
        """Two photos' conditions on one leaf, or side by side."""
        if self.roles.donor[partner] and random.random() < 0.4:
            scene = grafted(self.photos[partner], self.photos[index], random)
            if scene is not None:
                return self._staged(scene, size, random)
        leaves = [self._leaf(each, random) for each in (index, partner)]
        return self._tiled(leaves, size, random.uniform(1, 1.5), random)

    def _mosaic(self, index: int, size: Size, random: Generator) -> Pixels:
        """One leaf among three healthy ones, which must not outweigh it. What is not maize is among its like."""
        others = [_draw(self._healthy, random) if self.roles.maize[index] else index for _ in range(3)]
        leaves = [self._leaf(index, random), *(self.photos[other] for other in others)]
        return self._tiled(leaves, size, 1, random)

    def _tiled(self, leaves: list[Pixels], size: Size, zoom: float, random: Generator) -> Pixels:
        """Cut the frame in two across its length, and again, until each leaf has a tile."""
        if len(leaves) == 1:
            return framed(leaves[0], size, self.amounts, random, zoom)
        is_wide = size[0] > size[1] or (size[0] == size[1] and random.random() < 0.5)
        seam = round(max(size) * random.uniform(0.38, 0.62))
        parts = [(length, size[1]) if is_wide else (size[0], length) for length in (seam, max(size) - seam)]
        tiles = [self._tiled(leaves[half::2], part, zoom, random) for half, part in enumerate(parts)]
        return np.concatenate(tiles[:: random.choice((-1, 1))], axis=int(is_wide))


def on_new_ground(photo: Pixels, ground: Pixels, random: Generator) -> Pixels:
    cutout = cut_out(photo, random)
    smallest = 0.5 if cutout.is_blade else 0.85
    scene = laid_on(ground, cutout, random.uniform(smallest, 1.15), random.uniform(-0.12, 0.12, 2), random)
    return with_finger(scene, random) if random.random() < 0.15 else scene


def _draw(running_weights: NDArray[np.float64], random: Generator) -> int:
    return int(np.searchsorted(running_weights, random.random() * running_weights[-1], side="right"))
