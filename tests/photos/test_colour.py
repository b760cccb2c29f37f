import struct

import numpy as np
import pillow_heif
import pytest
from helpers import encoded, texture
from PIL import ExifTags, Image, ImageCms

from maizescan.photos.decode import PhotoError, load_preview, load_square

pillow_heif.register_heif_opener()

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
RUST = (200, 80, 20)


def profile(red, green, blue, gamma=None):
    """sRGB's profile with other colorants (XYZ under D50), and perhaps another curve."""
    content = bytearray(SRGB.tobytes())
    offsets = {tag: offset for tag, offset, _ in struct.iter_unpack(">4sII", content[132 : 132 + 12 * content[131]])}
    for tag, xyz in {b"rXYZ": red, b"gXYZ": green, b"bXYZ": blue}.items():
        struct.pack_into(">3i", content, offsets[tag] + 8, *(round(value * 2**16) for value in xyz))
    if gamma:
        struct.pack_into(">HHi", content, offsets[b"rTRC"] + 8, 0, 0, round(gamma * 2**16))
    return bytes(content)


P3 = profile((0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841))
ADOBE = profile((0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446), gamma=2.2)


def rust_in(space):
    target = ImageCms.ImageCmsProfile(ImageCms.core.profile_frombytes(space))
    image = ImageCms.profileToProfile(Image.new("RGB", (256, 128), RUST), SRGB, target)
    image.info.clear()
    assert error_of(image) > 12
    return image


def error_of(photo):
    return np.abs(load_square(photo, 16).astype(int) - RUST).max()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize("space", [P3, ADOBE], ids=["p3", "adobe"])
def test_a_profile_is_applied(kind, space):
    assert error_of(encoded(rust_in(space), kind, icc_profile=space, quality=None if kind == "TIFF" else 95)) <= 4


def test_it_is_applied_once_and_under_transparency():
    photo = encoded(rust_in(P3).convert("RGBA"), "PNG", icc_profile=P3)
    assert error_of(photo) <= 2
    assert error_of(load_preview(photo, 64)) <= 2


def test_a_space_that_is_only_named_is_converted_as_its_profile_would_be():
    assert error_of(encoded(rust_in(P3), "HEIF", color_primaries=12, transfer_characteristics=13, quality=95)) <= 4
    avif = encoded(rust_in(P3), "AVIF", quality=95)
    assert error_of(avif.replace(b"colrnclx\0\1", b"colrnclx\0\x0c")) <= 4

    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    assert error_of(encoded(rust_in(ADOBE), "JPEG", exif=exif.tobytes(), quality=95)) <= 4


@pytest.mark.parametrize("space", [SRGB.tobytes(), b"broken", P3[:200]], ids=["srgb", "junk", "cut"])
def test_srgb_and_a_broken_profile_change_no_pixel(space):
    plain, tagged = (load_square(encoded(texture(0), "PNG", icc_profile=each), 32) for each in (None, space))
    assert (plain == tagged).all()


def test_a_profile_for_other_channels_is_passed_over():
    assert (load_square(encoded(Image.new("L", (8, 8), 90), "JPEG", icc_profile=P3), 4) == 90).all()


def test_hdr_is_refused():
    with pytest.raises(PhotoError, match="HDR"):
        load_square(encoded(texture(0), "HEIF", color_primaries=9, transfer_characteristics=16), 16)
