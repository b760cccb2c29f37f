"""The training loop. Every epoch depends only on the checkpoint before it, so a run resumes exactly."""

import math
import time
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from itertools import accumulate
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from maizescan.errors import MaizescanError
from maizescan.progress import say, track
from maizescan.training.feeds import Feed
from maizescan.training.history import Epoch, best_epoch, draw_curves, is_over, write_history
from maizescan.training.machine import Machine
from maizescan.training.recipe import Recipe, Schedule
from maizescan.training.run import Run
from maizescan.training.sampling import epoch_plans
from maizescan.training.views import Batch, BatchPlan
from maizescan.training.weights import Weights, load_weights

WARM_UP = 0.1  # of a one-cycle schedule


class Score(NamedTuple):
    loss: Tensor
    right: Tensor  # over `counted`, the accuracy
    counted: Tensor


class Lesson(Protocol):
    """What a trainer teaches: a network, its photos, and how it is scored on them."""

    @property
    def network(self) -> nn.Module: ...

    learner: nn.Module  # the part of the network that changes
    backbone: nn.Module
    train_feed: Feed
    train_weights: NDArray[np.float64]

    def score(self, batch: Batch, plan: BatchPlan) -> Score: ...

    def validate(self) -> tuple[float, float]:
        """Loss and accuracy on val."""

    def weights(self) -> Weights: ...


class Trainer:
    def __init__(self, lesson: Lesson, recipe: Recipe, machine: Machine) -> None:
        self.lesson = lesson
        self.recipe = recipe
        self.machine = machine
        self.fixed = first_layers(lesson.backbone, recipe.optimiser.fixed_layers).requires_grad_(False)
        self.parameters = list(lesson.learner.parameters())
        pretrained = set(lesson.backbone.parameters())
        self.parameters.sort(key=lambda parameter: parameter not in pretrained)  # As the optimiser numbers them.
        groups = [
            {"params": [each for each in self.parameters if (each in pretrained) == is_old], "share": share}
            for is_old, share in ((True, recipe.optimiser.backbone_rate), (False, 1))
        ]
        self.optimiser = (torch.optim.Adam if recipe.optimiser.name == "adam" else torch.optim.AdamW)(
            groups, weight_decay=recipe.optimiser.weight_decay, fused=True
        )
        self.together = machine.team.learning_together(lesson.learner)

    def fit(self, run: Run) -> None:
        schedule, leads = self.recipe.schedule, self.machine.team.leads
        history = self._resume(run) if run.last.exists() else []
        while not is_over(history, schedule):
            epoch = self.epoch(len(history) + 1)
            history.append(epoch)
            if leads:
                self._save(run, history)
            left = timedelta(seconds=round(epoch.seconds * (schedule.epochs - epoch.epoch)))
            say(
                f"Epoch {epoch.epoch}/{schedule.epochs}: loss {epoch.train_loss:.3f}, val loss "
                f"{epoch.val_loss:.3f}, val accuracy {epoch.val_accuracy:.1%}; at most {left} left"
            )
        if len(history) < schedule.epochs:
            say(f"Stopped early: no gain on val in {schedule.patience} epochs.")
        self.machine.team.wait()
        if leads:
            write_history(run, history)
            draw_curves(run, history, schedule)
            run.clear_scratch()

    def epoch(self, number: int) -> Epoch:
        started = time.perf_counter()
        lesson, schedule, team = self.lesson, self.recipe.schedule, self.machine.team
        torch.manual_seed(int(np.random.SeedSequence((self.recipe.seed, number, team.rank)).generate_state(1)[0]))
        plans = team.share_of(
            epoch_plans(lesson.train_weights, schedule, self.recipe.seed, number, processes=team.size)
        )
        batches = track(lesson.train_feed.batches(plans), f"Epoch {number}/{schedule.epochs}", len(plans))
        totals = torch.zeros(3, device=self.machine.device)
        lesson.learner.train()
        self.fixed.eval()
        for step, (batch, plan) in enumerate(zip(batches, plans, strict=True)):
            progress = (number - 1 + (step + 0.5) / len(plans)) / schedule.epochs
            rate = self.recipe.optimiser.learning_rate * rate_factor(schedule, progress)
            for group in self.optimiser.param_groups:
                group["lr"] = rate * group["share"]
            score = self.together(partial(lesson.score, batch, plan))
            self.optimiser.zero_grad()
            score.loss.backward()
            self.optimiser.step()
            totals += torch.stack(score).detach()
        loss, right, counted = torch.stack(team.gathered(totals.cpu())).sum(0).tolist()
        if not math.isfinite(loss):
            raise MaizescanError(f"Training diverged in epoch {number}. Lower optimiser.learning_rate.")
        lesson.learner.eval()
        team.take_leaders_statistics(lesson.learner)
        val_loss, val_accuracy = lesson.validate()
        seconds = time.perf_counter() - started
        return Epoch(
            number, loss / len(plans) / team.size, right / max(1, counted), val_loss, val_accuracy, rate, seconds
        )

    def _save(self, run: Run, history: list[Epoch]) -> None:
        checkpoint = self.lesson.weights()
        checkpoint.notes["history"] = [asdict(row) for row in history]
        # Best before last: stopped in between, the epoch is done again and writes the same best.
        if best_epoch(history, self.recipe.schedule) is history[-1]:
            checkpoint.save(run.best)
        checkpoint.parts["optimiser"] = {
            f"{index}/{name}": tensor
            for index, state in self.optimiser.state_dict()["state"].items()
            for name, tensor in state.items()
        }
        checkpoint.save(run.last)
        write_history(run, history)

    def _resume(self, run: Run) -> list[Epoch]:
        checkpoint = load_weights(run.last)
        self.lesson.network.load_state_dict(checkpoint.parts["network"])
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in checkpoint.parts["optimiser"].items():
            index, name = key.split("/")
            # The fused optimiser takes for granted that its state is laid out like the parameter.
            laid_out = torch.empty_like(self.parameters[int(index)]).copy_(tensor) if tensor.ndim else tensor.clone()
            state.setdefault(int(index), {})[name] = laid_out
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        history = [Epoch(**row) for row in checkpoint.notes["history"]]
        say(f"Resuming after epoch {len(history)}.")
        return history


def first_layers(backbone: nn.Module, convolutions: int) -> nn.ModuleList:
    """So many convolutions, with their normalisation. They see the most pixels, so their gradients cost most."""
    layers = [layer for layer in backbone.modules() if list(layer.parameters(recurse=False))]
    seen = accumulate(isinstance(layer, nn.Conv2d) for layer in layers)
    return nn.ModuleList(layer for layer, count in zip(layers, seen, strict=True) if 0 < count <= convolutions)


def rate_factor(schedule: Schedule, progress: float) -> float:
    """The share of the full learning rate, `progress` of the way through. No state, so none to save."""
    if schedule.shape == "constant":
        return 1
    if progress < WARM_UP:
        return progress / WARM_UP
    return (1 + math.cos(math.pi * (progress - WARM_UP) / (1 - WARM_UP))) / 2
