"""Variety means and their standard errors. The replicates are plots, never plants or photos."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from natsort import natsorted, ns

from maizescan.survey.inputs.observation import FieldId
from maizescan.survey.statistics.disease_progress import MEASURES, Course

Dates = tuple[datetime.date | None, datetime.date | None]  # for an area its first and last; else None and the date


@dataclass(frozen=True, slots=True)
class VarietyMean:
    field: FieldId | None  # None: the fields are the replicates
    variety: str
    condition: str
    measure: str  # incidence or severity, alone or after audpc_ or audps_
    first_date: datetime.date | None
    date: datetime.date | None
    plots: int
    mean: float
    standard_error: float | None


def variety_means(courses: Sequence[Course]) -> list[VarietyMean]:
    """Within each field. If no field has two plots of a variety, across the fields."""
    named = natsorted(
        (course for course in courses if course.plot.variety), lambda course: course.plot.variety, alg=ns.IGNORECASE
    )
    plots = Counter((plot.field_id, plot.variety) for plot in {course.plot for course in named})
    across_fields = max(plots.values(), default=0) == 1 and len({field for field, _ in plots}) > 1
    # A round of farm visits takes many days, so fields that were each seen once are compared whatever the date.
    one_round = across_fields and all(len(course.tallies) == 1 for course in named)
    samples: defaultdict[tuple[FieldId | None, str, str, str, Dates], list[float]] = defaultdict(list)
    for course in named:
        field = None if across_fields else course.plot.field_id
        for measure, dates, value in _values(course):
            samples[field, course.plot.variety, course.condition, measure, (None, None) if one_round else dates].append(
                value
            )
    return [
        VarietyMean(field, variety, condition, measure, *dates, len(values), fmean(values), _standard_error(values))
        for (field, variety, condition, measure, dates), values in samples.items()
    ]


def _values(course: Course) -> Iterator[tuple[str, Dates, float]]:
    for measure, name in MEASURES.items():
        for date, tally in course.tallies.items():
            if (value := getattr(tally, name)) is not None:
                yield measure, (None, date), value
        if (area := course.areas.get(measure)) and not area.is_cut_short:
            yield f"audpc_{measure}", (area.first_date, area.last_date), area.audpc
            yield f"audps_{measure}", (area.first_date, area.last_date), area.audps


def _standard_error(values: Sequence[float]) -> float | None:
    return stdev(values) / len(values) ** 0.5 if len(values) > 1 else None
