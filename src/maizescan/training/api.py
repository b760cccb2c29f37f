"""`maizescan.train`, which is what `maizescan train` calls."""

import os
from collections.abc import Sequence
from pathlib import Path

from maizescan.files import PathLike
from maizescan.training.recipe import load_recipe
from maizescan.training.run import Run


def train(
    data: PathLike,
    output: PathLike,
    *,
    recipe: PathLike = "default",
    overrides: Sequence[str] = (),
    epochs: int | None = None,
    classes: Sequence[str] = (),
    teacher: PathLike | None = None,
    folds: int | None = None,
    threads: int | None = None,
    overwrite: bool = False,
) -> Path:
    """Train on the labelled photos in `data`, or resume the run in the folder `output`. Gives the model file's path.

    `data` is a folder of class folders, a manifest, a label store or a survey's folder. `recipe` is a built-in name
    or a TOML file, and each of `overrides` changes one of its values, as in "network.backbone=resnet18".
    """
    shorthand = {"schedule.epochs": epochs, "machine.threads": threads}
    changes = [*overrides, *(f"{key}={number}" for key, number in shorthand.items() if number is not None)]
    resolved, run = load_recipe(os.fspath(recipe), changes), Run(Path(output))
    run.refuse_if_taken(overwrite=overwrite)

    # After the quick checks, as PyTorch takes seconds to import.
    from maizescan.training import train as training
    from maizescan.training.distributed import leader_speaks

    with leader_speaks():
        samples = training.readable_samples(Path(data), resolved, classes)
        training.train(samples, run, resolved, Path(teacher) if teacher else None, folds=folds, overwrite=overwrite)
    return run.model
