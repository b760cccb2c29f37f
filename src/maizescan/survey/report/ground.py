"""From latitude and longitude to metres on the ground."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from maizescan.photos.exif import Position

METRES_A_DEGREE = 111_195


def middle(places: Sequence[Position]) -> Position:
    """The place with the median latitude gives the longitudes a start that works across the 180th meridian."""
    latitude, start = sorted(places)[len(places) // 2]
    return latitude, _wrapped(start + np.median(_wrapped(np.array(places)[:, 1] - start), keepdims=True)).item()


def metres(places: Sequence[Position]) -> NDArray[np.float64]:
    """Two rows: east and north of the middle."""
    centre = middle(places)
    north, east = (np.array(places) - centre).T
    return np.array([_wrapped(east) * math.cos(math.radians(centre[0])), north]) * METRES_A_DEGREE


def breadth(places: Sequence[Position]) -> float:
    """The metres that most of the places span. A phone's few bad fixes do not count."""
    if len(places) < 2:
        return 0
    low, high = np.percentile(metres(places), [10, 90], axis=1, method="nearest")
    return float(np.hypot(*(high - low)))


def distance_text(length: float) -> str:
    return f"{length / 1000:,.0f} km" if length >= 1000 else f"{length:.0f} m"


def _wrapped(degrees: NDArray[np.float64]) -> NDArray[np.float64]:
    return (degrees + 180) % 360 - 180
