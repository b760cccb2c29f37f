import csv
import io
import subprocess
import sys

import pytest
from helpers import EXAMPLE, assert_refused, maizescan, records, save
from stand_ins import classifier_file, severity_file, spotted_leaf


@pytest.fixture
def models(tmp_path):
    classifier = classifier_file(tmp_path / "two.onnx", conditions={"rust": 0.9, "northern_leaf_blight": 0.75})
    return ["--model", classifier, "--severity-model", severity_file(tmp_path / "severity.onnx")]


@pytest.fixture
def plot(tmp_path):
    return save(spotted_leaf(0.25), tmp_path / "plot/leaf.png").parent


def test_the_table_shows_severity_and_further_conditions(models, plot):
    save(spotted_leaf().crop((100, 0, 190, 90)), plot / "soil.png")
    lines = [line.split() for line in maizescan("diagnose", plot, *models).stdout.splitlines()]
    assert lines[0] == ["FINDING", "SURE", "SEVERITY", "CLASS", "PHOTO"]
    assert lines[1][:4] == ["rust", "90%", "25.0%", "4"]
    assert lines[2] == ["Also", "northern_leaf_blight,", "75%", "sure."]
    assert (lines[3][:4], lines[5][:2]) == (["rust", "90%", "-", "-"], ["No", "leaf"])


def test_csv_shows_them_too(models, plot):
    (row,) = csv.DictReader(io.StringIO(maizescan("diagnose", plot, *models, "--format", "csv").stdout))
    assert (row["conditions"], row["condition_scores"]) == ("rust|northern_leaf_blight", "0.9|0.75")
    assert (row["severity_percent"], row["severity_class"]) == ("25.0", "4")


def test_pictures_among_the_photos_are_never_diagnosed(models, plot):
    options = [*models, "--masks", plot, "--overlays", plot / "overlays", "--format", "jsonl"]
    twice = records(maizescan("diagnose", "-", plot, *options, input=f"{plot}\n"))
    listed = records(maizescan("diagnose", "-", *options, input="\n".join(map(str, plot.rglob("*.*")))))
    assert [record["path"] for record in twice + listed] == [str(plot / "leaf.png")] * 3
    written = {record[kind] for record in twice + listed for kind in ("mask", "overlay")}
    assert written == set(map(str, plot.rglob("*.maizescan-*")))
    assert len(written) == 6


def test_a_wrong_call_leaves_earlier_results_alone(models, plot, tmp_path):
    call = ["diagnose", plot, "--output", tmp_path / "results.csv"]
    (tmp_path / "results.csv").write_text(earlier := "path,status,label,confidence,and so on")
    assert_refused(maizescan(*call, "--severity-model", "maize"), "not a severity file", "--model")
    assert_refused(maizescan(*call, "--model", models[-1]), "--severity-model")
    assert_refused(maizescan(*call, *models, "--masks", plot / "leaf.png"), "leaf.png", "not a folder")
    assert (tmp_path / "results.csv").read_text() == earlier


def test_the_base_install_draws_overlays(models, tmp_path):
    extras = ["torch", "sklearn", "scipy", "cv2", "matplotlib", "onnx"]
    script = f"import sys; sys.modules.update(dict.fromkeys({extras})); from maizescan.cli import main; main()"
    pictures = ["--overlays", tmp_path / "out", "--masks", tmp_path / "out"]
    subprocess.run([sys.executable, "-c", script, "diagnose", EXAMPLE, *models, *pictures], check=True)
    assert len(list((tmp_path / "out").iterdir())) == 2
