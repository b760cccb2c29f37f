"""Tell leaves from a plain ground, such as paper, cloth or a scanner's lid, by the ground's own colour."""

import cv2
import numpy as np

from maizescan.lesions.regions import (
    Floats,
    Region,
    filled,
    flooded,
    frame_of,
    grown,
    parts_holding,
    parts_of,
    reaching_the_frame,
    shrunk,
)
from maizescan.photos.decode import Pixels

LEAST_GROUND = 0.02  # of the picture
LEAST_PLAIN_AROUND, LEAST_PLAIN_FRAME = 0.65, 0.5  # of the band around the leaves, or else of the picture's frame
OLIVE = 1.12  # red over green
SAMPLES = 5000
DEEPEST_SHADE, BRIGHTEST = 0.35, 1.3  # times the ground's colour
# In levels of 255.
MOST_ROUGHNESS = 3.0
MOST_GREEN = 8
SAME_TINT, OTHER_TINT = 9, 18
LEAST_NOISE, MOST_NOISE = 4, 20


def on_plain_ground(pixels: Pixels, guess: Region) -> Region | None:
    """What lies on the ground, or None if that is not plain. `guess` is where the network sees leaves."""
    reach = max(2, max(guess.shape) // 25)
    colours = cv2.blur(pixels, (3, 3)).astype(np.float32)
    grey = cv2.extractChannel(colours, 1)
    is_smooth = cv2.blur(np.abs(grey - cv2.blur(grey, (7, 7))), (7, 7)) < MOST_ROUGHNESS
    is_green, on_leaf = _is_green(colours), grown(guess, reach // 4)
    around = grown(guess, 2 * reach) & ~on_leaf
    frame = grown(frame_of(guess), reach // 4)
    # The network may have missed much of a leaf, and then only the frame shows the ground.
    for place, least_plain in ((around, LEAST_PLAIN_AROUND), (frame, LEAST_PLAIN_FRAME)):
        bare = place & is_smooth & ~is_green & ~guess
        if np.count_nonzero(bare) < max(LEAST_GROUND * guess.size, least_plain * np.count_nonzero(place)):
            continue
        ground, noise = _ground_colours(colours, bare)
        gap, tint = _differences(colours, ground)
        if (bare & (tint < SAME_TINT))[place].mean() >= least_plain:
            break
    else:
        return None

    is_bare, is_other = gap < noise, tint > OTHER_TINT
    # A table beyond the paper, or an arm, comes in from the frame. Nothing leafy is given up on the network's word.
    is_beyond = reaching_the_frame(is_other & ~grown(guess, reach) & ~is_leaf_green(pixels))
    # A soft shadow fades into the bare ground. What a sharp edge parts from it may be a greyish leaf.
    is_shadow = (tint < SAME_TINT) & is_smooth & ~on_leaf
    is_shadow &= parts_holding(is_shadow, is_bare) | (tint < SAME_TINT / 2)
    outside = shrunk(is_bare, 1) | shrunk(is_shadow, 1) | is_beyond
    objects = flooded(pixels, shrunk(is_other & ~is_beyond, 2), outside)
    return filled(objects) & ~_holes(objects, is_bare)


def _ground_colours(colours: Floats, bare: Region) -> tuple[Floats, float]:
    """What the bare ground would look like at each pixel, as light falls off across it; and how far it strays."""
    height, width = bare.shape
    chosen = np.flatnonzero(bare)
    rows, columns = np.divmod(chosen[:: 1 + len(chosen) // SAMPLES], width)
    samples = colours[rows, columns]
    _, tint = _differences(samples[None], np.broadcast_to(np.median(samples, axis=0), samples.shape)[None])
    alike = tint[0] <= max(OTHER_TINT, float(np.median(tint)))
    samples, terms = samples[alike], _quadratic(rows[alike] / height, columns[alike] / width)
    misfits = np.linalg.norm(samples - np.median(samples, axis=0), axis=1)
    for _ in range(4):  # Least trimmed squares: shadows and labels must not pull the fit.
        kept = misfits <= np.quantile(misfits, 0.7)
        weights = np.linalg.lstsq(terms[kept], samples[kept], rcond=0.01)[0]
        misfits = np.linalg.norm(samples - terms @ weights, axis=1)
    down, across = (np.mgrid[:32, :32] + 0.5) / 32
    # Where no ground shows, the fit may run wild.
    coarse = (_quadratic(down, across) @ weights).clip(*np.quantile(samples, [0.01, 0.99], axis=0)).clip(min=1)
    noise = np.clip(3 * np.median(misfits), LEAST_NOISE, MOST_NOISE)
    return np.asarray(cv2.resize(coarse.astype(np.float32), (width, height)), np.float32), float(noise)


def _quadratic(down: Floats, across: Floats) -> Floats:
    y, x = 2 * down - 1, 2 * across - 1
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)


def _differences(colours: Floats, ground: Floats) -> tuple[Floats, Floats]:
    """How far each colour is from the ground's, and how far from the ground's in any light or shade."""

    def dot(first: Floats, second: Floats) -> Floats:
        return np.asarray(cv2.transform(first * second, np.ones((1, 3))), np.float32)

    light = (dot(colours, ground) / (1 + dot(ground, ground))).clip(DEEPEST_SHADE, BRIGHTEST)
    gap, tint = colours - ground, colours - cv2.merge([light] * 3) * ground
    return np.sqrt(dot(gap, gap)), np.sqrt(dot(tint, tint))


def is_leaf_green(pixels: Pixels) -> Region:
    return _is_green(pixels.astype(np.float32), most_red=OLIVE)


def _is_green(colours: Floats, most_red: float = 1) -> Region:
    red, green, blue = np.moveaxis(colours, -1, 0)
    return np.asarray((most_red * green > red) & (green > blue + MOST_GREEN))


def _holes(objects: Region, is_bare: Region) -> Region:
    """Where the ground shows through. A pale lesion has the ground's colour only here and there."""
    numbers, areas = parts_of(filled(objects) & ~objects)
    bare = np.bincount(numbers[is_bare], minlength=len(areas))
    return np.asarray(((areas > 0) & (bare > 0.5 * areas))[numbers])
