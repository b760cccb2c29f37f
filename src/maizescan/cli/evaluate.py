from pathlib import Path

import click

from maizescan.cli.common import (
    PATH,
    SOME_UNREADABLE,
    classes_option,
    comma_list,
    data_argument,
    models_option,
    needing,
    severity_model_option,
    threads_option,
)
from maizescan.errors import MaizescanError


@click.command()
@data_argument
@models_option
@click.option(
    "--split", metavar="NAME", help="train, val, test or all. Default: test, or the photos no model has seen."
)
@click.option("--output", type=PATH, metavar="DIR", help="Write the figures and each photo's result here.")
@classes_option
@click.option("--map", "renames", multiple=True, metavar="DATA=MODEL", help="The model's name for a class of the data.")
@click.option("--severity", is_flag=True, help="Score the severity model; DATA is then a manifest of photos and masks.")
@severity_model_option
@threads_option
def evaluate(
    data: Path,
    models: tuple[Path, ...],
    split: str | None,
    output: Path | None,
    classes: list[str],
    renames: tuple[str, ...],
    severity: bool,
    severity_model: Path | None,
    threads: int | None,
) -> None:
    """Score one or more models on labelled photos.

    DATA is a folder of class folders, a CSV manifest, a label store or a survey's folder.
    """
    with needing("report"):
        from maizescan.evaluation import api
        from maizescan.evaluation.severity_report import print_severity_summary
        from maizescan.evaluation.summary import print_summary

    figures = api.evaluate(
        data,
        output,
        model=[*filter(None, [severity_model]), *models],
        split=split,
        classes=classes,
        renames=_pairs(renames),
        severity=severity or severity_model is not None,
        threads=threads,
    )
    if figures["kind"] == "severity":
        print_severity_summary(figures)
    else:
        print_summary(figures)
    if figures["unreadable"]:
        raise SystemExit(SOME_UNREADABLE)


def _pairs(renames: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for rename in renames:
        for pair in comma_list(rename) if rename.count("=") > 1 else [rename]:
            theirs, _, ours = (name.strip() for name in pair.partition("="))
            if not (theirs and ours):
                raise MaizescanError(f"--map takes DATA=MODEL, such as Blight=northern_leaf_blight, not '{pair}'.")
            pairs[theirs] = ours
    return pairs
