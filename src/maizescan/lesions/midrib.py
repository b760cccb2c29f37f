"""Find a leaf's midrib. It is as pale as a lesion, but runs as one thin line down the whole middle."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from maizescan.lesions.regions import Floats, Region, size_of
from maizescan.photos.decode import Pixels

# The leaf is stood upright, and shortened so that spots fade and the midrib does not.
COLUMNS, ROWS = 200, 50  # for each width of the leaf
WIDEST = 21  # columns
MARGIN = 40  # columns at each edge, where it cannot be
LEAST_ROWS = 40  # In less than this, a lesion could pass for it.
STEP_COST = 40  # levels, for each column that it bends aside. A path from spot to spot is no midrib.
LEAST_CONTRAST, LEAST_SHARE = 12, 0.9  # It is paler than its sides by so many levels, over so much of its length.
EDGE = 0.25  # of its contrast


def find_midrib(light: Pixels, leaf: Region, width: float) -> Region:
    """`light` is the picture's lightness and `width` the leaf's, in pixels. The result is empty if none shows."""
    turn, size = _upright(light, leaf, width)
    smooth = cv2.GaussianBlur(light, (0, 0), width / COLUMNS / 2)
    upright = cv2.blur(cv2.warpAffine(smooth, turn, size, borderMode=cv2.BORDER_REPLICATE), (1, 3))
    inside = cv2.warpAffine(leaf.view(np.uint8), turn, size)
    middle = cv2.erode(inside, np.ones((1, 2 * MARGIN + 1), np.uint8), borderValue=0).view(bool)
    rows = np.flatnonzero(middle.any(1))
    if len(rows) < LEAST_ROWS:
        return np.zeros_like(leaf)

    contrast = cv2.morphologyEx(upright, cv2.MORPH_TOPHAT, np.ones((1, WIDEST), np.uint8)).astype(np.float32)
    # A glaring lesion must not count for more than a long, faint line.
    path = _best_path(np.minimum(contrast * middle, 3 * LEAST_CONTRAST)[rows])
    if np.mean(contrast[rows, path] >= LEAST_CONTRAST) < LEAST_SHARE:
        return np.zeros_like(leaf)

    around = rows[:, None], (path[:, None] + np.arange(WIDEST) - WIDEST // 2).clip(0, size[0] - 1)
    usual = cv2.blur(contrast[around], (1, ROWS // 2))  # It tapers.
    rib = np.zeros_like(inside)
    rib[around] = 255 * (usual > EDGE * usual.max(1, keepdims=True))
    return leaf & (cv2.warpAffine(rib, turn, size_of(leaf), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP) > 64)


def _upright(light: Pixels, leaf: Region, width: float) -> tuple[NDArray[np.float64], tuple[int, int]]:
    """The affine map that makes the veins run down the picture, and the size that then holds the leaf."""
    slopes = cv2.Sobel(light, cv2.CV_32F, 1, 0)[leaf] + 1j * cv2.Sobel(light, cv2.CV_32F, 0, 1)[leaf]
    across = np.angle(np.sum(slopes * slopes)) / 2  # Squared, the two sides of a line add up.
    turn = cv2.getRotationMatrix2D((0, 0), np.degrees(across), 1) * [[COLUMNS / width], [ROWS / width]]
    hull = cv2.convexHull(cv2.findNonZero(leaf.view(np.uint8)))
    left, top, columns, rows = cv2.boundingRect(cv2.transform(hull.astype(np.float32), turn))
    turn[:, 2] = -left, -top
    return turn, (columns, rows)


def _best_path(scores: Floats) -> NDArray[np.intp]:
    """A column in each row, each within one of the last, with the highest sum: as in seam carving."""
    totals = np.pad(scores, [(0, 0), (1, 1)], constant_values=-np.inf)
    for above, row in pairwise(totals):
        row[1:-1] += np.maximum(above[1:-1], np.maximum(above[:-2], above[2:]) - STEP_COST)
    path = [int(totals[-1].argmax())]
    for row in totals[-2::-1]:
        path.append(path[-1] - 1 + int(np.argmax(row[path[-1] - 1 : path[-1] + 2] - (STEP_COST, 0, STEP_COST))))
    return np.array([column - 1 for column in reversed(path)])
