"""Know a photo that a model learned from, also after it was saved again, resized, turned or mirrored.

A model file lists two marks for each photo. The fingerprint is of the file's bytes. The sketch is the signs of 128
fixed random sums of the photo's fine texture (SimHash), so a copy differs in few of its bits and another photo in about
half. It keeps no colour or shading, and far too few bits to draw the texture from.

Model files store sketches, so their definition must never change. A new one needs a new prefix.
"""

import base64
import hashlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from maizescan.datasets.sample import fingerprint
from maizescan.parallel import ordered_map
from maizescan.photos.decode import PhotoError, load_square

PREFIX = "~"
SIDE = 32
BITS = 128
MOST_DIFFERING_BITS = 20
USUALLY_UNSKETCHED = 0.01  # of a model's photos: blank ones have no sketch, and exact copies share one

Sketches = NDArray[np.uint64]  # a row for each

_RANDOM_BITS = np.unpackbits(np.frombuffer(hashlib.shake_128(b"maizescan").digest(BITS * SIDE**2 // 8), np.uint8))
_PLANES = _RANDOM_BITS.reshape(BITS, SIDE, SIDE) * 2.0 - 1


def sketch_marks(paths: Iterable[Path]) -> list[str]:
    """For a model file's list of the photos that it has seen, beside their fingerprints."""
    sketches = (each[0] for each in ordered_map(_sketches, paths) if len(each))
    return [PREFIX + base64.b64encode(sketch.tobytes()).decode().rstrip("=") for sketch in sketches]


def were_seen(paths: Sequence[Path], marks: Collection[str], others: Iterable[Path] = ()) -> list[bool]:
    """Whether `marks` stand for each photo, or for one of which it is a copy.

    Release 0.1.0 listed fingerprints alone. Those photos' copies are known if the originals are among `others`.
    A file's format version does not tell, since a model inherits the marks of its teacher and its starting model.
    """
    if not marks:
        return [False] * len(paths)
    sketched = [mark for mark in marks if mark.startswith(PREFIX)]
    photos = len(marks) - len(sketched)
    if photos - len(sketched) > USUALLY_UNSKETCHED * photos:
        candidates = list(dict.fromkeys([*paths, *others]))
        listed = ordered_map(partial(_is_listed, marks), candidates)
        sketched += sketch_marks(path for path, is_listed in zip(candidates, listed, strict=True) if is_listed)
    known = _as_rows(b"".join(base64.b64decode(f"{mark.removeprefix(PREFIX)}==") for mark in sketched))

    def was_seen(path: Path) -> bool:
        if _is_listed(marks, path):
            return True
        return len(known) > 0 and bool((_differing_bits(_sketches(path), known) <= MOST_DIFFERING_BITS).any())

    return list(ordered_map(was_seen, paths))


def _is_listed(marks: Collection[str], path: Path) -> bool:
    with suppress(OSError):  # Scoring names the cause.
        return path.is_file() and fingerprint(path) in marks
    return False


def _differing_bits(first: Sketches, second: Sketches) -> NDArray[np.uint8]:
    counts = (np.bitwise_count(ours[:, None] ^ theirs) for ours, theirs in zip(first.T, second.T, strict=True))
    return np.asarray(np.add(*counts), np.uint8)


def _sketches(path: Path) -> Sketches:
    """Of the photo, and then of its seven turns and mirror images. None for one that is unreadable or blank."""
    try:
        # Decoded larger than needed: a JPEG decoder's own reduction would leave its mark on the texture.
        grey = load_square(path, 4 * SIDE).reshape(SIDE, 4, SIDE, 4, 3).mean((1, 3)) @ (0.3, 0.59, 0.11)
    except PhotoError:
        return _as_rows(b"")
    detail = gaussian_filter(grey, 0.6) - gaussian_filter(grey, 1.2)
    if np.abs(detail).max() < 0.01:
        return _as_rows(b"")
    # Evened out, so that an outline or a midrib, which many photos share, cannot carry a match.
    texture = detail / np.sqrt(gaussian_filter(detail**2, 1.5) + 0.1)
    turned = [np.rot90(side, turns) for side in (texture, texture.T) for turns in range(4)]
    sums = np.einsum("tij,bij->tb", turned, _PLANES)  # A matrix product's own threads would contend with ours.
    return _as_rows(np.packbits(sums > 0).tobytes())


def _as_rows(content: bytes) -> Sketches:
    return np.frombuffer(content, np.uint64).reshape(-1, BITS // 64)
