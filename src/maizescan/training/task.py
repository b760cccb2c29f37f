"""What there is to learn: the labels, and the photos with their right answers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from maizescan.datasets.labels import find_label, right_answers, spelled_as
from maizescan.datasets.sample import Sample, fingerprint, in_split, label_counts
from maizescan.errors import MaizescanError, some_of
from maizescan.parallel import ordered_map
from maizescan.progress import say
from maizescan.training import recipe


@dataclass(frozen=True)
class Task:
    labels: list[str]
    train: list[Sample]
    val: list[Sample]
    names: recipe.Data

    @classmethod
    def of(cls, samples: Sequence[Sample], labels: list[str], names: recipe.Data) -> "Task":
        labelled_val = [sample for sample in in_split(samples, "val") if sample.labels]
        return cls(labels, in_split(samples, "train"), labelled_val, names)

    @property
    def healthy(self) -> str | None:
        return find_label(self.names.healthy, self.labels)

    @property
    def not_maize(self) -> str | None:
        return find_label(self.names.not_maize, self.labels)

    @property
    def sick(self) -> list[str]:
        return [label for label in self.labels if label not in (self.healthy, self.not_maize)]

    @property
    def val_like_use(self) -> NDArray[np.bool_]:
        """The val photos that stand for real use: those from the field, or all if none is marked so."""
        in_field = np.array([sample.setting == "field" for sample in self.val])
        return in_field if in_field.any() else ~in_field

    def answers(self, samples: Sequence[Sample]) -> NDArray[np.bool_]:
        return right_answers(samples, self.labels, self.sick, self.names.any_sick)

    def conditions(self, samples: Sequence[Sample]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Photos x labels: which sick labels are known to be on each leaf, and which are known not to be."""
        named = right_answers(samples, self.labels, sick=[])
        present = named & np.isin(self.labels, self.sick)
        absent = ~present & (named.any(1, keepdims=True) | ~np.isin(self.labels, self.sick))
        for source, labels in self.names.unreported.items():
            of_source = np.array([sample.source == source.lower() for sample in samples]) & present.any(1)
            absent[np.ix_(of_source, [bool(find_label(label, labels)) for label in self.labels])] = False
        return present, absent


def identity(samples: Sequence[Sample]) -> tuple[str, list[str]]:
    """A digest of the photos with their labels and masks, and the fingerprint of each photo."""
    fingerprints = list(ordered_map(fingerprint, (sample.path for sample in samples)))
    described = [
        (mark, s.labels, s.split, s.source, *(fingerprint(file) for file in (s.mask, s.leaf_mask) if file))
        for mark, s in zip(fingerprints, samples, strict=True)
    ]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16], fingerprints


def define_task(samples: Sequence[Sample], names: recipe.Data, kept: Sequence[str], *, has_teacher: bool) -> Task:
    """`kept` are the labels of an earlier model that this one must go on naming."""
    samples = spelled_as(samples, kept)
    labels = [*kept, *sorted(label_counts(in_split(samples, "train")).keys() - set(kept))]

    not_sick = [find_label(name, labels) for name in (names.healthy, names.not_maize)]
    any_sick = find_label(names.any_sick, label_counts(samples))
    # Beside fewer than two sick labels, `damaged` can only be a class of its own.
    if any_sick and len([label for label in labels if label not in (*not_sick, any_sick)]) >= 2:
        labels = [label for label in labels if label != any_sick]
        say(f"'{any_sick}' counts as any of the sick labels. --set data.any_sick= makes it a class instead.")

    if kept:
        say(f"Adding {some_of(labels[len(kept) :]) or 'no label'} to the earlier model's labels.")
        if label_counts(samples).keys().isdisjoint(kept):
            say("Include some of its other classes from your own fields, or it may learn your camera, not the disease.")
    if len(labels) < 2:
        raise MaizescanError(f"Training needs photos of two or more classes; train has {some_of(labels) or 'none'}.")
    task = Task.of(samples, labels, names)
    if unlearnable := label_counts(task.val).keys() - {*labels, any_sick}:
        raise MaizescanError(f"val has classes with no photos in train: {some_of(sorted(unlearnable))}.")
    if not task.val:
        raise MaizescanError("There are too few different photos to set any aside for val. Add more of each class.")
    if not has_teacher and (unlabelled := sum(not sample.labels for sample in task.train)):
        say(f"Left out {unlabelled} unlabelled photos: only a --teacher can make use of them.")
        return replace(task, train=[sample for sample in task.train if sample.labels])
    return task
