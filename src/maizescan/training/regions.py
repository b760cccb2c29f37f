"""Where the leaf and its lesions are in a training photo: from its masks, or else from a severity model."""

from functools import cached_property

import cv2
import numpy as np

from maizescan.datasets.masks import load_regions
from maizescan.datasets.sample import Sample
from maizescan.diagnosis.severity_file import LEAF, LESION, SeverityModel
from maizescan.photos.decode import Pixels, load_square
from maizescan.training.scenes.layers import region_levels


class Regions:
    def __init__(self, *, guess_lesions: bool) -> None:
        self._guess_lesions = guess_lesions

    @cached_property
    def model(self) -> SeverityModel:
        return SeverityModel()

    def __call__(self, sample: Sample, pixels: Pixels) -> Pixels:
        side = len(pixels)
        leaf, lesion = load_regions(sample, side)
        if leaf is None or (lesion is None and self._guess_lesions):
            mask = self.model.measure(load_square(pixels, self.model.input_side)).mask
            guess = cv2.resize(mask, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
            leaf = guess >= LEAF if leaf is None else leaf
            lesion = guess == LESION if lesion is None and self._guess_lesions else lesion
        return region_levels(leaf, np.zeros_like(leaf) if lesion is None else lesion)
