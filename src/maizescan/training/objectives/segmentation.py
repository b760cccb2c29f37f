"""Training a segmenter, from photos of which the leaf, the lesions or both are known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from maizescan.datasets.labels import find_label
from maizescan.datasets.sample import Sample, in_split, photo_weights
from maizescan.datasets.split import ready_to_train
from maizescan.errors import MaizescanError
from maizescan.training.augment.compose import Roles
from maizescan.training.augment.layers import LEAF_LEVEL, LESION_LEVEL
from maizescan.training.checkpoint import Checkpoint
from maizescan.training.data.loader import Batch, train_and_val_loaders
from maizescan.training.data.regions import Regions
from maizescan.training.data.sampling import BatchPlan
from maizescan.training.device import Device
from maizescan.training.loop import Objective, Score
from maizescan.training.networks.segmenter import Segmenter
from maizescan.training.recipe import Recipe

DRAWN_SHARE = 0.6  # of each batch: the photos with lesion masks are few, and only they show a lesion


class Segmentation(Objective):
    remark = "Accuracy is lesion IoU."

    def __init__(self, samples: Sequence[Sample], recipe: Recipe, device: Device, start: Checkpoint | None) -> None:
        self.recipe, self.device, self.details = recipe, device, {}
        # Splitting keeps unlabelled photos in train, as they can score nothing. One with a mask can.
        samples = [replace(s, labels=("masked",)) if s.mask and not s.labels else s for s in samples]
        self.samples = ready_to_train(samples, recipe.data.split_seed, check_groups=recipe.data.check_groups)
        self.train, self.val = in_split(self.samples, "train"), in_split(self.samples, "val")
        for name, split in (("train", self.train), ("val", self.val)):
            if not any(sample.mask for sample in split):
                raise MaizescanError(f"No photo of {name} has a mask. Add more photos with masks.")
        torch.manual_seed(recipe.seed)
        segmenter = Segmenter(recipe.network, pretrained=recipe.network.weights == "pretrained")
        if start:
            segmenter.load_state_dict(start.tensors)
        self.network, self.learner, self.backbone = segmenter, segmenter, segmenter.encoder

        drawn, healthy = _kinds(self.train)
        self.train_known = torch.from_numpy(drawn | healthy)
        self.val_known = torch.from_numpy(np.logical_or(*_kinds(self.val)))
        weights = photo_weights(self.train, recipe.data.balance)
        for kind, share in ((drawn, DRAWN_SHARE), (~drawn, 1 - DRAWN_SHARE)):
            weights[kind] *= share / (weights[kind].sum() or 1)
        self.train_weights = weights / weights.sum()
        self.roles = Roles(healthy, np.zeros_like(drawn), drawn, healthy, self.train_weights)

    def load_photos(self, scratch: Path) -> None:
        regions = Regions(guess_lesions=False)
        self.train_loader, self.val_loader = train_and_val_loaders(
            (self.train, self.val),
            (regions, regions),
            self.roles,
            self.network.sizes,
            self.recipe,
            self.device,
            scratch,
        )

    def score(self, batch: Batch, plan: BatchPlan) -> Score:
        return self._score(batch, self.train_known[plan.indices])

    @torch.no_grad()
    def validate(self) -> tuple[float, float]:
        """The accuracy is the lesions' intersection over union, pooled over the photos."""

        def scores_of(plans: Sequence[BatchPlan]) -> Iterator[Tensor]:
            for batch, plan in zip(self.val_loader.batches(plans), plans, strict=True):
                yield torch.stack(self._score(batch, self.val_known[plan.indices])).cpu()

        scores = self.device.group.shared_out(scores_of, self.val_loader.plain_plans())
        loss, shared, either = torch.stack(scores).sum(0).tolist()
        return loss / len(scores), shared / max(1, either)

    def _score(self, batch: Batch, lesions_known: Tensor) -> Score:
        target = self.device.target
        with self.device.autocast():
            leaf_logits, lesion_logits = self.network(batch.inputs.to(target)).float().contiguous().unbind(1)
        levels = batch.regions.to(target).float()
        leaf = (levels / LEAF_LEVEL).clamp(max=1)
        lesion = ((levels - LEAF_LEVEL) / (LESION_LEVEL - LEAF_LEVEL)).clamp(min=0)
        known = (lesions_known.to(target)[:, None, None] | (levels == 0)).float()  # No background is a lesion.
        chance = lesion_logits.sigmoid() * known
        dice = (2 * (chance * lesion).sum() + 1) / (chance.sum() + lesion.sum() + 1)
        loss = (
            binary_cross_entropy_with_logits(leaf_logits, leaf)
            + 2 * binary_cross_entropy_with_logits(lesion_logits, lesion, known)
            + (1 - dice)
        )
        marked, drawn = chance > 0.5, lesion > 0.5
        return Score(loss, (marked & drawn).sum(), (marked | drawn).sum())


def _kinds(samples: Sequence[Sample]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which photos have a lesion mask, and which need none."""
    drawn = np.array([sample.mask is not None for sample in samples])
    return drawn, ~drawn & [bool(find_label("healthy", sample.labels)) for sample in samples]
