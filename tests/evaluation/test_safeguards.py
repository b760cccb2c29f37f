"""`evaluate` replaces nothing but its own files, and does not judge a model by its own answers."""

import shutil

import pytest
from helpers import EXAMPLE, RELEASED, assert_refused, maizescan
from surveys import as_csv, model_file, photo, table


@pytest.fixture
def evaluate(tmp_path):
    for kind in ("healthy", "rust"):
        photo(tmp_path / "data" / kind / "1.png", kind)
    model = model_file(tmp_path / "model.onnx")
    return lambda output: maizescan("evaluate", tmp_path / "data", "--model", model, "--output", output)


def test_a_surveys_report_and_a_strangers_file_are_not_replaced(evaluate, tmp_path):
    report = shutil.copytree(RELEASED / "survey", tmp_path / "report")
    assert_refused(evaluate(report), "report.html", "another folder")
    assert (report / "report.html").read_bytes() == (RELEASED / "survey/report.html").read_bytes()
    (tmp_path / "predictions.csv").write_text("plot,yield\n")
    assert_refused(evaluate(tmp_path), "predictions.csv")


def test_its_own_files_are_replaced_and_edits_are_kept(evaluate, tmp_path):
    out = tmp_path / "out"
    assert evaluate(out).returncode == 0
    edited = as_csv([row | {"note": "look again"} for row in table(out / "predictions.csv")])
    (out / "predictions.csv").write_text(edited, newline="")
    assert evaluate(out).returncode == 0
    assert {path.name: path.read_bytes() for path in (out / "edited").iterdir()} == {"predictions.csv": edited.encode()}


def test_a_mistake_that_is_not_maize_is_named_and_not_shown(evaluate, tmp_path):
    photo(tmp_path / "data/not_maize/face.png", "rust", 0.1)
    photo(tmp_path / "data/healthy/leaf.png", "rust", 0.4)
    (tmp_path / "data/healthy/empty.png").touch()
    evaluate(tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert ("not_maize/face.png" in page, page.count("data:image/jpeg")) == (True, 1)
    assert str(tmp_path) not in page


def test_a_models_own_answers_are_refused(tmp_path):
    results = tmp_path / "results.csv"
    maizescan("diagnose", EXAMPLE, "--masks", tmp_path, "--output", results)
    assert_refused(maizescan("evaluate", results), "a model's answers")
    assert_refused(maizescan("evaluate", results, "--severity"), "a model's answers")
    assert_refused(maizescan("evaluate", RELEASED / "survey/photos.csv"), "a model's answers")
    (row,) = table(results)
    for kept in (["status", "confidence"], [f"p_{row['label']}"]):
        results.write_text(as_csv([{column: row[column] for column in ("path", "label", *kept)}]))
        assert_refused(maizescan("evaluate", results), "a model's answers")
    results.write_text(as_csv([{"path": EXAMPLE, "label": "rust", "confidence": "high", "model": "Pixel 8"}]))
    assert maizescan("evaluate", results).returncode == 0
