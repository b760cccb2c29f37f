"""Ways in which a photo loses its symptoms. Distance is in `cutouts`, since it changes the scene."""

import math
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from maizescan.photos.decode import Pixels
from maizescan.training.augment.camera import LUMA
from maizescan.training.augment.layers import blend, size_of, turn


def spoilt(view: Pixels, flaw: str, random: Generator) -> Pixels:
    spoil = {"blurred": _blurred, "poor_colour": _discoloured, "washed_out": _washed_out}.get(flaw)
    return spoil(view, random) if spoil else view


def _blurred(view: Pixels, random: Generator) -> Pixels:
    """By the lens, by a shaking hand, or by having far too few pixels."""
    side, way = math.sqrt(view[..., 0].size), random.random()
    if way < 0.5:
        return cast(Pixels, cv2.GaussianBlur(view, (0, 0), side * 0.009 * 4 ** random.random()))
    if way < 0.6:
        scale = max(random.uniform(0.08, 0.2), 2 / min(size_of(view)))
        return cast(Pixels, cv2.resize(cv2.resize(view, None, fx=scale, fy=scale), size_of(view)))
    reach = max(2, round(side * random.uniform(0.02, 0.07)))
    end = (turn(random.uniform(0, 180))[0] * reach).round().astype(int)
    trail = cv2.line(np.zeros((2 * reach + 1,) * 2), tuple(reach - end), tuple(reach + end), (1,))
    return cast(Pixels, cv2.filter2D(view, -1, trail / trail.sum()))


def _discoloured(view: Pixels, random: Generator) -> Pixels:
    """Grey, toned like sepia, or under a coloured lamp."""
    way = random.random()
    saturation = max(0, random.uniform(-0.2, 0.25)) if way < 0.7 else 1
    gains = np.ones(3) if way < 0.4 else random.uniform(0.65, 1.15, 3)
    if way >= 0.7:
        gains = random.permutation([1.1, random.uniform(0.4, 1), random.uniform(0.2, 0.5)])
    return cast(Pixels, cv2.transform(view, gains[:, None] * (saturation * np.eye(3) + (1 - saturation) * LUMA)))


def _washed_out(view: Pixels, random: Generator) -> Pixels:
    """By haze or a smeared lens, by too much light, or by glare on much of the leaf."""
    way = random.random()
    if way < 0.3:
        return cast(Pixels, cv2.convertScaleAbs(view, alpha=random.uniform(215, 400) / (np.median(view[..., 1]) + 1)))
    veil = np.full_like(view, random.uniform(120 if way < 0.7 else 240, 255))
    depths = (
        random.uniform(0.5, 0.85) + random.uniform(-0.05, 0.05, (3, 3)) if way < 0.7 else random.random((3, 3)) + 0.2
    )
    return blend(veil, view, cv2.resize(depths, size_of(view), interpolation=cv2.INTER_CUBIC).clip(0, 1).astype("f"))
