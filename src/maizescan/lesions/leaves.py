"""Find each leaf in a picture, and its outline."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from maizescan.diagnosis.model_file import BACKGROUND, SeverityModel
from maizescan.lesions.ground import is_leaf_green, on_plain_ground
from maizescan.lesions.regions import (
    Box,
    Region,
    filled,
    flooded,
    frame_of,
    grown,
    parts_of,
    resized,
    resized_region,
    scaled,
    shrunk,
    size_of,
    width_of,
)
from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import nearest

SEARCH_PIXELS = 400_000
LEAST_OF_PICTURE = 0.002
LEAST_SEEN = 0.25  # of a thing on a plain ground, by the network, for it to be a leaf
# Of the largest leaf. Among other plants, a small patch is a leaf in the background.
LEAST_ON_PLAIN_GROUND, LEAST_ELSEWHERE = 0.04, 0.3


class Outline(NamedTuple):
    box: Box
    region: Region  # within the box
    width: float  # in pixels, where it is widest
    whole: bool


def find_leaves(pixels: Pixels, model: SeverityModel) -> tuple[Iterator[Outline], bool]:
    """The leaves in their order, and whether they lie on a plain ground."""
    small = resized(pixels, scaled(size_of(pixels), min(1, (SEARCH_PIXELS / pixels[..., 0].size) ** 0.5)))
    guess = _seen_as_leaf(small, model)
    objects = on_plain_ground(small, guess)
    things = [] if objects is None else _parts(objects)
    parts = [part for part in things if _is_leaf(small, part, guess, model)]
    # The network takes a leaf that is out of focus for background, and would leave only its lesions to measure.
    parts = parts or [part for part in things if guess[part].any() and is_leaf_green(small[part]).mean() > 0.5]
    is_plain = bool(parts)
    parts = parts or _parts(filled(guess))
    least = max(map(np.count_nonzero, parts), default=0) * (LEAST_ON_PLAIN_GROUND if is_plain else LEAST_ELSEWHERE)
    leaves = _in_order([part for part in parts if np.count_nonzero(part) >= least])
    return (_outline(pixels, leaf, is_plain) for leaf in leaves), is_plain


def _parts(region: Region) -> list[Region]:
    numbers, areas = parts_of(region)
    return [numbers == number for number in np.flatnonzero(areas >= LEAST_OF_PICTURE * region.size)]


def _seen_as_leaf(pixels: Pixels, model: SeverityModel) -> Region:
    mask = model.measure(resized(pixels, nearest(model.info.sizes, size_of(pixels)))).mask
    return resized_region(mask != BACKGROUND, size_of(pixels))


def _is_leaf(pixels: Pixels, part: Region, guess: Region, model: SeverityModel) -> bool:
    """Not a label, a coin or a ruler. The network may have missed a small leaf from afar, so it looks again."""
    if guess[part].mean() > LEAST_SEEN:
        return True
    box = _box_around(part, margin=max(part.shape) // 50)
    return bool(_seen_as_leaf(pixels[box], model)[part[box]].mean() > LEAST_SEEN)


def _in_order(leaves: list[Region]) -> list[Region]:
    """From left to right; or from the top down, if they lie one above another."""
    if len(leaves) < 2:
        return leaves
    rows, columns = np.array([np.mean(np.nonzero(leaf), axis=1) for leaf in leaves]).T
    return [leaves[index] for index in np.argsort(rows if np.ptp(columns) < np.ptp(rows) / 2 else columns)]


def _box_around(region: Region, margin: int) -> Box:
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    bottom, right = np.minimum(region.shape, (top + height + margin, left + width + margin)).tolist()
    return slice(max(0, top - margin), bottom), slice(max(0, left - margin), right)


def _outline(pixels: Pixels, leaf: Region, is_plain: bool) -> Outline:
    """From the small picture to the full one."""
    near = _box_around(leaf, margin=4)
    down, across = np.divide(pixels.shape[:2], leaf.shape)
    rows, columns = (slice(round(s.start * by), round(s.stop * by)) for s, by in zip(near, (down, across), strict=True))
    crop = pixels[rows, columns]
    region = resized_region(leaf[near], size_of(crop))
    if is_plain and down > 1:
        doubt = round(1.5 * down)
        region = flooded(crop, shrunk(region, doubt), ~grown(region, doubt))
    return Outline((rows, columns), region, width_of(leaf[near]) * down, whole=not leaf[frame_of(leaf)].any())
