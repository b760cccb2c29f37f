"""One photo of a survey, and what the input says about it."""

import datetime
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from maizescan.photos.exif import Position

# The user's names for things, widest first. They are text, whatever they look like.
NAMES = ("farm", "field", "replicate", "block", "plot", "variety", "visit", "stop", "plant", "growth_stage", "leaf")


def real_folder(folder: Path) -> Path:
    """Through any links. A cell may name what no file system allows, which `resolve` would raise on."""
    return folder.resolve() if os.path.isdir(folder) else folder.absolute()  # noqa: PTH112 - never raises


class FieldId(NamedTuple):
    farm: str
    field: str

    def __str__(self) -> str:
        return " / ".join(filter(None, (self.farm, self.field or "Unnamed field")))


class PlotId(NamedTuple):
    """What is followed over time. Where a field has no plots, that is the field, or each variety in it."""

    farm: str
    field: str
    block: str
    plot: str
    variety: str

    @property
    def field_id(self) -> FieldId:
        return FieldId(self.farm, self.field)


@dataclass(frozen=True, slots=True, kw_only=True)
class Observation:
    name: str  # of the photo, as the input has it
    path: Path | None  # None: there is no photo to diagnose, and `problem` says why
    source: str  # the folder or sheet
    line: int | None = None
    problem: str = ""
    farm: str = ""
    field: str = ""
    replicate: str = ""
    block: str = ""
    plot: str = ""
    plot_codes: tuple[str, ...] = ()  # the plot's other ids, by which a field book may know it
    carried: tuple[tuple[str, str], ...] = ()  # the input's other columns about the plot, and their cells
    variety: str = ""
    visit: str = ""
    stop: str = ""
    plant: str = ""
    growth_stage: str = ""
    leaf: str = ""
    date: datetime.date | None = None
    fallback_date: datetime.date | None = None  # for a photo with none in its EXIF, such as when a form was sent
    position: Position | None = None
    plot_position: Position | None = None  # from a field book, for photos that have none
    correction: str = ""
    record_id: str = ""

    @property
    def origin(self) -> str:
        """Where to look, for a message."""
        return f"{self.source}, line {self.line}" if self.line else self.name

    @property
    def field_id(self) -> FieldId:
        return FieldId(self.farm, self.field)

    @property
    def plot_id(self) -> PlotId:
        return PlotId(self.farm, self.field, self.block, self.plot, self.variety)

    @property
    def names(self) -> dict[str, str]:
        return {column: getattr(self, column) for column in NAMES}
