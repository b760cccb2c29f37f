"""How right a model is on these photos, judged by the random sample alone."""

from collections.abc import Sequence
from typing import NamedTuple

from maizescan.datasets.labels import ANY_SICK
from maizescan.datasets.vocabulary import NO_LABELS, Labels
from maizescan.diagnosis.model_file import ModelInfo
from maizescan.server.review.answers import Answer


class Check(NamedTuple):
    right: int
    wrong: int
    unsure: int
    sick_called_healthy: int  # of the wrong ones
    interval: tuple[float, float] | None  # Wilson's, at 95%, for the share that is right


def is_right(label: str, labels: Labels, info: ModelInfo) -> bool:
    return label in labels or (ANY_SICK in labels and ANY_SICK not in info.labels and info.is_sick(label))


def check(sample: Sequence[tuple[Answer, Labels]], info: ModelInfo) -> Check:
    """Each answer comes with a person's labels. A photo that the person could not label judges nothing."""
    judged = [(answer, labels) for answer, labels in sample if labels[0] not in NO_LABELS]
    given = [(answer.labels[0], labels) for answer, labels in judged if answer.status != "unsure"]
    right = sum(is_right(label, labels, info) for label, labels in given)
    missed = sum(label == info.healthy_label and info.is_sick(labels[0]) for label, labels in given)
    interval = None
    if judged:
        from scipy.stats import binomtest  # Slow to import, and the page opens without it.

        low, high = binomtest(right, len(judged)).proportion_ci(method="wilson")
        interval = (float(low), float(high))
    return Check(right, len(given) - right, len(judged) - len(given), missed, interval)
