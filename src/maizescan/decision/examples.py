"""Labelled photos as the encoder sees them: all that a decision is fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEVELS = 47  # of a stored feature, between its least and its most. Finer steps change no answer and cost bytes.


@dataclass(frozen=True)
class Examples:
    """Each array has a row for each view of a photo."""

    features: NDArray[np.float32]
    second_look: NDArray[np.float32]  # the features again, for a photo that gets no second look
    quality: NDArray[np.float32]  # brightness, structure, and a logit for each flaw
    answers: NDArray[np.bool_]  # for each label, whether it is a right answer
    present: NDArray[np.bool_]  # whether it is known to be on the leaf
    absent: NDArray[np.bool_]  # whether it is known not to be
    weights: NDArray[np.float64]
    like_use: NDArray[np.bool_]  # whether the photo counts towards the error rates
    photos: NDArray[np.str_]  # fingerprints of the photos that were taught after training; empty for the others
    groups: NDArray[np.str_]  # of those photos: one for each leaf or plant

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: NDArray[Any] | slice) -> "Examples":
        return Examples(**{name: array[rows] for name, array in vars(self).items()})

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(**{name: np.concatenate([array, vars(other)[name]]) for name, array in vars(self).items()})

    @property
    def taught(self) -> NDArray[np.bool_]:
        return np.asarray(self.photos != "")

    @property
    def named(self) -> NDArray[np.bool_]:
        """Which rows name their cause, and are not merely sick."""
        return np.asarray((self.answers.sum(1) == 1) | self.present.any(1))

    def with_labels(self, are_sick: Sequence[bool]) -> "Examples":
        """With a column for each added label. A leaf that was merely sick may well have it."""
        possible = ~self.named[:, None] & np.array(are_sick, bool)
        columns = {"answers": possible, "present": np.zeros_like(possible), "absent": ~possible}
        return replace(self, **{name: np.hstack([vars(self)[name], added]) for name, added in columns.items()})

    def packed(self) -> dict[str, NDArray[Any]]:
        """Small enough to travel in a model file. Only taught photos keep their second look."""
        rows = np.concatenate([self.features, self.second_look[self._keep_second_look(vars(self))]])
        least = rows.min(0, initial=0)
        step = (rows.max(0, initial=0) - least) / LEVELS + np.float32(1e-12)
        levels = ((rows - least) / step).round().astype(np.uint8).T  # By feature, as like values compress best.
        arrays = {name: array for name, array in vars(self).items() if name not in ("features", "second_look")}
        return arrays | {"levels": levels.copy(), "least": least, "step": step}

    @classmethod
    def unpacked(cls, stored: Mapping[str, NDArray[Any]]) -> "Examples":
        arrays = dict(stored)
        rows = arrays.pop("levels").T * arrays.pop("step") + arrays.pop("least")
        features, kept = np.split(rows, [len(arrays["photos"])])
        second_look = features.copy()
        second_look[cls._keep_second_look(arrays)] = kept
        return cls(features=features, second_look=second_look, **arrays)

    @staticmethod
    def _keep_second_look(arrays: Mapping[str, NDArray[Any]]) -> NDArray[np.bool_]:
        return np.asarray((arrays["photos"] != "") & arrays["like_use"])
