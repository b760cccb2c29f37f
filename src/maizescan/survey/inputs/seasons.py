"""Dates that are years from the others: a mistyped year, or a camera whose clock was reset."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from maizescan.errors import MaizescanError, some_of
from maizescan.survey.formatting import day_text
from maizescan.survey.inputs.observation import Observation

SEASON_GAP_DAYS = 300
LONGEST_GAP_DAYS = 1000
SMALLEST_SEASON = 0.05  # of the photos of the largest


def seasons_of(days: Iterable[date]) -> list[list[date]]:
    seasons: list[list[date]] = []
    for day in sorted(set(days)):
        if not seasons or (day - seasons[-1][-1]).days > SEASON_GAP_DAYS:
            seasons.append([])
        seasons[-1].append(day)
    return seasons


def stray_dates(days: Iterable[date], *, by_camera: bool = False) -> set[date]:
    """A survey may span several seasons. A stray is too small or too far off to be one of them."""
    counts = Counter(days)
    seasons = seasons_of(counts)
    if len(seasons) < 2:
        return set()

    def size(season: Sequence[date]) -> int:
        return sum(counts[day] for day in season)

    def is_impossible(season: Sequence[date]) -> bool:
        # A clock that was reset starts on 1 January, and runs on from there.
        is_long_ago = (seasons[-1][0] - season[-1]).days > LONGEST_GAP_DAYS
        was_reset = by_camera and season is not seasons[-1] and season[0].month == 1
        was_reset &= season[0].day == 1 or is_long_ago
        return was_reset or (season[0] - date.today()).days > SEASON_GAP_DAYS

    # If every season is yet to come, it is this computer's clock that is wrong.
    possible = [season for season in seasons if not is_impossible(season)] or seasons
    main = max(reversed(possible), key=size)

    def is_stray(season: Sequence[date]) -> bool:
        if season not in possible:
            return True
        gap = min(abs((season[0] - other[0]).days) for other in possible if other is not season)
        is_small = size(season) < SMALLEST_SEASON * size(main) or size(season) == 1 < size(main)
        return (len(season) == 1 and is_small) or gap > LONGEST_GAP_DAYS

    return {day for season in seasons if season is not main and is_stray(season) for day in season}


def check_dates(observations: Sequence[Observation], notices: list[str]) -> None:
    """Nobody types the dates of the app's records."""
    days = [each.date for each in observations if each.date]
    if len(seasons := seasons_of(days)) > 1:  # A wrong year may have been copied down many rows.
        firsts = (next(each for each in observations if each.date == season[0]) for season in seasons)
        starts = some_of(f"{each.date} ({Path(each.origin).name if each.line else each.name})" for each in firsts)
        notices.append(f"The dates are of {len(seasons)} seasons, which start on {starts}. Check their years.")
    strays = stray_dates(days)
    if stray := next((each for each in observations if each.date in strays and not each.record_id), None):
        others = [each.date for each in observations if each.date and each.date not in strays]
        raise MaizescanError(
            f"{stray.origin}: the date {stray.date} is far from the others ({day_text(min(others))} to "
            f"{day_text(max(others))}). Correct its year or, if it is right, survey that season on its own."
        )
