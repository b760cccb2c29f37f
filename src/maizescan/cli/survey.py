import gc
from pathlib import Path
from typing import TYPE_CHECKING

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
from maizescan.progress import say

if TYPE_CHECKING:
    from maizescan.survey import Survey
    from maizescan.survey.statistics.varieties import Trial

MOST_LINES = 40
MOST_RANKINGS = 4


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
    gc.set_threshold(100_000)  # A survey keeps all that it reads, so the usual frequent sweeps find nothing to free.
    with needing("report"):
        from maizescan.diagnosis import Model
        from maizescan.survey import run_survey

        finished = run_survey(  # Within `needing`, since a workbook's reader is imported only when one is met.
            inputs,
            output,
            model=Model(model, severity_model=severity_model),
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
    _print_summary(finished, output)
    if finished.unreadable:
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


def _print_summary(finished: "Survey", output: Path) -> None:
    from maizescan.survey.formatting import counted, percent_text
    from maizescan.survey.report.summary import visits_by_field
    from maizescan.tables.show import print_table

    rows: list[list[object]] = []
    latest = (each for visits in visits_by_field(finished) for each in visits if each is visits[-1] or not each.date)
    for visit in latest:
        when = " to ".join(map(str, dict.fromkeys((visit.first_date, visit.date)))) if visit.date else "no date"
        where = [visit.field, when, len(visit.plants)]
        for row in visit.found:
            likely = None if visit.collected else f"{row.low:.0f}-{row.high:.0f}%"  # Loose photos are no sample.
            share = percent_text(row.tally.percent or 0)
            rows.append([*where, row.tally.unsure, row.condition, row.tally.affected, share, likely])
        if not visit.found:
            unsure = visit.main_findings[None]
            rows.append([*where, unsure, "none found" if unsure < len(visit.plants) else "none judged", *[None] * 3])
    header = ["field", "latest", "plants", "unsure", "condition", "affected", "percent", "95% range"]
    print_table("", header, rows[:MOST_LINES])
    if len(rows) > MOST_LINES:
        say(f"That is {MOST_LINES} of {len(rows)} lines. The report has the others.")
    for trial in finished.rankings[:MOST_RANKINGS]:
        _print_ranking(trial)

    for photo in finished.unreadable[:MOST_LINES]:
        each = photo.observation
        say(f"Not read: {each.name}{f' ({each.origin})' if each.line else ''}. {photo.by_model.reason}")
    for notice in finished.notices:
        say(notice)
    read = len(finished.photos) - len(finished.unreadable)
    say(
        f"{counted(len(finished.photos), 'photo')}: {finished.newly_diagnosed} diagnosed now, "
        f"{read - finished.newly_diagnosed} before, {len(finished.unreadable)} not read; "
        f"{len(finished.needing_a_look)} to check. Wrote {output / 'report.html'} and the tables beside it."
    )


def _print_ranking(trial: "Trial") -> None:
    from maizescan.tables.show import print_table

    def number(value: float | None, form: str = ".1f") -> str | None:
        return None if value is None else format(value, form)

    rows = [
        [
            each.rank,
            each.variety,
            each.plots,
            *map(number, (each.mean, each.adjusted_mean, each.adjusted_standard_error)),
        ]
        for each in trial.means
    ]
    days = " to ".join(map(str, filter(None, (trial.first_date, trial.date))))
    say(", ".join(filter(None, [f"{trial.field or 'Across fields'}: {trial.measure} of {trial.condition}", days])))
    print_table("", ["rank", "variety", "plots", "mean", "adjusted mean", "standard error"], rows[:MOST_LINES])
    if len(rows) > MOST_LINES:
        say(f"That is {MOST_LINES} of {len(rows)} varieties. varieties.csv has the others.")
    figures = {
        "LSD at 5%": number(trial.lsd),
        "CV in percent": number(trial.cv_percent, ".0f"),
        "Heritability": number(trial.heritability, ".2f"),
    }
    say(" ".join([*(f"{name}: {text}." for name, text in figures.items() if text), trial.problem]).strip())
