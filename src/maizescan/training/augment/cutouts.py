"""Cut a leaf out of its photo and lay it on something else."""

import math
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maizescan.photos.decode import Pixels
from maizescan.training.augment.layers import blend, leaf_share, sampled, shrunk, size_of, turn, vein_angle

LEAST_LEAF = 0.15  # of the frame; a photo with less is cut to a leaf's shape as it is
CLOSE_UP = 0.75  # of the frame; with more, the leaf's own edges are out of view


class Cutout(NamedTuple):
    layers: Pixels
    outline: Pixels  # 255 inside

    @property
    def is_blade(self) -> bool:
        return len(self.layers) > len(self.layers[0])


def cut_out(layers: Pixels, random: Generator) -> Cutout:
    """The leaf, upright. A close-up is mirrored into a whole blade and given edges."""
    side = round(math.sqrt(layers[..., 0].size))
    share = leaf_share(layers)
    as_blade = not LEAST_LEAF < share < CLOSE_UP or random.random() < 0.5
    upright = sampled(layers, (side, side), turn(vein_angle(layers)), np.zeros(2))
    if as_blade:
        upright = cast(Pixels, cv2.copyMakeBorder(upright, side // 2, side // 2, 0, 0, cv2.BORDER_REFLECT))
    outline = _blade(upright.shape[:2], random) if as_blade else np.full((side, side), 255, np.uint8)
    if share > LEAST_LEAF:
        leaf = cv2.compare(cv2.extractChannel(upright, 3), np.array(96.0), cv2.CMP_GT)
        # Closed, since a gap in the mask would look like a caterpillar's work.
        outline &= cast(Pixels, cv2.morphologyEx(leaf, cv2.MORPH_CLOSE, np.ones((side // 16,) * 2)))
    return Cutout(upright, outline)


def laid_on(ground: Pixels, cutout: Cutout, scale: float, shift: NDArray[np.float64], random: Generator) -> Pixels:
    """At `scale` 1 the cut-out's photo is about as wide as the frame. `shift` is across and along the leaf."""
    size = size_of(ground)
    side, length = min(size) ** 0.75 * max(size) ** 0.25, max(size) / min(size)
    layers, outline = (shrunk(part, scale * side / cutout.layers.shape[1]) for part in cutout)
    quarters = int(random.integers(4)) if length < 1.5 else 2 * int(random.integers(2)) + (size[0] > size[1])
    angle = 90 * quarters + random.normal(0, 20 / length)
    linear = np.diag([random.choice((-1, 1)) * random.uniform(0.9, 1.4), 1]) @ turn(angle)
    inside = sampled(outline, size, linear, shift * min(size), cv2.BORDER_CONSTANT)
    # Drawn in a little, or a rim of the old background would come along.
    opacity = cv2.blur(cv2.erode(inside, np.ones((3, 3))), (2, 2)).astype(np.float32) / 255
    if random.random() < 0.6:
        ground = _in_shadow_of(inside, ground, random)
    return blend(sampled(layers, size, linear, shift * min(size)), ground, opacity)


def seen_from_afar(ground: Pixels, cutout: Cutout, random: Generator) -> Pixels:
    """One leaf or a stand of them, each too small to judge."""
    scale = random.uniform(0.06, 0.18)
    small = Cutout(*(shrunk(shrunk(part, 0.5), 0.5) for part in cutout))
    for _ in range(int(12 ** random.random())):
        ground = laid_on(ground, small, scale, random.uniform(-0.45, 0.45, 2), random)
    return ground


def _blade(shape: tuple[int, ...], random: Generator) -> Pixels:
    length, width = shape
    along = np.linspace(0, 1, 48)
    taper = 1 - random.uniform(0, 1) * np.abs(2 * along - 1) ** random.uniform(2, 5)
    edges = []
    for outward in (-1, 1):
        ripple = random.uniform(0, 0.02) * np.sin(along * random.uniform(15, 60) + random.uniform(0, 7))
        across = 0.5 + outward * (random.uniform(0.38, 0.48) + ripple) * taper
        edges.append(np.column_stack([across * width, along * length])[::outward])
    return cast(Pixels, cv2.fillPoly(np.zeros(shape, np.uint8), [np.concatenate(edges).astype(np.int32)], (255,)))


def _in_shadow_of(inside: Pixels, ground: Pixels, random: Generator) -> Pixels:
    size = size_of(ground)
    cast_aside = sampled(inside, size, np.eye(2), random.uniform(-0.05, 0.05, 2) * min(size))
    depth = cv2.blur(cast_aside, (int(random.integers(3, 16)),) * 2).astype(np.float32) / 255
    return blend(cast(Pixels, cv2.multiply(ground, np.array([*[random.uniform(0.4, 0.8)] * 3, 1]))), ground, depth)
