import json
import re
import shutil

import pytest
from helpers import ROOT, assert_refused, maizescan
from surveys import Page, model_file, photo, sheet, table

from maizescan import Model
from maizescan.survey.report import tables

HOSTILE = "=<script>alert(1)</script> $x^$ & \x07"


def visit(date, rusty, **names):
    kinds = [*["rust"] * rusty, *["healthy"] * (19 - rusty), "unsure"]
    return [
        {"kind": kind, "date": date, "latitude": -1 + plant / 1e4, "longitude": 36, "plot": plant % 2, **names}
        for plant, kind in enumerate(kinds)
    ]


def test_the_report_stands_alone_says_what_happened_and_keeps_text_as_text(survey, tmp_path, out):
    names = {"field": HOSTILE, "variety": HOSTILE}
    rows = [*visit("2026-06-01", 1, **names), *visit("2026-06-15", 12, **names), *visit("2026-06-01", 0, field="B")]
    survey(sheet(tmp_path, rows), thresholds={"Rust": 10}, title=HOSTILE)
    page = Page(out / "report.html")
    assert "script" not in page.tags
    assert all(link.startswith(("data:image/", "#")) for link in page.links)
    assert str(tmp_path) not in page.text
    for words in (
        *(HOSTILE, "12 of 19 plants", "Up from 5% on 1 Jun 2026. Above your threshold of 10%."),
        *("1 plant could not be judged", "AUDPC", "Healthy or rust?", "by-swatch 1"),
    ):
        assert words in page.text
    assert (
        re.findall(r"[a-z%)]\.[A-Z]\w+|\w+ [.,;](?!\w)", page.text) == []
    )  # Each sentence has its space, and no more.

    for name in ("photos.csv", "plants.csv", "plots.csv", "incidence.csv", "varieties.csv"):
        assert {row["field"] for row in table(out / name)} <= {f"'{HOSTILE}", "B"}

    features = json.loads((out / "points.geojson").read_bytes())["features"]
    assert len(features) == 60
    assert features[0]["geometry"] == {"type": "Point", "coordinates": [36, -1]}
    assert features[0]["properties"].items() >= {"field": HOSTILE, "label": "rust", "date": "2026-06-01"}.items()
    visits = [(row["field"], row["date"], row["condition"]) for row in table(out / "incidence.csv")]
    assert len(visits) == len(set(visits)) == 3 * 2


def test_the_report_says_when_the_models_errors_are_unknown(survey, tmp_path, out):
    path = sheet(tmp_path, [{"kind": "rust"}])
    for changes in ({}, {"measured_answers": {}}, {"measured_answers": {"healthy": {"healthy": 9}}}):
        survey(path, model=Model(model_file(tmp_path / "model.onnx", **changes)), severity=False)
        assert ("do not allow for the model's errors" in Page(out / "report.html").text) == bool(changes)


@pytest.mark.parametrize("kind", ["healthy", "unsure", "not_maize"])
def test_a_survey_of_one_photo_is_never_an_all_clear_by_default(survey, tmp_path, out, kind):
    survey(sheet(tmp_path, [{"kind": kind, "latitude": 1, "longitude": 180, "variety": "A"}]))
    assert ("No disease or damage was found" in Page(out / "report.html").text) == (kind == "healthy")


def test_a_photo_that_is_not_maize_is_named_and_not_shown(survey, tmp_path, out):
    survey(sheet(tmp_path, [{"kind": "healthy"}, {"kind": "not_maize"}, {"kind": "unsure"}]))
    page = Page(out / "report.html")
    assert "sheet-1.png" in page.text
    assert len(page.pictures) == 1


@pytest.mark.parametrize(
    ("changes", "correction", "shown"),
    [
        ({"reason_codes": [None, "blurred", "not_maize"]}, "", 0),
        ({"reason_codes": [None, "blurred", "not_maize"]}, "unsure", 0),
        ({"reason_codes": [None, "blurred", "not_maize"]}, "rust", 1),
        ({"labels": ["healthy", "not_maize", "maize_streak", "rust"]}, "", 0),  # 40% that it is not maize
        ({"not_maize_label": None}, "", 0),
    ],
)
def test_only_what_is_surely_a_leaf_is_shown(survey, tmp_path, out, changes, correction, shown):
    model = Model(model_file(tmp_path / "model.onnx", **changes))
    survey(sheet(tmp_path, [{"kind": "unsure", "correction": correction}]), model=model, severity=False)
    assert len(Page(out / "report.html").pictures) == shown


def test_the_map_hides_no_plant_under_another(survey, tmp_path, out):
    survey(sheet(tmp_path, [{"kind": kind, "latitude": 1, "longitude": 36} for kind in ["rust", *["healthy"] * 4]]))
    marks = re.findall(r'class="plants" [^>]* d="([^"]*)', (out / "report.html").read_text("utf-8"))
    assert len(set(re.findall(r"M\d+ \d+", "".join(marks)))) == 5


def test_the_areas_of_a_fields_blocks_are_told_apart(survey, tmp_path, out):
    rows = [{"kind": "rust", "block": block, "date": f"2026-06-{day}"} for block in "AB" for day in (10, 20)]
    survey(sheet(tmp_path, rows))
    assert "Rust, block B: the area under the curve (AUDPC) is 1,000" in Page(out / "report.html").text


def test_the_command(model, tmp_path, out):
    photo(tmp_path / "farm/North/1.png", "rust")
    (tmp_path / "farm/North/2.jpg").touch()
    call = ["survey", tmp_path / "farm", "--output", out, "--model", model.path, "--no-severity"]
    finished = maizescan(*call, "--threshold", "rust=12,5%")
    assert finished.returncode == 1, finished.stderr
    assert re.search(r"North +no date +1 +0 +rust +1 +100%", finished.stdout)
    assert "Not read: North/2.jpg. The file is empty." in finished.stderr
    assert [row["threshold"] for row in table(out / "incidence.csv")] == ["12.5", ""]
    assert_refused(maizescan(*call, "--threshold", "rust"), "--threshold takes a percent")


def test_the_summary_hides_neither_undated_nor_unsure_plants(model, tmp_path, out):
    plants = [("North", "healthy", "2026-06-14"), ("North", "rust", ""), ("South", "unsure", "2026-06-14")]
    rows = [{"kind": kind, "field": field, "plant": 1, "date": date or "NA"} for field, kind, date in plants]
    finished = maizescan("survey", sheet(tmp_path, rows), "--output", out, "--model", model.path, "--no-severity")
    for line in ("North +no date +1 +0 +rust", "North +2026-06-14 +1 +0 +none found", "South .* 1 +1 +none judged"):
        assert re.search(line, finished.stdout)


def test_every_column_is_documented():
    reference = (ROOT / "docs/survey-reference.md").read_text("utf-8")
    headers = [columns for name, columns in vars(tables).items() if name.endswith("_COLUMNS")]
    assert len(headers) == 5
    assert [column for columns in headers for column in columns if f"`{column}`" not in reference] == []


def test_the_python_example_runs_with_the_bundled_models(monkeypatch, capsys, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    reference = (ROOT / "docs/survey-reference.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", reference, re.S)[1], {})
    assert "North 2026-06-14 northern_leaf_blight" in capsys.readouterr().out
    assert len(table(tmp_path / "example-report/photos.csv")) == 4
