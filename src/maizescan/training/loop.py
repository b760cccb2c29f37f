"""The training loop. Every epoch depends only on the checkpoint before it, so a run resumes exactly."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim.lr_scheduler import ConstantLR, LRScheduler, OneCycleLR

from maizescan.datasets.sample import Sample
from maizescan.errors import MaizescanError
from maizescan.progress import say, track
from maizescan.training.checkpoint import Checkpoint, Network, load_checkpoint
from maizescan.training.data.loader import Batch, Loader
from maizescan.training.data.sampling import BatchPlan, batches_per_epoch, epoch_plans
from maizescan.training.device import Device
from maizescan.training.history import Epoch, best_epoch, draw_curves, is_over, write_history
from maizescan.training.recipe import Recipe
from maizescan.training.run import Run

WARM_UP = 0.1  # of a one-cycle schedule


class Score(NamedTuple):
    loss: Tensor
    right: Tensor  # over `counted`, the accuracy
    counted: Tensor


class Objective(ABC):
    """What a trainer teaches: a network, its photos, and how it is scored on them."""

    network: Network
    learner: nn.Module  # the part of the network that changes
    backbone: nn.Module
    samples: Sequence[Sample]  # all of them, each with its split
    train: Sequence[Sample]
    val: Sequence[Sample]
    train_weights: NDArray[np.float64]
    train_loader: Loader
    details: dict[str, Any]  # for the run's record
    inherited: Sequence[str] = ()  # fingerprints of photos that it learns from at second hand
    remark: str

    @abstractmethod
    def load_photos(self, scratch: Path) -> None: ...

    @abstractmethod
    def score(self, batch: Batch, plan: BatchPlan) -> Score: ...

    @abstractmethod
    def validate(self) -> tuple[float, float]:
        """Loss and accuracy on val."""


class Trainer:
    def __init__(self, objective: Objective, recipe: Recipe, device: Device) -> None:
        self.objective = objective
        self.recipe = recipe
        self.device = device
        device.place(objective.network)
        settings = recipe.optimiser
        self.fixed = first_layers(objective.backbone, settings.fixed_layers).requires_grad_(False)
        pretrained = set(objective.backbone.parameters())
        self.rates = [settings.learning_rate * settings.backbone_rate, settings.learning_rate]
        groups = [
            {"params": [each for each in objective.learner.parameters() if (each in pretrained) == is_old], "lr": rate}
            for is_old, rate in zip((True, False), self.rates, strict=True)
        ]
        kind = torch.optim.Adam if settings.name == "adam" else torch.optim.AdamW
        self.optimiser = kind(groups, weight_decay=settings.weight_decay, foreach=True)
        self.together = device.group.learning_together(objective.learner)

    def fit(self, run: Run) -> None:
        schedule, leads = self.recipe.schedule, self.device.group.leads
        self.objective.load_photos(run.scratch)
        history = self._resume(run) if run.last.exists() else []
        scheduler = self._scheduler(len(history))
        while not is_over(history, schedule):
            epoch = self.epoch(len(history) + 1, scheduler)
            history.append(epoch)
            if leads:
                self._save(run, history)
            left = timedelta(seconds=round(epoch.seconds * (schedule.epochs - epoch.epoch)))
            say(
                f"Epoch {epoch.epoch}/{schedule.epochs}: loss {epoch.train_loss:.3f}, val loss "
                f"{epoch.val_loss:.3f}, val accuracy {epoch.val_accuracy:.1%} on {len(self.objective.val)} photos; "
                f"at most {left} left"
            )
        if len(history) < schedule.epochs:
            say(f"Stopped early: no gain on val in {schedule.patience} epochs.")
        self.device.group.wait()
        if leads:
            write_history(run, history)
            draw_curves(run, history, schedule)
            run.clear_scratch()

    def epoch(self, number: int, scheduler: LRScheduler) -> Epoch:
        started = time.perf_counter()
        objective, schedule, group = self.objective, self.recipe.schedule, self.device.group
        torch.manual_seed(int(np.random.SeedSequence((self.recipe.seed, number, group.rank)).generate_state(1)[0]))
        plans = group.share_of(
            epoch_plans(objective.train_weights, schedule, self.recipe.seed, number, processes=group.size)
        )
        batches = track(objective.train_loader.batches(plans), f"Epoch {number}/{schedule.epochs}", len(plans))
        totals = torch.zeros(3, device=self.device.target)
        objective.learner.train()
        self.fixed.eval()
        for batch, plan in zip(batches, plans, strict=True):
            score = self.together(partial(objective.score, batch, plan))
            self.optimiser.zero_grad()
            score.loss.backward()
            self.optimiser.step()
            rate = float(scheduler.get_last_lr()[-1])
            scheduler.step()
            totals += torch.stack(score).detach()
        loss, right, counted = torch.stack(group.gathered(totals.cpu())).sum(0).tolist()
        if not math.isfinite(loss):
            raise MaizescanError(f"Training diverged in epoch {number}. Lower optimiser.learning_rate.")
        objective.learner.eval()
        group.take_leaders_statistics(objective.learner)
        val_loss, val_accuracy = objective.validate()
        seconds = time.perf_counter() - started
        return Epoch(
            number, loss / len(plans) / group.size, right / max(1, counted), val_loss, val_accuracy, rate, seconds
        )

    def _scheduler(self, epochs_done: int) -> LRScheduler:
        schedule, processes = self.recipe.schedule, self.device.group.size
        if schedule.shape == "constant":
            return ConstantLR(self.optimiser, factor=1)
        steps = batches_per_epoch(len(self.objective.train), schedule, processes) // processes
        total = max(3, steps * schedule.epochs)  # Fewer leave no room for both a rise and a fall.
        cycle = partial(OneCycleLR, self.optimiser, self.rates, total, pct_start=max(WARM_UP, 2 / total))
        cycle(cycle_momentum=False)  # Only a cycle that starts at its beginning sets the optimiser's limits.
        return cycle(cycle_momentum=False, last_epoch=steps * epochs_done - 1)

    def _save(self, run: Run, history: list[Epoch]) -> None:
        checkpoint = Checkpoint.of(self.objective.network, history=[asdict(row) for row in history])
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
        checkpoint = load_checkpoint(run.last)
        self.objective.network.load_state_dict(checkpoint.tensors)
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in checkpoint.parts["optimiser"].items():
            index, name = key.split("/")
            state.setdefault(int(index), {})[name] = tensor
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        history = [Epoch(**row) for row in checkpoint.notes["history"]]
        say(f"Resuming after epoch {len(history)}.")
        return history


def first_layers(backbone: nn.Module, convolutions: int) -> nn.ModuleList:
    """So many convolutions, with their normalisation. They see the most pixels, so their gradients cost most."""
    layers = [layer for layer in backbone.modules() if list(layer.parameters(recurse=False))]
    seen = accumulate(isinstance(layer, nn.Conv2d) for layer in layers)
    return nn.ModuleList(layer for layer, count in zip(layers, seen, strict=True) if 0 < count <= convolutions)
