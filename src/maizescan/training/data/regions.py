"""Where the leaf and its lesions are in a training photo: from its masks, or else from a severity model."""

from functools import cached_property

import cv2
import numpy as np

from maizescan.datasets.masks import load_regions
from maizescan.datasets.sample import Sample
from maizescan.diagnosis.model_file import LEAF, LESION, SeverityModel
from maizescan.photos.decode import Pixels, load_pixels
from maizescan.training.augment.layers import region_levels, size_of


class Regions:
    def __init__(self, *, guess_lesions: bool) -> None:
        self._guess_lesions = guess_lesions

    @cached_property
    def model(self) -> SeverityModel:
        return SeverityModel()

    def __call__(self, sample: Sample, pixels: Pixels) -> Pixels:
        size = size_of(pixels)
        leaf, lesion = load_regions(sample, size)
        if leaf is None or (lesion is None and self._guess_lesions):
            mask = self.model.measure(load_pixels(pixels, self.model.info.sizes)).mask
            guess = cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT)
            leaf = guess >= LEAF if leaf is None else leaf
            lesion = guess == LESION if lesion is None and self._guess_lesions else lesion
        return region_levels(leaf, np.zeros_like(leaf) if lesion is None else lesion)
