"""A field book: one row a plot, with its block, variety and place."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from maizescan.errors import MaizescanError, some_of
from maizescan.photos.exif import Position
from maizescan.survey.inputs.names import number_key
from maizescan.survey.inputs.observation import Observation, PlotId
from maizescan.survey.inputs.sheets import ALIASES, DETAIL_COLUMNS, columns_in, details_of, position_of
from maizescan.tables.read import name_key, read_table


@dataclass(frozen=True)
class _Entry:
    plot: PlotId
    position: Position | None
    line: int = field(compare=False)


class FieldBook:
    def __init__(self, path: Path) -> None:
        self._path = path
        table = read_table(path, ("plot", *ALIASES["plot"]), DETAIL_COLUMNS)
        columns = columns_in(table)
        self._entries: defaultdict[str, dict[PlotId, _Entry]] = defaultdict(dict)
        for row in table.rows:
            details = details_of(row.cells, columns)
            if "plot" in details:
                plot = PlotId(*(details.get(column, "") for column in PlotId._fields))
                entry = _Entry(plot, position_of(details, f"{path}, line {row.line}"), row.line)
                self._entries[number_key(plot.plot)].setdefault(plot, entry)
        if not self._entries:
            raise MaizescanError(f"{path} lists no plots.")

    @property
    def plots(self) -> list[PlotId]:
        return [plot for alike in self._entries.values() for plot in alike]

    def joined(self, observations: Sequence[Observation], notices: list[str]) -> list[Observation]:
        first_photos = {each.plot_id: each for each in reversed(observations) if each.plot}
        if not first_photos:
            raise MaizescanError(
                f"{self._path} is joined on plot, and no photo has one. "
                "Add a 'plot' column, or name the plots' folders with --pattern, such as '{plot}/*'."
            )
        entries = {plot: self._entry_for(each) for plot, each in reversed(first_photos.items())}
        unknown = [plot.plot for plot, entry in entries.items() if not entry]
        if len(unknown) == len(entries):
            raise MaizescanError(
                f"{self._path} has none of the photos' plots ({some_of(unknown, limit=3)}) in the same field and "
                f"block. It has {some_of((plot.plot for plot in self.plots), limit=3)}."
            )
        if unknown:
            notices.append(f"These plots are not in the field book: {some_of(unknown)}.")
        visited = {entry.plot for entry in entries.values() if entry}
        if unvisited := [plot.plot for plot in self.plots if plot not in visited]:
            notices.append(f"These plots of the field book have no photos: {some_of(unvisited)}.")

        def described(each: Observation) -> Observation:
            if not (entry := entries.get(each.plot_id)):
                return each
            names: dict[str, Any] = {column: name for column, name in entry.plot._asdict().items() if name}
            return replace(each, plot_position=entry.position, **names)

        return list(map(described, observations))

    def _entry_for(self, photo: Observation) -> _Entry | None:
        """Plot 01 matches 1, unless the book has both."""
        alike = self._entries.get(number_key(photo.plot), {}).values()
        fitting = [entry for entry in alike if _agree(photo.plot_id, entry.plot, ("farm", "field", "block"))]
        fitting = [entry for entry in fitting if name_key(entry.plot.plot) == name_key(photo.plot)] or fitting
        if len(fitting) > 1:
            raise MaizescanError(
                f"{self._path} has plot '{photo.plot}' of {photo.origin} on more than one line: "
                f"{some_of(entry.line for entry in fitting)}. Keep one, or give the photos' field or block too."
            )
        if fitting and not _agree(photo.plot_id, fitting[0].plot, ("variety",)):
            raise MaizescanError(
                f"Plot '{photo.plot}' is '{photo.variety}' in {photo.origin}, "
                f"and '{fitting[0].plot.variety}' in {self._path}, line {fitting[0].line}."
            )
        return fitting[0] if fitting else None


def _agree(one: PlotId, other: PlotId, columns: Sequence[str]) -> bool:
    """Wherever both say something."""
    pairs = ((getattr(one, column), getattr(other, column)) for column in columns)
    return all(number_key(ours) == number_key(theirs) for ours, theirs in pairs if ours and theirs)
