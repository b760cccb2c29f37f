"""A photo with its regions as a fourth channel, so that one warp moves both."""

import math
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import Size

# Far apart, so that resampling blends them into soft edges.
LEAF_LEVEL, LESION_LEVEL = 128, 255


def size_of(image: Pixels) -> Size:
    return image.shape[1], image.shape[0]


def region_levels(leaf: NDArray[np.bool_], lesion: NDArray[np.bool_]) -> Pixels:
    return np.where(lesion, LESION_LEVEL, np.where(leaf, LEAF_LEVEL, 0)).astype(np.uint8)


def leaf_of(layers: Pixels) -> NDArray[np.bool_]:
    return layers[..., 3] > LEAF_LEVEL // 2


def leaf_share(layers: Pixels) -> float:
    return float(leaf_of(layers[::8, ::8]).mean())


def lesions_of(layers: Pixels) -> NDArray[np.bool_]:
    return layers[..., 3] > (LEAF_LEVEL + LESION_LEVEL) // 2


def blend(top: Pixels, bottom: Pixels, opacity: NDArray[np.floating]) -> Pixels:
    return cast(Pixels, cv2.blendLinear(top, bottom, opacity, 1 - opacity))


def turn(degrees: float) -> NDArray[np.float64]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def sampled(
    image: Pixels, size: Size, linear: NDArray[np.float64], shift: NDArray[np.float64], border: int = cv2.BORDER_REFLECT
) -> Pixels:
    """`linear` takes a step in the result to a step in `image`, and `shift` moves it off the centre."""
    centre = (np.array(size_of(image)) - 1) / 2 + shift
    matrix = np.column_stack([linear, centre - linear @ (np.array(size) - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cast(Pixels, cv2.warpAffine(image, matrix, size, flags=flags, borderMode=border))


def shrunk(image: Pixels, scale: float) -> Pixels:
    """A warp alone would alias the veins into a pattern like streak."""
    smooth = cv2.GaussianBlur(image, (3, 3), 0.35 / scale) if scale < 0.7 else image
    return cast(Pixels, cv2.resize(smooth, [max(1, round(scale * length)) for length in size_of(image)]))


def vein_angle(layers: Pixels) -> float:
    """How far the leaf's veins lean from the vertical: `turn` of it sets them upright."""
    small = cast(Pixels, cv2.resize(layers, None, fx=(scale := 96 / math.sqrt(layers[..., 0].size)), fy=scale))
    inside = cv2.erode(leaf_of(small).astype(np.float32), np.ones((3, 3)))
    across, down = (cv2.Sobel(small[..., 1], cv2.CV_32F, *order) * inside for order in ((1, 0), (0, 1)))
    return math.degrees(math.atan2(2 * np.vdot(across, down), np.vdot(across, across) - np.vdot(down, down))) / 2
