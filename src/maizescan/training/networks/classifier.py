"""The classifier: a backbone under a small head that can show its evidence."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from maizescan.training import recipe
from maizescan.training.networks.backbones import build_backbone
from maizescan.training.networks.pixels import normalised, planes_of


class Findings(NamedTuple):
    """Logits, of the conditions and flaws too if the design has them."""

    labels: Tensor
    conditions: Tensor | None = None
    flaws: Tensor | None = None


class HeadLayers(nn.Module):
    def __init__(self, feature_shape: torch.Size, labels: int, design: recipe.NetworkConfig) -> None:
        super().__init__()
        self.pooling = design.pooling
        widths = [feature_shape.numel() if self.pooling == "flatten" else feature_shape[0], *design.hidden]
        self.inputs = widths[0]
        self.hidden = nn.ModuleList(nn.Linear(before, after) for before, after in pairwise(widths))
        self.dropout = nn.Dropout(design.dropout)
        self.output = nn.Linear(widths[-1], labels)
        if not design.hidden:  # Random scores would pull pretrained features about in the first steps.
            nn.init.normal_(self.output.weight, std=0.001)
            nn.init.zeros_(self.output.bias)

    def pool(self, maps: Tensor) -> Tensor:
        return maps.flatten(1) if self.pooling == "flatten" else self.pool_channels(maps)

    def pool_channels(self, maps: Tensor) -> Tensor:
        """With `avgmax`, one sick patch keeps half its weight, however much green is around it."""
        mean = maps.mean((2, 3))
        return (mean + maps.amax((2, 3))) / 2 if self.pooling == "avgmax" else mean

    def features(self, pooled: Tensor) -> Tensor:
        """What the last layer reads."""
        for layer in self.hidden:
            pooled = layer(pooled).relu()
        return pooled

    def forward(self, pooled: Tensor) -> Tensor:
        logits: Tensor = self.output(self.dropout(self.features(pooled)))
        return logits

    def features_and_cells(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """The cells, N x features x rows x columns, tell where in the frame each feature comes from.

        Under a linear layer they are a class activation map. Through hidden layers, they are gradient times input.
        """
        features, cells, layers = self.pool(maps), maps.flatten(2), list(self.hidden)
        count = cells.shape[2]
        if self.pooling == "flatten" and not layers:
            cells = (cells[..., None] * torch.eye(count) * count).flatten(1, 2)
        for depth, layer in enumerate(layers):
            weight, bias = layer.get_parameter("weight"), layer.get_parameter("bias")
            if self.pooling == "flatten" and depth == 0:  # From the cells, or the file would hold the weights twice.
                cells = torch.einsum("ncp,fcp->nfp", cells, weight.unflatten(1, (-1, count))) * count
                features = (cells.mean(2) + bias).relu()
            else:
                cells, features = weight @ cells, layer(features).relu()
            cells = cells * (features > 0)[..., None]
        return features, cells.unflatten(2, maps.shape[2:])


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


def _silent(inputs: int, outputs: int) -> nn.Linear:
    """A layer that starts by finding nothing."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.constant_(layer.bias, -3)
    return layer


class Classifier(nn.Module):
    def __init__(self, design: recipe.NetworkConfig, labels: Sequence[str], *, pretrained: bool = False) -> None:
        super().__init__()
        self.labels = list(labels)
        self.denoise = Denoise() if design.denoise else nn.Identity()
        self.backbone = build_backbone(design.backbone, design.size, pretrained=pretrained)
        with torch.no_grad():
            feature_shape = self.backbone(torch.zeros(1, 3, design.size, design.size)).shape[1:]
        if design.pooling == "flatten" or not self.backbone.takes_any_size:
            design = design.model_copy(update={"keep_proportions": False, "second_look": 0})
        self.design = design
        shortest = next(side for side in sorted({min(size) for size in design.sizes()}) if self.backbone.takes(side))
        self.sizes = [size for size in design.sizes() if min(size) >= shortest]
        self.second_look_sizes = design.sizes(design.second_look) if design.second_look else []
        self.has_square_grid = feature_shape[1] == feature_shape[2]
        self.head = HeadLayers(feature_shape, len(labels), design)
        self.conditions = _silent(feature_shape[0], len(labels)) if design.conditions else None
        self.flaws = _silent(self.head.inputs, len(design.flaws)) if design.flaws else None

    def normalised(self, planes: Tensor) -> Tensor:
        scale = self.backbone.pixel_mean, self.backbone.pixel_spread
        return normalised(planes, *scale, level_exposure=self.design.level_exposure)

    def feature_maps(self, images: Tensor) -> Tensor:
        maps: Tensor = self.backbone(self.denoise(images))
        return maps

    def pooled(self, photos: Tensor) -> Tensor:
        return self.head.pool(self.feature_maps(self.normalised(planes_of(photos))))

    def forward(self, photos: Tensor) -> Tensor:
        logits: Tensor = self.head(self.pooled(photos))
        return logits

    def findings(self, photos: Tensor) -> Findings:
        maps = self.feature_maps(self.normalised(planes_of(photos)))
        pooled = self.head.pool(maps)
        conditions = self.conditions(self.head.pool_channels(maps)).float() if self.conditions else None
        flaws = self.flaws(pooled).float() if self.flaws else None
        return Findings(self.head(pooled).float(), conditions, flaws)
