"""Read a column of dates, however they are spelled, and never guess between day and month."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from enum import StrEnum
from functools import cache

from maizescan.errors import MaizescanError

YEARS = range(1990, 2100)
SERIAL_ZERO = date(1899, 12, 30)  # the day from which spreadsheets count

# In a file's name, a time has other marks for its colons: 09_31_12.123+03_00, or -09-31-12.
_TIME = r"(?:[T_, ]+(?:at )?\d{1,2}[-:_.h]?\d\d.*|(?:-\d\d){3}(?:\D.*)?|Z|[+-]\d\d:\d\d)?"
_NUMBERS = re.compile(rf"(\d{{1,4}})([-/._:]|\.? )(\d{{1,2}})\2(\d{{1,4}})\.?{_TIME}")
_COMPACT = re.compile(rf"(\d{{8}}){_TIME}")
# 7_photo_2026-06-14 09_31_12.jpg, WhatsApp Image 2026-06-14 at 09.31.12.jpeg, IMG-20260614-WA0007.jpg
_STAMP = re.compile(r"[-_ ](\d{4}-\d\d-\d\d)(?:[-_ T]| at )\d\d?[-_:.]\d\d[-_:.]\d\d|IMG-(\d{8})-WA")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


_FORMATS = {DateOrder.dmy: "%d %m %Y", DateOrder.mdy: "%m %d %Y", DateOrder.ymd: "%Y %m %d"}


def read_dates(
    places: Mapping[str, str], order: DateOrder | None = None, serial_zero: date = SERIAL_ZERO
) -> dict[str, date]:
    """The date that each text stands for. `places` says where each one is, for messages.

    The texts are taken to share one order, so 14/06/2026 settles 03/06/2026. The day is the one written, in
    whatever time zone.
    """
    readings = {text: _readings(unicodedata.normalize("NFKC", text), order, serial_zero) for text in places}
    for text, reading in readings.items():
        if not reading:
            in_order = f" in the order {order}" if order else ""
            raise MaizescanError(f"{places[text]}: '{text}' is not a date{in_order}. Write it as 2026-06-14.")
    shared = set(DateOrder).intersection(*readings.values())
    dates = {}
    for text, reading in readings.items():
        possible = {each: day for each, day in reading.items() if each in shared} or reading
        if len(set(possible.values())) > 1:
            choices = " or ".join(f"{day.day} {day:%B %Y} (--date-order {each})" for each, day in possible.items())
            raise MaizescanError(f"{places[text]}: the date '{text}' is ambiguous. It could be {choices}.")
        dates[text] = next(iter(possible.values()))
    _refuse_swapped(places, dates, typed=[text for text in dates if _is_typed(text) and dates[text].day > 12])
    return dates


def date_in_name(name: str) -> date | None:
    """The day of a time stamp in a file's name. Field Book and messengers leave no other."""
    match = _STAMP.search(name)
    return _parsed((match[1] or match[2]).replace("-", ""), "%Y%m%d") if match else None


def _is_typed(text: str) -> bool:
    """Whether it is day and month in figures, before the year."""
    match = _NUMBERS.fullmatch(text)
    return match is not None and len(match[1]) < 4


def _refuse_swapped(places: Mapping[str, str], dates: Mapping[str, date], typed: Sequence[str]) -> None:
    """A spreadsheet that expects the month first turns 03/06/2026 into 6 March, and leaves 14/06/2026 as text."""
    converted = {text: day for text, day in dates.items() if _SERIAL.fullmatch(text) or text[:10] == day.isoformat()}
    if not typed or any(day.day > 12 for day in converted.values()):
        return

    typed_days = {dates[text] for text in typed}

    @cache
    def distance(day: date) -> timedelta:
        return min(abs(day - other) for other in typed_days)

    for text, day in converted.items():
        if distance(swapped := date(day.year, day.day, day.month)) < distance(day):
            raise MaizescanError(
                f"{places[text]}: the date reads {day.day} {day:%B %Y}, but a spreadsheet may have made that of "
                f"{swapped.day} {swapped:%B %Y}, since it left '{typed[0]}' as text ({places[typed[0]]}). "
                "Check the column, and write all its dates as 2026-06-14."
            )


def _readings(text: str, given: DateOrder | None, serial_zero: date) -> dict[DateOrder, date]:
    orders = [given] if given else list(DateOrder)
    if match := _NUMBERS.fullmatch(text):
        first, separator, second, third = match.groups()
        numbers = f"{first} {second} {third}"
        if len(first) == 4:
            return _in_any_order(_parsed(numbers, _FORMATS[DateOrder.ymd]))
        if not given and separator in "/.":  # 14/06/26 is not a way to write a day of 2014.
            orders.remove(DateOrder.ymd)
        year = "%Y" if len(third) == 4 else "%y"
        return {each: day for each in orders if (day := _parsed(numbers, _FORMATS[each].replace("%Y", year)))}
    if match := _COMPACT.fullmatch(text):
        year_first = _in_any_order(_parsed(match[1], "%Y%m%d"))
        numbers = f"{match[1][:2]} {match[1][2:4]} {match[1][4:]}"
        return year_first or {each: day for each in orders if (day := _parsed(numbers, _FORMATS[each]))}
    if match := _SERIAL.fullmatch(text):
        return _in_any_order(serial_zero + timedelta(int(match[1])))
    return _in_any_order(_with_month_name(text, year_first=given is DateOrder.ymd))


def _in_any_order(day: date | None) -> dict[DateOrder, date]:
    return dict.fromkeys(DateOrder, day) if day and day.year in YEARS else {}


def _parsed(text: str, pattern: str) -> date | None:
    with suppress(ValueError):
        day = datetime.strptime(text, pattern).date()
        return day if day.year in YEARS else None
    return None


def _with_month_name(text: str, *, year_first: bool) -> date | None:
    from dateutil import parser  # type: ignore[import-untyped]

    if not any(parser.parserinfo().month(word) for word in re.findall("[A-Za-z]+", text)):
        return None
    with suppress(ValueError, OverflowError):
        # The parser fills what is missing from a default, so a whole date is one that two defaults leave alike.
        days: set[date] = {
            parser.parse(text.replace("_", " "), default=default, yearfirst=year_first, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
        return days.pop() if len(days) == 1 else None
    return None
