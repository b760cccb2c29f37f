"""The segmenter: the early stages of a pretrained network under a light decoder."""

from typing import Any

import timm
from torch import Tensor, nn
from torch.nn.functional import interpolate, pixel_shuffle

from maizescan.errors import MaizescanError, first_line
from maizescan.training import recipe
from maizescan.training.networks.pixels import normalised, planes_of

STRIDES = (16, 8, 4)  # Deeper stages hold most of a backbone's weights and add little to an outline.
WIDTHS = (64, 48, 32)
PIXEL_SCALE = 114, 57.6  # ImageNet's mean and spread


def _convolution(inputs: int, outputs: int, kernel: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False), nn.BatchNorm2d(outputs))


class Segmenter(nn.Module):
    def __init__(self, design: recipe.NetworkConfig, *, pretrained: bool = False) -> None:
        super().__init__()
        self.design = design
        if design.size % STRIDES[0]:
            raise MaizescanError(f"For severity, network.size is a multiple of {STRIDES[0]}.")
        self.sizes = design.sizes(step=STRIDES[0])
        try:
            self.encoder: Any = timm.create_model(
                design.backbone, pretrained=pretrained, features_only=True, feature_cls="getter", out_indices=(1, 2, 3)
            )
        except Exception as error:  # Hubs, HTTP clients and timm each have their own errors.
            raise MaizescanError(f"Cannot build the backbone {design.backbone}: {first_line(error)}") from error
        stages: Any = self.encoder.feature_info
        if tuple(stages.reduction()) != STRIDES[::-1]:
            raise MaizescanError(f"{design.backbone} has no stages at strides 4, 8 and 16, which severity needs.")
        channels = stages.channels()[::-1]
        self.context = nn.Conv2d(channels[0], WIDTHS[0], 1)
        self.skips = nn.ModuleList(_convolution(*pair, 1) for pair in zip(channels, WIDTHS, strict=True))
        self.stages = nn.ModuleList(
            _convolution(*pair, 3) for pair in zip(WIDTHS, (*WIDTHS[1:], WIDTHS[-1]), strict=True)
        )
        self.output = nn.Conv2d(WIDTHS[-1], 2 * 4, 3, padding=1)  # Leaf and lesion, for 2 x 2 finer cells.

    def forward(self, photos: Tensor) -> Tensor:
        return self.logits(planes_of(photos))

    def logits(self, planes: Tensor) -> Tensor:
        """N x 2 x H x W: of leaf, and of lesion."""
        images = normalised(planes, *PIXEL_SCALE, level_exposure=self.design.level_exposure)
        levels = self.encoder(images)[::-1]
        signal = self.context(levels[0].mean((2, 3), keepdim=True))
        for depth, (level, skip, stage) in enumerate(zip(levels, self.skips, self.stages, strict=True)):
            coarser = interpolate(signal, scale_factor=2) if depth else signal
            signal = stage((skip(level) + coarser).relu()).relu()
        return interpolate(pixel_shuffle(self.output(signal).float(), 2), scale_factor=2, mode="bilinear")
