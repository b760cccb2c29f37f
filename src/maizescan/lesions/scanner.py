"""The resolution that a scanner wrote in its file. Cameras and editors write one too, and theirs means nothing."""

from contextlib import suppress
from math import isclose

from PIL import ExifTags, Image

from maizescan.photos.decode import Photo, opened_photo

CAMERA_TAGS = {ExifTags.Base.ExposureTime, ExifTags.Base.FNumber, ExifTags.Base.FocalLength}
CAMERA_PROPORTIONS = (1, 4 / 3, 3 / 2, 16 / 9)  # No paper or scanner bed has these.
SCANNER_DPI = (100, 150, 200, 300, 400, 500, 600, 800, 1200, 2400)  # Not 72, 96, 144, 180, 240 or 350.


def scanner_dpi(photo: Photo) -> int | None:
    """None unless all signs agree: a wrong scale is worse than none. No pixels are decoded."""
    with suppress(Exception), opened_photo(photo) as image:  # Damaged metadata raises nearly any type.
        across, down = (round(float(value)) for value in image.info["dpi"])
        exif = Image.Image.getexif(image)  # PNG's own method would decode the whole picture.
        from_camera = not CAMERA_TAGS.isdisjoint({*exif, *exif.get_ifd(ExifTags.IFD.Exif)}) or any(
            isclose(max(image.size) / min(image.size), ratio, rel_tol=0.006) for ratio in CAMERA_PROPORTIONS
        )
        return across if across == down and across in SCANNER_DPI and not from_camera else None
    return None
