"""Backbones: networks that turn a photo into a grid of features."""

import math
from typing import Any

import timm
import torch
import torchvision
from torch import Tensor, nn

from maizescan.errors import MaizescanError, first_line


class Backbone(nn.Module):
    """Gives N x channels x rows x columns, whatever the family of `net`."""

    def __init__(self, net: nn.Module, config: dict[str, Any] | None = None) -> None:
        super().__init__()
        self.net: Any = net
        config = config or {"mean": timm.data.IMAGENET_DEFAULT_MEAN, "std": timm.data.IMAGENET_DEFAULT_STD}
        self.pixel_mean: int = round(255 * sum(config["mean"]) / 3)
        self.pixel_spread: float = 255 * sum(config["std"]) / 3
        # Transformers and the like are tied to the size that they were built for.
        ties = ("Attention", "Attn", "Embed", "Same")
        self.takes_any_size = not config.get("fixed_input_size") and not any(
            tie in type(layer).__name__ for layer in net.modules() for tie in ties
        )

    @torch.no_grad()
    def takes(self, side: int) -> bool:
        """Convolutions without padding leave nothing of a narrow photo."""
        try:
            return bool(self(torch.zeros(1, 3, side, side)).numel())
        except RuntimeError:
            return False

    def forward(self, images: Tensor) -> Tensor:
        is_timm = hasattr(self.net, "forward_features")
        features: Tensor = self.net.forward_features(images) if is_timm else self.net.features(images)
        if features.ndim == 3:  # A transformer's tokens.
            patches = features[:, getattr(self.net, "num_prefix_tokens", 0) :]
            side = math.isqrt(patches.shape[1])
            grid = (side, side) if side * side == patches.shape[1] else (-1, 1)
            return torch.unflatten(patches.transpose(1, 2), 2, grid)
        channels_last = is_timm and features.shape[1] != self.net.num_features
        return features.permute(0, 3, 1, 2) if channels_last else features


def build_backbone(name: str, size: int, *, pretrained: bool) -> Backbone:
    if name == "ml-cnn":
        if pretrained:
            raise MaizescanError("ml-cnn has no pretrained weights. Set network.weights=none.")
    elif name != "squeezenet1_1" and not timm.is_model(name):
        raise MaizescanError(f"There is no backbone '{name}'. Give ml-cnn, squeezenet1_1 or a timm model's name.")
    try:
        backbone = _create(name, size, pretrained=pretrained)
    except Exception as error:  # Hubs, HTTP clients and timm each have their own errors.
        if not pretrained:
            raise MaizescanError(f"Cannot build the backbone {name}: {first_line(error)}") from error
        raise MaizescanError(
            f"Cannot get the pretrained weights of {name} ({first_line(error)}). Connect to the internet, "
            "or use --set network.weights=FILE, or train from scratch with --set network.weights=none."
        ) from error
    try:
        _drop_unused_parts(backbone, size)
    except (RuntimeError, AssertionError) as error:
        raise MaizescanError(f"{name} cannot take photos of network.size {size}: {first_line(error)}") from error
    return backbone


def _create(name: str, size: int, *, pretrained: bool) -> Backbone:
    if name == "ml-cnn":
        return Backbone(_ml_cnn())
    if name == "squeezenet1_1":
        return Backbone(torchvision.models.squeezenet1_1(weights="IMAGENET1K_V1" if pretrained else None))
    config = timm.get_pretrained_cfg(name)
    sized: dict[str, Any] = {"img_size": size} if config and config.fixed_input_size else {}
    net: Any = timm.create_model(name, pretrained=pretrained, num_classes=0, **sized)
    return Backbone(net, net.pretrained_cfg)


def _ml_cnn() -> nn.Module:
    layers: list[nn.Module] = []
    channels = 3
    for width, dropout in ((32, 0), (64, 0.2), (128, 0), (256, 0.2), (512, 0.5)):
        convolution = nn.Conv2d(channels, width, 3)
        # Keras's defaults, which the paper used.
        nn.init.xavier_uniform_(convolution.weight)
        nn.init.zeros_(convolution.get_parameter("bias"))
        # Pooling before the ReLU gives the same values for a quarter of its work.
        layers += [convolution, nn.MaxPool2d(2), nn.ReLU(), nn.Dropout(dropout)]
        channels = width
    return nn.ModuleDict({"features": nn.Sequential(*layers)})


def _drop_unused_parts(backbone: Backbone, size: int) -> None:
    """Remove the ImageNet head, under whatever name: it is most of VGG and half of MobileNetV4."""
    backbone.eval()
    backbone(torch.zeros(1, 3, size, size)).sum().backward()
    for name, part in list(backbone.net.named_children()):
        parameters = list(part.parameters())
        if parameters and all(parameter.grad is None for parameter in parameters):
            setattr(backbone.net, name, nn.Identity())
    backbone.zero_grad()
