from collections.abc import Sequence
from pathlib import Path
from typing import Any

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
    from maizescan.diagnosis.model_file import SeverityModel, open_file

    severity_files = [path for path in models if isinstance(open_file(path), SeverityModel)]
    if severity or severity_model or severity_files:
        if len(severity_files) < len(models):
            raise MaizescanError("A classifier and a severity file are scored on different data. Evaluate each alone.")
        if classes or renames:
            raise MaizescanError("--classes and --map are for classifiers. A severity file is scored on masks.")
        figures = _score_severity(data, [*filter(None, [severity_model]), *severity_files], split, output, threads)
    else:
        figures = _score_classifiers(data, models, split, output, classes, _pairs(renames), threads)
    if figures["unreadable"]:
        raise SystemExit(SOME_UNREADABLE)


def _score_severity(
    data: Path, models: Sequence[Path], split: str | None, output: Path | None, threads: int | None
) -> dict[str, Any]:
    with needing("report"):
        from maizescan.datasets.answers import refuse_model_answers
        from maizescan.datasets.masks import load_masked_samples
        from maizescan.diagnosis.model_file import SeverityModel
        from maizescan.evaluation.output import SEVERITY_FILES, refuse_strangers_files
        from maizescan.evaluation.severity import evaluate_severity
        from maizescan.evaluation.severity_report import print_severity_summary, write_severity_report

    loaded = [SeverityModel(path) for path in models] if models else [SeverityModel()]
    refuse_model_answers(data)
    samples = load_masked_samples(data)
    if output:
        refuse_strangers_files(output, SEVERITY_FILES)
        output.mkdir(parents=True, exist_ok=True)
    evaluation = evaluate_severity(loaded, samples, split, threads)
    if output:
        write_severity_report(evaluation, output)
    print_severity_summary(evaluation.figures)
    return evaluation.figures


def _score_classifiers(
    data: Path,
    models: Sequence[Path],
    split: str | None,
    output: Path | None,
    classes: list[str],
    renames: dict[str, str],
    threads: int | None,
) -> dict[str, Any]:
    with needing("report"):
        from maizescan.datasets.answers import refuse_model_answers
        from maizescan.datasets.load import load_samples
        from maizescan.diagnosis import Model
        from maizescan.evaluation.evaluate import evaluate_models
        from maizescan.evaluation.output import CLASSIFIER_FILES, refuse_strangers_files
        from maizescan.evaluation.report import write_report
        from maizescan.evaluation.summary import print_summary

    loaded = [Model(path) for path in models] if models else [Model()]
    refuse_model_answers(data)
    samples = load_samples(data, classes)
    if output:
        refuse_strangers_files(output, CLASSIFIER_FILES)
        output.mkdir(parents=True, exist_ok=True)
    evaluation = evaluate_models(loaded, samples, split, renames, threads)
    if output:
        write_report(evaluation, output)
    print_summary(evaluation.figures)
    return evaluation.figures


def _pairs(renames: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for rename in renames:
        for pair in comma_list(rename) if rename.count("=") > 1 else [rename]:
            theirs, _, ours = (name.strip() for name in pair.partition("="))
            if not (theirs and ours):
                raise MaizescanError(f"--map takes DATA=MODEL, such as Blight=northern_leaf_blight, not '{pair}'.")
            pairs[theirs] = ours
    return pairs
