"""Choose what the report shows of plots and varieties. The CSV files have the rest."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from maizescan.survey.inputs.observation import FieldId
from maizescan.survey.result import Survey
from maizescan.survey.statistics.disease_progress import Course
from maizescan.survey.statistics.varieties import VarietyMean


@dataclass(frozen=True)
class VarietyComparison:
    """The varieties of one field, for one condition."""

    field: FieldId | None
    condition: str
    date: datetime.date | None  # the latest
    period: tuple[datetime.date | None, datetime.date | None] | None  # of the areas
    measure: str  # severity if it was measured, else incidence
    rows: list[tuple[str, dict[str, VarietyMean]]]  # each variety's means by measure, the least diseased first
    curves: dict[str, list[VarietyMean]]

    @property
    def ranked_by(self) -> str:
        return f"audpc_{self.measure}" if self.period else self.measure

    @property
    def largest(self) -> float:
        shown = (means[self.ranked_by] for _, means in self.rows if self.ranked_by in means)
        return max((each.mean + (each.standard_error or 0) for each in shown), default=0) or 1


def worth_showing(survey: Survey) -> set[tuple[FieldId | None, str]]:
    """In each field, what is surely there, and the commonest finding. Under None, all of those."""
    affected: defaultdict[FieldId, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
    for row in survey.incidence:
        if row.tally.affected:
            affected[row.field][row.condition] += row.tally.affected
    chosen = {(row.field, row.condition) for row in survey.incidence if row.low > 0}
    chosen |= {(field, max(counts, key=counts.__getitem__)) for field, counts in affected.items()}
    return {*chosen, *((None, condition) for _, condition in chosen)}


def plot_tables(survey: Survey) -> dict[tuple[FieldId, str], list[Course]]:
    """By field and condition, wherever there are plots."""
    chosen = worth_showing(survey)
    tables = defaultdict(list)
    for course in survey.plots:
        if (course.plot.field_id, course.condition) in chosen and course.plot.plot:
            tables[course.plot.field_id, course.condition].append(course)
    return tables


def comparisons(survey: Survey) -> Iterator[VarietyComparison]:
    chosen = worth_showing(survey)
    groups = defaultdict(list)
    for mean in survey.varieties:
        if (mean.field, mean.condition) in chosen:
            groups[mean.field, mean.condition].append(mean)
    for (field, condition), means in groups.items():
        yield _comparison(field, condition, means)


def _comparison(field: FieldId | None, condition: str, means: Sequence[VarietyMean]) -> VarietyComparison:
    date = max((each.date for each in means if each.date), default=None)
    first_date = min((each.first_date for each in means if each.first_date and each.date == date), default=None)
    rows: dict[str, dict[str, VarietyMean]] = {each.variety: {} for each in means}
    for each in means:
        if each.date == date and each.first_date in (None, first_date):
            rows[each.variety][each.measure] = each
    # Severity ranks the varieties only if none of them lacks it.
    prefix = "audpc_" if first_date else ""
    complete = all(f"{prefix}severity" in row for row in rows.values() if f"{prefix}incidence" in row)
    measure = "severity" if complete else "incidence"

    def rank(row: tuple[str, Mapping[str, VarietyMean]]) -> float:
        return row[1][prefix + measure].mean if prefix + measure in row[1] else float("inf")

    ranked = sorted(rows.items(), key=rank)
    curves: dict[str, list[VarietyMean]] = {variety: [] for variety, _ in ranked}
    for each in sorted((each for each in means if each.date), key=lambda each: each.date or datetime.date.min):
        if each.measure == measure:
            curves[each.variety].append(each)
    return VarietyComparison(
        field, condition, date, (first_date, date) if first_date else None, measure, ranked, curves
    )
