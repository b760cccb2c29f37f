"""Files that Pillow would decode without complaint into something other than the photo. Each is refused by name."""

import re
import struct
from contextlib import suppress
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageFile, TiffImagePlugin

from maizescan.photos.formats import RAW_SIGNATURE

Tag = ExifTags.Base
Page = TiffImagePlugin.ImageFileDirectory_v2

RAW = "It is a camera raw file. Export it as JPEG."
MOST_PAGES = 16  # that are looked at

_PREVIEW_OR_MASK = 0b101  # in a page's NewSubfileType
_SENSOR_DATA = (32803, 34892)  # as its PhotometricInterpretation
_HDR_CURVES = (16, 18)  # PQ and HLG, as ITU-T H.273 numbers them


class UnsupportedError(Exception):
    """The message is for a person."""


def refuse_raw(start: bytes) -> None:
    if RAW_SIGNATURE.match(start):
        raise UnsupportedError(RAW)


def open_checked(file: IO[bytes], kind: str) -> ImageFile.ImageFile:
    """As `Image.open`. It adds to `info` what Pillow leaves out: the `bit_depth`, and an AVIF's `nclx_profile`."""
    file.seek(0)
    start = file.read(4096)
    if kind == "TIFF":
        return _open_tiff(file, start)
    image = Image.open(file, formats=[kind])
    if kind == "PNG":
        image.info["bit_depth"] = start[24]
    elif kind == "AVIF" and (box := re.search(rb"colrnclx\0(.)\0(.)", start, re.DOTALL)):
        image.info["nclx_profile"] = {"color_primaries": ord(box[1]), "transfer_characteristics": ord(box[2])}
    if image.info.get("nclx_profile", {}).get("transfer_characteristics") in _HDR_CURVES:
        raise UnsupportedError("It is an HDR photo (PQ or HLG), whose colours would be misread. Export it as JPEG.")
    return image


def refuse_unscaled(image: Image.Image) -> None:
    """Scanners store 10, 12 or 14 bits in 16 without saying so. Such a picture would be judged as nearly black."""
    if image.format not in ("TIFF", "PNG") or not 8 < image.info.get("bit_depth", 8) <= 16:
        return
    if image.mode.startswith("I;16"):
        is_dim = bool(np.asarray(image).max() < 2**14)
    else:  # Pillow has kept the upper 8 bits.
        is_dim = image.mode in ("RGB", "RGBA") and not np.reshape(image.histogram(), (-1, 256))[:3, 2**6 :].any()
    if is_dim:
        raise UnsupportedError(
            "Its 16-bit levels stay in the lowest quarter of their range, as when 12 or 14 bits are saved unscaled. "
            "Save it as 8-bit RGB, with the levels stretched."
        )


def _open_tiff(file: IO[bytes], start: bytes) -> ImageFile.ImageFile:
    pages = _pages(file, start)
    if not pages:
        raise Image.UnidentifiedImageError
    if any(Tag.DNGVersion in page or page.get(Tag.PhotometricInterpretation) in _SENSOR_DATA for page in pages):
        raise UnsupportedError(RAW)
    whole = [page for page in pages if not page.get(Tag.NewSubfileType, 0) & _PREVIEW_OR_MASK]
    if not whole and Tag.SubIFDs in pages[0]:  # Only a preview in front, and the sensor's data behind it.
        raise UnsupportedError(RAW)
    main = max(whole or pages, key=_area)
    # Smaller pages are thumbnails, or the levels of a pyramid.
    if sum(_area(page) > _area(main) / 3 for page in whole) > 1 or _is_imagej_stack(main):
        raise UnsupportedError(
            "It holds several greyscale pages, such as one for each colour. Save it as one RGB picture "
            "(in ImageJ: Image, Type, RGB Color)."
            if main.get(Tag.SamplesPerPixel, 1) == 1
            else "It holds several pages, and each needs its own answer. Save each as a file of its own."
        )
    channels, (bits, *_) = main.get(Tag.SamplesPerPixel, 1), main.get(Tag.BitsPerSample, (1,))
    try:
        image = Image.open(file, formats=["TIFF"])
    except Image.UnidentifiedImageError:
        if channels > 4 or bits not in (1, 8):
            raise UnsupportedError(
                f"Its pixels have {channels} channels of {bits} bits. Save it as 8-bit RGB."
            ) from None
        raise
    image.seek(next(number for number, page in enumerate(pages) if page is main))
    image.info["bit_depth"] = bits
    return image


def _pages(file: IO[bytes], start: bytes) -> list[Page]:
    header = start[: 16 if b"+" in start[2:4] else 8]  # BigTIFF's is longer.
    pages: dict[int, Page] = {}
    with suppress(SyntaxError, struct.error):
        offset = Page(header).next
        while offset and offset not in pages and len(pages) < MOST_PAGES:
            page = Page(header)
            file.seek(offset)
            page.load(file)
            if Tag.ImageWidth not in page or Tag.ImageLength not in page:
                break
            pages[offset], offset = page, page.next
    return list(pages.values())


def _area(page: Page) -> int:
    return int(page[Tag.ImageWidth] * page[Tag.ImageLength])


def _is_imagej_stack(page: Page) -> bool:
    """A large one describes its first page alone."""
    return re.match(r"(?s)ImageJ=.*\nimages=(?!1\n)", str(page.get(Tag.ImageDescription))) is not None
