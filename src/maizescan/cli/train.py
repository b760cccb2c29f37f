from pathlib import Path

import click

from maizescan.cli.common import PATH, classes_option, data_argument, needing, threads_option


@click.command()
@data_argument
@click.option("--output", type=PATH, required=True, metavar="RUN", help="The folder for this run.")
@click.option("--recipe", default="default", metavar="NAME|FILE", help="A built-in recipe or a TOML file.")
@click.option("--teacher", type=PATH, metavar="RUN", help="Distil from this trained run.")
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="Default: the recipe's.")
@classes_option
@click.option(
    "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change a recipe value: network.backbone=resnet18."
)
@click.option("--folds", type=click.IntRange(2), metavar="K", help="Also cross-validate in K folds, by group.")
@threads_option
@click.option("--overwrite", is_flag=True, help="Replace the run that is there.")
def train(
    data: Path,
    output: Path,
    recipe: str,
    teacher: Path | None,
    epochs: int | None,
    classes: list[str],
    overrides: tuple[str, ...],
    folds: int | None,
    threads: int | None,
    overwrite: bool,
) -> None:
    """Train a model on labelled photos.

    DATA is a folder of class folders, a CSV manifest, a label store or a survey's folder. Repeat the command to resume
    a stopped run.
    """
    with needing("train"):
        from maizescan.training.recipe import load_recipe
        from maizescan.training.run import Run

    shorthand = {"schedule.epochs": epochs, "machine.threads": threads}
    resolved = load_recipe(recipe, [*overrides, *(f"{key}={n}" for key, n in shorthand.items() if n)])
    run = Run(output)
    run.refuse_if_taken(overwrite=overwrite)

    with needing("train"):  # After the quick checks, as PyTorch takes seconds to import.
        from maizescan.training import train as training
        from maizescan.training.distributed import leader_speaks

    with leader_speaks():
        samples = training.readable_samples(data, resolved, classes)
        training.train(samples, run, resolved, teacher, folds=folds, overwrite=overwrite)
