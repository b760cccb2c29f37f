import math
from functools import partial

import numpy as np
import pytest
from helpers import encoded, texture
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from maizescan.photos.frame import Frame
from maizescan.photos.sizes import nearest, sizes_around

lengths = st.integers(1, 300)


@given(lengths, lengths, st.integers(4, 40), st.integers(4, 80), st.sampled_from(["RGB", "L"]))
def test_further_sizes_leave_the_first_as_pillow_resizes_it(width, height, first, second, mode):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)).convert(mode)
    expected = image.resize((first, first), Image.Resampling.BILINEAR, reducing_gap=2).convert("RGB")
    frame = Frame(image, lambda _: (first, first), [lambda _: (second, second)])
    image.close()
    assert np.array_equal(frame.resized(lambda _: (first, first)), expected)
    assert (frame.size, frame.resized(lambda _: (second, second)).size) == ((width, height), (second, second))


def test_a_size_that_needs_more_detail_gets_it():
    stripes = Image.fromarray(np.tile(np.uint8([0] * 4 + [255] * 4), (512, 64)))
    frame = Frame(encoded(stripes, "JPEG"), lambda _: (32, 32))
    assert np.std(frame.resized(lambda _: (32, 32))) < 10 < 80 < np.std(frame.resized(lambda _: (256, 256)))


@given(st.floats(0.1, 10))
def test_any_frame_up_to_ten_to_one_keeps_its_proportions_and_the_pixel_count(ratio):
    width, height = nearest(sizes_around(224), (round(1000 * ratio), 1000))
    assert abs(math.log(width / height / ratio)) < 0.125
    assert width * height == pytest.approx(224**2, rel=0.1)


def test_a_photo_on_its_side_gets_the_size_of_the_upright_one():
    exif = Image.Exif()
    exif[0x0112] = 6
    size = partial(nearest, sizes_around(64))
    assert Frame(encoded(texture(0, (400, 100)), "JPEG", exif=exif), size).resized(size).size == size((100, 400))
