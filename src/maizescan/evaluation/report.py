"""Write an evaluation: JSON, one self-contained page, and each photo's answer."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from maizescan.diagnosis.pictures import data_url, thumbnail_url
from maizescan.diagnosis.result import ranked
from maizescan.evaluation.evaluate import Evaluation
from maizescan.evaluation.metrics import COSTLY_ERRORS
from maizescan.evaluation.output import CLASSIFIER_FILES, write_files
from maizescan.evaluation.plots import curves_svg
from maizescan.evaluation.predictions import Predictions
from maizescan.evaluation.summary import percent, points
from maizescan.files import write_json, write_text
from maizescan.outputs import Writer
from maizescan.progress import say
from maizescan.tables.write import write_csv

WORST_MISTAKES = 24
THUMBNAIL_SIDE = 240


def write_report(evaluation: Evaluation, folder: Path) -> None:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters |= {"percent": percent, "points": points, "short_name": _short_name}
    page = pages.get_template("report.html").render(
        evaluation.figures,
        mistakes=[list(_worst_mistakes(each)) for each in evaluation.predictions],
        costly_errors=COSTLY_ERRORS,
        curves=lambda figures: data_url("image/svg+xml", curves_svg(figures)),
    )
    rows = [row for each in evaluation.predictions for row in _rows(each)]
    writers: dict[str, Writer] = {
        "evaluation.json": lambda path: write_json(path, evaluation.figures),
        "predictions.csv": lambda path: write_csv(path, list(rows[0]), rows),
        "report.html": lambda path: write_text(path, page),
    }
    write_files(folder, CLASSIFIER_FILES, writers)
    say(f"Wrote report.html, evaluation.json and predictions.csv in {folder}.")


def _rows(predictions: Predictions) -> Iterator[dict[str, Any]]:
    for sample, result, right in zip(predictions.samples, predictions.results, predictions.right, strict=True):
        yield {
            "model": predictions.name,
            "path": result.path,
            "source": sample.source,
            "truth": sample.label,
            "likeliest": ranked(result.probabilities)[0],
            "confidence": result.confidence,
            "status": result.status,
            "right": int(right),
        }


def _worst_mistakes(predictions: Predictions) -> Iterator[dict[str, Any]]:
    """The wrong answers given with most confidence."""
    wrong = predictions.where(~predictions.right)
    rows, not_maize = list(_rows(wrong)), wrong.info.not_maize_label
    for index in np.argsort(-wrong.confidence, kind="stable")[:WORST_MISTAKES]:
        path = wrong.samples[index].path
        # What is not maize may be a face or a document, and a report gets passed on.
        private = not_maize is not None and wrong.answers[index, wrong.info.labels.index(not_maize)]
        yield rows[index] | {"thumbnail": "" if private else thumbnail_url(path, THUMBNAIL_SIDE)}


def _short_name(path: str) -> str:
    """A whole path would tell the reader about the sender's computer."""
    return Path(*Path(path).parts[-2:]).as_posix()
