import csv
import json
import shutil
import subprocess

import pytest
import torch
from helpers import COMMAND, TINY, as_options, assert_refused, class_folders, leaf, maizescan, save
from PIL import Image

from maizescan import MaizescanError, Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.sample import in_split
from maizescan.diagnosis.result import ranked
from maizescan.training import train as training
from maizescan.training.checkpoint import Checkpoint, load_checkpoint
from maizescan.training.explain import draw_layers
from maizescan.training.networks.classifier import Classifier
from maizescan.training.objectives.distillation import Teacher
from maizescan.training.recipe import load_recipe
from maizescan.training.run import Run

SPOTS = ["healthy", "red spot", "yellow spot"]


def train(data, folder, *overrides, **options):
    recipe = load_recipe("default", [*TINY, *overrides])
    training.train(training.readable_samples(data, recipe), Run(folder), recipe, **options)
    return folder


def assert_same_weights(first, second):
    for name in ("last.safetensors", "best.safetensors"):
        torch.testing.assert_close(
            load_checkpoint(first / name).parts, load_checkpoint(second / name).parts, rtol=0, atol=0
        )


def test_a_run_has_its_model_and_its_history(trained):
    assert [Model(trained).diagnose(leaf(label, 1000)).label for label in SPOTS] == SPOTS
    assert Model(trained).diagnose(leaf("healthy", 1)).conditions == []
    assert load_recipe(str(trained / "recipe.toml")) == load_recipe("default", TINY)
    with (trained / "history.csv").open(encoding="utf-8-sig") as file:
        history = list(csv.DictReader(file))
    assert [row["epoch"] for row in history] == list("123456")
    assert float(history[-1]["train_loss"]) < float(history[0]["train_loss"])
    with Image.open(trained / "curves.png") as curves:
        assert curves.width > 500


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, leaves, trained, no_export):
    command = ["train", leaves, "--output", tmp_path / "run", *as_options(TINY)]
    with subprocess.Popen([*COMMAND, *map(str, command)], stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch 2/"))
        process.kill()
    with pytest.raises(MaizescanError, match=r"optimiser\.learning_rate was 0\.01"):
        train(leaves, tmp_path / "run", "optimiser.learning_rate=0.5")
    resumed = maizescan(*command, "--overwrite")
    assert "Resuming after epoch" in resumed.stderr
    assert_same_weights(tmp_path / "run", trained)


@pytest.mark.parametrize("saves", [1, 2, 3, 4])
@pytest.mark.parametrize("frozen", [False, True])
def test_stopped_between_any_two_writes(tmp_path, leaves, made_once, no_export, monkeypatch, saves, frozen):
    overrides = ["schedule.epochs=3", "schedule.min_steps=2", "schedule.keep=last", f"network.frozen={frozen}"]
    remaining = iter(range(saves))

    def save_or_stop(weights, path, real=Checkpoint.save):
        if next(remaining, None) is None:
            raise KeyboardInterrupt
        real(weights, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_or_stop)
        train(leaves, tmp_path / "stopped", *overrides)
    whole = made_once(f"never-stopped-{frozen}", lambda run: train(leaves, run, *overrides))
    assert_same_weights(train(leaves, tmp_path / "stopped", *overrides), whole)


def test_spawned_workers_and_no_cache_give_the_same_weights(tmp_path, leaves, trained, no_export):
    assert_same_weights(train(leaves, tmp_path / "run", "machine.workers=1", "machine.cache_mb=0"), trained)


def test_fixed_layers_keep_their_weights_and_statistics(tmp_path, leaves, trained, no_export):
    changes = [f"network.weights={trained}", "optimiser.fixed_layers=1", "schedule.epochs=1"]
    before = load_checkpoint(trained / "weights.safetensors").parts["network"]
    after = load_checkpoint(train(leaves, tmp_path / "run", *changes) / "last.safetensors").parts["network"]
    kept = {name for name, tensor in after.items() if torch.equal(tensor, before[name].to(tensor.dtype))}
    assert {"backbone.net.conv1.0.weight", "backbone.net.conv1.1.running_mean"} <= kept
    assert not {"backbone.net.conv1.3.weight", "backbone.net.conv1.4.running_mean"} & kept


def test_nothing_is_overwritten_unasked(tmp_path, leaves, trained, no_export):
    assert_refused(maizescan("train", leaves, "--output", trained), "finished run", "--overwrite")
    assert_refused(maizescan("train", leaves, "--output", leaves, "--overwrite"), "is not a run")
    with pytest.raises(MaizescanError, match="what this run learns from"):
        train(leaves, trained, teacher=trained, overwrite=True)

    run = shutil.copytree(trained, tmp_path / "run")
    (run / "notes.txt").write_text("mine")
    (run / "model.tflite").write_text("of the model before")
    train(leaves, run, "schedule.epochs=1", overwrite=True)
    assert len(load_checkpoint(run / "last.safetensors").notes["history"]) == 1
    assert (run / "notes.txt").read_text() == "mine"
    assert not (run / "model.tflite").exists()


def test_unreadable_photos_are_named_before_training(tmp_path, capsys, no_export):
    data = class_folders(tmp_path / "data", count=4)
    (data / "healthy" / "broken.jpg").write_text("not a photo")
    train(data, tmp_path / "run", "schedule.epochs=1")
    said = capsys.readouterr().err
    assert said.index("broken.jpg") < said.index("Epoch 1")


def test_the_teacher_judges_the_views_that_the_student_sees(tmp_path, leaves, trained, no_export, monkeypatch):
    judged, seen = [], []
    for owner, name, log in ((Teacher, "findings", judged), (Classifier, "findings", seen)):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda self, views, log=log, real=real: log.append(views) or real(self, views))
    train(leaves, tmp_path / "run", "schedule.epochs=1", "augmentation.pair=0.5", teacher=trained)
    by_student = seen[::2]  # The teacher is a classifier too, and takes its turn second.
    assert len(by_student) == 12
    torch.testing.assert_close(judged, by_student)


def test_some_batches_are_as_large_as_the_second_look(tmp_path, leaves, no_export, monkeypatch):
    sides, real = set(), Classifier.findings
    monkeypatch.setattr(Classifier, "findings", lambda self, views: sides.add(views.shape[1]) or real(self, views))
    sizes = ["network.size=32", "network.second_look=48", "network.keep_proportions=false"]
    train(leaves, tmp_path / "run", "schedule.epochs=1", "augmentation.enlarge=0.5", *sizes)
    assert sides == {32, 48}


@pytest.mark.parametrize("frozen", [True, False])
def test_a_student_follows_its_teacher_by_class_name(tmp_path, trained, no_export, frozen):
    """The labels are swapped and in another order, so only the teacher can make the student right."""
    data = class_folders(tmp_path / "data", labels=SPOTS[1:], seed=3)
    (data / "red spot").rename(data / "Yellow-Spot")
    (data / "yellow spot").rename(data / "red_spot")
    overrides = ["distillation.alpha=1", "schedule.keep=last", "network.size=40"]
    overrides += ["network.frozen=true", f"network.weights={trained}"] * frozen
    run = train(data, tmp_path / "run", *overrides, teacher=trained)
    student = load_checkpoint(run / "best.safetensors").classifier()
    photo = torch.frombuffer(bytearray(leaf("red spot", 1000).resize((40, 40)).tobytes()), dtype=torch.uint8)
    assert student.labels[student(photo.view(1, 40, 40, 3)).argmax()] == "red_spot"
    assert Model(trained).seen_photos < set(Run(run).read_record()["seen"])


def test_a_label_is_added_from_photos_of_it_alone(tmp_path, trained, reused_trace):
    data = class_folders(tmp_path / "data", labels=["white spot"])
    adding = [f"network.weights={trained}", "network.frozen=true", "network.keep_labels=true"]
    run = train(data, tmp_path / "run", *adding)
    for label in [*SPOTS, "white spot"]:  # So small a frozen network tells white from yellow, but not surely.
        assert ranked(Model(run).diagnose(leaf(label, 1000)).probabilities)[0] == label


def test_the_bundled_model_learns_a_local_disease_and_keeps_the_rest(tmp_path, corpus):
    samples = load_samples(corpus / "photos.csv")
    local = [sample for sample in samples if sample.path.parent.name == "curvularia"]
    (tmp_path / "data/curvularia").mkdir(parents=True)
    for sample in in_split(local, "train")[:60]:
        shutil.copyfile(sample.path, tmp_path / "data/curvularia" / sample.path.name)
    finished = maizescan("train", tmp_path / "data", "--output", tmp_path / "run", "--recipe", "add-to-maize")
    assert finished.returncode == 0, finished.stderr

    def right(model, photos, label=None):
        results = model.diagnose_many(sample.path for sample in photos)
        return sum(result.label == (label or s.label) for s, result in zip(photos, results, strict=True)) / len(photos)

    others = [s for s in in_split(samples, "val") if s.label in ("healthy", "rust", "maize_streak")][::3]
    assert right(Model(tmp_path / "run"), in_split(local, "val"), "curvularia") > 0.5
    assert right(Model(tmp_path / "run"), others) > right(Model(), others) - 0.03


def test_cross_validation_scores_each_photo_once_and_leaves_a_model(tmp_path, leaves, trained, reused_trace):
    overrides = [f"network.weights={trained}", "network.frozen=true", "schedule.epochs=1"]
    with pytest.raises(MaizescanError, match="has seen these photos"):
        train(leaves, tmp_path / "run", *overrides, folds=2)
    run = train(class_folders(tmp_path / "data", seed=7), tmp_path / "run", *overrides, folds=2)
    with (run / "cross-validation/predictions.csv").open(encoding="utf-8-sig") as file:
        scored = [row["path"] for row in csv.DictReader(file)]
    slices = json.loads((run / "cross-validation/evaluation.json").read_text())["models"][0]["slices"]
    assert len(scored) == len(set(scored)) == 51
    assert list(slices) == ["all", "fold: 1", "fold: 2"]
    assert Model(run).labels == SPOTS
    for fold in (1, 2):
        samples = load_samples(Run(run).fold(fold).manifest)
        seen = Model(Run(run).fold(fold).model).seen_photos - Model(trained).seen_photos
        assert sum(not mark.startswith("~") for mark in seen) == 51 - len(in_split(samples, "test"))


def test_explain_draws_a_run_and_overwrites_nothing(tmp_path, trained):
    photo = save(leaf("red spot", 1), tmp_path / "leaf.png")
    (tmp_path / "leaf-evidence.png").write_text("mine")
    finished = maizescan("explain", photo, "--run", trained, cwd=tmp_path)
    names = ["leaf-evidence-2.png", "leaf-feature-maps.png", "leaf-activation-maximisation.png"]
    assert finished.stdout.split() == names
    assert (tmp_path / "leaf-evidence.png").read_text() == "mine"
    with pytest.raises(MaizescanError, match="is not a run"):
        draw_layers(tmp_path, photo)
