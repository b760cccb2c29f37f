"""A trial's plots as they lie in the field, each shaded by its value."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from natsort import natsorted

from maizescan.survey.inputs.observation import FieldId, PlotId
from maizescan.survey.result import Survey
from maizescan.tables.columns import column_key

MOST_PLOTS = 3000
MOST_ACROSS = 8  # with more, a map that is wider than long is turned, so that names fit
WIDEST_GAP = 10  # between two numbered rows, that is drawn as empty ones
SHADES = ((251, 246, 224), (245, 190, 105), (200, 88, 30), (94, 28, 12))

# What field books call the two directions. Where a book has ranges and rows, ranges run down and rows across.
_NAMES = {
    "row": ("row", "row_no", "row_number", "field_row", "y", "positionCoordinateY"),
    "column": (
        "column",
        "col",
        "col_no",
        "col_number",
        "column_no",
        "column_number",
        "field_column",
        "x",
        "positionCoordinateX",
    ),
    "range": ("range", "range_no", "range_number"),
}
_DIRECTIONS = {column_key(name): ours for ours, names in _NAMES.items() for name in names}
_AXES = (("row", "column"), ("range", "row"), ("range", "column"))

Places = Mapping[PlotId, tuple[str, str]]


class Cell(NamedTuple):
    plot: PlotId
    value: float | None
    colour: str
    is_dark: bool


class PlotMap(NamedTuple):
    down: str  # what the rows of the map are
    across: str  # none if the plots' places are not known
    columns: list[str]
    rows: dict[str, list[Cell | None]]
    largest: float
    unplaced: int


def plot_map(survey: Survey, field: FieldId | None, values: Mapping[PlotId, float]) -> PlotMap | None:
    """By the field book's rows and columns, or else with a line for each block."""
    carried = {each.plot_id: each.carried for photo in survey.photos if (each := photo.observation).field_id == field}
    cells = {
        plot: {ours: cell for name, cell in pairs if (ours := _DIRECTIONS.get(column_key(name)))}
        for plot, pairs in carried.items()
        if plot.plot
    }
    if not 1 < len(cells) <= MOST_PLOTS:
        return None
    down, across, places = _layout(cells)
    rows, columns = (_in_order(place[axis] for place in places.values()) for axis in (0, 1))
    if len(rows) * len(columns) > 4 * MOST_PLOTS:  # They are not rows and columns, whatever their names.
        down, across, places = "block", "", _by_block(cells)
        rows, columns = (_in_order(place[axis] for place in places.values()) for axis in (0, 1))
    plots = {place: plot for plot, place in places.items()}
    if len(columns) > max(MOST_ACROSS, len(rows)):  # Turned, not mirrored.
        down, across, rows, columns = across, down, columns, rows[::-1] if across else rows
        plots = {(column, row): plot for (row, column), plot in plots.items()}
    largest = max(values.values(), default=0)

    def cell(plot: PlotId | None) -> Cell | None:
        if plot is None:
            return None
        depth = values.get(plot, 0) / (largest or 1)
        return Cell(plot, values.get(plot), shade(depth), depth > 0.58)

    grid = {row: [cell(plots.get((row, column))) for column in columns] for row in rows}
    return PlotMap(down, across, columns, grid, largest, len(cells) - len(places))


def shade(depth: float) -> str:
    channels = (np.interp(depth, np.linspace(0, 1, len(SHADES)), levels) for levels in zip(*SHADES, strict=True))
    return "#" + bytes(map(int, channels)).hex()


def latest_values(survey: Survey, field: FieldId, condition: str) -> dict[PlotId, float]:
    """Each plot's incidence on the field's last date."""
    courses = [each for each in survey.plots if (each.plot.field_id, each.condition) == (field, condition)]
    last = max((date for course in courses for date in course.tallies if date), default=None)
    tallies = {course.plot: course.tallies.get(last) for course in courses}
    return {plot: tally.percent for plot, tally in tallies.items() if tally and tally.percent is not None}


def _layout(cells: Mapping[PlotId, Mapping[str, str]]) -> tuple[str, str, Places]:
    for down, across in _AXES:
        places = {plot: (each[down], each[across]) for plot, each in cells.items() if down in each and across in each}
        if len(places) > len(cells) / 2:
            within_blocks = {plot: (f"{plot.block} · {row}", column) for plot, (row, column) in places.items()}
            for name, layout in ((down, places), (f"block · {down}", within_blocks)):
                if len(set(layout.values())) == len(layout):  # Else one plot would hide another.
                    return name, across, layout
    return "block", "", _by_block(cells)


def _by_block(plots: Iterable[PlotId]) -> Places:
    blocks = defaultdict(list)
    for plot in natsorted(plots):
        blocks[plot.block].append(plot)
    if len(blocks) == 1:
        [everyone] = blocks.values()
        return {plot: (str(place // MOST_ACROSS), str(place % MOST_ACROSS)) for place, plot in enumerate(everyone)}
    return {plot: (block, str(place)) for block, members in blocks.items() for place, plot in enumerate(members)}


def _in_order(names: Iterable[str]) -> list[str]:
    """A numbered row with no plot keeps its place."""
    ordered: list[str] = []
    for name in natsorted(set(names)):
        if ordered and _are_numbers([ordered[-1], name]) and int(name) - int(ordered[-1]) <= WIDEST_GAP:
            ordered += map(str, range(int(ordered[-1]) + 1, int(name)))
        ordered.append(name)
    return ordered


def _are_numbers(names: Sequence[str]) -> bool:
    return all(name.isdecimal() and len(name) < 10 for name in names)
