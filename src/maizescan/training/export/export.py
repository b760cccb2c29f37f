"""Write a run's model file, of either kind, and check it against PyTorch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from maizescan import __version__
from maizescan.datasets.load import load_samples
from maizescan.datasets.masks import load_masked_samples
from maizescan.datasets.sample import Sample, in_split
from maizescan.decision.encoder import photo_input
from maizescan.decision.graph import described, joined
from maizescan.diagnosis.model_file import ClassifierFile, SeverityInfo, SeverityModel
from maizescan.errors import MaizescanError
from maizescan.files import replacing
from maizescan.photos.decode import PhotoError, Pixels, load_pixels
from maizescan.progress import say
from maizescan.training.checkpoint import Checkpoint, Network, load_checkpoint
from maizescan.training.export.classifier import classifier_parts, spread
from maizescan.training.export.graphs import SEVERITY_OUTPUTS, around_segmenter, traced
from maizescan.training.export.quantise import with_float16_weights
from maizescan.training.networks.segmenter import Segmenter
from maizescan.training.recipe import Recipe
from maizescan.training.run import Run

CHECKED_PHOTOS = 16
# The mean gap in probability from PyTorch, or the share of a mask, that still counts as the same model.
TOLERANCE = {"float32": 0.01, "int8": 0.1}


def export_run(run: Run) -> None:
    """Write `weights.safetensors` and `model.onnx` from the run's best checkpoint."""
    best, recipe, record = load_checkpoint(run.best_checkpoint()), run.read_recipe(), run.read_record()
    network, name = best.network(), recipe.export.name or run.folder.resolve().name
    samples, provenance = samples_of(run), _provenance(best, recipe, record)
    with needing_photos_of(run):
        if isinstance(network, Segmenter):
            contents = _severity_file(network, recipe, name, provenance, record["seen"])
            weights, summary = (
                Checkpoint.of(network),
                f"lesion IoU {best.notes['history'][-1]['val_accuracy']:.3f} on val",
            )
        else:
            encoder, decision, choices, summary = classifier_parts(network, best, samples, recipe)
            contents = decision.model_file(encoder, name, provenance | choices, record["seen"])
            weights = Checkpoint.of(network).remembering(decision)
        checked = spread(in_split(samples, "val"), CHECKED_PHOTOS)
        photos = [load_pixels(sample.path, network.sizes) for sample in checked]
    weights.notes["seen"] = record["seen"]
    with replacing(run.model) as draft:
        draft.write_bytes(contents)
        gap = _check(draft, network, [*photos, load_pixels(photos[0], network.sizes[-1:])])
        weights.save(run.weights, half=True)
    say(f"Wrote {run.model}: {len(contents) / 1e6:.2f} MB, {summary}, within {gap:.4f} of PyTorch.")


def samples_of(run: Run) -> Sequence[Sample]:
    return (load_masked_samples if run.read_recipe().task == "severity" else load_samples)(run.manifest)


@contextmanager
def needing_photos_of(run: Run) -> Iterator[None]:
    try:
        yield
    except PhotoError as error:
        raise MaizescanError(f"Export needs the photos that {run.manifest} lists, and one fails: {error}") from None


def _provenance(best: Checkpoint, recipe: Recipe, record: dict[str, Any]) -> dict[str, Any]:
    """What made the model. It travels with the file, so it names no folder."""
    values = recipe.model_dump(exclude={"machine"})
    values["network"]["weights"] = Path(recipe.network.weights).name
    epoch, distilled = len(best.notes["history"]), record["teacher"] is not None
    return {"maizescan": __version__, "recipe": values, "epoch": epoch, "distilled": distilled}


def _severity_file(network: Segmenter, recipe: Recipe, name: str, provenance: dict[str, Any], seen: list[str]) -> bytes:
    info = SeverityInfo(
        name=name,
        version="",
        provenance=provenance,
        sizes=network.sizes,
        unmeasured_labels=recipe.data.without_lesions,
        unmeasured_reasons=["too_dark", "no_detail", "not_maize", "blurred", "too_far", "poor_colour", "washed_out"],
        least_sick_percent=0.05,
        most_healthy_percent=3,
    )
    parts = around_segmenter(with_float16_weights(traced(network)).graph)
    return described(joined(photo_input(network.sizes), parts, SEVERITY_OUTPUTS), info, seen)


@torch.no_grad()
def _check(file: Path, network: Network, photos: Sequence[Pixels]) -> float:
    model = SeverityModel(file) if isinstance(network, Segmenter) else ClassifierFile(file)

    def gap(photo: Pixels) -> float:
        outputs = model.run(photo)
        if isinstance(network, Segmenter):
            leaf, lesion = network(torch.tensor(photo)[None])[0].numpy() > 0
            return float((outputs["mask"] != leaf * (1 + lesion)).mean())
        # The file may have turned the photo.
        logits = torch.cat([network(torch.tensor(photo).rot90(turns)[None]) for turns in range(4)])
        expected = (logits / model.info.provenance["rule"]["temperature"]).softmax(1).numpy()
        return float(np.abs(expected - outputs["probabilities"]).max(1).min())

    mean = float(np.mean([gap(photo) for photo in photos]))
    if not mean <= TOLERANCE[model.info.provenance.get("compute", "float32")]:
        raise MaizescanError(f"The exported model's answers differ from PyTorch's by {mean:.3f}. Not written.")
    return mean
