"""Bring a photo's colours to sRGB, the space of the photos that models learn from.

The same leaf has other numbers in Display P3, which phones use, or in a camera's Adobe RGB. Convert the reduced
picture: it has a thousandth of the pixels.
"""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

Conversion = Callable[[Image.Image], Image.Image]


class Space(NamedTuple):
    """A colour space that a file may name without holding its profile. All have the white of daylight, D65."""

    primaries: tuple[tuple[float, float], ...]  # x and y of red, green and blue
    gamma: float | None = None  # None: the curve of sRGB


SRGB = Space(((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)))
DISPLAY_P3 = Space(((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)))
ADOBE_RGB = Space(((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)), 563 / 256)
BT_2020 = Space(((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)))
_WHITE = (0.3127, 0.3290)
_BY_CODE = {9: BT_2020, 12: DISPLAY_P3}  # as HEIC and AVIF number the primaries (ITU-T H.273)


def in_srgb(image: Image.Image) -> Image.Image:
    """`image` is L, RGB, RGBA or CMYK. It is given back as it is if it names no space, sRGB, or one that is broken."""
    mode = "RGB" if image.mode == "RGBA" else image.mode
    if profile := image.info.get("icc_profile"):
        convert = _from_profile(profile, mode) if isinstance(profile, bytes) else None
    else:
        convert = _from_space(space) if mode == "RGB" and (space := _named_space(image)) else None
    if convert is None:
        return image
    converted = convert(image.convert(mode))
    converted.info = {}  # What said that it is not sRGB is no longer true.
    if image.mode == "RGBA":
        converted.putalpha(image.getchannel("A"))
    return converted


@lru_cache(maxsize=16)
def _from_profile(profile: bytes, mode: str) -> Conversion | None:
    from PIL import ImageCms  # Most photos have no profile.

    try:
        source, target = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        # With no cache of its last pixel, threads can share it.
        transform = ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):  # Broken metadata is no reason to refuse sound pixels.
        return None
    # sRGB has many profiles. Each must give exactly the pixels of a photo that has none.
    chart = Image.fromarray(np.array([list(product(range(0, 256, 51), repeat=3))], np.uint8)).convert(mode)
    shift = np.asarray(transform.apply(chart), int) - np.asarray(chart.convert("RGB"))
    return transform.apply if np.abs(shift).max() > 2 else None


def _named_space(image: Image.Image) -> Space | None:
    if codes := image.info.get("nclx_profile"):
        return _BY_CODE.get(codes["color_primaries"])
    if b"R03" in image.info.get("exif", b""):  # How cameras say Adobe RGB. Parsing every photo's EXIF would be slow.
        with suppress(Exception):  # Damaged metadata raises nearly any type.
            exif = image.getexif()
            is_srgb = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == 1  # An editor converted it.
            if not is_srgb and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03":
                return ADOBE_RGB
    return None


@cache
def _from_space(space: Space) -> Conversion:
    matrix = np.linalg.solve(_to_xyz(SRGB), _to_xyz(space)).T.astype(np.float32)
    levels = np.linspace(0, 1, 256, dtype=np.float32)
    srgb_curve = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    light_of = levels**space.gamma if space.gamma else srgb_curve
    level_of = np.interp(np.linspace(0, 1, 2**14), srgb_curve, range(256)).round().astype(np.uint8)

    def convert(image: Image.Image) -> Image.Image:
        light = (light_of[np.asarray(image)] @ matrix).clip(0, 1)
        return Image.fromarray(level_of[(light * (len(level_of) - 1) + 0.5).astype(np.uint16)])

    return convert


def _to_xyz(space: Space) -> NDArray[np.float64]:
    *primaries, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*space.primaries, _WHITE))
    columns = np.transpose(primaries)
    matrix: NDArray[np.float64] = columns * np.linalg.solve(columns, white)
    return matrix
