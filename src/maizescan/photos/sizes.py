"""The sizes at which a network sees a frame: its true proportions, at a steady pixel count."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

Size: TypeAlias = tuple[int, int]  # width and height

# The usual cameras' proportions, and from there steps of about a fifth up to a whole leaf's.
PROPORTIONS = (1, 1.15, 4 / 3, 3 / 2, 16 / 9, 2.1, 2.5, 3, 3.6, 4.4, 5.4, 6.6, 8.1, 10)


def sizes_around(side: int, step: int = 8) -> list[Size]:
    """Wide and tall sizes with about the pixels of a square of `side`, which comes first."""
    shorts = [max(step, step * round(side / math.sqrt(ratio) / step)) for ratio in PROPORTIONS[1:]]
    wide = [(step * round(short * ratio / step), short) for short, ratio in zip(shorts, PROPORTIONS[1:], strict=True)]
    return list(dict.fromkeys([(side, side), *wide, *((height, width) for width, height in wide)]))


def nearest(sizes: Sequence[Size], frame: Size) -> Size:
    """The size that distorts the frame least. Of two that do alike, the first."""
    return _nearest(tuple(sizes), frame)


@lru_cache(maxsize=256)  # Each photo asks several times, and a camera's photos all have one size.
def _nearest(sizes: tuple[Size, ...], frame: Size) -> Size:
    def distortion(size: Size) -> float:
        across, down = size[0] * frame[1], size[1] * frame[0]
        return max(across, down) / min(across, down)

    return min(sizes, key=distortion)


def fitted(size: Size, longest_side: int) -> Size:
    """`size`, scaled down if it is longer than `longest_side`."""
    scale = min(1, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
