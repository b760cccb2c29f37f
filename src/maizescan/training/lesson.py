"""Teaching a classifier: labels, a teacher's outputs, conditions, flaws, and the labels of an earlier model."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn

from maizescan.datasets.labels import find_label
from maizescan.training.feeds import Feed, FrozenFeatures, outputs_for
from maizescan.training.loop import Score
from maizescan.training.losses import condition_loss, distillation_loss, flaw_loss, label_loss
from maizescan.training.machine import Machine
from maizescan.training.memory import rehearsal
from maizescan.training.network import Classifier
from maizescan.training.recipe import Recipe
from maizescan.training.regions import Regions
from maizescan.training.sampling import photo_weights
from maizescan.training.scenes.composer import NO_FLAW, Roles
from maizescan.training.task import Task
from maizescan.training.teacher import Teacher
from maizescan.training.views import Batch, BatchPlan, train_and_val_views
from maizescan.training.weights import Weights


class ClassifierLesson:
    def __init__(
        self,
        classifier: Classifier,
        task: Task,
        recipe: Recipe,
        machine: Machine,
        scratch: Path,
        teacher: Teacher | None = None,
        kept: Weights | None = None,
    ) -> None:
        self.network = classifier
        self.backbone: nn.Module = classifier.backbone
        self.recipe = recipe
        self.machine = machine
        self.teacher = teacher
        self.kept = kept  # the earlier model whose labels this one keeps
        machine.place(classifier)
        self.learner: nn.Module = classifier.head if recipe.network.frozen else classifier
        self.train_answers, self.val_answers = (torch.from_numpy(task.answers(each)) for each in (task.train, task.val))
        self.present, self.absent = map(torch.from_numpy, task.conditions(task.train))
        self.own_labels = int(self.train_answers.any(0).sum())
        self.train_weights = photo_weights(task.train, recipe.data.balance)
        self.val_weights = torch.from_numpy(photo_weights(task.val, recipe.data.balance))
        self.train_feed, self.val_feed = self._feeds(task, scratch)

    def score(self, batch: Batch, plan: BatchPlan) -> Score:
        indices, device, smoothing = plan.indices, self.machine.device, self.recipe.optimiser.label_smoothing
        inputs = batch.inputs.to(device)
        partners = indices if batch.partners is None else batch.partners
        flaws = (torch.full((len(indices),), NO_FLAW) if batch.flaws is None else batch.flaws).to(device)
        present = (self.present[indices] | self.present[partners]).to(device)
        absent = (self.absent[indices] & self.absent[partners]).to(device)
        clear = (flaws == NO_FLAW)[:, None]  # A spoilt view may no longer show its label.
        answers = (self.train_answers[indices].to(device) | present) & clear
        with self.machine.autocast():
            if self.recipe.network.frozen:
                logits, conditions, seen_flaws = self.learner(inputs).float(), None, None
            else:
                logits, conditions, seen_flaws = self.network.findings(inputs)
        loss = label_loss(logits, answers, smoothing).mean()
        if self.teacher:
            alpha, temperature = self.recipe.distillation.alpha, self.recipe.distillation.temperature
            lesson = distillation_loss(logits, self.teacher.logits(indices, inputs), temperature)
            loss = (1 - alpha) * loss + alpha * lesson.mean()
        if conditions is not None:
            loss = loss + condition_loss(conditions, present & clear, absent & clear).mean()
        if seen_flaws is not None:
            loss = loss + flaw_loss(seen_flaws, flaws).mean()
        if self.kept:
            # As many for each kept label as the batch has for each of its own.
            ratio = len(self.kept.labels) / self.own_labels
            features, remembered = rehearsal(
                self.kept.parts["memory"], math.ceil(ratio * len(indices)), logits.shape[1]
            )
            recalled = self.learner(features.to(device))
            loss = (loss + ratio * label_loss(recalled, remembered.to(device), smoothing).mean()) / (1 + ratio)
        return Score(loss, _is_right(logits, answers).sum(), answers.any(1).sum())

    def validate(self) -> tuple[float, float]:
        """With the photos weighted as they are drawn in training."""
        logits = outputs_for(self.learner, self.val_feed, self.machine, "Validating")
        loss, right = label_loss(logits, self.val_answers), _is_right(logits, self.val_answers)
        return float(self.val_weights @ loss.double()), float(self.val_weights @ right.double())

    def weights(self) -> Weights:
        weights = Weights.of(self.network)
        if self.kept:
            weights.parts["memory"] = self.kept.parts["memory"]
            weights.notes["rule"] = self.kept.notes["rule"]
        return weights

    def _roles(self, task: Task) -> Roles:
        sick = self.present.any(1)
        healthy = self.train_answers[:, [label == task.healthy for label in task.labels]].any(1) & ~sick
        no_lesions = [bool(find_label(label, self.recipe.data.without_lesions)) for label in task.labels]
        donor = sick & ~self.present[:, no_lesions].any(1) & self.recipe.augmentation.needs_regions
        return Roles(healthy.numpy(), sick.numpy(), donor.numpy(), self.train_weights)

    def _feeds(self, task: Task, scratch: Path) -> tuple[Feed, Feed]:
        recipe, machine = self.recipe, self.machine
        regions = Regions(guess_lesions=True) if recipe.augmentation.needs_regions else None
        roles = self._roles(task)
        train, val = train_and_val_views((task.train, task.val), (regions, None), roles, recipe, machine, scratch)
        if self.teacher and (recipe.distillation.cache or recipe.network.frozen):
            self.teacher.store_outputs(train)
        if not recipe.network.frozen:
            return train, val
        views = recipe.augmentation.frozen_views
        return (
            FrozenFeatures(self.network, train, views, recipe.seed, scratch / "train.features", machine),
            FrozenFeatures(self.network, val, 1, recipe.seed, scratch / "val.features", machine),
        )


def _is_right(logits: Tensor, answers: Tensor) -> Tensor:
    return answers.gather(1, logits.argmax(1, keepdim=True))[:, 0]
