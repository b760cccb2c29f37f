"""The classifier: a backbone under a small head that can show its evidence."""

import math
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from maizescan.training import recipe
from maizescan.training.backbones import build_backbone
from maizescan.training.scenes.composer import FLAWS


class Head(nn.Module):
    def __init__(self, feature_shape: torch.Size, labels: int, design: recipe.Network) -> None:
        super().__init__()
        self.flatten = design.pooling == "flatten"
        widths = [feature_shape.numel() if self.flatten else feature_shape[0], *design.hidden]
        self.inputs = widths[0]
        self.hidden = nn.ModuleList(nn.Linear(before, after) for before, after in pairwise(widths))
        self.dropout = nn.Dropout(design.dropout)
        self.output = nn.Linear(widths[-1], labels)
        if not design.hidden:  # Random scores would pull pretrained features about in the first steps.
            nn.init.normal_(self.output.weight, std=0.001)
            nn.init.zeros_(self.output.bias)

    def pool(self, features: Tensor) -> Tensor:
        return features.flatten(1) if self.flatten else features.mean((2, 3))

    def forward(self, pooled: Tensor) -> Tensor:
        for layer in self.hidden:
            pooled = layer(pooled).relu()
        logits: Tensor = self.output(self.dropout(pooled))
        return logits

    def evidence(self, features: Tensor) -> Tensor:
        """N x labels x rows x columns: each cell's part in how far a label's score is above the mean score.

        This is gradient times feature (class activation mapping, for a head with no hidden layer).
        The gradient is written out, so that it can be exported.
        """
        signal = self.pool(features)
        gates = []
        for layer in self.hidden:
            signal = layer(signal).relu()
            gates.append((signal > 0).to(signal.dtype)[:, None])
        slope = (self.output.weight - self.output.weight.mean(0))[None]
        for layer, gate in zip(reversed(self.hidden), reversed(gates), strict=True):
            slope = (slope * gate) @ layer.get_parameter("weight")
        cells = features.flatten(2)
        if self.flatten:
            grids = (slope.unflatten(2, cells.shape[1:]) * cells[:, None]).sum(2)
        else:
            grids = slope @ cells / cells.shape[2]
        evidence: Tensor = grids.unflatten(2, features.shape[2:])
        return evidence


class Denoise(nn.Module):
    """Smooth away pixel noise, then sharpen edges. A layer, so that the exported model does it too."""

    kernel: Tensor

    def __init__(self) -> None:
        super().__init__()
        fine, coarse = (np.outer(row, row) for row in (cv2.getGaussianKernel(7, sigma) for sigma in (0.8, 1.6)))
        kernel = torch.tensor(fine + 0.7 * (fine - coarse), dtype=torch.float32)
        self.register_buffer("kernel", kernel.expand(3, 1, 7, 7).clone(), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        return nn.functional.conv2d(images, self.kernel, padding=3, groups=3)


def normalised(photos: Tensor, mean: float, spread: float) -> Tensor:
    """From uint8 N x H x W x 3 to float N x 3 x H x W, still channels-last in memory."""
    images = photos.permute(0, 3, 1, 2).float()
    if photos.device.type == "mps":
        images = images.contiguous()
    return (images - mean) / spread


def _silent(inputs: int, outputs: int) -> nn.Linear:
    """A layer that starts by finding nothing."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.constant_(layer.bias, -3)
    return layer


def strongest(cells: Tensor) -> Tensor:
    """A soft maximum over the last axis: one lesion is enough, and every cell still gets a gradient."""
    return cells.logsumexp(-1) - math.log(cells.shape[-1])


class Classifier(nn.Module):
    def __init__(self, design: recipe.Network, labels: Sequence[str], *, pretrained: bool = False) -> None:
        super().__init__()
        self.design = design
        self.labels = list(labels)
        self.denoise = Denoise() if design.denoise else nn.Identity()
        self.backbone = build_backbone(design.backbone, design.size, pretrained=pretrained)
        with torch.no_grad():
            feature_shape = self.backbone(torch.zeros(1, 3, design.size, design.size)).shape[1:]
        self.grid = feature_shape[1:]
        self.head = Head(feature_shape, len(labels), design)
        self.conditions = _silent(feature_shape[0], len(labels)) if design.conditions else None
        self.flaws = _silent(self.head.inputs, len(FLAWS)) if design.flaws else None

    def normalised(self, photos: Tensor) -> Tensor:
        return normalised(photos, self.backbone.pixel_mean, self.backbone.pixel_spread)

    def features(self, images: Tensor) -> Tensor:
        features: Tensor = self.backbone(self.denoise(images))
        return features

    def pooled(self, photos: Tensor) -> Tensor:
        return self.head.pool(self.features(self.normalised(photos)))

    def forward(self, photos: Tensor) -> Tensor:
        logits: Tensor = self.head(self.pooled(photos))
        return logits

    def condition_cells(self, features: Tensor) -> Tensor:
        """N x labels x cells: how surely each label is in each part of the photo, whatever else is there."""
        assert self.conditions is not None
        return self.conditions.weight @ features.flatten(2) + self.conditions.bias[:, None]

    def findings(self, photos: Tensor) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """Logits of the labels, and of the conditions and the flaws if the design has them."""
        features = self.features(self.normalised(photos))
        pooled = self.head.pool(features)
        conditions = strongest(self.condition_cells(features).float()) if self.conditions else None
        return self.head(pooled).float(), conditions, self.flaws(pooled).float() if self.flaws else None
