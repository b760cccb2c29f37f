import pytest
from helpers import RELEASED, class_folders, save, texture
from PIL import Image, ImageOps

from maizescan import Model, adapt
from maizescan.datasets.load import load_samples
from maizescan.datasets.sample import fingerprint
from maizescan.datasets.seen import sketch_marks, were_seen


@pytest.fixture
def photos(tmp_path):
    return [save(texture(seed, (320, 240)), tmp_path / f"{seed}.png") for seed in range(20)]


def test_a_copy_is_known_and_no_other_photo(photos, tmp_path):
    marks = {*map(fingerprint, photos[:10]), *sketch_marks(photos[:10])}
    original = Image.open(photos[0])
    edits = [original, original.reduce(2), original.rotate(90, expand=True), ImageOps.mirror(original)]
    copies = [save(image, tmp_path / f"copy-{number}.jpg", quality=70) for number, image in enumerate(edits)]
    assert were_seen([*copies, *photos, tmp_path / "gone.jpg"], marks) == [True] * 14 + [False] * 11


def test_with_fingerprints_alone_a_copy_is_known_beside_its_original(photos, tmp_path):
    copy = save(Image.open(photos[0]), tmp_path / "copy.jpg")
    assert were_seen([copy, photos[1]], {fingerprint(photos[0])}, photos) == [True, False]


def test_so_is_one_that_a_newer_model_inherited_among_many_with_sketches(photos, tmp_path):
    copy = save(Image.open(photos[0]), tmp_path / "copy.jpg")
    assert were_seen([copy], {*map(fingerprint, photos), *sketch_marks(photos[1:])}, photos) == [True]


def test_blank_photos_are_not_copies_of_each_other(tmp_path):
    red, green = (save(Image.new("RGB", (64, 64), colour), tmp_path / f"{colour}.png") for colour in ("red", "green"))
    assert were_seen([red, green], {fingerprint(red), *sketch_marks([red])}) == [True, False]


def test_stored_sketches_stay_valid():
    assert were_seen([RELEASED / "pictures/healthy.png"], {"~MsuZB1rbWYRR6JAYKQxieQ"}) == [True]


def test_train_and_adapt_write_the_marks_that_know_a_copy(trained, tmp_path):
    white = class_folders(tmp_path / "white", labels=["white spot"], count=4, seed=5)
    learnt = next(s.path for s in load_samples(trained / "photos.csv") if s.split == "train")
    originals = [learnt, next(white.rglob("*.png"))]
    copies = [save(Image.open(path), tmp_path / f"{number}.jpg", quality=90) for number, path in enumerate(originals)]
    adapted = adapt(white, tmp_path / "local.onnx", model=trained).path
    assert were_seen(copies, Model(trained).seen_photos) == [True, False]
    assert were_seen(copies, Model(adapted).seen_photos) == [True, True]
