"""A person's word on a photo, from the input or typed into the last photos.csv. It replaces the model's."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from maizescan.diagnosis import Condition, Diagnosis
from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.notes import all_notes, languages
from maizescan.errors import MaizescanError, some_of
from maizescan.survey.inputs.sheets import details_of
from maizescan.survey.output import PHOTOS, SPARE_CORRECTIONS
from maizescan.tables.read import name_key, read_table

UNSURE = "unsure"

Labels = tuple[str, ...]


class Vocabulary:
    """What a correction may say. Anything else is refused: a misspelt `healthy` must not become a disease."""

    def __init__(self, info: ModelInfo) -> None:
        self._info = info
        names = {note.name: label for code in languages() for label, note in all_notes(code).items()}
        self._labels = {name_key(name): label for name, label in names.items() if label in info.labels}
        self._labels |= {name_key(label): label for label in (UNSURE, *info.labels)}

    def labels_in(self, cell: str, place: str) -> Labels:
        words = [cell] if name_key(cell) in self._labels else re.split("[|;,+]", cell)
        keys = [key for word in words if (key := name_key(word))]
        if not set(keys) <= self._labels.keys():
            raise MaizescanError(
                f"{place}: the correction '{cell}' is not one of {some_of([*self._info.labels, UNSURE], limit=20)}. "
                "Name a condition that the model lacks with --other-conditions."
            )
        labels = tuple(dict.fromkeys(self._labels[key] for key in keys))
        if len(labels) > 1 and not all(label != UNSURE and self._info.is_sick(label) for label in labels):
            raise MaizescanError(f"{place}: the correction '{cell}' contradicts itself. Only conditions go together.")
        return labels


def corrected(by_model: Diagnosis, labels: Labels, info: ModelInfo) -> Diagnosis:
    """The record as the person would have it."""
    if not labels:
        return by_model
    blank = replace(by_model, label=None, confidence=None, reason_code=None, reason=None, conditions=[])
    if labels[0] in (UNSURE, info.not_maize_label):
        return replace(blank, status="unsure" if labels[0] == UNSURE else "not_maize")
    conditions = [Condition(label, 1.0) for label in labels if info.is_sick(label)]
    return replace(blank, status="diagnosed", label=labels[0], confidence=1.0, conditions=conditions)


class Typed(NamedTuple):
    """A correction that exists only in the output folder."""

    photo: str
    photo_id: str
    correction: str


class TypedCorrections:
    """Those in photos.csv, and those set aside earlier because their photos were not in the survey."""

    def __init__(self, folder: Path, vocabulary: Vocabulary, present: Collection[tuple[str, str]]) -> None:
        """`present` is the `photo` and `photo_id` of every photo that is in the survey now."""
        self._labels: dict[tuple[str, str], Labels] = {}
        for path in filter(Path.is_file, (folder / SPARE_CORRECTIONS, folder / PHOTOS)):
            self._read(path, vocabulary)

        # A photo that is no longer where it was may have moved. Its id finds it, if no other photo has that id.
        places = defaultdict(list)
        for photo, photo_id in present:
            places[photo_id].append(photo)
        self.spare: list[Typed] = []
        for (photo, photo_id), labels in list(self._labels.items()):
            if (photo, photo_id) in present:
                continue
            if len(places[photo_id]) == 1:
                self._labels.setdefault((places[photo_id][0], photo_id), labels)
            else:
                self.spare.append(Typed(photo, photo_id, "|".join(labels)))

    def of(self, photo: str, photo_id: str) -> Labels:
        return self._labels.get((photo, photo_id), ())

    def _read(self, path: Path, vocabulary: Vocabulary) -> None:
        if not path.stat().st_size:
            return
        table = read_table(path, ["photo", "photo_id"], Typed._fields)
        if lost := [column for column in Typed._fields if column not in table.columns]:
            raise MaizescanError(
                f"{path} has lost its column {some_of(lost)}, so its corrections cannot be read. "
                "Put it back, or move the file away to do without them."
            )
        for row in table.rows:
            cell = details_of(row.cells, {"correction": "correction"}).get("correction", "")
            labels = vocabulary.labels_in(cell, f"{path}, line {row.line}")
            # One that the input supplied stays the input's, to change or withdraw there.
            if labels and "|".join(labels) != row.cells.get("input_correction"):
                self._labels[row.cells["photo"], row.cells["photo_id"]] = labels
