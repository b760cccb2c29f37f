"""Show the network a leaf of any length in tiles, each about as close as the photos that it learnt from."""

from itertools import product
from math import ceil

import cv2
import numpy as np

from maizescan.diagnosis.model_file import LESION, SeverityModel
from maizescan.lesions.regions import Floats, Region, resized, resized_region, scaled, size_of
from maizescan.photos.decode import Pixels

OVERLAP = 0.15  # of a tile
MASK_LOGIT = 3  # how sure a file is taken to be that gives only a mask


def lesion_logits(pixels: Pixels, leaf: Region, zoom: float, model: SeverityModel) -> Floats:
    """The network's log odds of lesion, on the picture resized by `zoom`."""
    side, size = model.input_side, scaled(size_of(pixels), zoom)
    spare = (0, max(0, side - size[1]), 0, max(0, side - size[0]))
    picture = cv2.copyMakeBorder(resized(pixels, size), *spare, cv2.BORDER_REFLECT).astype(np.uint8, copy=False)
    wanted = resized_region(leaf, size)
    total, weight = np.zeros((2, *picture.shape[:2]), np.float32)
    ramp = np.minimum(np.arange(1, side + 1), np.arange(side, 0, -1)).astype(np.float32)
    window = np.outer(ramp, ramp)  # A tile knows least at its edges.
    for tile in product(*(_spans(length, side) for length in picture.shape[:2])):
        if wanted[tile].any():
            total[tile] += window * _logits(np.ascontiguousarray(picture[tile]), model)
            weight[tile] += window
    return np.asarray((total / weight.clip(min=1))[: size[1], : size[0]])


def _spans(length: int, side: int) -> list[slice]:
    count = 1 + ceil((length - side) / (side * (1 - OVERLAP)))
    return [slice(start, start + side) for start in np.linspace(0, length - side, count).round().astype(int)]


def _logits(tile: Pixels, model: SeverityModel) -> Floats:
    outputs = model.run(tile)
    if "region_logits" in outputs:
        return np.asarray(outputs["region_logits"][1])
    signs = np.where(outputs["mask"] == LESION, np.float32(MASK_LOGIT), np.float32(-MASK_LOGIT))
    return np.asarray(cv2.blur(signs, (3, 3)), np.float32)
