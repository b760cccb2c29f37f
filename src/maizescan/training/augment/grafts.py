"""Move real lesions from one leaf to another, along its veins and in its light."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maizescan.photos.decode import Pixels
from maizescan.training.augment.layers import (
    LESION_LEVEL,
    blend,
    leaf_of,
    lesions_of,
    sampled,
    shrunk,
    size_of,
    turn,
    vein_angle,
)

LEAST_GRAFT = 0.006  # of the frame; less may not show what the donor has


def grafted(donor: Pixels, host: Pixels, random: Generator) -> Pixels | None:
    """`host` with the donor's lesions, or None if too few of them land on its leaf."""
    size, area = size_of(host), host[..., 0].size
    linear = turn(vein_angle(donor)) @ np.diag(random.choice((-1, 1), 2)) @ turn(-vein_angle(host))
    scale = random.uniform(0.45, 1.05)
    moved = sampled(shrunk(donor, scale), size, linear, random.uniform(-0.15, 0.15, 2) * size_of(donor) * scale)
    room = cast(Pixels, cv2.erode(leaf_of(host).view(np.uint8), np.ones((5, 5))))
    lesions = lesions_of(moved).view(np.uint8) & room
    tissue = (leaf_of(moved) & ~lesions_of(moved)).view(np.uint8)
    if cv2.countNonZero(lesions) < LEAST_GRAFT * area or cv2.countNonZero(tissue) < 0.05 * area:
        return None

    donor_green, host_green = (np.array(cv2.mean(*pair)[:3]) + 1 for pair in ((moved, tissue), (host, room)))
    relit = _in_light_of(host, moved, host_green / donor_green, random)
    # Within and around a marked region, only what is not leaf green moves: pustules and halos, not the gaps.
    not_green = (_redness(moved) - (donor_green[0] - donor_green[1]) / donor_green[:2].sum()) / 0.06
    around = cv2.blur(cv2.dilate(lesions, np.ones((5, 5))) * room.astype(np.float32), (5, 5))
    scene = blend(relit, host, (around * not_green.clip(0, 1)).astype(np.float32))
    scene[..., 3] = np.where(lesions, LESION_LEVEL, host[..., 3])
    return scene


def _redness(layers: Pixels) -> NDArray[np.float32]:
    red, green = (cv2.extractChannel(layers, channel).astype(np.float32) + 1 for channel in (0, 1))
    return (red - green) / (red + green)


def _in_light_of(host: Pixels, moved: Pixels, ratios: NDArray[np.float64], random: Generator) -> Pixels:
    """Most of the way to the host's brightness, and a little of the way to its colour."""
    level = ratios.mean()
    gains = level ** random.uniform(0.6, 1) * (ratios / level) ** random.uniform(0, 0.3)
    light = cv2.GaussianBlur(cv2.resize(host[..., 1], (16, 16)), (5, 5), 1).astype(np.float32) + 1
    light = (100 * np.sqrt(light / np.median(light))).clip(50, 125).astype(np.uint8)
    lighting = cv2.cvtColor(cv2.resize(light, size_of(host)), cv2.COLOR_GRAY2RGBA)
    return cast(Pixels, cv2.multiply(cv2.transform(moved, np.diag([*gains, 1])), lighting, scale=0.01))
