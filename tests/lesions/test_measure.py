"""`maizescan measure` on drawn scans of known size. A stand-in that answers by colour plays the network."""

import io
import math

import cv2
import numpy as np
import pytest
from helpers import EXAMPLE, assert_refused, encoded, maizescan, save
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageDraw
from stand_ins import BROWN, GREEN, severity_file
from surveys import table

import maizescan as package
from maizescan.diagnosis.model_file import SeverityModel
from maizescan.lesions import mask
from maizescan.lesions.shapes import shapes_in
from maizescan.lesions.sheet import PAPERS, draw_sheet

DPI = 150
PER_MM = DPI / 25.4
LID = (238, 238, 244)
LEAVES = [(35, 40, 40, 200, 3), (85, 50, 30, 150, 0), (125, 40, 50, 220, 6)]  # left, top, width, length, lesions
LESION = (4, 12)


def pixels_of(left, top, width, height):
    return [
        round(left * PER_MM),
        round(top * PER_MM),
        round((left + width) * PER_MM) - 1,
        round((top + height) * PER_MM) - 1,
    ]


def laid(page, leaves=LEAVES):
    """All sizes are in millimetres."""
    draw = ImageDraw.Draw(page)
    for left, top, width, length, lesions in leaves:
        draw.ellipse(pixels_of(left, top, width, length), GREEN)
        for number in range(lesions):
            draw.rectangle(pixels_of(left + width / 2 - 2, top + (number + 1) * length / (lesions + 2), *LESION), BROWN)
    return page


def scan(leaves=LEAVES, size=(210, 297), ground=LID):
    return laid(Image.new("RGB", pixels_of(0, 0, *size)[2:], ground), leaves)


def sheet_photo(paper="a4", hidden=()):
    """From the side, so that the far edge is a fifth shorter than the near one."""
    size = pixels_of(0, 0, PAPERS[paper].width, PAPERS[paper].height)[2:]
    page = laid(Image.composite(Image.new("RGB", size, LID), Image.new("RGB", size), draw_sheet(paper).resize(size)))
    for box in hidden:
        ImageDraw.Draw(page).rectangle(pixels_of(*box), LID)
    corners, seen = [(0, 0), (size[0], 0), size, (0, size[1])], [(250, 150), (1250, 200), (1400, 1850), (80, 1800)]
    tilt = cv2.getPerspectiveTransform(np.float32(corners), np.float32(seen))
    return cv2.warpPerspective(np.asarray(page), tilt, (1500, 2000), borderValue=(90, 70, 100))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return SeverityModel(severity_file(tmp_path_factory.mktemp("model") / "severity.onnx", side=128))


@pytest.fixture
def measure(model):
    return lambda photo, **options: package.measure(photo, severity_model=model, **options)


def assert_true_to_size(found, leaves=LEAVES):
    assert [len(leaf.lesions) for leaf in found.leaves] == [lesions for *_, lesions in leaves]
    for leaf, (_, _, width, length, lesions) in zip(found.leaves, leaves, strict=True):
        assert leaf.leaf_cm2 == pytest.approx(math.pi * width * length / 400, rel=0.02)
        assert leaf.lesion_cm2 == pytest.approx(lesions * math.prod(LESION) / 100, rel=0.25)
        assert leaf.severity_percent == pytest.approx(100 * leaf.lesion_cm2 / leaf.leaf_cm2, abs=0.01)
        for lesion in leaf.lesions:
            assert (lesion.width_mm, lesion.length_mm) == pytest.approx((4, math.hypot(*LESION)), abs=0.9)


@pytest.mark.parametrize("ground", [LID, (15, 15, 20), (60, 100, 190)])
def test_each_leaf_of_a_scan_is_measured_from_left_to_right(measure, ground):
    found = measure(scan(ground=ground), dpi=DPI)
    assert_true_to_size(found)
    assert (found.scale, found.plain_ground) == ("dpi", True)


def test_a_long_leaf_keeps_its_spots_of_one_millimetre(measure):
    page = scan([(10, 10, 700, 30, 0)], size=(720, 50))
    for left in range(200, 500, 30):
        ImageDraw.Draw(page).ellipse(pixels_of(left, 24, 1, 1), BROWN)
    (leaf,) = measure(page, dpi=DPI).leaves
    assert [lesion.length_mm for lesion in leaf.lesions] == [pytest.approx(1.2, abs=0.5)] * 10


def test_a_narrow_leaf_that_lies_aslant_is_not_enlarged_without_bound(measure, monkeypatch):
    sizes, tiled = [], mask.lesion_logits
    monkeypatch.setattr(mask, "MOST_PIXELS", 500_000)
    monkeypatch.setattr(mask, "lesion_logits", lambda *given: sizes.append((found := tiled(*given)).size) or found)
    page = scan([], size=(150, 150))
    ImageDraw.Draw(page).line((50, 50, 830, 830), GREEN, width=50)
    assert measure(page).severity_percent == 0
    assert sizes == [pytest.approx(500_000, rel=0.01)]


def test_leaves_that_lie_across_are_numbered_from_the_top_and_a_cut_one_is_marked(measure):
    found = measure(scan([(20, 20, 150, 30, 0), (10, 80, 220, 50, 1)], size=(210, 150)))
    assert [(len(leaf.lesions), leaf.whole) for leaf in found.leaves] == [(0, True), (1, False)]


def test_a_leaf_that_is_all_dead_is_not_taken_for_healthy(measure):
    page = scan([], size=(80, 150))
    ImageDraw.Draw(page).ellipse(pixels_of(15, 10, 50, 130), BROWN)
    assert measure(page).severity_percent > 95


@pytest.mark.parametrize("angle", [0, 35, 90])
def test_a_pale_midrib_is_no_lesion(measure, angle):
    """The stand-in takes it for one. A lesion that is as thin, but shorter, still counts."""
    page = scan([(45, 5, 40, 120, 0)], size=(130, 130))
    draw = ImageDraw.Draw(page)
    draw.line([(PER_MM * (64 + 2 * math.sin(y / 30)), PER_MM * y) for y in range(7, 124)], (205, 200, 140), width=9)
    draw.rectangle(pixels_of(73, 45, 1.5, 30), (205, 200, 140))
    (leaf,) = measure(page.rotate(angle, Image.Resampling.BILINEAR, fillcolor=LID), dpi=DPI).leaves
    assert leaf.lesions[0].length_mm == pytest.approx(30, abs=2)
    assert leaf.lesion_cm2 < 0.8  # The lesion has 0.45, and the midrib 1.8.


@pytest.mark.parametrize("paper", PAPERS)
def test_a_tilted_sheet_gives_the_scale_whatever_dpi_is_claimed(measure, paper):
    found = measure(sheet_photo(paper, hidden=[(0, 100, 26, 80)]), dpi=72)
    assert found.scale == "markers"
    assert_true_to_size(found)


def test_a_sheet_of_which_one_side_is_hidden_is_refused(measure):
    assert measure(sheet_photo(hidden=[(0, 0, 26, 297)])).reason_code == "too_few_markers"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_a_scanners_resolution_is_read(measure, kind):
    found = measure(io.BytesIO(encoded(scan(LEAVES[:1], size=(100, 260)), kind, dpi=(DPI, DPI))))
    assert found.scale == "scanner"
    assert_true_to_size(found, LEAVES[:1])


def test_a_cameras_resolution_is_no_scale(measure):
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FNumber] = 1.8
    page = scan([(20, 10, 40, 100, 1)], size=(80, 130))
    for photo in (
        encoded(page, "JPEG", dpi=(72, 72)),
        encoded(page, "JPEG", dpi=(300, 300), exif=tags),
        encoded(page.resize((600, 800)), "JPEG", dpi=(300, 300)),
    ):
        found = measure(photo)
        (leaf,) = found.leaves
        assert (found.scale, leaf.leaf_cm2, leaf.lesions[0].area_mm2) == (None, None, None)


def test_what_would_pass_for_healthy_gets_a_reason(measure):
    page = scan([(20, 10, 40, 100, 2)], size=(80, 130))
    assert measure(scan([], size=(80, 130))).reason_code == "no_leaf"
    assert measure(page.reduce(8)).reason_code == "too_far"
    assert measure(page.point(lambda level: level // 12)).reason_code == "too_dark"
    assert not package.measure(Image.open(EXAMPLE).convert("L")).leaves


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([GREEN, BROWN, LID]))
def test_a_tiny_picture_is_refused(model, width, height, colour):
    found = package.measure(Image.new("RGB", (width, height), colour), severity_model=model)
    assert found.reason or min(width, height) >= 39


@given(st.integers(20, 80), st.integers(6, 20), st.integers(0, 179))
def test_length_and_width_do_not_depend_on_the_angle(length, width, angle):
    picture = cv2.ellipse(np.zeros((100, 100), np.uint8), ((50, 50), (length, width), angle), 1, -1)
    (shape,) = shapes_in(picture > 0, 4)[1]
    assert (shape.length, shape.width) == pytest.approx((length + 1, width + 1), abs=2)


def test_the_command_writes_tables_and_overlays_named_after_the_plots(tmp_path, model):
    for plot, lesions in (("=101", 2), ("102", 1)):
        save(scan([(20, 10, 40, 100, lesions)], size=(80, 130)), tmp_path / "trial" / plot / "a.png")
    (tmp_path / "trial/102/b.jpg").write_text("not a photo")
    out, options = tmp_path / "out", ["--severity-model", model.path, "--output", tmp_path / "out"]
    assert maizescan("measure", "=101", "102", *options, "--dpi", DPI, cwd=tmp_path / "trial").returncode == 1
    leaves = table(out / "leaves.csv")
    assert [(row["photo"][:2], row["lesions"]) for row in leaves] == [("'=", "2"), ("10", "1")]
    assert [row["overlay"] for row in leaves] == [f"overlays/{plot}_a.maizescan-overlay.jpg" for plot in ("=101", 102)]
    assert [float(row["area_mm2"]) for row in table(out / "lesions.csv")] == [pytest.approx(48, rel=0.2)] * 3
    assert [row["photo"][-5:] for row in table(out / "not_measured.csv")] == ["b.jpg"]

    assert "pixels only" in maizescan("measure", tmp_path / "trial/=101", *options).stderr
    (row,) = table(out / "leaves.csv")
    assert row["leaf_cm2"] == ""
    assert sorted(path.name for path in out.rglob("[!.]*.*")) == [row["overlay"][9:], "leaves.csv", "lesions.csv"]


def test_the_command_prints_a_sheet_and_refuses_a_wrong_call(tmp_path):
    assert maizescan("measure", "--sheet", "A4", "--output", tmp_path).returncode == 0
    assert b"/MediaBox [ 0 0 595.27" in (tmp_path / "marker-sheet-a4.pdf").read_bytes()
    assert_refused(maizescan("measure", "--output", tmp_path), "--sheet")
    assert_refused(maizescan("measure", EXAMPLE, "--output", tmp_path, "--dpi", "nan"), "dpi")
    assert_refused(maizescan("measure", EXAMPLE, "--output", tmp_path / "marker-sheet-a4.pdf"), "is a file")
