"""Each plot's course over time, and the area under it."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maizescan.survey.inputs.observation import FieldId, PlotId
from maizescan.survey.plants import Plant
from maizescan.survey.statistics.incidence import Tally, by_place_and_date, tally

MEASURES = {"incidence": "percent", "severity": "severity"}  # each, to its name in a `Tally`

Curve = Mapping[datetime.date | None, float | None]


def audpc(days: Sequence[float], values: Sequence[float]) -> float:
    """The area under the disease progress curve, by trapezoids."""
    return float(np.trapezoid(values, days))


def audps(days: Sequence[float], values: Sequence[float]) -> float:
    """The area under the disease progress stairs, which gives the first and last dates their full weight."""
    return audpc(days, values) + (values[0] + values[-1]) / 2 * (days[-1] - days[0]) / (len(days) - 1)


@dataclass(frozen=True, slots=True)
class Area:
    audpc: float
    audps: float
    first_date: datetime.date
    last_date: datetime.date
    missed_dates: list[datetime.date]  # on which the field was visited, and this plot has no value

    @property
    def days(self) -> int:
        return (self.last_date - self.first_date).days

    @property
    def is_cut_short(self) -> bool:
        """A gap in the middle is bridged. One at either end leaves a smaller area, which must not be compared."""
        return any(not self.first_date < missed < self.last_date for missed in self.missed_dates)


@dataclass(frozen=True, slots=True)
class Course:
    plot: PlotId
    condition: str
    tallies: dict[datetime.date | None, Tally]
    missed_dates: list[datetime.date]  # on which it has no incidence
    areas: dict[str, Area]  # by measure, for those with two or more dates


class PlotValue(NamedTuple):
    plot: PlotId
    condition: str
    measure: str
    first_date: datetime.date | None  # of an area
    date: datetime.date | None
    value: float


def plot_courses(plants: Iterable[Plant], conditions: Mapping[str, bool]) -> list[Course]:
    """`conditions` says for each whether its severity is measured."""
    plots = dict(by_place_and_date(plants, lambda plant: plant.first.plot_id))
    visits = field_dates(plots)
    courses = []
    for plot, dates in plots.items():
        expected = visits[plot.field_id]
        for condition, with_severity in conditions.items():
            tallies = {date: tally(visited, condition, with_severity=with_severity) for date, visited in dates.items()}
            curves = {measure: _curve(tallies, measure) for measure in MEASURES}
            areas = {measure: area for measure, curve in curves.items() if (area := area_under(curve, expected))}
            courses.append(Course(plot, condition, tallies, _missed(curves["incidence"], expected), areas))
    return courses


def field_dates(plots: Mapping[PlotId, Iterable[datetime.date | None]]) -> dict[FieldId, list[datetime.date]]:
    dates: defaultdict[FieldId, set[datetime.date]] = defaultdict(set)
    for plot, visits in plots.items():
        dates[plot.field_id].update(filter(None, visits))
    return {field: sorted(visits) for field, visits in dates.items()}


def area_under(curve: Curve, expected: Sequence[datetime.date]) -> Area | None:
    """`expected` are the field's dates. An area needs values on two of them."""
    points = {date: value for date, value in curve.items() if date and value is not None}
    if len(points) < 2:
        return None
    days, values = [(date - expected[0]).days for date in points], list(points.values())
    return Area(audpc(days, values), audps(days, values), min(points), max(points), _missed(curve, expected))


def course_values(courses: Iterable[Course]) -> Iterator[PlotValue]:
    for course in courses:
        for measure in MEASURES:
            curve = _curve(course.tallies, measure)
            yield from curve_values(course.plot, course.condition, measure, curve, course.areas.get(measure))


def curve_values(
    plot: PlotId, condition: str, measure: str, curve: Curve, area: Area | None = None
) -> Iterator[PlotValue]:
    """Those by which this plot can be compared with others."""
    for date, value in curve.items():
        if value is not None:
            yield PlotValue(plot, condition, measure, None, date, value)
    if area and not area.is_cut_short:
        yield PlotValue(plot, condition, f"audpc_{measure}", area.first_date, area.last_date, area.audpc)
        yield PlotValue(plot, condition, f"audps_{measure}", area.first_date, area.last_date, area.audps)


def _curve(tallies: Mapping[datetime.date | None, Tally], measure: str) -> Curve:
    return {date: getattr(each, MEASURES[measure]) for date, each in tallies.items()}


def _missed(curve: Curve, expected: Sequence[datetime.date]) -> list[datetime.date]:
    return [date for date in expected if curve.get(date) is None]
