"""No correction in a survey's folder, or in the app's export, is lost."""

from pathlib import Path

import pytest
from helpers import maizescan
from surveys import as_csv, table

from maizescan import MaizescanError, Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.store import STORE_NAME
from maizescan.survey import run_survey

CORRECTIONS = {"0.jpg": "red spot", "1.jpg": "red spot|yellow spot", "2.jpg": "unsure", "3.jpg": "", "4.jpg": "healthy"}


def corrections_in(sheet):
    return {Path(row["photo"]).name: row["correction"] for row in table(Path(sheet))}


def stored():
    return {Path(row["path"]).name: row["label"] or row["no_label"] for row in table(Path("survey", STORE_NAME))}


def survey_again():
    return run_survey("farm", "survey", model=Model("finished", severity_model="severity.onnx"))


def test_typed_and_spare_corrections_are_kept():
    for _ in range(2):
        survey = survey_again()
        assert corrections_in("survey/photos.csv") == CORRECTIONS
        assert stored() == {name: label for name, label in CORRECTIONS.items() if label} | {"5.jpg": "yellow spot"}
        assert not Path("survey/spare-corrections.csv").exists()
    assert survey.newly_diagnosed == 0

    Path("moved-away.jpg").rename("farm/South/5.jpg")
    survey = survey_again()
    assert corrections_in("survey/photos.csv") == CORRECTIONS | {"5.jpg": "yellow spot"}
    assert [row.tally.affected for row in survey.incidence if row.condition == "yellow spot"] == [1, 1]
    assert sorted(sample.path.name for sample in load_samples(Path("survey"))) == ["0.jpg", "1.jpg", "4.jpg", "5.jpg"]


def test_corrections_follow_photos_that_moved_before_the_upgrade():
    Path("farm/North").rename("farm/Renamed")
    survey_again()
    assert corrections_in("survey/photos.csv") == CORRECTIONS


def test_a_released_sheet_that_was_sorted_in_part_is_refused():
    rows = table(Path("survey/photos.csv"))
    rows[0]["photo_id"], rows[3]["photo_id"] = rows[3]["photo_id"], rows[0]["photo_id"]
    Path("survey/photos.csv").write_text(as_csv(rows), newline="")
    with pytest.raises(MaizescanError, match=r"line 2: the photo and its photo_id"):
        survey_again()
    assert Path("survey/spare-corrections.csv").exists()


def test_the_apps_export_is_surveyed():
    finished = maizescan("survey", "app-export.zip", "--output", "from-app")
    assert finished.returncode == 0, finished.stderr
    rows = table(Path("from-app/photos.csv"))
    assert [(row["plant"], row["correction"]) for row in rows] == [("1", ""), *[("2", "gray_leaf_spot")] * 2]
    places = {(row["farm"], row["field"], row["latitude"], row["longitude"]) for row in rows}
    assert places == {("Hill farm", "North", "-1.25", "36.75")}
