"""Class names: match them by name, choose among them, and say what each one counts as."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from maizescan.datasets.sample import Sample, label_counts
from maizescan.datasets.vocabulary import match_label, refuse_ambiguous
from maizescan.errors import MaizescanError, some_of
from maizescan.tables.read import name_key

ANY_SICK = "damaged"


def find_label(name: str, labels: Iterable[str]) -> str | None:
    """By spelling alone. `match_label` also knows a condition's other names."""
    key = name_key(name)
    return next((label for label in labels if name_key(label) == key), None)


def require_label(name: str, labels: Collection[str], owner: str) -> str:
    found = match_label(name, labels, widen=False)
    if found is None:
        refuse_ambiguous(name, labels)
        raise MaizescanError(f"{owner} has no class '{name}'. It has {some_of(sorted(labels), limit=20)}.")
    return found


def relabelled(samples: Sequence[Sample], meanings: Mapping[str, Sequence[str]]) -> list[Sample]:
    """Replace each label in `meanings` by the labels that it stands for."""

    def translate(labels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted({new for old in labels for new in meanings.get(old, [old])}))

    return [replace(sample, labels=translate(sample.labels)) for sample in samples]


def spelled_as(samples: Sequence[Sample], labels: Iterable[str]) -> list[Sample]:
    """Write each class as the first of `labels` that is spelled like it, or else as the one that means the same."""
    known = tuple(dict.fromkeys(labels))
    return relabelled(samples, {old: [match_label(old, known, widen=False) or old] for old in label_counts(samples)})


def only_classes(samples: Sequence[Sample], names: Iterable[str]) -> list[Sample]:
    present = label_counts(samples)
    wanted = {require_label(name, present, "The data") for name in names}
    return [sample for sample in samples if sample.labels and wanted.issuperset(sample.labels)]


def right_answers(
    samples: Sequence[Sample], labels: Sequence[str], sick: Collection[str], any_sick: str = ANY_SICK
) -> NDArray[np.bool_]:
    """Photos x labels: which answers are right. `any_sick` stands for all of `sick` unless it is a label."""
    rows = {}
    for name in label_counts(samples):
        own = match_label(name, labels)
        meant = [own] if own else sick if name_key(name) == name_key(any_sick) else []
        rows[name] = np.array([label in meant for label in labels])
    answers = np.zeros((len(samples), len(labels)), dtype=bool)
    for answer, sample in zip(answers, samples, strict=True):
        for name in sample.labels:
            answer |= rows[name]
    return answers
