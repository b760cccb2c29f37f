"""What a person said of one photo, and the id that ties it to the photo's content."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from maizescan.datasets.sample import fingerprint
from maizescan.datasets.vocabulary import NO_LABELS, Labels


def content_id(photo: Path) -> str:
    """A photo's key in the store. The letter keeps a spreadsheet from reading it as a number."""
    return f"c{fingerprint(photo)}"


def is_content_id(photo_id: str) -> bool:
    return bool(re.fullmatch("c[0-9a-f]{12}", photo_id))


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    photo_id: str  # its `content_id`; a survey has other ids for photos that it could not read
    path: Path  # where it was last seen
    labels: Labels = ()  # what this photo shows, the main one first; or `UNSURE` or `LEAVE_OUT` alone
    plant_labels: Labels = ()  # what its plant has, perhaps on another leaf: counted in a survey, never taught
    severity_percent: float | None = None
    group: str = ""  # the same for all photos of a plant
    random_sample: bool = False
    model_answer: str = ""  # at the time: a label, or the status if there was none
    model_confidence: float | None = None
    model: str = ""
    time: datetime | None = None  # the store fills in this and `size`
    size: int | None = None  # bytes, by which a moved photo is found cheaply
    from_input: str = ""  # its `wording` when a survey copied it from an input
    other_cells: Mapping[str, str] = field(default_factory=dict)  # in columns that a person added

    @property
    def shown(self) -> Labels:
        """What a model may be taught, or scored on."""
        return tuple(label for label in self.labels if label not in NO_LABELS)

    @property
    def wording(self) -> str:
        plant = self.plant_labels and f"plant: {'|'.join(self.plant_labels)}"
        severity = self.severity_percent is not None and f"severity: {self.severity_percent:g}"
        return " / ".join(part for part in ("|".join(self.labels), plant, severity) if part)

    @property
    def follows_input(self) -> bool:
        """Whether it is only a copy of what a survey's input says. One that a person has changed since is theirs."""
        return bool(self.from_input) and self.from_input == self.wording
