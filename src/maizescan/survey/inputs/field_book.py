"""A field book: one row a plot, with its replicate, block, variety and place."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from maizescan.errors import MaizescanError, some_of
from maizescan.survey.inputs.columns import BOOK, PLACE_NAMES, ColumnChoices
from maizescan.survey.inputs.details import Reading
from maizescan.survey.inputs.names import number_key
from maizescan.survey.inputs.observation import Observation
from maizescan.tables.columns import column_key
from maizescan.tables.read import Table, name_key, only_table, read_tables
from maizescan.tables.totals import without_totals

_DESCRIBED = ("farm", "field", "replicate", "block", "plot", "variety")


class FieldBook:
    def __init__(self, path: Path, choices: ColumnChoices, photos: Sequence[Observation], notices: list[str]) -> None:
        self._path = path
        self._notices = notices
        wanted = choices.among(BOOK).wanted(["plot"])
        table = only_table(path, read_tables(path, wanted))
        columns = choices.for_file(BOOK, [table])
        plot_keys = columns.candidates(table, "plot")
        table = without_totals(table, plot_keys, notices.append, _lines_of(photos, table, plot_keys))
        reading = Reading(table, columns)
        if "plot" not in reading.keys:
            raise wanted.not_in(str(path))
        key = reading.keys.get("field", "")
        fields = {each.field for each in photos if each.field}
        if fields and column_key(key) in map(column_key, PLACE_NAMES) and "field" not in choices.chosen:
            places = {name_key(row.cells[key]) for row in table.rows} - {""}
            if len(places) == 1 and places.isdisjoint(map(name_key, fields)):  # Then it is the station.
                reading.others.append(reading.keys.pop("field"))
        rows = reading.details(None, notices, typed=True)
        reading.carry(rows, reading.others)
        notices += reading.renamings()
        if "variety" not in reading.keys and reading.others:
            notices.append(
                f"{path.name} has no column of varieties. If it is one of "
                f"{some_of(table.columns[key] for key in reading.others)}, add --column variety=NAME."
            )

        entries: dict[object, Observation] = {}
        for row, written in zip(rows, table.rows, strict=True):
            if "plot" in row:
                entry = Observation(name=row["plot"], path=None, source=str(path), line=written.line, **row)
                entries.setdefault(_plot_of(entry), entry)
        if not entries:
            raise MaizescanError(f"{path} lists no plots.")
        self.plots = list(entries.values())
        self._by_number: defaultdict[str, list[Observation]] = defaultdict(list)
        self._by_code: defaultdict[str, list[Observation]] = defaultdict(list)
        for entry in self.plots:
            self._by_number[number_key(entry.plot)].append(entry)
            for code in set(map(number_key, entry.plot_codes)):
                self._by_code[code].append(entry)

    def joined(self, observations: Sequence[Observation]) -> list[Observation]:
        first_photos: dict[object, Observation] = {}
        for each in observations:
            if each.plot:
                first_photos.setdefault(_plot_of(each), each)
        if not first_photos:
            raise MaizescanError(
                f"{self._path} is joined on plot, and no photo has one. "
                "Add a 'plot' column, or name the plots' folders with --pattern, such as '{plot}/*'."
            )
        entries = {plot: self._entry_for(each) for plot, each in first_photos.items()}
        unknown = [first_photos[plot].plot for plot, entry in entries.items() if not entry]
        if len(unknown) == len(entries):
            raise MaizescanError(
                f"{self._path} has none of the photos' plots ({some_of(unknown, limit=3)}) in the same field and "
                f"block. It has {some_of((entry.plot for entry in self.plots), limit=3)}."
            )
        if unknown:
            self._notices.append(f"These plots are not in the field book: {some_of(unknown)}.")
        visited = {entry.line for entry in entries.values() if entry}
        if unvisited := [entry.plot for entry in self.plots if entry.line not in visited]:
            self._notices.append(f"These plots of the field book have no photos: {some_of(unvisited)}.")

        def described(each: Observation) -> Observation:
            if not (entry := entries.get(_plot_of(each))):
                return each
            names = {column: name for column in _DESCRIBED if (name := getattr(entry, column))}
            carried = tuple((dict(each.carried) | dict(entry.carried)).items())
            return replace(each, plot_position=entry.position, carried=carried, **names)

        return list(map(described, observations))

    def _entry_for(self, photo: Observation) -> Observation | None:
        """By any of the plot's ids, or else by its number. Plot 01 matches 1, unless the book has both."""
        lookups = [
            *((index, code) for code in photo.plot_codes for index in (self._by_code, self._by_number)),
            *((index, photo.plot) for index in (self._by_number, self._by_code)),
        ]
        alike = next(filter(None, (index.get(number_key(name)) for index, name in lookups)), [])
        fitting = [entry for entry in alike if _in_the_same_place(photo, entry)]
        fitting = [entry for entry in fitting if name_key(entry.plot) == name_key(photo.plot)] or fitting
        if len(fitting) > 1:
            raise MaizescanError(
                f"{self._path} has plot '{photo.plot}' of {photo.origin} on more than one line: "
                f"{some_of(entry.line for entry in fitting)}. Keep one, or give the photos' field or block too."
            )
        # The photos' sheet may have the entry's number where the book has its name as well.
        if fitting and not any(_agree(photo.variety, name) for name in (fitting[0].variety, *_entry_names(fitting[0]))):
            raise MaizescanError(
                f"Plot '{photo.plot}' is '{photo.variety}' in {photo.origin}, "
                f"and '{fitting[0].variety}' in {self._path}, line {fitting[0].line}."
            )
        return fitting[0] if fitting else None


def _lines_of(photos: Sequence[Observation], table: Table, keys: Sequence[str]) -> set[int]:
    """The first line that names each photographed plot. That is no row of totals, whatever it is called."""
    first = {number_key(row.cells[key]): row.line for row in reversed(table.rows) for key in keys}
    plots = {number_key(each.plot) for each in photos if each.plot}
    return {line for name, line in first.items() if name in plots}


def _plot_of(each: Observation) -> object:
    return (each.plot_id, each.replicate, each.plot_codes)


def _entry_names(entry: Observation) -> list[str]:
    return [cell for name, cell in entry.carried if column_key(name) in map(column_key, BOOK["variety"])]


def _in_the_same_place(photo: Observation, entry: Observation) -> bool:
    """Where each side has only one of replicate and block, they are two words for one thing."""
    if (photo.replicate and photo.block) or (entry.replicate and entry.block):
        pairs = [(photo.replicate, entry.replicate), (photo.block, entry.block)]
    else:
        pairs = [(photo.replicate or photo.block, entry.replicate or entry.block)]
    return all(_agree(*pair) for pair in [(photo.farm, entry.farm), (photo.field, entry.field), *pairs])


def _agree(ours: str, theirs: str) -> bool:
    """Wherever both say something."""
    return not (ours and theirs) or number_key(ours) == number_key(theirs)
