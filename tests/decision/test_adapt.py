"""`adapt`, as a user runs it."""

import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from helpers import RELEASED, assert_refused, class_folders, leaf, maizescan, save
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import maizescan as package
from maizescan import MaizescanError, Model
from maizescan.datasets.sample import fingerprint
from maizescan.decision.examples import LEVELS, Examples
from maizescan.diagnosis.result import ranked

SPOTS = ["healthy", "red spot", "yellow spot"]


def likeliest(model, labels):
    return [ranked(Model(model).diagnose(leaf(label, 1000)).probabilities)[0] for label in labels]


@pytest.fixture(scope="module")
def white(tmp_path_factory):
    return class_folders(tmp_path_factory.mktemp("white"), labels=["white spot"], count=8, seed=5)


@pytest.fixture(scope="module")
def adapted(tmp_path_factory, white, trained):
    return package.adapt(white, tmp_path_factory.mktemp("adapted") / "local.onnx", model=trained)


def test_a_new_label_is_learnt_and_the_rest_is_kept(adapted, trained, white):
    assert (adapted.labels, adapted.added) == ([*SPOTS, "white spot"], ["white spot"])
    assert likeliest(adapted.path, adapted.labels) == adapted.labels
    onnx.checker.check_model(adapted.path, full_check=True)
    model = Model(adapted.path)
    assert model.seen_photos >= Model(trained).seen_photos | set(map(fingerprint, white.rglob("*.png")))
    counted = {label: sum(answers.values()) for label, answers in model.info.measured_answers.items()}
    assert counted == dict.fromkeys(SPOTS, 3) | {"white spot": 8}
    assert str(white).encode() not in adapted.path.read_bytes()


def test_the_report_counts_before_and_after_and_warns_of_a_lone_camera(adapted):
    change = adapted.report.by_label["white spot"]
    assert (change.photos, change.before.right, change.after.wrong) == (8, 0, 0)
    assert any("white spot by its camera" in sentence for sentence in adapted.report.advice)


def test_the_threshold_for_healthy_never_falls(tmp_path, white):
    path = package.adapt(white, tmp_path / "a.onnx").path
    before, after = (Model(each).info.provenance["rule"] for each in ("maize", path))
    assert after["threshold"] < before["threshold"]
    assert after["healthy_threshold"] >= before["healthy_threshold"]


def test_labels_that_mean_nothing_do_not_score_well(tmp_path, trained):
    """A head can learn any few photos by heart. Only cross-validation shows that it learnt nothing."""
    for number in range(24):
        save(leaf("white spot", (7, number)), tmp_path / "data" / ("heads", "tails")[number % 2] / f"{number}.png")
    report = package.adapt(tmp_path / "data", tmp_path / "a.onnx", model=trained).report
    assert report.overall.after.right < 16
    assert sum("check their labels" in sentence for sentence in report.advice) == 2
    assert not any("camera" in sentence for sentence in report.advice)


def test_it_adapts_its_own_output_and_a_photo_keeps_only_its_latest_label(tmp_path, adapted, white):
    healthy = class_folders(tmp_path / "more", labels=["healthy"], count=3, seed=6)
    second = package.adapt(healthy, tmp_path / "second.onnx", model=adapted.path)
    assert likeliest(second.path, second.labels) == [*SPOTS, "white spot"]
    shutil.copytree(white / "white spot", tmp_path / "renamed" / "mildew")
    third = package.adapt(tmp_path / "renamed", tmp_path / "third.onnx", model=second.path)
    assert likeliest(third.path, ["white spot"]) == ["mildew"]


def test_the_command_needs_no_pytorch(tmp_path, white, trained):
    script = (
        "import atexit, os, sys; atexit.register(lambda: 'torch' in sys.modules and os._exit(9))\n"
        "from maizescan.cli import main; main()"
    )
    for call in (["adapt", white, "--model", trained, "--output", "a.onnx"], ["export", "maize", "--output", "b.onnx"]):
        finished = subprocess.run([sys.executable, "-c", script, *call], cwd=tmp_path, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr
        assert Model(tmp_path / call[-1]).labels


def test_what_cannot_be_taught_is_refused_and_nothing_is_replaced(tmp_path, white, trained, adapted):
    def refused(data, *words, model=trained, output=tmp_path / "a.onnx"):
        assert_refused(maizescan("adapt", data, "--model", model, "--output", output), *words)

    refused(white, "exists", "--overwrite", output=adapted.path)
    refused(white, "model file", output=tmp_path)
    refused(white, "earlier release", model=RELEASED / "finished/model.onnx")
    refused(class_folders(tmp_path / "few", labels=["white spot"], count=2), "at least 3", "white spot")
    for name, words in (("helthy", ["Did you mean healthy"]), ("spot", ["red spot", "yellow spot"])):
        refused(shutil.copytree(white / "white spot", tmp_path / f"as-{name}" / name).parent, *words)
    assert not (tmp_path / "a.onnx").exists()
    with pytest.raises(MaizescanError, match="no labelled photo"):
        package.adapt([], tmp_path / "a.onnx", model=trained)


@given(arrays(np.float32, (2, 6, 5), elements=st.floats(-50, 50, width=32)), arrays(bool, 6))
def test_stored_examples_come_back_within_half_a_step(looks, taught):
    marks, flags = np.where(taught, "abc", ""), np.zeros((6, 2), bool)
    examples = Examples(*looks, looks[0], flags, flags, flags, np.ones(6), np.ones(6, bool), marks, marks)
    back, step = Examples.unpacked(examples.packed()), 100 / LEVELS
    assert np.abs(back.features - looks[0]).max() <= step / 2 + 1e-3
    assert np.abs(back.second_look - np.where(taught[:, None], looks[1], looks[0])).max() <= step / 2 + 1e-3
