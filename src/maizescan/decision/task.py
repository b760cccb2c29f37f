"""What there is to learn: the labels, and the photos with their right answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from maizescan.datasets.labels import ANY_SICK, find_label, right_answers, spelled_as
from maizescan.datasets.sample import Sample, in_split, label_counts
from maizescan.datasets.vocabulary import match_label
from maizescan.errors import MaizescanError, some_of
from maizescan.progress import say


@dataclass(frozen=True)
class Labelling:
    """What the data's labels mean, and how its photos are weighted. A recipe's `data` describes each value."""

    any_sick: str = ANY_SICK
    healthy: str = "healthy"
    not_maize: str = "not_maize"
    balance: float = 0
    unreported: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def not_sick(self, labels: Sequence[str]) -> list[str | None]:
        """The labels for healthy and for not maize. Missed, `Corn___healthy` would pass for a disease."""
        return [find_label(name, labels) or match_label(name, labels) for name in (self.healthy, self.not_maize)]


@dataclass(frozen=True)
class Labels:
    """A model's labels. All but these two are sick ones."""

    names: list[str]
    healthy: str | None
    not_maize: str | None

    @property
    def sick(self) -> list[str]:
        return [label for label in self.names if label not in (self.healthy, self.not_maize)]

    def mask(self, chosen: Sequence[str | None]) -> NDArray[np.bool_]:
        return np.array([label in chosen for label in self.names])


@dataclass(frozen=True)
class Task:
    labels: Labels
    train: list[Sample]
    val: list[Sample]
    labelling: Labelling

    @classmethod
    def of(cls, samples: Sequence[Sample], names: list[str], labelling: Labelling) -> "Task":
        labels = Labels(names, *labelling.not_sick(names))
        labelled_val = [sample for sample in in_split(samples, "val") if sample.labels]
        return cls(labels, in_split(samples, "train"), labelled_val, labelling)

    def answers(self, samples: Sequence[Sample]) -> NDArray[np.bool_]:
        return right_answers(samples, self.labels.names, self.labels.sick, self.labelling.any_sick)

    def conditions(self, samples: Sequence[Sample]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Photos x labels: which sick labels are known to be on each leaf, and which are known not to be."""
        named, sick = right_answers(samples, self.labels.names, sick=[]), self.labels.mask(self.labels.sick)
        present = named & sick
        absent = ~present & (named.any(1, keepdims=True) | ~sick)
        for source, labels in self.labelling.unreported.items():
            of_source = np.array([sample.source == source.lower() for sample in samples]) & present.any(1)
            absent[np.ix_(of_source, [bool(find_label(label, labels)) for label in self.labels.names])] = False
        return present, absent


def define_task(samples: Sequence[Sample], labelling: Labelling, kept: Sequence[str], *, has_teacher: bool) -> Task:
    """`kept` are the labels of an earlier model that this one must go on naming."""
    samples = spelled_as(samples, kept)
    labels = [*kept, *sorted(label_counts(in_split(samples, "train")).keys() - set(kept))]

    not_sick = labelling.not_sick(labels)
    any_sick = find_label(labelling.any_sick, label_counts(samples))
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
    task = Task.of(samples, labels, labelling)
    if unlearnable := label_counts(task.val).keys() - {*labels, any_sick}:
        raise MaizescanError(f"val has classes with no photos in train: {some_of(sorted(unlearnable))}.")
    if not task.val:
        raise MaizescanError("There are too few different photos to set any aside for val. Add more of each class.")
    if not has_teacher and (unlabelled := sum(not sample.labels for sample in task.train)):
        say(f"Left out {unlabelled} unlabelled photos: only a --teacher can make use of them.")
        return replace(task, train=[sample for sample in task.train if sample.labels])
    return task
