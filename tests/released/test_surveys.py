"""No correction in a survey's folder, or in the app's export, is lost."""

from pathlib import Path

from helpers import maizescan
from surveys import table

from maizescan import Model
from maizescan.survey import run_survey

CORRECTIONS = {"0.jpg": "red spot", "1.jpg": "red spot|yellow spot", "2.jpg": "unsure", "3.jpg": "", "4.jpg": "healthy"}


def corrections_in(sheet):
    return {Path(row["photo"]).name: row["correction"] for row in table(Path(sheet))}


def test_typed_and_spare_corrections_are_kept():
    model = Model("finished", severity_model="severity.onnx")
    for _ in range(2):
        survey = run_survey("farm", "survey", model=model)
        assert corrections_in("survey/photos.csv") == CORRECTIONS
        assert corrections_in("survey/spare-corrections.csv") == {"5.jpg": "yellow spot"}
    assert survey.newly_diagnosed == 0

    Path("moved-away.jpg").rename("farm/South/5.jpg")
    survey = run_survey("farm", "survey", model=model)
    assert corrections_in("survey/photos.csv") == CORRECTIONS | {"5.jpg": "yellow spot"}
    assert [row.tally.affected for row in survey.incidence if row.condition == "yellow spot"] == [1, 1]


def test_the_apps_export_is_surveyed():
    finished = maizescan("survey", "app-export.zip", "--output", "from-app")
    assert finished.returncode == 0, finished.stderr
    rows = table(Path("from-app/photos.csv"))
    assert [(row["plant"], row["correction"]) for row in rows] == [("1", ""), *[("2", "gray_leaf_spot")] * 2]
    places = {(row["farm"], row["field"], row["latitude"], row["longitude"]) for row in rows}
    assert places == {("Hill farm", "North", "-1.25", "36.75")}
