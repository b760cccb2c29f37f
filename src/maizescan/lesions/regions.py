"""Small steps on regions of a picture, with OpenCV's loose types made exact."""

from typing import Any, TypeAlias, TypeVar, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from maizescan.photos.sizes import Size

Region: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float32]
Box: TypeAlias = tuple[slice, slice]  # rows and columns
Kind = TypeVar("Kind", bound=np.generic)


def size_of(picture: NDArray[Any]) -> Size:
    return picture.shape[1], picture.shape[0]


def scaled(size: Size, factor: float) -> Size:
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def resized(picture: NDArray[Kind], size: Size) -> NDArray[Kind]:
    """Halving first is as smooth as one averaging step, and several times as fast."""
    result: Any = picture
    while result.shape[1] >= 2 * size[0] and result.shape[0] >= 2 * size[1]:
        result = cv2.resize(result, (result.shape[1] // 2, result.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cast(NDArray[Kind], cv2.resize(result, size, interpolation=cv2.INTER_LINEAR))


def resized_region(region: Region, size: Size) -> Region:
    return resized(region * np.uint8(255), size) > 127


def grown(region: Region, pixels: int) -> Region:
    return cast(Region, cv2.dilate(region.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)).view(bool))


def shrunk(region: Region, pixels: int) -> Region:
    """The picture's frame does not count as an edge."""
    return ~grown(~region, pixels)


def parts_of(region: Region) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Each pixel's part, numbered from 1, and each part's area. Part 0 is the rest, and is given no area."""
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(region.view(np.uint8))
    areas = statistics[:, cv2.CC_STAT_AREA].astype(np.intp)
    areas[0] = 0
    return cast(NDArray[np.int32], numbers), areas


def frame_of(region: Region) -> Region:
    """The picture's outermost pixels."""
    frame = np.ones_like(region)
    frame[1:-1, 1:-1] = False
    return frame


def parts_holding(region: Region, seeds: Region) -> Region:
    numbers, areas = parts_of(region)
    holds = np.zeros(len(areas), bool)
    holds[numbers[seeds]] = True
    return holds[numbers] & region


def reaching_the_frame(region: Region) -> Region:
    return parts_holding(region, frame_of(region))


def filled(region: Region) -> Region:
    return ~reaching_the_frame(~region)


def width_of(region: Region) -> float:
    """Of the largest circle that fits in it."""
    return 2 * float(cv2.distanceTransform(np.pad(filled(region), 1).view(np.uint8), cv2.DIST_L2, 5).max())


def flooded(pixels: NDArray[np.uint8], inside: Region, outside: Region) -> Region:
    """`inside`, grown up to the sharpest change of colour between it and `outside`: a watershed."""
    seeds = np.pad(inside.view(np.uint8) + (outside & ~inside) * np.uint8(2), 1).astype(np.int32)
    cv2.watershed(
        cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE), seeds
    )  # It spoils the outermost pixels.
    region: Region = seeds[1:-1, 1:-1] == 1
    # The line where the two floods meet belongs to neither. Each of its pixels joins the neighbour most like it.
    rows, columns = np.divmod(np.flatnonzero(seeds[1:-1, 1:-1] < 0), region.shape[1])
    near = (
        (rows + np.array([[-1], [1], [0], [0]])).clip(0, region.shape[0] - 1),
        (columns + np.array([[0], [0], [-1], [1]])).clip(0, region.shape[1] - 1),
    )
    gaps = np.abs(pixels[near].astype(int) - pixels[rows, columns]).sum(2) + 1000 * (seeds[1:-1, 1:-1][near] < 0)
    region[rows, columns] = region[near][gaps.argmin(0), np.arange(len(rows))]
    return region
