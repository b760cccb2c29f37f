"""What the command prints of a survey. It is plain data, so that it can be kept and printed again."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from maizescan.progress import say
from maizescan.survey.formatting import counted, percent_text
from maizescan.survey.output import REPORT
from maizescan.survey.report.summary import visits_by_field
from maizescan.survey.result import Survey
from maizescan.survey.statistics.varieties import Trial
from maizescan.tables.show import print_table

MOST_LINES = 40
MOST_RANKINGS = 4

Part = str | tuple[list[str], list[list[object]]]  # a message, or a table's header and rows


class Summary(NamedTuple):
    parts: list[Part]
    photos: int
    newly_diagnosed: int
    unreadable: int
    to_check: int


def summary_of(survey: Survey) -> Summary:
    parts = list(_latest_visits(survey))
    for trial in survey.rankings[:MOST_RANKINGS]:
        parts += _ranking(trial)
    for photo in survey.unreadable[:MOST_LINES]:
        each = photo.observation
        parts.append(f"Not read: {each.name}{f' ({each.origin})' if each.line else ''}. {photo.by_model.reason}")
    parts += survey.notices
    return Summary(
        parts, len(survey.photos), survey.newly_diagnosed, len(survey.unreadable), len(survey.needing_a_look)
    )


def print_summary(summary: Summary, folder: Path) -> None:
    for part in summary.parts:
        if isinstance(part, str):
            say(part)
        else:
            print_table("", *part)
    before = summary.photos - summary.unreadable - summary.newly_diagnosed
    say(
        f"{counted(summary.photos, 'photo')}: {summary.newly_diagnosed} diagnosed now, {before} before, "
        f"{summary.unreadable} not read; {summary.to_check} to check. See {folder / REPORT} and the tables beside it."
    )


def _latest_visits(survey: Survey) -> Iterator[Part]:
    rows: list[list[object]] = []
    latest = (each for visits in visits_by_field(survey) for each in visits if each is visits[-1] or not each.date)
    for visit in latest:
        when = " to ".join(map(str, dict.fromkeys((visit.first_date, visit.date)))) if visit.date else "no date"
        where = [str(visit.field), when, len(visit.plants)]
        for row in visit.found:
            likely = None if visit.collected else f"{row.low:.0f}-{row.high:.0f}%"  # Loose photos are no sample.
            share = percent_text(row.tally.percent or 0)
            rows.append([*where, row.tally.unsure, row.condition, row.tally.affected, share, likely])
        if not visit.found:
            unsure = visit.main_findings[None]
            rows.append([*where, unsure, "none found" if unsure < len(visit.plants) else "none judged", *[None] * 3])
    header = ["field", "latest", "plants", "unsure", "condition", "affected", "percent", "95% range"]
    yield header, rows[:MOST_LINES]
    if len(rows) > MOST_LINES:
        yield f"That is {MOST_LINES} of {len(rows)} lines. The report has the others."


def _ranking(trial: Trial) -> Iterator[Part]:
    def number(value: float | None, form: str = ".1f") -> str | None:
        return None if value is None else format(value, form)

    rows: list[list[object]] = [
        [
            each.rank,
            each.variety,
            each.plots,
            *map(number, (each.mean, each.adjusted_mean, each.adjusted_standard_error)),
        ]
        for each in trial.means
    ]
    days = " to ".join(map(str, filter(None, (trial.first_date, trial.date))))
    yield ", ".join(filter(None, [f"{trial.field or 'Across fields'}: {trial.measure} of {trial.condition}", days]))
    yield ["rank", "variety", "plots", "mean", "adjusted mean", "standard error"], rows[:MOST_LINES]
    if len(rows) > MOST_LINES:
        yield f"That is {MOST_LINES} of {len(rows)} varieties. varieties.csv has the others."
    figures = {
        "LSD at 5%": number(trial.lsd),
        "CV in percent": number(trial.cv_percent, ".0f"),
        "Heritability": number(trial.heritability, ".2f"),
    }
    yield " ".join([*(f"{name}: {text}." for name, text in figures.items() if text), trial.problem]).strip()
