"""Each lesion's area, length and width."""

from typing import NamedTuple

import cv2
import numpy as np

from maizescan.lesions.regions import Region


class Shape(NamedTuple):
    """In pixels."""

    area: int
    length: float
    width: float
    x: float
    y: float


def shapes_in(lesions: Region, least_area: float) -> tuple[Region, list[Shape]]:
    """The region without its specks, and its parts from the largest down. Lesions that touch are one."""
    _, numbers, statistics, centres = cv2.connectedComponentsWithStats(lesions.view(np.uint8))
    kept, shapes = np.zeros_like(lesions), []
    for number in 1 + np.flatnonzero(statistics[1:, cv2.CC_STAT_AREA] >= least_area):
        left, top, width, height, area = statistics[number].tolist()
        box = np.s_[top : top + height, left : left + width]
        part = numbers[box] == number
        kept[box] |= part
        shapes.append(Shape(area, *_diameters(part), *centres[number].tolist()))
    return kept, sorted(shapes, reverse=True)


def _diameters(part: Region) -> tuple[float, float]:
    """The greatest and the least that a calliper would read: Feret's diameters."""
    contours, _ = cv2.findContours(part.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(contours[0]).reshape(-1, 2) @ np.array([1, 1j])
    spans = hull[:, None] - hull
    edges = np.roll(hull, 1) - hull
    # The least width lies square to an edge of the hull.
    width = np.abs((spans * (edges / np.abs(edges)).conj()).imag).max(0).min() if len(hull) > 2 else 0
    return float(np.abs(spans).max()) + 1, float(width) + 1  # The hull runs through the pixels' centres.
