"""When and where a photo was taken, from its EXIF."""

import os
from contextlib import suppress
from datetime import date, datetime
from typing import Any, NamedTuple

from PIL import ExifTags, Image

from maizescan.photos.decode import opened_photo

Position = tuple[float, float]  # latitude and longitude, in degrees

# Best first: editors change the last one.
_TIME_TAGS = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTimeDigitized, ExifTags.Base.DateTime)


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


def real_position(latitude: float, longitude: float) -> Position | None:
    """A receiver with no fix writes zeros, or 0/0, which reads as NaN."""
    on_earth = abs(latitude) <= 90 and abs(longitude) <= 180
    return (round(latitude, 7), round(longitude, 7)) if on_earth and (latitude or longitude) else None


def _day(exif: Image.Exif) -> date | None:
    tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    for tag in _TIME_TAGS:
        with suppress(KeyError, TypeError, ValueError):
            return datetime.strptime(tags[tag][:10].replace("-", ":"), "%Y:%m:%d").date()
    return None


def _position(exif: Image.Exif) -> Position | None:
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
        return real_position(
            _degrees(gps[ExifTags.GPS.GPSLatitude]) * {"N": 1, "S": -1}[gps[ExifTags.GPS.GPSLatitudeRef][:1]],
            _degrees(gps[ExifTags.GPS.GPSLongitude]) * {"E": 1, "W": -1}[gps[ExifTags.GPS.GPSLongitudeRef][:1]],
        )
    return None


def _degrees(angle: Any) -> float:
    degrees, minutes, seconds = map(float, angle)
    return degrees + minutes / 60 + seconds / 3600
