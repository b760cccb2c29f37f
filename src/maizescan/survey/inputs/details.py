"""What each row of a sheet or field book says, in our words."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from maizescan.errors import some_of
from maizescan.photos.exif import Position, real_position
from maizescan.survey.inputs import blanks, forms
from maizescan.survey.inputs.columns import ENTRY_NUMBERS, FACTOR_NAMES
from maizescan.survey.inputs.observation import NAMES
from maizescan.tables.cells import is_formula_error, is_missing
from maizescan.tables.columns import Columns, column_key, endings
from maizescan.tables.coordinates import pair_in, read_degrees
from maizescan.tables.dates import DateOrder, read_dates
from maizescan.tables.read import Table

Details = dict[str, Any]  # keywords for an `Observation`

_OTHER_DATE = re.compile("planting|sow|harvest|birth|spray")
_WHOLE = re.compile(r"(\d+)[.,]00?")
_DATES = {"date": "date", "sent": "fallback_date", blanks.DATE_ABOVE: "fallback_date"}
_POSITION = ("latitude", "longitude", "position")
_PLOT = ("farm", "field", "replicate", "block", "plot")


def details_of(cells: Mapping[str, str], columns: Mapping[str, str]) -> dict[str, str]:
    """A row's cells by our names for them, without the empty ones. A farm or field may really be called Nan."""
    details = {}
    for column, key in columns.items():
        text = " ".join(cells[key].split())
        if text.strip("-") and not (is_formula_error if column in ("farm", "field") else is_missing)(text):
            # A program that took the column for numbers writes plot 12 as 12.0.
            details[column] = whole[1] if (whole := _WHOLE.fullmatch(text)) else text
    return details


class Reading:
    """How one table is read: which of its columns is which of ours, and which are left."""

    def __init__(self, table: Table, columns: Columns, photo_keys: Collection[str] = ()) -> None:
        self.table = table
        self._columns = columns
        self._grouped = forms.has_groups(table)
        self._photo_keys = photo_keys
        names = {ours: others for ours, others in columns.others.items() if ours != "photo"}
        self.keys = Columns(names, columns.chosen).match(table, grouped=self._grouped, fits=self._fits)
        self._settle_position()
        self._settle_variety()
        self._settle_plot()
        used = {*self.keys.values(), *photo_keys}
        left = (key for key in table.columns if key not in used and not forms.is_bookkeeping(table, key))
        self.others = [key for key in left if self._cells(key)]

    def details(self, date_order: DateOrder | None, notices: list[str], *, typed: bool = False) -> list[Details]:
        """One for each row. In a sheet that a person `typed`, a blank cell may stand for the one above it."""
        table = self.table
        places = [f"{table.name}, line {row.line}" for row in table.rows]
        texts = [details_of(row.cells, self.keys) for row in table.rows]
        if typed:
            blanks.fill_down(table, self.keys, texts, notices)
        rows: list[Details] = [{ours: row[ours] for ours in (*NAMES, "correction") if ours in row} for row in texts]

        first_places: dict[str, str] = {}
        for text, place in zip(texts, places, strict=True):
            for cell in filter(None, map(text.get, _DATES)):
                first_places.setdefault(cell, place)
        dates = read_dates(first_places, date_order, table.serial_zero)
        for row, text in zip(rows, texts, strict=True):
            row |= {ours: dates[text[source]] for source, ours in _DATES.items() if source in text}

        for row, position in zip(rows, self._positions(texts, places, notices), strict=True):
            if position:
                row["position"] = position
        codes = [key for key in self._candidates("plot") if key != self.keys.get("plot")]
        for row, written in zip(rows, table.rows, strict=True):
            if found := tuple(details_of(written.cells, {key: key for key in codes}).values()):
                row["plot_codes"] = found
        return rows

    def plot_attributes(self, rows: Sequence[Details]) -> list[str]:
        """The keys of the other columns that have at most one value in each plot."""
        if "plot" not in self.keys:
            return []

        def describes_plots(key: str) -> bool:
            values = defaultdict(set)
            for row, written in zip(rows, self.table.rows, strict=True):
                if not is_missing(written.cells[key]):
                    values[tuple(map(row.get, _PLOT))].add(written.cells[key])
            return {len(each) for each in values.values()} == {1}

        return list(filter(describes_plots, self.others))

    def carry(self, rows: Sequence[Details], keys: Sequence[str]) -> None:
        names = {key: self.table.label(key) for key in keys}
        for row, written in zip(rows, self.table.rows, strict=True):
            cells = written.cells
            row["carried"] = tuple((name, cells[key]) for key, name in names.items() if not is_missing(cells[key]))

    def renamings(self) -> list[str]:
        """A notice of each column that was taken under another name than ours, so that a wrong guess shows."""
        renamed = [
            f"'{self.table.columns[key]}' as the {ours}"
            for ours, key in self.keys.items()
            if ours not in (*_POSITION, "sent", *self._columns.chosen)
            and not any(ending.startswith(column_key(ours)) for ending in endings(self.table.columns[key]))
        ]
        name = Path(self.table.name).name
        return [f"{name}: read {some_of(renamed, limit=20)}. --column can choose others."] if renamed else []

    def _candidates(self, ours: str) -> list[str]:
        return self._columns.candidates(self.table, ours, grouped=self._grouped)

    def _cells(self, *keys: str) -> set[tuple[str, ...]]:
        """The different rows of those columns, where the last is filled."""
        rows = (tuple(row.cells[key] for key in keys) for row in self.table.rows)
        return {row for row in rows if not is_missing(row[-1])}

    def _fits(self, ours: str, key: str) -> bool:
        if key in self._photo_keys or key.startswith(forms.TRAIT):
            return False
        if ours == "date":
            return not _OTHER_DATE.search(key)
        if ours in ("field", "position"):  # `location` may be either.
            return any(pair_in(cell) for (cell,) in self._cells(key)) == (ours == "position")
        # A form can note where it was opened, besides asking for the plant's position.
        return not (ours in _POSITION and "start_geopoint" in key and len(self._candidates(ours)) > 1)

    def _settle_position(self) -> None:
        if self._columns.chosen_in(self.table, "position"):
            self.keys.pop("latitude", None)
            self.keys.pop("longitude", None)

    def _settle_variety(self) -> None:
        """An entry's number gives way to its name, if `treatment` or `line` has one name for each entry."""
        entry = self.keys.get("variety", "")
        if column_key(entry) in map(column_key, ENTRY_NUMBERS):
            for key in self._candidates("variety"):
                sizes = {len(self._cells(*keys)) for keys in ([entry], [key], [entry, key])}
                if column_key(key) in map(column_key, FACTOR_NAMES) and len(sizes) == 1:
                    self.keys["variety"] = key
                    return

    def _settle_plot(self) -> None:
        """Where the plots of two trials share their numbers, their ids tell them apart."""
        if "plot" not in self.keys or "plant" in self.keys:
            return
        within = [self.keys[ours] for ours in _PLOT if ours in self.keys]
        for key in self._candidates("plot"):
            if key != "unique_id" and len(self._cells(*within, key)) > len(self._cells(*within)):
                self.keys["plot"] = key
                return

    def _positions(
        self, rows: Sequence[Mapping[str, str]], places: Sequence[str], notices: list[str]
    ) -> list[Position | None]:
        pairs = [None if "latitude" in row else pair_in(row.get("position", "")) for row in rows]
        if unread := [
            written.line
            for row, pair, written in zip(rows, pairs, self.table.rows, strict=True)
            if "position" in row and not (pair or "latitude" in row)
        ]:
            notices.append(
                f"{Path(self.table.name).name}: the position on these lines is not written like -0.31 36.08, "
                f"and was not used: {some_of(unread)}."
            )
        longitude_first = self._has_longitude_first(list(filter(None, pairs)), notices)
        positions = []
        for row, pair, place in zip(rows, pairs, places, strict=True):
            texts = (pair[::-1] if longitude_first else pair) if pair else (row.get("latitude"), row.get("longitude"))
            latitude = read_degrees(texts[0], "latitude", place) if texts[0] else None
            longitude = read_degrees(texts[1], "longitude", place) if texts[1] else None
            positions.append(None if latitude is None or longitude is None else real_position(latitude, longitude))
        return positions

    def _has_longitude_first(self, pairs: Sequence[tuple[str, str]], notices: list[str]) -> bool:
        """Field Book writes it first since its version 5.5, and second before. Its exports name no version."""
        key = self.keys.get("position", "")
        by_field_book = key == "geo_coordinates" or forms.is_field_book_database(self.table)
        if not (pairs and by_field_book) or self._columns.chosen_in(self.table, "position"):
            return False
        try:
            first, second = (
                max(abs(float(angle.replace(",", "."))) for angle in each) for each in zip(*pairs, strict=True)
            )
        except ValueError:  # Someone has typed them, with N, S, E and W.
            return False
        if max(first, second) <= 90:
            name = self.table.columns[key]
            notices.append(
                f"{Path(self.table.name).name}: '{name}' is read as longitude;latitude, as Field Book writes it since "
                f"version 5.5. If the latitude is first, add --column position={name}."
            )
        return second <= 90
