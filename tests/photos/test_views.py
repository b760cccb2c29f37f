import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from maizescan.photos.decode import load_views

lengths = st.integers(1, 300)


@given(lengths, lengths, st.integers(4, 40), st.integers(4, 80), st.sampled_from(["RGB", "L"]))
def test_further_views_leave_the_first_as_pillow_resizes_it(width, height, first, second, mode):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)).convert(mode)
    expected = image.resize((first, first), Image.Resampling.BILINEAR, reducing_gap=2).convert("RGB")
    views = load_views(image, [first, second], preview_side=100)
    assert np.array_equal(views.squares[0], expected)
    assert views.squares[1].shape == (second, second, 3)
    assert (views.size, max(views.preview.size)) == ((width, height), min(100, max(width, height)))
