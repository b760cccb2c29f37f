"""The stages of a severity file: from the segmenter's logits to a mask and its figures."""

import torch

from maizescan.training.export.stages import IMAGES, Chain, Planes, Stage, Tensors
from maizescan.training.severity.network import Segmenter

LEAST_LEAF = 0.05  # of the frame; a smaller leaf has too few pixels to measure
CLASS_ENDS = (0, 3, 6, 12, 25, 50, 75, 88, 94, 97, 99.9999)  # Horsfall-Barratt: a class is the ends passed


class Regions(Stage):
    def __init__(self, segmenter: Segmenter) -> None:
        super().__init__()
        self.segmenter = segmenter

    def forward(self, given: Tensors) -> Tensors:
        leaf, lesion = self.segmenter.logits(given[IMAGES]).unbind(1)
        return {"leaf_logits": leaf, "lesion_logits": lesion}


class Measure(Stage):
    def forward(self, given: Tensors) -> Tensors:
        leaf = (given["leaf_logits"] > 0).float()
        lesion = leaf * (given["lesion_logits"] > 0)
        leaf_area = leaf.sum((1, 2))
        percent = lesion.sum((1, 2)) / leaf_area.clamp(min=1) * 100
        return {
            "mask": (leaf + lesion).to(torch.uint8),
            "severity_percent": percent,
            "severity_class": (percent[:, None] > torch.tensor(CLASS_ENDS)).sum(1),
            "leaf_found": (leaf_area >= LEAST_LEAF * leaf.shape[1] * leaf.shape[2]).long(),
        }


def severity_chain(segmenter: Segmenter) -> Chain:
    return Chain(Planes(), segmenter, Regions(segmenter), Measure()).eval()
