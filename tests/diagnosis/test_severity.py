import base64
import io
import pickle
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import EXAMPLE, encoded, save, texture
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageColor
from stand_ins import BOX, SOIL, classifier_file, severity_file, spotted_leaf

from maizescan import DATA_URL, Condition, MaizescanError, Model
from maizescan.diagnosis import overlay
from maizescan.diagnosis.model_file import INFO_KEY
from maizescan.diagnosis.result import SEVERITY_REASONS
from maizescan.diagnosis.severity_file import SeverityModel
from maizescan.photos.decode import load_square
from maizescan.photos.find import find_photos


@pytest.fixture(scope="module")
def by_colour(tmp_path_factory):
    return severity_file(tmp_path_factory.mktemp("run") / "model.onnx")


@pytest.fixture(scope="module")
def answering(tmp_path_factory, by_colour):
    def model(*arguments, **options):
        path = classifier_file(tmp_path_factory.mktemp("classifier") / "model.onnx", *arguments, **options)
        return Model(path, severity_model=by_colour)

    return model


@pytest.fixture(scope="module")
def model(answering):
    return answering("rust", side=48)


def picture_in(data_url):
    return Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2])))


def test_a_severity_file_measures_pixels(by_colour):
    severity = pickle.loads(pickle.dumps(SeverityModel(by_colour.parent)))
    mask, *numbers = severity.measure(load_square(spotted_leaf(0.25), severity.input_side))
    assert numbers == [25, 4, True]
    assert (mask[0, 0], mask[-1, 0], mask[0, -1]) == (2, 1, 0)


@pytest.mark.parametrize(
    ("label", "reason_code"), [("rust", None), ("healthy", None), ("rust", "low_confidence"), ("rust", "blurred")]
)
def test_sick_healthy_and_unsure_leaves_are_measured(answering, label, reason_code):
    result = answering(label, reason_code=reason_code).diagnose(spotted_leaf(0.5), severity=True)
    assert (result.severity_percent, result.severity_class, result.severity_reason) == (50, 5, None)


@pytest.mark.parametrize(
    ("answer", "photo", "code"),
    [
        ({"likeliest": "not_maize", "reason_code": "not_maize"}, spotted_leaf(), "not_maize"),
        ({"reason_code": "too_dark"}, spotted_leaf(), "too_dark"),
        ({"reason_code": "no_detail"}, spotted_leaf(), "no_detail"),
        ({"likeliest": "maize_streak"}, spotted_leaf(), "not_validated"),
        ({"conditions": {"rust": 0.9, "maize_streak": 0.8}}, spotted_leaf(), "not_validated"),
        ({}, Image.new("RGB", (50, 50), SOIL), "no_leaf"),
        ({}, b"not a photo", "unreadable"),
    ],
)
def test_a_severity_that_would_mislead_is_null_with_a_reason(answering, answer, photo, code):
    result = answering(**answer).diagnose(photo, masks=DATA_URL, overlays=DATA_URL)
    assert (result.severity_percent, result.severity_class) == (None, None)
    assert (result.severity_reason, result.severity_reason_code) == (SEVERITY_REASONS[code], code)
    assert (result.mask is None, result.overlay is None) == (code == "unreadable",) * 2


@pytest.mark.parametrize(("code", "advice"), [("blurred", "focus"), ("too_far", "closer")])
def test_a_poor_photo_gets_advice(answering, code, advice):
    assert advice in answering(reason_code=code).diagnose(spotted_leaf()).reason


def test_the_main_condition_is_first_and_the_rest_go_by_score(answering):
    scores = {"northern_leaf_blight": 0.7, "rust": 0.6, "gray_leaf_spot": 0.8}
    found = answering("rust", conditions=scores).diagnose(spotted_leaf()).conditions
    assert found == [
        Condition(label, scores[label], BOX) for label in ("rust", "gray_leaf_spot", "northern_leaf_blight")
    ]


def test_without_condition_outputs_the_label_is_the_one_condition(model):
    assert model.diagnose(spotted_leaf()).conditions == [Condition("rust", 0.9)]


@pytest.mark.parametrize("side", [256, 512])
@pytest.mark.parametrize(("kind", "size"), [("JPEG", (600, 460)), ("JPEG", (1900, 1800)), ("BMP", (1400, 1000))])
def test_severity_and_pictures_change_no_other_answer(tmp_path, side, kind, size):
    model = Model(severity_model=severity_file(tmp_path / "severity.onnx", side=side))
    photo = encoded(Image.open(EXAMPLE).resize(size), kind)
    measured = model.diagnose(photo, severity=True)
    assert replace(measured, severity_percent=None, severity_class=None, severity_reason=None) == model.diagnose(photo)
    assert replace(model.diagnose(photo, overlays=DATA_URL), overlay=None) == measured


def test_a_phones_photo_is_decoded_once(answering, monkeypatch):
    model = answering("rust", side=224)
    photo, opened, real_open = encoded(spotted_leaf(size=(4032, 3024)), "JPEG"), [], Image.open
    monkeypatch.setattr(Image, "open", lambda file, **options: opened.append(file) or real_open(file, **options))
    model.diagnose(photo, overlays=DATA_URL, masks=DATA_URL)
    assert len(opened) == 1


def test_a_very_small_classifier_does_not_blur_the_measurement(answering, by_colour):
    photo = encoded(Image.open(EXAMPLE).resize((160, 160)), "JPEG")
    alone = SeverityModel(by_colour).measure(load_square(photo, 64)).percent
    assert answering(side=16).diagnose(photo, severity=True).severity_percent == pytest.approx(alone, abs=1e-3)


def test_nothing_of_severity_is_loaded_until_it_is_asked_for():
    script = (
        "import sys, maizescan; model = maizescan.Model(severity_model='missing.onnx'); model.diagnose(sys.argv[1]); "
        "print([name for name in sys.modules if 'overlay' in name or 'ImageFont' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, EXAMPLE], text=True).strip() == "[]"


def test_a_pickled_model_keeps_its_severity_file(model):
    assert pickle.loads(pickle.dumps(model)).severity_model.info.name == "by-colour"


def test_the_wrong_kind_of_file_is_named(by_colour, tmp_path):
    with pytest.raises(MaizescanError, match="Give it as --severity-model"):
        Model(by_colour)
    with pytest.raises(MaizescanError, match="not a severity file"):
        Model(severity_model="maize").diagnose_many([], severity=True)

    graph = onnx.load(by_colour)
    newer = replace(SeverityModel(by_colour).info, format_version=99)
    onnx.helper.set_model_props(graph, {INFO_KEY: newer.to_json()})
    onnx.save(graph, tmp_path / "newer.onnx")
    with pytest.raises(MaizescanError, match="Upgrade maizescan"):
        SeverityModel(tmp_path / "newer.onnx")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(("size", "mask_size"), [((192, 128), (192, 128)), ((2048, 1024), (1024, 512))])
def test_the_mask_lies_on_the_upright_photo(model, tmp_path, kind, size, mask_size):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    on_its_side = encoded(spotted_leaf(0.25, size).transpose(Image.Transpose.ROTATE_90), kind, exif=exif)
    with Image.open(model.diagnose(on_its_side, masks=tmp_path).mask) as mask:
        assert (mask.format, mask.mode, mask.size) == ("PNG", "L", mask_size)
        levels = np.asarray(mask)
    assert (levels[0, 0], levels[-1, 0], levels[0, -1]) == (2, 1, 0)
    assert (levels == 2).sum() / (levels > 0).sum() == pytest.approx(0.25, abs=0.02)


def test_namesakes_keep_their_own_pictures_in_order_and_nothing_is_replaced(model, tmp_path):
    names = ["a/leaf.png", "a/leaf.bmp", "b/leaf.png", "c/LEAF.png", "a/leaf-2.png", "a/" + "é" * 125 + ".png"]
    photos = [save(spotted_leaf(number / 8), tmp_path / name) for number, name in enumerate(names)]
    photos += [spotted_leaf(6 / 8), spotted_leaf(7 / 8)]
    theirs = save(texture(0), tmp_path / "a/leaf.maizescan-overlay.jpg")
    before = theirs.read_bytes()

    options = {"masks": tmp_path / "a", "overlays": tmp_path / "a", "threads": 3}
    results = [result for _ in range(2) for result in model.diagnose_many(photos, **options)]
    stems = [Path(result.mask).name.partition(".")[0] for result in results]
    assert stems[:8] == ["leaf", "leaf-2", "leaf-3", "LEAF-4", "leaf-2-2", "é" * 100, "photo", "photo-2"]
    assert len({path.casefold() for result in results for path in (result.mask, result.overlay)}) == 32
    assert [(np.asarray(Image.open(result.mask)) == 2).mean() * 16 for result in results] == [*range(8)] * 2
    assert theirs.read_bytes() == before


@given(st.lists(st.text("aAéÉ-2 .", min_size=1, max_size=4), min_size=2, max_size=8))
def test_no_two_pictures_share_a_name(model, stems):
    with tempfile.TemporaryDirectory() as root:
        photos = [save(spotted_leaf(), Path(root, str(n), f"x{stem}.bmp")) for n, stem in enumerate(stems)]
        masks = [result.mask for result in model.diagnose_many(photos, masks=root, threads=1)]
        assert len({mask.casefold() for mask in masks}) == len(list(Path(root).glob("*.png"))) == len(stems)


def test_two_runs_at_once_share_a_folder(model, tmp_path):
    first, second = (model.diagnose_many([spotted_leaf()] * 3, masks=tmp_path) for _ in range(2))
    assert len({result.mask for pair in zip(first, second, strict=True) for result in pair}) == 6


def test_our_pictures_are_not_taken_for_photos(model, tmp_path):
    photo = save(spotted_leaf(), tmp_path / "leaf.png")

    def lazy_listing():
        yield photo
        yield from list((tmp_path / "out").iterdir())

    results = model.diagnose_many(lazy_listing(), masks=tmp_path / "out", overlays=tmp_path / "out", threads=1)
    assert [result.path for result in results] == list(find_photos(tmp_path)) == [str(photo)]


def test_an_overlay_as_a_data_url_writes_no_file(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = model.diagnose(encoded(spotted_leaf(), "JPEG", comment="private"), overlays=DATA_URL)
    assert result.overlay.startswith("data:image/jpeg;base64,")
    assert "comment" not in picture_in(result.overlay).info
    assert (result.severity_percent, result.mask, list(tmp_path.iterdir())) == (25, None, [])


def test_the_overlay_marks_regions_only_with_a_number_and_a_panel_for_each_condition(answering):
    def colours(**answer):
        pixels = np.asarray(picture_in(answering(**answer).diagnose(spotted_leaf(), overlays=DATA_URL).overlay))
        marks = (overlay.LEAF_COLOUR, overlay.LESION_COLOUR)
        drawn = [bool((np.abs(pixels - np.array(ImageColor.getrgb(mark))).max(2) < 60).sum() > 200) for mark in marks]
        return drawn, pixels.size

    drawn, two_panels = colours()
    assert drawn == [True, True]
    assert colours(likeliest="maize_streak")[0] == [False, False]
    assert colours(conditions={"rust": 0.9, "gray_leaf_spot": 0.8})[1] > 1.6 * two_panels


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000)])
def test_a_photo_of_any_shape_gets_a_legible_overlay(answering, size):
    result = answering(conditions={"rust": 0.9}).diagnose(texture(0, size), overlays=DATA_URL, masks=DATA_URL)
    assert picture_in(result.overlay).width >= overlay.SMALLEST_PANEL
    assert max(picture_in(result.mask).size) == min(max(size), 1024)
