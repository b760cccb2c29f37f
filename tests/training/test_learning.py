"""The parts of one step: views, sampling, losses, schedule."""

import math
import pickle
from pathlib import Path

import pytest
import torch

from maizescan.datasets.sample import Sample, photo_weights
from maizescan.decision.task import Labelling, Task, define_task
from maizescan.photos.decode import load_square
from maizescan.training.data.cache import PhotoCache
from maizescan.training.data.sampling import epoch_plans
from maizescan.training.history import Epoch, best_epoch, is_over
from maizescan.training.objectives.losses import condition_loss, distillation_loss, flaw_loss, label_loss
from maizescan.training.recipe import Schedule


def test_the_cache_keeps_to_its_bound_and_is_not_copied_to_workers(tmp_path, leaves):
    paths = sorted(leaves.rglob("*.png"))[:10]
    cache = PhotoCache([Sample(path, ()) for path in paths], [(64, 64)], tmp_path / "pixels", 40_000, None)
    cache.fill()
    assert all((cache[index] == load_square(path, 64)).all() for index, path in enumerate(paths))
    assert (tmp_path / "pixels").stat().st_size == 3 * (1 + 64 * 64 * 3)
    assert len(pickle.dumps(cache)) < 64 * 64 * 3


@pytest.mark.parametrize(("balance", "rare_draws"), [(0, 10), (0.5, 25), (1, 50)])
def test_balance_decides_how_often_a_rare_class_is_drawn(balance, rare_draws):
    samples = [Sample(Path(str(n)), ("rare" if n < 10 else "common",)) for n in range(100)]
    plans = epoch_plans(photo_weights(samples, balance), Schedule(batch_size=10), seed=0, epoch=1)
    drawn = [index for plan in plans for index in plan.indices]
    assert sum(index < 10 for index in drawn) == pytest.approx(rare_draws, abs=3)
    assert balance or sorted(drawn) == list(range(100))


def test_the_label_loss_sums_the_right_answers_and_ignores_unlabelled_photos():
    logits = torch.tensor([[0.5, 0.3, 0.2]] * 3).log().requires_grad_()
    loss = label_loss(logits, torch.tensor([[1, 0, 0], [0, 1, 1], [0, 0, 0]]).bool())
    loss.sum().backward()
    assert loss.tolist() == pytest.approx([math.log(2), math.log(2), 0])
    assert logits.grad[2].tolist() == [0, 0, 0]


def test_the_distillation_loss_is_scaled_kl_divergence():
    student, teacher = (4 * torch.tensor([row]).log() for row in ([0.5, 0.5], [0.8, 0.2]))
    expected = 16 * (0.8 * math.log(0.8 / 0.5) + 0.2 * math.log(0.2 / 0.5))
    assert distillation_loss(student, teacher, 4).item() == pytest.approx(expected)


def test_early_stopping_counts_from_the_best_epoch():
    history = [Epoch(number, 0, 0, loss, 0, 0, 0) for number, loss in enumerate([3, 1, 2, 1], 1)]
    assert best_epoch(history, Schedule()).epoch == 2
    assert [is_over(history[:length], Schedule(patience=2)) for length in range(5)] == [False] * 4 + [True]
    assert not is_over(history, Schedule(patience=0))


@pytest.mark.parametrize("name", ["Corn_(maize)___healthy", "Healthy leaf", "sain"])
def test_healthy_is_known_by_its_other_names(name):
    assert Task.of([], ["rust", "Tomato___healthy", name], Labelling()).labels.healthy == name


@pytest.mark.parametrize(
    ("classes", "labels"),
    [
        (["Healthy", "damaged"], ["Healthy", "damaged"]),
        (["Healthy", "damaged", "rust", "spot"], ["Healthy", "rust", "spot"]),
    ],
)
def test_damaged_is_a_class_only_where_it_can_mean_nothing_else(classes, labels):
    samples = [Sample(Path(name), (name,), split) for name in classes for split in ("train", "val")]
    task = define_task(samples, Labelling(), [], has_teacher=False)
    assert (task.labels.names, task.labels.healthy) == (labels, "Healthy")
    assert task.answers(task.train)[1].tolist() == [label != "Healthy" for label in labels]


def test_a_label_says_what_is_absent_unless_its_source_leaves_that_unreported():
    labels = ["blight", "healthy", "rust"]
    cases = [
        (("blight",), "web"),
        (("blight",), "lab"),
        (("healthy",), "lab"),
        (("blight", "rust"), ""),
        (("damaged",), ""),
    ]
    samples = [Sample(Path(), names, source=source) for names, source in cases]
    present, absent = Task.of([], labels, Labelling(unreported={"Lab": ["Rust"]})).conditions(samples)
    assert present.astype(int).tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 0], [1, 0, 1], [0, 0, 0]]
    assert absent.astype(int).tolist() == [[0, 1, 1], [0, 1, 0], [1, 1, 1], [0, 1, 0], [0, 1, 0]]


def test_unknown_conditions_teach_nothing_and_each_flaw_has_its_own_output():
    logits = torch.zeros(1, 3, requires_grad=True)
    condition_loss(logits, torch.tensor([[True, False, False]]), torch.tensor([[False, True, False]])).backward()
    assert logits.grad.sign().tolist() == [[-1, 1, 0]]
    logits = torch.zeros(2, 2, requires_grad=True)
    flaw_loss(logits, torch.tensor([-1, 1])).sum().backward()
    assert logits.grad.sign().tolist() == [[1, 1], [1, -1]]
