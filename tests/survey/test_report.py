import base64
import json
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from helpers import ROOT, assert_refused, maizescan
from matplotlib.axes import Axes
from surveys import model_file, photo, sheet, table

from maizescan import Model
from maizescan.survey.report import tables

HOSTILE = "=<script>alert(1)</script> $x^$ & \x07"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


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
        *(HOSTILE, "Rust on 12 of 19 plants judged: 63%", "Up from 5% on 1 Jun 2026. Above your threshold of 10%."),
        *("1 plant could not be judged", "AUDPC", "Healthy or rust?", "by-swatch 1"),
    ):
        assert words in page.text

    drawings = [base64.b64decode(link.partition(",")[2]) for link in page.links if link.startswith("data:image/svg")]
    assert len(drawings) == 4  # progress, varieties, all fields, each field
    assert all("<script>" in "".join(ElementTree.fromstring(svg).itertext()) for svg in drawings)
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
    assert sum(link.startswith("data:image/jpeg") for link in page.links) == 1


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
    assert sum(link.startswith("data:image/jpeg") for link in Page(out / "report.html").links) == shown


def test_the_map_hides_no_plant_under_another(survey, tmp_path, monkeypatch):
    drawn = set()
    monkeypatch.setattr(Axes, "scatter", lambda _, east, north, **__: drawn.update(zip(east, north, strict=True)))
    survey(sheet(tmp_path, [{"kind": kind, "latitude": 1, "longitude": 36} for kind in ["rust", *["healthy"] * 4]]))
    assert len(drawn) == 5


def test_the_areas_of_a_fields_blocks_are_told_apart(survey, tmp_path, out):
    rows = [{"kind": "rust", "block": block, "date": f"2026-06-{day}"} for block in "AB" for day in (10, 20)]
    survey(sheet(tmp_path, rows))
    assert "Unnamed field, block B" in Page(out / "report.html").text


def test_the_command(model, tmp_path, out):
    photo(tmp_path / "farm/North/1.png", "rust")
    (tmp_path / "farm/North/2.jpg").touch()
    call = ["survey", tmp_path / "farm", "--output", out, "--model", model.path, "--no-severity"]
    finished = maizescan(*call, "--threshold", "rust=12,5%")
    assert finished.returncode == 1, finished.stderr
    assert re.search(r"North +- +1 +0 +rust +1 +100%", finished.stdout)
    assert "Not read: North/2.jpg. The file is empty." in finished.stderr
    assert [row["threshold"] for row in table(out / "incidence.csv")] == ["12.5", ""]
    assert_refused(maizescan(*call, "--threshold", "rust"), "--threshold takes a percent")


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
