from datetime import date

import pillow_heif
import pytest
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


def test_a_photo_with_nothing_to_read(tmp_path):
    assert read_taken(photo(tmp_path / "leaf.jpg", "rust")) == read_taken(tmp_path / "gone.jpg") == (None, None)
