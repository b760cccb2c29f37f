"""The command line: one thin module for each command, which imports its work only when it runs."""

import os
import sys
import warnings

import click

from maizescan import __version__
from maizescan.cli import (
    adapt,
    benchmark,
    dataset,
    diagnose,
    evaluate,
    explain,
    export,
    measure,
    notes,
    review,
    serve,
    survey,
    train,
    webapp,
)
from maizescan.cli.common import CleanlyEndingGroup


@click.group(
    cls=CleanlyEndingGroup,
    commands=[
        *(diagnose.diagnose, notes.notes, explain.explain, survey.survey, serve.serve, webapp.app),
        *(measure.measure, review.review, adapt.adapt),
        *(dataset.dataset, train.train, export.export, evaluate.evaluate, benchmark.benchmark),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Diagnose maize leaf disease from photos, offline."""


def main() -> None:
    warnings.filterwarnings("ignore", module="PIL")  # About metadata; a fault in the pixels gets a record.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    app(prog_name="maizescan")
