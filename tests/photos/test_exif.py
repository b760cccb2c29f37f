from datetime import date

import pillow_heif
import pytest
from PIL import ExifTags
from PIL.TiffImagePlugin import IFDRational
from surveys import exif, photo

from maizescan.photos.exif import read_taken


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic"])
def test_the_day_and_place_of_a_photo(tmp_path, suffix):
    pillow_heif.register_heif_opener()
    tags = exif("2026:06:14 23:59:59", (1, 15, 36, "S"), (70, 30, 0, "W"))
    path = photo(tmp_path / f"leaf.{suffix}", "rust", exif=tags.tobytes())
    assert read_taken(path) == (date(2026, 6, 14), (-1.26, -70.5))


@pytest.mark.parametrize("degrees", [0, IFDRational(0, 0), 200])
def test_a_camera_with_no_clock_or_fix(tmp_path, degrees):
    tags = exif("0000:00:00 00:00:00", (degrees, 0, 0, "N"), (degrees, 0, 0, "E"))
    assert read_taken(photo(tmp_path / "leaf.jpg", "rust", exif=tags)) == (None, None)


def test_decimal_minutes_with_no_seconds(tmp_path):
    tags = exif(None, (0, 18.6, IFDRational(0, 0), "S"), (36.08, IFDRational(0, 0), IFDRational(0, 0), "E"))
    assert read_taken(photo(tmp_path / "leaf.jpg", "rust", exif=tags)).position == (-0.31, 36.08)


def test_neither_a_reset_clock_nor_the_day_of_an_edit_dates_a_photo(tmp_path):
    tags = exif("1970:01:01 00:03:00")
    tags.update({ExifTags.Base.DateTime: "2026:09:01 10:00:00", ExifTags.Base.Software: "An editor"})
    assert read_taken(photo(tmp_path / "leaf.jpg", "rust", exif=tags)).day is None
    tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSDateStamp] = "2026:06:14"
    assert read_taken(photo(tmp_path / "leaf.jpg", "rust", exif=tags)).day == date(2026, 6, 14)


def test_a_photo_with_nothing_to_read(tmp_path):
    assert read_taken(photo(tmp_path / "leaf.jpg", "rust")) == read_taken(tmp_path / "gone.jpg") == (None, None)
