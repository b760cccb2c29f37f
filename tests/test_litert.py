"""With the real interpreter."""

import json
import shutil

import numpy as np
import pytest
from helpers import RELEASED, ROOT, assert_refused, class_folders, leaf, maizescan

from maizescan import MaizescanError, Model, adapt
from maizescan.diagnosis.model_file import open_file
from maizescan.photos.decode import load_pixels

litert = pytest.importorskip("maizescan.litert.export", reason="needs the litert extra")


def assert_same_outputs(source, converted, photo):
    """Every output, at the square, at a wide and a tall size, and at a second look."""
    model, run = open_file(source), litert.Interpreter(str(converted)).get_signature_runner()
    for size in [*model.info.sizes[::11], *getattr(model.info, "second_look_sizes", [])[2:3]]:
        pixels = load_pixels(photo, [size])
        expected, found = model.run(pixels), run(photos=pixels[None])
        assert found.keys() == expected.keys()
        for name, values in expected.items():
            assert found[name].shape == (1, *values.shape), name
            if name == "mask":  # A pixel on the very edge may fall either way.
                assert (found[name][0] != values).mean() < 1e-3
            else:
                np.testing.assert_allclose(found[name][0], values, atol=0.01, rtol=1e-3, err_msg=f"{name} at {size}")


@pytest.fixture(autouse=True)
def few_checks(monkeypatch):
    """.ci/check-install makes them all."""
    monkeypatch.setattr(litert, "CHECKED_PHOTOS", 8)


@pytest.mark.parametrize("source", ["maize", "severity", RELEASED / "finished", RELEASED / "severity.onnx"])
def test_the_bundled_and_the_released_files_give_the_same_outputs(tmp_path, source):
    finished = maizescan("export", source, "--format", "litert", "--output", tmp_path / "a.tflite")
    assert (finished.returncode, finished.stdout) == (0, ""), finished.stderr
    assert_same_outputs(source, tmp_path / "a.tflite", ROOT / "examples/drawing-blight.jpg")


def test_an_adapted_file_keeps_what_it_was_taught(tmp_path, trained):
    file = adapt(
        class_folders(tmp_path / "new", ["white spot"], 8, seed=5), tmp_path / "local.onnx", model=trained
    ).path
    assert maizescan("export", file, "--format", "litert").returncode == 0
    assert json.loads((tmp_path / "local.tflite.json").read_text())["labels"][-1] == "white spot"
    assert_same_outputs(file, tmp_path / "local.tflite", leaf("white spot", 99))
    assert_refused(maizescan("export", file, "--format", "litert"), "exists")
    assert_refused(maizescan("export", file), "--format litert")


def test_the_small_file_answers_as_the_documented_script_reads_it(tmp_path, monkeypatch, capsys):
    assert maizescan("export", "--format", "litert", "--int8", cwd=tmp_path).returncode == 0
    assert (tmp_path / "maize.tflite").stat().st_size < 2e6
    monkeypatch.chdir(tmp_path)
    code = (ROOT / "docs/devices.md").read_text("utf-8").split("```python\n")[1].split("```")[0]
    for drawing in ("rust", "healthy"):
        expected = Model().diagnose(shutil.copy(ROOT / f"examples/drawing-{drawing}.jpg", "leaf.jpg"))
        exec(code, script := {})
        assert capsys.readouterr().out.strip() == (expected.label or expected.reason_code)
        assert script["outputs"]["probabilities"][0] == pytest.approx(list(expected.probabilities.values()), abs=0.1)
    # A program that knows only the square never resizes the input.
    assert litert.Interpreter("maize.tflite").get_input_details()[0]["shape"].tolist() == [1, 224, 224, 3]
    assert script["info"]["input_side"] == 224


def test_a_conversion_that_changes_the_answers_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr("maizescan.litert.flatbuffer.Graph.kernel", lambda _, weights: -weights)
    with pytest.raises(MaizescanError, match="not written"):
        litert.export_litert(Model().path, tmp_path / "a.tflite", int8=False)
    assert not list(tmp_path.iterdir())
