"""Mark the lesions on one leaf: the network finds them, and the leaf's own colours settle their edges."""

from collections.abc import Sequence

import numpy as np

from maizescan.diagnosis.model_file import SeverityModel
from maizescan.lesions.colours import lab_of, oddness, palette_odds, redness
from maizescan.lesions.midrib import find_midrib
from maizescan.lesions.regions import Floats, Region, parts_holding, resized, resized_region, scaled, shrunk, size_of
from maizescan.lesions.tiles import lesion_logits
from maizescan.photos.decode import Pixels

# The leaf's width as the network sees it, and as its colours are read, in the network's input sides.
NETWORK_WIDTH, COLOUR_WIDTH = 0.8, 1.5
MOST_PIXELS = 3_000_000  # A narrow leaf that lies aslant has a huge box for its width.
SUREST = 8  # log odds
RIM = 3  # pixels
MIDRIB_DOUBT = 3  # log odds

# A logistic regression for each round, on `Clues.given`. `benchmarks/measure.py fit` prints them.
WEIGHTS = ((0.31, 0.43, 0.93, 0.08, -2.11), (0.35, 0.41, 0.7, 0.07, -1.74))
EDGE, CORE = -0.5, 0.5  # A lesion needs a core of these log odds, and reaches out to those of its edge.


class Clues:
    """What speaks for a lesion at each pixel of one leaf. `width` is the leaf's, in pixels."""

    def __init__(self, pixels: Pixels, leaf: Region, width: float, model: SeverityModel) -> None:
        most_zoom = (MOST_PIXELS / leaf.size) ** 0.5
        zoom = min(1, most_zoom, COLOUR_WIDTH * model.input_side / width)
        network_zoom = min(most_zoom, NETWORK_WIDTH * model.input_side / width)
        size = scaled(size_of(pixels), zoom)
        small, self.leaf, self._width = resized(pixels, size), resized_region(leaf, size), zoom * width
        logits = lesion_logits(small, self.leaf, network_zoom / zoom, model)
        self.network: Floats = resized(logits.clip(-SUREST, SUREST), size)
        self._lab = lab_of(small)
        self.midrib = find_midrib(self._lab[..., 0].copy(), self.leaf, self._width)

    def given(self, odds: Floats) -> list[Floats]:
        """`odds` are the best guess so far, which tells the lesions' colours from the healthy ones."""
        chance, lab, leaf = 1 / (1 + np.exp(-odds)), self._lab, self.leaf
        return [self.network, palette_odds(lab, leaf, chance), oddness(lab, leaf, chance, self._width), redness(lab)]

    def odds(self, rounds: Sequence[Sequence[float]]) -> Floats:
        odds = self.network
        for *weights, offset in rounds:
            odds = np.asarray(sum(map(np.multiply, weights, self.given(odds))) + offset, np.float32)
        return odds


def lesion_mask(pixels: Pixels, leaf: Region, width: float, model: SeverityModel) -> Region:
    clues = Clues(pixels, leaf, width, model)
    odds = clues.odds(WEIGHTS)
    # At the leaf's rim the ground's colour mixes in, and would pass for a lesion's.
    inner = shrunk(clues.leaf, RIM)
    odds = np.where(inner, odds, np.minimum(odds, clues.network))
    # A pale midrib has a lesion's colour, and half misleads the network too.
    odds = np.where(clues.midrib, np.minimum(odds, clues.network - MIDRIB_DOUBT), odds)
    marked = odds > EDGE
    odds[marked & ~parts_holding(marked, inner & (odds > CORE))] = EDGE - 1
    return leaf & (resized(odds, size_of(pixels)) > EDGE)
