"""Curves over time. Places are percentages of the chart, so that it fits any width and its text keeps its size."""

import datetime
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from maizescan.survey.report.loose_photos import in_periods
from maizescan.survey.report.overview import share_with
from maizescan.survey.report.summary import VisitSummary, is_confirmed

MOST_CURVES = 4
INSET = 7  # percent of the width, on each side
TICK_ROOM = 20  # percent of the width that a date needs on a phone
NUDGE = 1.6  # percent of the width between two curves' intervals


class Reading(NamedTuple):
    date: datetime.date
    value: float
    low: float
    high: float


class Point(NamedTuple):
    """From the left and from the top."""

    x: float
    y: float
    low: float
    high: float


class Chart(NamedTuple):
    curves: dict[str, list[Point]]
    dates: dict[float, str]
    levels: dict[float, str]
    thresholds: dict[str, float]


def field_chart(visits: Sequence[VisitSummary]) -> Chart | None:
    """The incidence of what was ever confirmed, or else of what was found. In a collection, the share of photos."""
    latest = visits[-1]
    found = [row for visit in reversed(visits) for row in visit.found]
    conditions = list(dict.fromkeys(row.condition for row in list(filter(is_confirmed, found)) or found))[:MOST_CURVES]
    if latest.collected:
        periods = in_periods(latest.collected)
        return chart(
            {
                condition: [
                    Reading(date, *(100 * part for part in share))
                    for date, plants in periods.items()
                    if (share := share_with(condition, plants))
                ]
                for condition in conditions
            }
        )
    readings = {
        condition: [
            Reading(row.date, row.tally.percent, row.low, row.high)
            for visit in visits
            if (row := visit.rows[condition]).date and row.tally.percent is not None
        ]
        for condition in conditions
    }
    return chart(readings, {name: limit for name in conditions if (limit := latest.rows[name].threshold)})


def chart(
    readings: Mapping[str, Sequence[Reading]], thresholds: Mapping[str, float] | None = None, nudge: float = NUDGE
) -> Chart | None:
    """Of percentages. None unless there are two dates."""
    dates = sorted({each.date for curve in readings.values() for each in curve})
    if len(dates) < 2:
        return None
    thresholds = thresholds or {}
    highest = max([*(each.high for curve in readings.values() for each in curve), *thresholds.values()])
    top = next((top for top in (1, 2, 4, 10, 20, 30, 40, 60, 80) if highest <= top), 100)

    def across(date: datetime.date) -> float:
        return INSET + (100 - 2 * INSET) * ((date - dates[0]) / (dates[-1] - dates[0]))

    def down(value: float) -> float:
        return round(100 - 100 * min(1, max(0, value / top)), 1)

    curves = {
        name: [
            Point(round(across(each.date) + nudge * (place - (len(readings) - 1) / 2), 1), *map(down, each[1:]))
            for each in curve
        ]
        for place, (name, curve) in enumerate(readings.items())
    }
    ticks = [dates[-1]]
    for date in reversed(dates):
        if across(ticks[-1]) - across(date) >= TICK_ROOM:
            ticks.append(date)
    spelling = "{0:%b %Y}" if (dates[-1] - dates[0]).days > 300 else "{0.day} {0:%b}"
    return Chart(
        curves,
        {round(across(date), 1): spelling.format(date) for date in ticks},
        {down(level): f"{level:g}%" for level in (0, top / 2, top)},
        {name: down(limit) for name, limit in thresholds.items()},
    )
