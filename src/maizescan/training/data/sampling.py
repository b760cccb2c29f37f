"""Which photos each epoch shows, and in what order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maizescan.training.recipe import Schedule


class BatchPlan(NamedTuple):
    indices: list[int]
    seed: tuple[int, ...] | None  # None: the plain photos, as the model will meet them


def batches_per_epoch(photos: int, schedule: Schedule, processes: int = 1) -> int:
    """In each step, every process takes one batch."""
    return processes * max(schedule.min_steps, round(photos / schedule.batch_size / processes))


def epoch_plans(
    weights: NDArray[np.float64], schedule: Schedule, seed: int, epoch: int, *, processes: int = 1
) -> list[BatchPlan]:
    """Each photo is drawn as often as its weight asks, give or take one. All batches are full."""
    random = np.random.default_rng((seed, epoch))
    steps = batches_per_epoch(len(weights), schedule, processes)
    draws = steps * schedule.batch_size
    order = random.permutation(len(weights))
    marks = (np.arange(draws) + random.random()) / draws
    chosen = order[np.searchsorted(weights[order].cumsum()[:-1], marks)]
    batches = random.permutation(chosen).reshape(steps, -1)
    return [BatchPlan(batch.tolist(), (seed, epoch, step)) for step, batch in enumerate(batches)]
