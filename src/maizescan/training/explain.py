"""What each convolution level of a trained run responds to."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import torch
from matplotlib.figure import Figure
from PIL import Image
from torch import Tensor, nn

from maizescan.errors import MaizescanError
from maizescan.photos.decode import load_pixels
from maizescan.progress import track
from maizescan.training.checkpoint import load_checkpoint
from maizescan.training.networks.classifier import Classifier
from maizescan.training.networks.pixels import planes_of
from maizescan.training.run import Run

FILTERS = 8
ASCENT_STEPS = 40


class _Reached(Exception):
    """Ends a forward pass at the layer of interest."""


def draw_layers(run: Path, photo: Path) -> dict[str, Image.Image]:
    """Each level's most active filters on `photo`, and for the same filters, the input that excites them most."""
    classifier = load_checkpoint(Run(run).best_checkpoint()).classifier().requires_grad_(False)
    image = classifier.normalised(planes_of(torch.tensor(load_pixels(photo, classifier.sizes))[None]))
    titles, filters, maps, patterns = [], [], [], []
    levels = convolution_levels(classifier, image)
    for number, (name, layer) in enumerate(track(levels, "Levels", len(levels)), 1):
        response = _output_of(layer, classifier, image)[0]
        chosen = response.flatten(1).std(1).argsort(descending=True)[:FILTERS]
        titles.append(f"level {number}: {name}, {len(response)} filters")
        filters.append(chosen.tolist())
        maps.append(response[chosen])
        patterns.append(_as_pictures(maximise(layer, classifier, chosen)))
    return {
        "feature-maps": _sheet(titles, filters, maps),
        "activation-maximisation": _sheet(titles, filters, patterns),
    }


def convolution_levels(classifier: Classifier, image: Tensor) -> list[tuple[str, nn.Module]]:
    """The last convolution at each resolution."""
    names = {layer: name for name, layer in classifier.backbone.net.named_modules() if isinstance(layer, nn.Conv2d)}
    last: dict[int, nn.Conv2d] = {}

    def note(layer: nn.Conv2d, _: object, output: Tensor) -> None:
        if output.shape[-1] > 1:
            last[output.shape[-1]] = layer

    hooks = [layer.register_forward_hook(note) for layer in names]
    classifier.feature_maps(image)
    for hook in hooks:
        hook.remove()
    if not last:
        raise MaizescanError(f"{classifier.design.backbone} has no convolution levels to draw.")
    return [(names[last[side]], last[side]) for side in sorted(last, reverse=True)]


def maximise(layer: nn.Module, classifier: Classifier, filters: Tensor) -> Tensor:
    """Gradient ascent from grey noise, one normalised image for each filter."""
    random = torch.Generator().manual_seed(0)
    size = classifier.design.size
    images = (0.1 * torch.randn(len(filters), 3, size, size, generator=random)).requires_grad_()
    for _ in range(ASCENT_STEPS):
        # Shifting and smoothing favour patterns over pixel noise that only this network would see.
        shifted = images.roll(torch.randint(-2, 3, (2,), generator=random).tolist(), (2, 3))
        response = _output_of(layer, classifier, shifted)[range(len(filters)), filters].mean()
        (slope,) = torch.autograd.grad(response, images)
        slope = slope + 2 * nn.functional.avg_pool2d(slope, 3, 1, 1)
        with torch.no_grad():
            images += 0.1 * slope / (slope.square().mean((1, 2, 3), keepdim=True).sqrt() + 1e-12)
            images.clamp_(-2, 2)
    return images.detach()


def _output_of(layer: nn.Module, classifier: Classifier, images: Tensor) -> Tensor:
    outputs = []

    def stop(_layer: nn.Module, _inputs: object, output: Tensor) -> None:
        outputs.append(output)
        raise _Reached

    with layer.register_forward_hook(stop), suppress(_Reached):
        classifier.feature_maps(images)
    return outputs[0]


def _as_pictures(images: Tensor) -> Tensor:
    return ((images + 2) / 4).permute(0, 2, 3, 1)


def _sheet(titles: Sequence[str], filters: Sequence[list[int]], tiles: Sequence[Tensor]) -> Image.Image:
    figure = Figure(figsize=(1.6 * FILTERS, 2.05 * len(titles)), layout="constrained")
    panels = figure.subfigures(len(titles), squeeze=False)[:, 0]
    for panel, title, numbers, row in zip(panels, titles, filters, tiles, strict=True):
        panel.suptitle(title, x=0.005, ha="left", fontsize=10)
        for axes, number, tile in zip(panel.subplots(1, len(row), squeeze=False)[0], numbers, row, strict=True):
            axes.imshow(tile.numpy())
            axes.set_title(f"filter {number}", fontsize=8)
            axes.axis("off")
    picture = io.BytesIO()
    figure.savefig(picture, dpi=120)
    return Image.open(picture)
