"""With the real converter and interpreter. `.ci/check-litert` runs these."""

import json
import shutil

import numpy as np
import pytest
from helpers import ROOT, leaf, maizescan
from maizescan.training.export.finished import Finished

from maizescan import MaizescanError, Model
from maizescan.diagnosis.model_file import STATUSES
from maizescan.photos.decode import load_square
from maizescan.training.checkpoint import load_checkpoint
from maizescan.training.run import Run

litert = pytest.importorskip("maizescan.training.export.litert", reason="needs the litert extra")


def test_the_bundled_model_answers_as_the_documented_script_reads_it(tmp_path, monkeypatch, capsys):
    finished = maizescan("export", "--format", "litert", "--int8", cwd=tmp_path)
    assert (finished.returncode, finished.stdout) == (0, ""), finished.stderr
    assert (tmp_path / "maize.tflite").stat().st_size < 2e6

    photo = shutil.copy(ROOT / "examples/drawing-streak.jpg", tmp_path / "leaf.jpg")
    monkeypatch.chdir(tmp_path)
    script = {}
    exec((ROOT / "docs/devices.md").read_text("utf-8").split("```python\n")[1].split("```")[0], script)
    expected = Model().diagnose(photo)
    assert capsys.readouterr().out.split()[0] == expected.label
    assert script["outputs"]["probabilities"][0] == pytest.approx(list(expected.probabilities.values()), abs=0.05)
    dark = script["run"](photos=np.zeros((1, 224, 224, 3), np.uint8))
    assert STATUSES[dark["status"][0]] == "unsure"
    assert script["info"]["reason_codes"][dark["reason_code"][0]] == "too_dark"


def test_a_run_is_written_only_if_it_agrees_with_its_onnx_file(tmp_path, trained):
    run = Run(shutil.copytree(trained, trained.with_name(f"{tmp_path.name}-run")))
    litert.export_litert(Finished(run), tmp_path / "a.tflite", int8=False)
    assert json.loads((tmp_path / "a.tflite.json").read_text())["labels"] == Model(trained).labels
    photo = leaf("red spot", 99)
    outputs = litert.Interpreter(str(tmp_path / "a.tflite")).get_signature_runner()(photos=load_square(photo, 32)[None])
    assert outputs["evidence"][0, 1] == pytest.approx(Model(trained).evidence(photo)["red spot"], abs=0.01)

    weights = load_checkpoint(run.weights)
    weights.parts["network"]["head.output.weight"] *= -1
    weights.save(run.weights)
    with pytest.raises(MaizescanError, match="not written"):
        litert.export_litert(Finished(run), tmp_path / "b.tflite", int8=False)
    assert not list(tmp_path.glob("b.*"))


def test_the_severity_model_gives_the_same_mask(tmp_path):
    litert.export_litert(Finished("severity"), tmp_path / "s.tflite", int8=False)
    model = Model().severity_model
    pixels = load_square(ROOT / "examples/drawing-blight.jpg", model.input_side)
    outputs = litert.Interpreter(str(tmp_path / "s.tflite")).get_signature_runner()(photos=pixels[None])
    assert outputs["severity_percent"][0] == pytest.approx(model.measure(pixels).percent, abs=0.1)
    assert outputs["mask"].max() == 2
