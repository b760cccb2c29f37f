"""Each plot's course over time, and the area under it."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from maizescan.survey.inputs.observation import FieldId, PlotId
from maizescan.survey.plants import Plant
from maizescan.survey.statistics.incidence import Tally, by_place_and_date, tally

MEASURES = {"incidence": "percent", "severity": "severity"}  # each, to its name in a `Tally`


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


def plot_courses(plants: Iterable[Plant], conditions: Mapping[str, bool]) -> list[Course]:
    """`conditions` says for each whether its severity is measured."""
    plots = list(by_place_and_date(plants, lambda plant: plant.first.plot_id))
    field_dates: defaultdict[FieldId, set[datetime.date]] = defaultdict(set)
    for plot, dates in plots:
        field_dates[plot.field_id].update(filter(None, dates))

    courses = []
    for plot, dates in plots:
        expected = sorted(field_dates[plot.field_id])
        for condition, with_severity in conditions.items():
            tallies = {date: tally(visited, condition, with_severity=with_severity) for date, visited in dates.items()}
            curves = {measure: _curve(tallies, name) for measure, name in MEASURES.items()}
            areas = {measure: _area(curve, expected) for measure, curve in curves.items() if len(curve) > 1}
            courses.append(Course(plot, condition, tallies, _missed(curves["incidence"], expected), areas))
    return courses


def _curve(tallies: Mapping[datetime.date | None, Tally], name: str) -> dict[datetime.date, float]:
    return {date: value for date, each in tallies.items() if date and (value := getattr(each, name)) is not None}


def _missed(curve: Mapping[datetime.date, float], expected: Sequence[datetime.date]) -> list[datetime.date]:
    return [date for date in expected if date not in curve]


def _area(curve: Mapping[datetime.date, float], expected: Sequence[datetime.date]) -> Area:
    days, values = [(date - expected[0]).days for date in curve], list(curve.values())
    return Area(audpc(days, values), audps(days, values), min(curve), max(curve), _missed(curve, expected))
