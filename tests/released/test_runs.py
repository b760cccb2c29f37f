"""Runs of format 1 export, teach, start other runs and resume."""

from pathlib import Path

import numpy as np
import torch
from helpers import TINY, as_options, class_folders, leaf, maizescan
from surveys import table

from maizescan import Model
from maizescan.training.checkpoint import load_checkpoint

SPOTS = ["healthy", "red spot", "yellow spot"]
AS_RELEASED = [*TINY, "network.backbone=test_efficientnet"]


def train(data, run, *overrides, options=()):
    finished = maizescan("train", data, "--output", run, *as_options([*AS_RELEASED, *overrides]), *options)
    assert finished.returncode == 0, finished.stderr
    return finished


def likeliest(run, labels):
    chances = [Model(run).diagnose(leaf(label, 1000)).probabilities for label in labels]
    return [max(each, key=each.get) for each in chances]


def likeliest_before_export(run, labels):
    classifier = load_checkpoint(Path(run, "best.safetensors")).classifier()
    photos = np.stack([leaf(label, 1000).resize(classifier.sizes[0]) for label in labels])
    return [classifier.labels[index] for index in classifier(torch.tensor(photos)).argmax(1)]


def test_a_finished_run_exports_again_and_always_to_the_same_file():
    Path("finished/model.onnx").unlink()
    finished = maizescan("export", "finished")
    assert finished.returncode == 0, finished.stderr
    assert likeliest("finished", SPOTS) == SPOTS
    written = Path("finished/model.onnx").read_bytes()
    assert maizescan("export", "finished").returncode == 0
    assert Path("finished/model.onnx").read_bytes() == written


def test_a_finished_run_teaches(no_export):
    """Two classes have swapped names, so only the teacher can make the student right."""
    for old, new in (("red spot", "Yellow-Spot"), ("yellow spot", "red_spot")):
        Path("leaves", old).rename(Path("leaves", new))
    train("leaves", "student", "distillation.alpha=1", "schedule.keep=last", options=["--teacher", "finished"])
    assert likeliest_before_export("student", SPOTS) == ["healthy", "red_spot", "Yellow-Spot"]


def test_a_run_starts_from_a_finished_one(no_export):
    """It learns too slowly to get there from random weights."""
    train("leaves", "next", "network.weights=finished", "schedule.epochs=1", "optimiser.learning_rate=1e-6")
    assert likeliest_before_export("next", SPOTS) == SPOTS


def test_a_label_is_added_to_a_finished_run():
    class_folders(Path("white"), labels=["white spot"])
    adding = ["network.weights=finished", "network.frozen=true", "network.keep_labels=true", "schedule.keep=last"]
    train("white", "added", *adding, "schedule.epochs=30", "schedule.patience=0")
    assert likeliest("added", [*SPOTS, "white spot"]) == [*SPOTS, "white spot"]


def test_an_interrupted_run_resumes_by_its_first_command():
    before = table(Path("interrupted/history.csv"))
    assert "Resuming after epoch 2" in train("leaves", "interrupted").stderr
    after = table(Path("interrupted/history.csv"))
    assert [row["epoch"] for row in after] == list("123456")
    assert [row["train_loss"] for row in after[:2]] == [row["train_loss"] for row in before]
    assert float(after[2]["train_loss"]) < float(before[0]["train_loss"])
    assert likeliest("interrupted", SPOTS) == SPOTS
