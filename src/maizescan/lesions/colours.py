"""What a colour says for a lesion. The network's guess stands in for the palettes that a person would pick."""

import cv2
import numpy as np

from maizescan.lesions.regions import Floats, Region, resized, scaled, size_of
from maizescan.photos.decode import Pixels

SAMPLES = 30_000
BINS = (16, 64, 64)  # of L*, a* and b*
NEARBY = 1 / 12  # of the leaf's width


def lab_of(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(cv2.GaussianBlur(pixels, (5, 5), 0.7), cv2.COLOR_RGB2Lab), np.uint8)


def redness(lab: Pixels) -> Floats:
    return np.arcsinh((np.arange(256, dtype=np.float32) - 128) / 8)[lab[..., 1]]


def palette_odds(lab: Pixels, leaf: Region, chance: Floats) -> Floats:
    """The log odds of lesion among this leaf's pixels of about the same colour."""
    light, red, yellow = (lab[..., axis] // (256 // bins) for axis, bins in enumerate(BINS))
    cells = (light.astype(np.int32) * BINS[1] + red) * BINS[2] + yellow
    places = _sample(leaf)

    def shares(weights: Floats) -> Floats:
        counts = np.bincount(cells.flat[places], weights, np.prod(BINS)).reshape(BINS).astype(np.float32)
        counts = np.asarray(cv2.GaussianBlur(counts, (5, 5), 0.8), np.float32)  # It takes b* for channels.
        return np.asarray(cv2.GaussianBlur(counts.reshape(-1, BINS[2]), (5, 1), 0.8) / len(places) + 1e-5)

    return np.asarray(np.log(shares(chance.flat[places]) / shares(1 - chance.flat[places])).ravel()[cells])


def oddness(lab: Pixels, leaf: Region, chance: Floats, width: float) -> Floats:
    """How far each colour is from the healthy tissue nearby, for how much that tissue varies: after Mahalanobis."""
    healthy = np.square(np.square(1 - chance)) * leaf + np.float32(1e-9)
    small = scaled(size_of(lab), min(1, 2 / (NEARBY * width)))
    weights = resized(healthy, small)[..., None]
    sums = resized(lab * healthy[..., None], small)
    overall = sums.sum((0, 1)) / weights.sum()
    # Deep inside a lesion no healthy tissue is near, and that of the whole leaf takes its place.
    near = (cv2.GaussianBlur(sums, (0, 0), 2) + 0.02 * overall) / (cv2.GaussianBlur(weights, (0, 0), 2) + 0.02)[
        ..., None
    ]
    gaps = lab - resized(near.astype(np.float32), size_of(lab))
    places = _sample(leaf)
    spread = np.cov(gaps.reshape(-1, 3)[places].T, aweights=healthy.flat[places], bias=True) + np.eye(3)
    whitened = cv2.transform(gaps, np.linalg.cholesky(np.linalg.inv(spread)).T)
    return np.asarray(np.log1p(cv2.transform(whitened * whitened, np.ones((1, 3)))), np.float32)


def _sample(leaf: Region) -> np.ndarray[tuple[int, ...], np.dtype[np.intp]]:
    places = np.flatnonzero(leaf)
    return places[:: 1 + len(places) // SAMPLES]
