"""Decide what each view of a photo shows. Every class is treated alike, so that no setting predicts a label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maizescan.photos.decode import Pixels
from maizescan.training.recipe import Augmentation
from maizescan.training.scenes.camera import developed, framed, out_of_focus
from maizescan.training.scenes.cutouts import cut_out, laid_on, seen_from_afar
from maizescan.training.scenes.grafts import grafted
from maizescan.training.scenes.grounds import ground_from, plain_ground, with_finger
from maizescan.training.scenes.layers import leaf_share

FLAWS = ("blurred", "too_far")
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
    weights: NDArray[np.float64]


class View(NamedTuple):
    pixels: Pixels
    regions: Pixels  # levels as in `layers`; empty if the photos have none
    partner: int  # a second photo whose condition is in view; or else the photo itself
    flaw: int  # a position in FLAWS


class Composer:
    def __init__(self, photos: Photos, size: int, amounts: Augmentation, roles: Roles) -> None:
        self.photos = photos
        self.size = size
        self.amounts = amounts
        self.roles = roles
        self._healthy = (roles.weights * roles.healthy).cumsum()
        self._named = (roles.weights * (roles.healthy | roles.sick)).cumsum()

    def views(self, indices: Sequence[int], random: Generator) -> Iterator[View]:
        return (self._shot(*self._scene(index, random), random) for index in indices)

    def _scene(self, index: int, random: Generator) -> tuple[Pixels, int, int]:
        amounts, roles = self.amounts, self.roles
        partner, flaw = index, NO_FLAW
        if random.random() < amounts.spoil:
            flaw = int(random.integers(len(FLAWS)))
        if flaw == FLAWS.index("too_far"):
            scene = seen_from_afar(self._ground(random), cut_out(self.photos[index], random), random)
        elif (roles.sick[index] or roles.healthy[index]) and random.random() < amounts.pair:
            partner = _draw(self._named if roles.sick[index] else self._healthy, random)
            scene = self._pair(index, partner, random)
        else:
            scene = self._staged(self._leaf(index, random), random)
        return scene, partner, flaw

    def _shot(self, scene: Pixels, partner: int, flaw: int, random: Generator) -> View:
        regions = np.zeros((0, 0), np.uint8)
        if scene.shape[2] == 4:
            scene, regions = cast(Pixels, cv2.cvtColor(scene, cv2.COLOR_RGBA2RGB)), scene[..., 3]
        pixels = developed(scene, self.amounts, random)
        return View(out_of_focus(pixels, random) if flaw == FLAWS.index("blurred") else pixels, regions, partner, flaw)

    def _leaf(self, index: int, random: Generator) -> Pixels:
        """The photo, or its lesions on a healthy leaf from elsewhere."""
        photo = self.photos[index]
        if self.roles.donor[index] and self._healthy[-1] and random.random() < self.amounts.graft:
            scene = grafted(photo, self.photos[_draw(self._healthy, random)], random)
            return photo if scene is None else scene
        return photo

    def _staged(self, photo: Pixels, random: Generator) -> Pixels:
        if random.random() < self.amounts.backdrop:
            return on_new_ground(photo, self._ground(random), random)
        return framed(photo, self.size, self.amounts, random)

    def _ground(self, random: Generator) -> Pixels:
        if random.random() < 0.45:
            return plain_ground(self.size, random)
        candidates = (self.photos[index] for index in random.integers(len(self.photos), size=5))
        return ground_from(min(candidates, key=leaf_share), self.size, random)

    def _pair(self, index: int, partner: int, random: Generator) -> Pixels:
        """Two photos' conditions on one leaf, or side by side."""
        if self.roles.donor[partner] and random.random() < 0.5:
            scene = grafted(self.photos[partner], self.photos[index], random)
            if scene is not None:
                return self._staged(scene, random)
        halves = [framed(self._leaf(each, random), self.size, self.amounts, random) for each in (index, partner)]
        return side_by_side(halves, random)


def on_new_ground(photo: Pixels, ground: Pixels, random: Generator) -> Pixels:
    cutout = cut_out(photo, random)
    smallest = 0.5 if cutout.is_blade else 0.85
    scene = laid_on(ground, cutout, random.uniform(smallest, 1.15), random.uniform(-0.12, 0.12, 2), random)
    return with_finger(scene, random) if random.random() < 0.15 else scene


def side_by_side(views: list[Pixels], random: Generator) -> Pixels:
    """The middle of each of two views, squeezed into its part of one frame."""
    size = views[0].shape[0]
    seam = round(size * random.uniform(0.35, 0.65))
    parts = []
    for view, width in zip(views, (seam, size - seam), strict=True):
        margin = int(random.integers((size - width) // 2 + 1))
        parts.append(cv2.resize(view[:, margin : size - margin], (width, size)))
    return _turned(np.hstack(parts), int(random.integers(4)))


def _turned(scene: Pixels, quarters: int) -> Pixels:
    return cast(Pixels, cv2.rotate(scene, quarters - 1)) if quarters else scene  # OpenCV counts turns from 0.


def _draw(running_weights: NDArray[np.float64], random: Generator) -> int:
    return int(np.searchsorted(running_weights, random.random() * running_weights[-1], side="right"))
