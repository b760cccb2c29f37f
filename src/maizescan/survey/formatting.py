"""How the report and the messages spell counts, dates and conditions."""

from datetime import date
from functools import lru_cache

from maizescan.diagnosis.notes import note_for


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def day_text(day: date | None) -> str:
    return f"{day.day} {day:%b %Y}" if day else "no date"


@lru_cache
def label_text(label: str) -> str:
    note = note_for(label)
    return note.name if note else label.replace("_", " ")


def percent_text(percent: float) -> str:
    """Rounding must not make a few plants none, or most of them all."""
    return "<1%" if 0 < percent < 1 else ">99%" if 99 < percent < 100 else f"{percent:.0f}%"
