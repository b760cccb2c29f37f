"""Teaching a segmenter, from photos of which the leaf, the lesions or both are known."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from maizescan.datasets.labels import find_label
from maizescan.datasets.sample import Sample
from maizescan.training.feeds import INFERENCE_BATCH, Feed
from maizescan.training.loop import Score
from maizescan.training.machine import Machine
from maizescan.training.recipe import Recipe
from maizescan.training.regions import Regions
from maizescan.training.sampling import photo_weights
from maizescan.training.scenes.composer import Roles
from maizescan.training.scenes.layers import LEAF_LEVEL, LESION_LEVEL
from maizescan.training.severity.network import Segmenter
from maizescan.training.views import Batch, BatchPlan, in_order, train_and_val_views
from maizescan.training.weights import Weights

DRAWN_SHARE = 0.6  # of each batch: the photos with lesion masks are few, and only they show a lesion


class SeverityLesson:
    def __init__(
        self,
        segmenter: Segmenter,
        train: Sequence[Sample],
        val: Sequence[Sample],
        recipe: Recipe,
        machine: Machine,
        scratch: Path,
    ) -> None:
        self.network = segmenter
        self.learner: nn.Module = segmenter
        self.backbone: nn.Module = segmenter.encoder
        self.machine = machine
        machine.place(segmenter)
        drawn, healthy = _kinds(train)
        self.train_known = torch.from_numpy(drawn | healthy)
        self.val_known = torch.from_numpy(np.logical_or(*_kinds(val)))
        weights = photo_weights(train, recipe.data.balance)
        for kind, share in ((drawn, DRAWN_SHARE), (~drawn, 1 - DRAWN_SHARE)):
            weights[kind] *= share / (weights[kind].sum() or 1)
        self.train_weights: NDArray[np.float64] = weights / weights.sum()
        roles = Roles(healthy, np.zeros_like(drawn), drawn, self.train_weights)
        regions = Regions(guess_lesions=False)
        self.train_feed: Feed
        self.train_feed, self.val_feed = train_and_val_views(
            (train, val), (regions, regions), roles, recipe, machine, scratch
        )

    def score(self, batch: Batch, plan: BatchPlan) -> Score:
        return self._score(batch, self.train_known[plan.indices])

    @torch.no_grad()
    def validate(self) -> tuple[float, float]:
        """The accuracy is the lesions' intersection over union, pooled over the photos."""

        def scores_of(plans: Sequence[BatchPlan]) -> Iterator[Tensor]:
            for batch, plan in zip(self.val_feed.batches(plans), plans, strict=True):
                yield torch.stack(self._score(batch, self.val_known[plan.indices])).cpu()

        scores = self.machine.team.shared_out(scores_of, in_order(len(self.val_feed), INFERENCE_BATCH))
        loss, shared, either = torch.stack(scores).sum(0).tolist()
        return loss / len(scores), shared / max(1, either)

    def weights(self) -> Weights:
        return Weights({"segmenter": self.network.state_dict()}, {"network": self.network.design.model_dump()})

    def _score(self, batch: Batch, lesions_known: Tensor) -> Score:
        device = self.machine.device
        with self.machine.autocast():
            leaf_logits, lesion_logits = self.network(batch.inputs.to(device)).float().contiguous().unbind(1)
        levels = batch.regions.to(device).float()
        leaf = (levels / LEAF_LEVEL).clamp(max=1)
        lesion = ((levels - LEAF_LEVEL) / (LESION_LEVEL - LEAF_LEVEL)).clamp(min=0)
        known = (lesions_known.to(device)[:, None, None] | (levels == 0)).float()  # No background is a lesion.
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
