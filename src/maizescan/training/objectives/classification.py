"""Training a classifier: on labels, a teacher's outputs, conditions and flaws."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from maizescan.datasets.labels import find_label
from maizescan.datasets.sample import Sample, photo_weights
from maizescan.datasets.split import ready_to_train
from maizescan.decision.task import Task, define_task
from maizescan.diagnosis.model_file import HIDING_FLAWS
from maizescan.errors import some_of
from maizescan.training.augment.compose import NO_FLAW, Roles
from maizescan.training.checkpoint import Checkpoint
from maizescan.training.data.features import FeatureLoader, outputs_for
from maizescan.training.data.loader import Batch, Loader, train_and_val_loaders
from maizescan.training.data.regions import Regions
from maizescan.training.data.sampling import BatchPlan
from maizescan.training.device import Device
from maizescan.training.loop import Objective, Score
from maizescan.training.networks.classifier import Findings
from maizescan.training.networks.pretrained import starting_classifier
from maizescan.training.objectives import losses
from maizescan.training.objectives.distillation import Teacher
from maizescan.training.recipe import Recipe


class Classification(Objective):
    def __init__(
        self, samples: Sequence[Sample], recipe: Recipe, device: Device, start: Checkpoint | None, teacher: Path | None
    ) -> None:
        self.recipe, self.device = recipe, device
        self.samples = ready_to_train(samples, recipe.data.split_seed, check_groups=recipe.data.check_groups)
        kept = start.labels if start and recipe.network.keep_labels else []
        self.task = task = define_task(self.samples, recipe.data.labelling(), kept, has_teacher=teacher is not None)
        self.train, self.val = task.train, task.val
        self.teacher = Teacher(teacher, task.labels.names, device) if teacher else None
        torch.manual_seed(recipe.seed)
        self.network = self.classifier = starting_classifier(recipe.network, task, start)
        self.backbone = self.classifier.backbone
        self.learner: nn.Module = self.classifier.head if recipe.network.frozen else self.classifier
        self.details = {"labels": task.labels.names, "teacher": self.teacher and self.teacher.identity}
        self.inherited = self.teacher.seen if self.teacher else []
        self.remark = f"Labels: {some_of(task.labels.names, limit=20)}."

        self.train_answers, self.val_answers = (torch.from_numpy(task.answers(each)) for each in (task.train, task.val))
        self.present, self.absent = map(torch.from_numpy, task.conditions(task.train))
        self.train_weights = photo_weights(task.train, recipe.data.balance)
        self.val_weights = torch.from_numpy(photo_weights(task.val, recipe.data.balance))
        # The last is for NO_FLAW.
        self.shows_label = torch.tensor([*(flaw not in HIDING_FLAWS for flaw in recipe.network.flaws), True])

    def load_photos(self, scratch: Path) -> None:
        recipe, device = self.recipe, self.device
        regions = Regions(guess_lesions=True) if recipe.augmentation.needs_regions else None
        train, val = train_and_val_loaders(
            (self.train, self.val),
            (regions, None),
            self._roles(self.task),
            self.classifier.sizes,
            recipe,
            device,
            scratch,
            self.classifier.second_look_sizes,
        )
        self.train_loader: Loader = train
        self.val_loader: Loader = val
        if recipe.network.frozen:
            self.classifier.eval()
            views, seed = recipe.augmentation.frozen_views, recipe.seed
            self.train_loader = FeatureLoader(self._frozen, train, views, seed, scratch / "train.features", device)
            self.val_loader = FeatureLoader(self.classifier.pooled, val, 1, seed, scratch / "val.features", device)

    def score(self, batch: Batch, plan: BatchPlan) -> Score:
        indices, target = plan.indices, self.device.target
        inputs = batch.inputs.to(target)
        partners = indices if batch.partners is None else batch.partners
        flaws = torch.full((len(indices),), NO_FLAW) if batch.flaws is None else batch.flaws
        clear = self.shows_label[flaws][:, None].to(target)
        present = (self.present[indices] | self.present[partners]).to(target) & clear
        absent = (self.absent[indices] & self.absent[partners]).to(target) & clear
        answers = (self.train_answers[indices].to(target) & clear) | present
        with self.device.autocast():
            if self.recipe.network.frozen:
                pooled, stored = inputs.tensor_split([self.classifier.head.inputs], 1)
                found, taught = Findings(self.learner(pooled).float()), Findings(stored)
            else:
                found = self.classifier.findings(inputs)
                taught = self.teacher.findings(inputs) if self.teacher else found
        loss = losses.label_loss(found.labels, answers, self.recipe.optimiser.label_smoothing)
        if self.teacher:
            how = self.recipe.distillation
            loss = loss.lerp(losses.distillation_loss(found.labels, taught.labels, how.temperature), how.alpha)
            if taught.conditions is not None:  # It also knows when a crop has missed the lesion.
                chances = taught.conditions.sigmoid()
                present, absent = present.float().lerp(chances, how.alpha), absent.float().lerp(1 - chances, how.alpha)
        if found.conditions is not None:
            loss = loss + losses.condition_loss(found.conditions, present, absent)
        # Flaws are judged at first look alone.
        if found.flaws is not None and (inputs.shape[2], inputs.shape[1]) in self.classifier.sizes:
            loss = loss + losses.flaw_loss(found.flaws, flaws.to(target))
        return Score(loss.mean(), _is_right(found.labels, answers).sum(), answers.any(1).sum())

    def validate(self) -> tuple[float, float]:
        """With the photos weighted as they are drawn in training."""
        logits = outputs_for(self.learner, self.val_loader, self.val_loader.plain_plans(), self.device, "Validating")
        loss, right = losses.label_loss(logits, self.val_answers), _is_right(logits, self.val_answers)
        return float(self.val_weights @ loss.double()), float(self.val_weights @ right.double())

    def _frozen(self, views: Tensor) -> Tensor:
        """Each view's features, and after them what the teacher says of that same view."""
        pooled = self.classifier.pooled(views).float()
        return torch.cat([pooled, self.teacher.findings(views).labels], 1) if self.teacher else pooled

    def _roles(self, task: Task) -> Roles:
        def named(label: str | None) -> Tensor:
            return self.train_answers[:, [each == label for each in task.labels.names]].any(1)

        sick = self.present.any(1)
        no_lesions = [bool(find_label(label, self.recipe.data.without_lesions)) for label in task.labels.names]
        donor = sick & ~self.present[:, no_lesions].any(1) & self.recipe.augmentation.needs_regions
        roles = (named(task.labels.healthy) & ~sick, sick, donor, ~named(task.labels.not_maize))
        return Roles(*(role.numpy() for role in roles), weights=self.train_weights)  # type: ignore[misc]


def _is_right(logits: Tensor, answers: Tensor) -> Tensor:
    return answers.gather(1, logits.argmax(1, keepdim=True))[:, 0]
