"""One labelled photo, and the words that people use for splits."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maizescan.tables.read import name_key

SPLITS = ("train", "val", "test")
_SPLIT_WORDS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True, slots=True)
class Sample:
    path: Path
    labels: tuple[str, ...]  # none: unlabelled; several: all are on the leaf, and any is a right answer
    split: str = ""
    group: str = ""  # photos that must stay on one side of a split
    source: str = ""
    setting: str = ""
    mask: Path | None = None  # of the lesions
    leaf_mask: Path | None = None

    @property
    def label(self) -> str:
        """The labels as one manifest cell."""
        return "|".join(self.labels)

    @property
    def unit(self) -> str:
        """What counts as one independent observation: its group, or else the photo alone."""
        return self.group or str(self.path)


def split_named(word: str) -> str | None:
    return _SPLIT_WORDS.get(re.sub("_?(set|data|images|photos)$", "", name_key(word)))


def in_split(samples: Iterable[Sample], split: str) -> list[Sample]:
    return [sample for sample in samples if sample.split == split]


def label_counts(samples: Sequence[Sample]) -> Counter[str]:
    return Counter(label for sample in samples for label in sample.labels)


def photo_weights(samples: Sequence[Sample], balance: float) -> NDArray[np.float64]:
    """Weights that sum to 1. At `balance` 0 all photos count alike; at 1, all source-and-class groups do."""
    sizes = Counter((sample.source, sample.labels) for sample in samples)
    weights: NDArray[np.float64] = np.array([sizes[sample.source, sample.labels] ** -balance for sample in samples])
    return weights / float(weights.sum())


def fingerprint(path: Path) -> str:
    """Short enough for a model file to list its training photos; it reveals nothing of the picture."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
