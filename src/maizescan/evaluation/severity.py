"""Score severity files on photos with masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from maizescan.datasets.masks import load_regions
from maizescan.datasets.sample import Sample
from maizescan.datasets.split import with_groups
from maizescan.diagnosis.model_file import SeverityModel
from maizescan.errors import MaizescanError
from maizescan.evaluation.evaluate import fair_photos, slices_of
from maizescan.evaluation.severity_metrics import MaskComparison, compare, severity_figures
from maizescan.parallel import ordered_map
from maizescan.photos.decode import PhotoError, load_pixels
from maizescan.progress import track

FORMAT_VERSION = 1


@dataclass(frozen=True)
class SeverityEvaluation:
    figures: dict[str, Any]  # as in severity.json
    samples: list[Sample]
    comparisons: list[list[MaskComparison]]  # for each model, one for each sample


def evaluate_severity(
    models: Sequence[SeverityModel], samples: Sequence[Sample], split: str | None = None, threads: int | None = None
) -> SeverityEvaluation:
    known = [sample for sample in samples if sample.mask or sample.leaf_mask or sample.labels]
    chosen, description = fair_photos(known, split, [model.seen_photos for model in models])
    outcomes = track(ordered_map(partial(_compared, models), chosen, threads), "Scoring", len(chosen))
    read, rows, unreadable = [], [], []
    for sample, outcome in zip(chosen, outcomes, strict=True):
        if isinstance(outcome, PhotoError):
            unreadable.append({"path": str(sample.path), "reason": outcome.message})
        elif outcome[0].lesion or outcome[0].leaf:
            read.append(sample)
            rows.append(outcome)
    if not read and unreadable:
        raise MaizescanError(f"No photo can be read, such as {unreadable[0]['path']}. {unreadable[0]['reason']}")
    if not read:
        raise MaizescanError(f"No photo has a mask to score against in {description}.")

    # Copies are not independent evidence.
    groups = np.unique([sample.unit for sample in with_groups(read)], return_inverse=True)[1]
    comparisons = [list(column) for column in zip(*rows, strict=True)]
    slices = list(slices_of(read, {}))
    figures = {
        "format_version": FORMAT_VERSION,
        "description": description,
        "kind": "severity",
        "photos": len(read),
        "unreadable": unreadable,
        "models": [
            {
                "name": model.info.name,
                "version": model.info.version,
                "slices": {
                    name: severity_figures([photos[row] for row in np.flatnonzero(kept)], groups[kept])
                    for name, kept in slices
                },
            }
            for model, photos in zip(models, comparisons, strict=True)
        ],
    }
    return SeverityEvaluation(figures, read, comparisons)


def _compared(models: Sequence[SeverityModel], sample: Sample) -> list[MaskComparison] | PhotoError:
    try:
        measured = [model.measure(load_pixels(sample.path, model.info.sizes)) for model in models]
        return [compare(each, *load_regions(sample, each.mask.shape[::-1])) for each in measured]
    except PhotoError as error:
        return error
