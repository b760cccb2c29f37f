from typing import Any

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
def train(**options: Any) -> None:
    """Train a model on labelled photos.

    DATA is a folder of class folders, a CSV manifest, a label store or a survey's folder. Repeat the command to resume
    a stopped run.
    """
    with needing("train"):
        from maizescan.training import api

        api.train(**options)
