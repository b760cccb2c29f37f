"""`maizescan.evaluate`, which is what `maizescan evaluate` calls."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from maizescan.datasets.answers import refuse_model_answers
from maizescan.datasets.load import load_samples
from maizescan.datasets.masks import load_masked_samples
from maizescan.diagnosis import Model
from maizescan.diagnosis.model_file import SeverityModel, open_file
from maizescan.errors import MaizescanError
from maizescan.evaluation.evaluate import evaluate_models
from maizescan.evaluation.output import CLASSIFIER_FILES, SEVERITY_FILES, Files, refuse_strangers_files
from maizescan.evaluation.report import write_report
from maizescan.evaluation.severity import evaluate_severity
from maizescan.evaluation.severity_report import write_severity_report
from maizescan.files import PathLike


def evaluate(
    data: PathLike,
    output: PathLike | None = None,
    *,
    model: PathLike | Sequence[PathLike] | None = None,
    split: str | None = None,
    classes: Sequence[str] = (),
    renames: Mapping[str, str] | None = None,
    severity: bool = False,
    threads: int | None = None,
) -> dict[str, Any]:
    """Score `model`, or else the bundled one, on the labelled photos in `data`. Give several models to compare them.

    `data` is a folder of class folders, a manifest, a label store or a survey's folder. `renames` gives the model's
    name for a class of the data. With `severity`, or with severity files as `model`, `data` is a manifest of masks.
    The result is what `evaluation.json` or `severity.json` holds. The report is written only if there is an `output`.
    """
    named = [model] if isinstance(model, str | os.PathLike) else model
    files = list(map(_opened, named)) if named else [SeverityModel() if severity else Model()]
    classifiers = [file for file in files if isinstance(file, Model)]
    severity_files = [file for file in files if isinstance(file, SeverityModel)]
    if classifiers and (severity or severity_files):
        raise MaizescanError("A classifier and a severity file are scored on different data. Evaluate each alone.")
    if severity_files and (classes or renames):
        raise MaizescanError("--classes and --map are for classifiers. A severity file is scored on masks.")
    refuse_model_answers(Path(data))

    if severity_files:
        samples = load_masked_samples(Path(data))
        folder = _made_ready(output, SEVERITY_FILES)
        outlines = evaluate_severity(severity_files, samples, split, threads)
        if folder:
            write_severity_report(outlines, folder)
        return outlines.figures
    samples = load_samples(Path(data), classes)
    folder = _made_ready(output, CLASSIFIER_FILES)
    evaluation = evaluate_models(classifiers, samples, split, renames, threads)
    if folder:
        write_report(evaluation, folder)
    return evaluation.figures


def _opened(path: PathLike) -> Model | SeverityModel:
    try:
        return Model(path)
    except MaizescanError:
        if isinstance(file := open_file(path), SeverityModel):
            return file
        raise


def _made_ready(output: PathLike | None, files: Files) -> Path | None:
    """Before the scoring, so that nobody waits for a report that cannot be written."""
    if output is None:
        return None
    refuse_strangers_files(folder := Path(output), files)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
