import csv
import json

import numpy as np
import pytest
from helpers import assert_refused, maizescan, save
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image
from stand_ins import severity_file, spotted_leaf

from maizescan import MaizescanError, Model
from maizescan.datasets.masks import load_masked_samples
from maizescan.datasets.sample import fingerprint
from maizescan.diagnosis.severity_file import SeverityModel
from maizescan.evaluation.severity import evaluate_severity
from maizescan.evaluation.severity_metrics import MaskComparison, Overlap, severity_figures


def manifest_of(folder, rows, *, with_leaves=False):
    """Each row: the share of the leaf that looks like lesion, the share drawn as lesion, and the crop."""
    lines = ["path,mask,crop,group"]
    for number, (visible, drawn, crop) in enumerate(rows):
        levels = np.zeros((128, 192), np.uint8)
        levels[:, :96] = with_leaves
        levels[: round(128 * drawn), :96] = 2 if with_leaves else 255
        save(spotted_leaf(visible), folder / f"{number}.png")
        save(Image.fromarray(levels), folder / f"masks/{number}.png")
        lines.append(f"{number}.png,masks/{number}.png,{crop},g{number}")
    (folder / "masks.csv").write_text("\n".join(lines) + "\n")
    return folder / "masks.csv"


def scored(manifest, split=None, **options):
    model = SeverityModel(severity_file(manifest.parent / "severity.onnx", **options))
    return evaluate_severity([model], load_masked_samples(manifest), split).figures


def lesions_only(areas):
    return [MaskComparison(Overlap(true, found, min(true, found)), None, 5) for true, found in areas]


def test_iou_is_pooled_and_broken_down_by_crop(tmp_path):
    figures = scored(manifest_of(tmp_path, [(0.75, 0.75, "maize"), (0.125, 0.25, "maize"), (0, 0.5, "bean")]))
    slices = figures["models"][0]["slices"]
    assert {name: part["lesion_iou"]["value"] for name, part in slices.items()} == {
        "all": pytest.approx(0.875 / 1.5),
        "source: bean": 0,
        "source: maize": 0.875,
    }
    assert slices["source: maize"]["lesion_iou"] == {"value": 0.875, "low": 0.5, "high": 1, "of": 2}
    one_photo = slices["source: bean"]
    assert (one_photo["lesion_iou"]["low"], one_photo["lesion_area_concordance"]) == (None, None)
    assert (slices["all"]["leaf_iou"], slices["all"]["severity_error"]) == (None, None)


def test_leaf_outlines_give_the_error_of_the_severity(tmp_path):
    manifest = manifest_of(tmp_path, [(0.5, 0.25, ""), (0.25, 0.375, ""), (0, 0, ""), (0.125, 0, "")], with_leaves=True)
    overall = scored(manifest)["models"][0]["slices"]["all"]
    assert (overall["severity_error"]["value"], overall["severity_bias"]["value"]) == (50 / 4, 25 / 4)
    assert overall["leaf_iou"]["value"] == 1
    assert (overall["clean_under_1_percent"]["count"], overall["clean_under_1_percent"]["of"]) == (1, 2)


def test_the_masks_that_diagnose_writes_score_perfectly(tmp_path):
    model = Model(severity_model=severity_file(tmp_path / "severity.onnx"))
    photos = [save(spotted_leaf(share), tmp_path / f"{share}.png") for share in (0.25, 0.5, 0.75)]
    rows = [f"{result.path},{result.mask}" for result in model.diagnose_many(photos, masks=tmp_path)]
    (tmp_path / "masks.csv").write_text("\n".join(["path,mask", *rows]))
    overall = scored(tmp_path / "masks.csv")["models"][0]["slices"]["all"]
    names = ("lesion_iou", "leaf_iou", "lesion_area_concordance", "severity_error")
    assert [overall[name]["value"] for name in names] == pytest.approx([1, 1, 1, 0])


def test_photos_that_the_model_learned_from_are_left_out(tmp_path):
    manifest = manifest_of(tmp_path, [(0.25, 0.25, ""), (0.5, 0.5, "")])
    seen = [fingerprint(tmp_path / f"{number}.png") for number in range(2)]
    fair = scored(manifest, seen=seen[:1])
    assert (fair["photos"], fair["description"]) == (1, "all photos, less 1 that were used to train or tune")
    assert "too good" in scored(manifest, "all", seen=seen)["description"]
    with pytest.raises(MaizescanError, match="Every photo"):
        scored(manifest, seen=seen)


@given(st.lists(st.tuples(*[st.integers(0, 100)] * 2), min_size=2, max_size=12))
def test_concordance_is_lins(percentages):
    true, found = areas = np.array(percentages).T / 100
    assume(len(set(areas.flat)) > 1)
    expected = 2 * np.cov(true, found, ddof=0)[0, 1] / (true.var() + found.var() + (true.mean() - found.mean()) ** 2)
    figure = severity_figures(lesions_only(areas.T), np.arange(len(true)))["lesion_area_concordance"]
    assert figure["value"] == pytest.approx(expected, abs=1e-9)
    assert -1 <= figure["low"] <= figure["high"] <= 1


def test_shots_of_one_leaf_do_not_narrow_the_interval():
    photos = lesions_only(np.random.default_rng(0).uniform(0, 1, (10, 2)))
    once = severity_figures(photos, np.arange(10))["lesion_iou"]
    assert severity_figures(photos * 5, np.tile(np.arange(10), 5))["lesion_iou"] == pytest.approx(once | {"of": 50})


def test_with_no_lesion_anywhere_there_is_no_iou():
    figures = severity_figures(lesions_only([(0, 0)] * 3), np.arange(3))
    assert (figures["lesion_iou"], figures["lesion_area_concordance"]) == (None, None)


def test_the_command_takes_a_severity_file_as_model_and_lists_what_it_cannot_read(tmp_path):
    manifest = manifest_of(tmp_path, [(0.25, 0.5, "=maize"), (0.5, 0.5, "=maize")])
    (tmp_path / "1.png").write_text("lost")
    file = severity_file(tmp_path / "run/model.onnx")
    finished = maizescan("evaluate", manifest, "--model", file.parent, "--output", tmp_path / "out")
    figures = json.loads((tmp_path / "out/severity.json").read_text())
    (row,) = csv.DictReader((tmp_path / "out/severity.csv").read_text("utf-8-sig").splitlines())
    assert (finished.returncode, figures["format_version"], len(figures["unreadable"])) == (1, 1, 1)
    assert (row["source"], row["lesion_iou"], row["severity_percent"]) == ("'=maize", "0.5", "25.0")
    assert "Lesion IoU" in finished.stdout
    assert "1.png" in finished.stdout

    assert_refused(maizescan("evaluate", manifest, "--severity-model", file, "--model", "maize"), "each alone")
    assert_refused(maizescan("evaluate", manifest, "--severity-model", file, "--classes", "rust"), "--classes")
