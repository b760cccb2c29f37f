"""Things for a leaf to lie on. Each comes with an empty channel of regions."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import Size
from maizescan.training.augment.layers import leaf_share, sampled, size_of, turn

# White paper twice over, as it is the commonest; a grey card, black cloth, soil, sky.
PLAIN_COLOURS = np.array(
    [(235, 235, 235), (205, 208, 215), (150, 145, 150), (8, 8, 8), (130, 100, 75), (170, 200, 235)]
)
DARKEST_SKIN, LIGHTEST_SKIN = np.array([80, 50, 35]), np.array([240, 185, 165])


def plain_ground(size: Size, random: Generator) -> Pixels:
    colour = PLAIN_COLOURS[random.integers(len(PLAIN_COLOURS))] * random.uniform(0.95, 1.05, 3)
    shading = (colour * random.uniform(0.85, 1.08, (3, 3, 1))).clip(0, 255).astype(np.uint8)
    return _without_regions(cast(Pixels, cv2.resize(shading, size)))


def ground_from(layers: Pixels, size: Size, random: Generator) -> Pixels:
    """The part of a photo with the least leaf. If some is left, it is put out of focus, as a canopy behind."""
    window = min(size_of(layers)) * int(random.integers(3, 7)) // 8
    corners = random.integers(np.array(layers.shape[:2]) - window + 1, size=(8, 2))
    parts = [layers[top : top + window, left : left + window] for top, left in corners]
    barest = min(parts, key=leaf_share)
    part = barest[..., :3]
    if leaf_share(barest) > 0.05:
        part = cast(Pixels, cv2.GaussianBlur(cv2.resize(part, (24, 24)), (5, 5), 1))
    step = part.shape[0] / np.sqrt(np.prod(size)) * random.uniform(1, 1.8)
    return _without_regions(sampled(part, size, turn(random.uniform(0, 360)) * step, np.zeros(2)))


def with_finger(layers: Pixels, random: Generator) -> Pixels:
    """A finger reaching in from one edge: in the corpus, hands hold only some of the classes."""
    width, height = size_of(layers)
    skin = (DARKEST_SKIN + random.random() * (LIGHTEST_SKIN - DARKEST_SKIN)) * random.uniform(0.93, 1.07, 3)
    along, edge = random.random(), int(random.integers(2))
    (across, down), angle = ((edge, along), 0) if random.random() < 0.5 else ((along, edge), 90)
    centre = round(across * width), round(down * height)
    axes, lean = min(width, height) * random.uniform((0.15, 0.05), (0.3, 0.12)), random.uniform(-35, 35)
    held = layers.copy()
    for inward in np.linspace(0, 0.8, 8):  # Ever lighter towards the middle, so that it looks round.
        colour = (*skin * (0.7 + 0.35 * np.sqrt(inward)), 0)
        ring = (axes - inward * axes[1]).astype(int)
        cv2.ellipse(held, centre, tuple(ring), angle + lean, 0, 360, colour, cv2.FILLED, cv2.LINE_AA)
    return held


def _without_regions(pixels: Pixels) -> Pixels:
    layers = cast(Pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA))
    layers[..., 3] = 0
    return layers
