"""Tell visits to a field from photos that were merely gathered in one folder, such as those that farmers send."""

import datetime
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import median

from maizescan.survey.plants import Plant
from maizescan.survey.report.ground import breadth

ByDate = Mapping[datetime.date | None, Sequence[Plant]]

WIDEST_FIELD = 2000  # metres
SHORTEST_INTERVAL = 3  # days; no disease is followed more closely
SMALLEST_VISIT = 5  # plants
MOST_PERIODS = 8


def is_collection(by_date: ByDate) -> bool:
    """Whether nothing names a plant, plot or visit, and the dates or the places are not those of walks in a field."""
    plants = [plant for visited in by_date.values() for plant in visited]
    if any((each := plant.first).plant or each.plot or each.stop or each.visit or each.variety for plant in plants):
        return False
    return _trickle_in(by_date) or breadth([place for plant in plants if (place := plant.position)]) > WIDEST_FIELD


def _trickle_in(by_date: ByDate) -> bool:
    dates = sorted(filter(None, by_date))
    close = [(later - earlier).days < SHORTEST_INTERVAL for earlier, later in pairwise(dates)]
    last = by_date[dates[-1]] if close else []
    if 0 < len(last) < SMALLEST_VISIT and all(plant.photos[0].is_dated_by_name for plant in last):
        return True  # A few photos that were sent on later must not pass for the latest visit.
    if len(dates) < 3:
        return any(close)
    # One short gap among long ones is a visit that took two days.
    return any(map(all, pairwise(close))) or median(len(by_date[date]) for date in dates) < SMALLEST_VISIT


def in_periods(by_date: ByDate, most: int = MOST_PERIODS) -> dict[datetime.date, list[Plant]]:
    """The dated plants in up to that many periods of equal length, by each period's first day."""
    dates = sorted(filter(None, by_date))
    periods: dict[datetime.date, list[Plant]] = {}
    for date in dates:
        length = (dates[-1] - dates[0]).days // most + 1
        start = date - datetime.timedelta((date - dates[0]).days % length)
        periods.setdefault(start, []).extend(by_date[date])
    return periods
