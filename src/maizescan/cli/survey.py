from pathlib import Path

import click

from maizescan.cli.common import (
    PATH,
    SOME_UNREADABLE,
    comma_list,
    model_option,
    needing,
    notes_option,
    severity_model_option,
    threads_option,
)
from maizescan.errors import MaizescanError


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=PATH, metavar="PHOTOS|SHEET...")
@click.option("--output", type=PATH, metavar="DIR", required=True, help="Write report.html and the tables here.")
@click.option("--pattern", metavar="PATTERN", help="What the paths in a folder say, such as '{date}/{plot}/*'.")
@click.option("--field-book", type=PATH, metavar="FILE", help="A sheet of each plot's block, variety and field.")
@click.option("--target", metavar="CONDITION", help="The disease of a trial: every leaf's lesions count toward it.")
@click.option("--dpi", type=float, metavar="N", help="The scans' resolution, for lesion sizes. Default: the scanner's.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="OURS=THEIRS",
    help="Which column of a sheet or field book to read, such as variety=Pedigree; repeat it for each.",
)
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
    help="How to read a date such as 03/06/2026.",
)
@click.option(
    "--visit-days", type=click.IntRange(1), default=1, metavar="N", help="A visit to a field may take this many days."
)
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    metavar="[CONDITION=]PERCENT",
    help="The incidence at which you would act; repeat it for each condition.",
)
@click.option("--other-conditions", default="", metavar="A,B", help="Corrections may name these too.")
@click.option("--labels", type=PATH, metavar="FILE", help="The label store. Default: the one in the output folder.")
@notes_option
@click.option("--title", default="Field survey", help="The report's heading.")
@model_option
@severity_model_option
@click.option("--severity/--no-severity", default=True, help="Measure the share of each leaf that lesions cover.")
@threads_option
def survey(
    inputs: tuple[Path, ...],
    output: Path,
    pattern: str | None,
    field_book: Path | None,
    target: str | None,
    dpi: float | None,
    columns: tuple[str, ...],
    date_order: str | None,
    visit_days: int,
    thresholds: tuple[str, ...],
    other_conditions: str,
    labels: Path | None,
    notes: Path | None,
    title: str,
    model: Path | None,
    severity_model: Path | None,
    severity: bool,
    threads: int | None,
) -> None:
    """Report how much of which disease is in each field, plot and variety.

    An input is a folder of photos whose subfolders are fields, a CSV or Excel sheet with a `photo` column, or an
    export of the phone app, ODK Central, KoboToolbox or Field Book.
    Run it again after adding photos, or after typing corrections into photos.csv.
    """
    with needing("report"):
        from maizescan.diagnosis import Model
        from maizescan.survey.options import Options
        from maizescan.survey.report.terminal import print_summary
        from maizescan.survey.run import update_survey

        options = Options(
            pattern=pattern,
            field_book=field_book,
            target=target,
            dpi=dpi,
            columns=_columns(columns),
            date_order=date_order,
            visit_days=visit_days,
            thresholds=_thresholds(thresholds),
            other_conditions=comma_list(other_conditions),
            labels=labels,
            notes=notes,
            severity=severity,
            title=title,
            threads=threads,
        )
        # Within `needing`, since some libraries are imported only when they are used.
        summary = update_survey(inputs, output, Model(model, severity_model=severity_model), options)
    print_summary(summary, output)
    if summary.unreadable:
        raise SystemExit(SOME_UNREADABLE)


def _columns(options: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for option in options:
        ours, equals, theirs = option.partition("=")
        if not equals:
            raise MaizescanError(f"--column takes OURS=THEIRS, such as variety=Pedigree, not '{option}'.")
        columns.setdefault(ours.strip(), []).append(theirs.strip())
    return columns


def _thresholds(options: tuple[str, ...]) -> float | dict[str, float]:
    percents = {}
    for option in options:
        condition, _, number = option.rpartition("=")
        try:
            percents[condition.strip()] = float(number.strip().removesuffix("%").replace(",", "."))
        except ValueError:
            raise MaizescanError(f"--threshold takes a percent, such as 20 or rust=20, not '{option}'.") from None
    if "" in percents and len(options) > 1:
        raise MaizescanError("Give one --threshold for all conditions, or name the condition in each.")
    return percents.get("", percents)
