"""A model file is a chain of stages. They are written once, in PyTorch, and each format is made from them."""

from typing import Protocol

from torch import Tensor, nn

from maizescan.diagnosis.model_file import INPUT
from maizescan.training.network import normalised

PLANES, IMAGES = "planes", "images"  # N x 3 x H x W: as uint8, and normalised

Tensors = dict[str, Tensor]


class PixelScale(Protocol):
    pixel_mean: int
    pixel_spread: float


class Stage(nn.Module):
    """Reads the tensors that it needs by name, and gives new ones."""

    def forward(self, given: Tensors) -> Tensors:
        raise NotImplementedError


class Planes(Stage):
    def forward(self, given: Tensors) -> Tensors:
        return {PLANES: given[INPUT].permute(0, 3, 1, 2)}


class Chain(nn.Module):
    """From uint8 photos to the outputs of the file."""

    def __init__(self, front: Stage, scale: PixelScale, network: Stage, decision: Stage) -> None:
        super().__init__()
        self.front, self.network, self.decision = front, network, decision
        self.pixel_scale = scale.pixel_mean, scale.pixel_spread

    def forward(self, photos: Tensor) -> Tensors:
        prepared = self.front({INPUT: photos.float()})  # LiteRT cannot select among uint8.
        found = self.network({IMAGES: normalised(prepared[PLANES].permute(0, 2, 3, 1), *self.pixel_scale)})
        outputs: Tensors = self.decision(prepared | found)
        return outputs
