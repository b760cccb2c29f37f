"""Read a latitude or longitude as people and GPS apps write it."""

import re
import unicodedata
from typing import Literal

from maizescan.errors import MaizescanError

Axis = Literal["latitude", "longitude"]

LIMITS = {"latitude": 90, "longitude": 180}
_SIGNS = {"latitude": {"N": 1, "S": -1}, "longitude": {"E": 1, "W": -1}}

_NUMBER = r"\d{1,3}(?:\.\d+)?"
_ANGLE = re.compile(
    rf"(?P<before>[-+NSEW]?) ?(?P<degrees>(?:{_NUMBER}|\.\d+)(?:E[-+]?\d+)?)"
    rf"(?:° ?(?:(?P<minutes>{_NUMBER})' ?(?:(?P<seconds>{_NUMBER})(?:\"|''))?)?)? ?(?P<after>[NSEW]?)"
)
# ODK's `-0.31 36.08 1900 4.5`, with height and accuracy; Field Book's `36.08;-0.31`; a map's `-0.31, 36.08`; and so on.
_PAIRS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\(?(?P<first>-?\d+\.\d+(?:E-\d+)?)[ ;,]+(?P<second>-?\d+\.\d+(?:E-\d+)?)(?:[ ;,)].*)?",
        r"(?P<first>-?\d+,\d+)[ ;]+(?P<second>-?\d+,\d+)(?:[ ;].*)?",
        r"(?P<first>-?[\d.]+) (?P<second>-?[\d.]+) -?[\d.]+ [\d.]+",
        r"(?P<first>\d[^A-Z]*[NS])[ ;,]+(?P<second>\d[^A-Z]*[EW])",
        r"POINT(?: Z)? ?\((?P<second>-?[\d.]+) (?P<first>-?[\d.]+)[-\d. ]*\)",  # WKT has the longitude first.
    )
]
_PLAIN_SIGNS = str.maketrans("\u2212\u2013\u2019\u2032\u201d\u2033\u00ba,", "--''\"\"°.")


def pair_in(text: str) -> tuple[str, str] | None:
    """The two angles of a position that is written in one cell. Except in Field Book, the latitude is first."""
    matches = (pattern.fullmatch(text) for pattern in _PAIRS)
    return next(((match["first"], match["second"]) for match in matches if match), None)


def read_degrees(text: str, axis: Axis, place: str) -> float:
    """-1.25, -1,25, 1.25 S or 1°15'00"S. `place` says where the text is, for messages."""
    if match := _ANGLE.fullmatch(unicodedata.normalize("NFKC", text.translate(_PLAIN_SIGNS)).upper()):
        sign = ({"": 1, "+": 1, "-": -1} | _SIGNS[axis]).get(match["before"] + match["after"])
        minutes, seconds = (float(match[part] or 0) for part in ("minutes", "seconds"))
        degrees = float(match["degrees"]) + minutes / 60 + seconds / 3600
        if sign and degrees <= LIMITS[axis] and max(minutes, seconds) < 60:
            return sign * degrees
    raise MaizescanError(
        f"{place}: '{text}' is not a {axis}. Write degrees from -{LIMITS[axis]} to {LIMITS[axis]}, such as -1.2345."
    )
