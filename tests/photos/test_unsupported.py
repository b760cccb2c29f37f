import cv2
import numpy as np
import pytest
from helpers import encoded, texture
from PIL import ExifTags, Image, TiffImagePlugin

from maizescan.photos.decode import PhotoError, load_square

Tag = ExifTags.Base
LEAF = texture(0)


def assert_unsupported(photo, words):
    with pytest.raises(PhotoError, match=words) as raised:
        load_square(photo, 32)
    assert raised.value.code == "unsupported"


def tiff(tmp_path, *pages):
    """Each page is a picture and its tags."""
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "scan.tif", new=True) as file:
        for image, tags in pages:
            image.save(file, "TIFF", tiffinfo=tags)
            file.newFrame()
    return (tmp_path / "scan.tif").read_bytes()


@pytest.mark.parametrize("tags", [{Tag.DNGVersion: b"\1\4\0\0"}, {Tag.NewSubfileType: 1, Tag.SubIFDs: 8}])
def test_a_raw_file_with_no_name_is_not_judged_by_its_preview(tags):
    assert_unsupported(encoded(LEAF, "TIFF", tiffinfo=tags), "camera raw")


@pytest.mark.parametrize("start", [b"II*\0\x10\0\0\0CR\2\0", b"\0\0\0\x18ftypcrx ", b"IIRO", b"FUJIFILMCCD-RAW"])
def test_raw_files_are_known_by_their_start(start):
    assert_unsupported(start + bytes(100), "camera raw")


@pytest.mark.parametrize("suffix", [".tif", ".png"])
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_fewer_bits_saved_in_sixteen_are_refused(suffix, mode):
    pixels = np.asarray(LEAF.convert(mode), np.uint16)
    twelve, fourteen, sixteen = (
        cv2.imencode(suffix, (pixels[..., ::-1] if mode == "RGB" else pixels) << shift)[1].tobytes()
        for shift in (4, 6, 8)
    )
    assert_unsupported(twelve, "12 or 14 bits")
    assert_unsupported(fourteen, "12 or 14 bits")
    assert (load_square(sixteen, 32) == load_square(LEAF.convert(mode), 32)).all()


def test_colours_on_separate_pages_are_not_read_as_grey(tmp_path):
    assert_unsupported(tiff(tmp_path, *((band, {}) for band in LEAF.split())), "greyscale pages")
    first_alone = (LEAF.convert("L"), {Tag.ImageDescription: "ImageJ=1.54\nimages=3\nchannels=3\n"})
    assert_unsupported(tiff(tmp_path, first_alone), "greyscale pages")


def test_no_scanned_page_is_passed_over(tmp_path):
    assert_unsupported(tiff(tmp_path, (LEAF, {}), (texture(1), {})), "several pages")


def test_thumbnails_are_passed_over_wherever_they_lie(tmp_path):
    thumbnail = Image.new("RGB", (24, 24))
    for pages in ([(thumbnail, {Tag.NewSubfileType: 1}), (LEAF, {})], [(LEAF, {}), (thumbnail, {})]):
        assert (load_square(tiff(tmp_path, *pages), 32) == load_square(LEAF, 32)).all()


def test_a_sound_tiff_of_floats_is_not_called_damaged():
    options = [cv2.IMWRITE_TIFF_COMPRESSION, 1]
    assert_unsupported(cv2.imencode(".tif", np.zeros((8, 8, 3), np.float32), options)[1].tobytes(), "32 bits")
