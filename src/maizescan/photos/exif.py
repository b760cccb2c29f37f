"""When and where a photo was taken, from its EXIF."""

import math
import os
import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any, NamedTuple

from PIL import ExifTags, Image

from maizescan.photos.decode import opened_photo

Position = tuple[float, float]  # latitude and longitude, in degrees

_YEARS = range(2001, 2100)  # A clock that was reset starts in 1970, 1980 or 2000.
_TIME_TAGS = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTimeDigitized)


class Taken(NamedTuple):
    day: date | None = None  # by the camera's clock
    position: Position | None = None


def read_taken(path: str | os.PathLike[str]) -> Taken:
    """What is missing or broken is None. No pixels are decoded."""
    with suppress(Exception), opened_photo(path) as image:  # Damaged metadata raises nearly any type.
        exif = Image.Image.getexif(image)  # PNG's own method would decode the whole picture.
        return Taken(_day(exif), _position(exif))
    return Taken()


def read_camera(path: str | os.PathLike[str]) -> str:
    """Its make and model; or, where those were stripped, the size of its photos."""
    with suppress(Exception), opened_photo(path) as image:
        exif = Image.Image.getexif(image)
        name = " ".join(str(exif.get(tag, "")) for tag in (ExifTags.Base.Make, ExifTags.Base.Model)).strip()
        return name or f"{max(image.size)} x {min(image.size)}"
    return ""


def read_shot(path: str | os.PathLike[str]) -> str:
    """What a copy keeps: the moment of the exposure, and the size if that is only to the second. Or else empty."""
    with suppress(Exception), opened_photo(path) as image:
        tags = Image.Image.getexif(image).get_ifd(ExifTags.IFD.Exif)
        fraction = str(tags.get(ExifTags.Base.SubsecTimeOriginal, "")).strip("\0 ")
        return f"{tags[ExifTags.Base.DateTimeOriginal]} {fraction or sorted(image.size)}"
    return ""


def real_position(latitude: float, longitude: float) -> Position | None:
    """A receiver with no fix writes zeros, or 0/0, which reads as NaN."""
    on_earth = abs(latitude) <= 90 and abs(longitude) <= 180
    return (round(latitude, 7), round(longitude, 7)) if on_earth and (latitude or longitude) else None


def _day(exif: Image.Exif) -> date | None:
    tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    times = [tags.get(tag) for tag in _TIME_TAGS]
    with suppress(KeyError, TypeError, ValueError):
        times.append(exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSDateStamp])
    if ExifTags.Base.Software not in tags:  # An editor sets this one to the day of the edit.
        times.append(tags.get(ExifTags.Base.DateTime))
    for time in filter(None, times):
        with suppress(TypeError, ValueError):
            day = datetime.strptime(re.sub("[-/.]", ":", time[:10]), "%Y:%m:%d").date()
            if day.year in _YEARS:
                return day
    return None


def _position(exif: Image.Exif) -> Position | None:
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
        return real_position(
            _degrees(gps[ExifTags.GPS.GPSLatitude]) * {"N": 1, "S": -1}[gps[ExifTags.GPS.GPSLatitudeRef][:1].upper()],
            _degrees(gps[ExifTags.GPS.GPSLongitude]) * {"E": 1, "W": -1}[gps[ExifTags.GPS.GPSLongitudeRef][:1].upper()],
        )
    return None


def _degrees(angle: Any) -> float:
    """A receiver that writes decimal degrees or minutes leaves the rest out, or writes 0/0, which reads as NaN."""
    degrees, *rest = map(float, angle if isinstance(angle, tuple) else [angle])
    return degrees + sum(part / parts for part, parts in zip(rest, (60, 3600), strict=False) if not math.isnan(part))
