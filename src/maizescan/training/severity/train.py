"""`maizescan train` with a severity recipe, from photos and masks to a run with a severity file."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from maizescan.datasets.sample import Sample, in_split
from maizescan.datasets.split import ready_to_train
from maizescan.errors import MaizescanError
from maizescan.progress import say
from maizescan.training.loop import Trainer
from maizescan.training.machine import Machine
from maizescan.training.recipe import Recipe
from maizescan.training.run import Run, new_record
from maizescan.training.severity.export import export_severity
from maizescan.training.severity.lesson import SeverityLesson
from maizescan.training.severity.network import Segmenter, restored
from maizescan.training.start import weights_file
from maizescan.training.task import identity
from maizescan.training.weights import load_weights


def train_severity(samples: Sequence[Sample], run: Run, recipe: Recipe, *, overwrite: bool = False) -> None:
    machine = Machine(recipe.machine)
    # Splitting keeps unlabelled photos in train, as they can score nothing. One with a mask can.
    samples = [replace(s, labels=("masked",)) if s.mask and not s.labels else s for s in samples]
    samples = ready_to_train(samples, recipe.data.split_seed)
    train, val = in_split(samples, "train"), in_split(samples, "val")
    for name, split in (("train", train), ("val", val)):
        if not any(sample.mask for sample in split):
            raise MaizescanError(f"No photo of {name} has a mask. Add more photos with masks.")
    torch.manual_seed(recipe.seed)
    segmenter, inherited = _starting_segmenter(recipe)
    digest, seen = identity([*train, *val])
    record = new_record(machine, digest, [*seen, *inherited])
    with run.training(machine.team, recipe, record, samples, overwrite=overwrite):
        say(f"Training severity on {len(train)} photos, {len(val)} for val ({machine}). Accuracy is lesion IoU.")
        Trainer(SeverityLesson(segmenter, train, val, recipe, machine, run.scratch), recipe, machine).fit(run)
        if machine.team.leads:
            export_severity(run)
        machine.team.wait()


def _starting_segmenter(recipe: Recipe) -> tuple[Segmenter, list[str]]:
    """And the photos that it has seen already."""
    design = recipe.network
    path = weights_file(design)
    if path is None:
        return Segmenter(design, pretrained=design.weights == "pretrained"), []
    weights = load_weights(path)
    if "segmenter" not in weights.parts or weights.design.backbone != design.backbone:
        raise MaizescanError(f"network.weights {design.weights} is not a severity run of {design.backbone}.")
    return restored(design, weights.parts["segmenter"]), weights.notes.get("seen", [])
