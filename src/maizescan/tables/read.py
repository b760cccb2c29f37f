"""Read a sheet as people save it: CSV with any usual separator or a workbook, a title above, empty rows."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from maizescan.errors import MaizescanError, some_of
from maizescan.tables.workbook import WORKBOOK_SUFFIXES, worksheets
from maizescan.tables.write import unguarded

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
MAX_BYTES = 500_000_000

NumberedCells = tuple[int, list[str]]  # a row that is not empty, after the line on which it starts


def name_key(name: str) -> str:
    """What stays the same when a name is typed again: `Gray leaf-spot` matches `gray_leaf_spot`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by the `name_key` of the column


@dataclass(frozen=True)
class Table:
    columns: dict[str, str]  # `name_key` to the name as written
    rows: list[Row]

    def column(self, names: Collection[str]) -> str | None:
        """The first of `names` that is a column here."""
        return next((name for name in names if name in self.columns), None)


class _Header(NamedTuple):
    fit: tuple[int, int]  # known columns, then all columns
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Wanted:
    """Of the rows that name one of `key_columns`, the header is the one that names most known columns."""

    key_columns: Collection[str]
    other_columns: Collection[str] = ()
    key_alone: bool = False  # whether a key column is enough for a table

    def header(self, lines: Iterable[NumberedCells]) -> _Header | None:
        candidates = []
        for line, cells in islice(lines, HEADER_WITHIN_ROWS):
            keys = [name_key(cell) for cell in cells if cell]
            if (len(keys) > 1 or self.key_alone) and any(key in self.key_columns for key in keys):
                known = len({key for key in keys if key in self.key_columns or key in self.other_columns})
                candidates.append(_Header((known, len(keys)), line, cells))
        return max(candidates, key=lambda header: header.fit, default=None)

    def not_in(self, name: str) -> MaizescanError:
        needs = "a column" if self.key_alone else "two or more columns, one of them"
        return MaizescanError(
            f"{name}: found no header row. It needs {needs} named {some_of(self.key_columns, limit=4)}."
        )


def read_table(
    path: Path, key_columns: Collection[str], other_columns: Collection[str] = (), *, key_alone: bool = False
) -> Table:
    """A CSV file or a workbook. `Wanted` says how its header is found."""
    wanted = Wanted(key_columns, other_columns, key_alone)
    refuse_large(str(path), path.stat().st_size)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _read_workbook(path, wanted)
    return parse_csv(str(path), path.read_bytes(), wanted)


def refuse_large(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise MaizescanError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB for a sheet.")


def parse_csv(name: str, content: bytes, wanted: Wanted) -> Table:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise MaizescanError(f"{name} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    headers = {
        separator: header
        for separator in SEPARATORS
        if (header := wanted.header(_csv_lines(name, text, separator, strict=False)))
    }
    if not headers:
        raise wanted.not_in(name)
    separator = max(headers, key=lambda separator: headers[separator].fit)
    return _table(name, headers[separator], _csv_lines(name, text, separator, strict=True))


def _read_workbook(path: Path, wanted: Wanted) -> Table:
    tables = {}
    for title, rows in worksheets(path, MAX_BYTES):
        lines = [(line, cells) for line, row in enumerate(rows, 1) if any(cells := _cleaned(row))]
        if header := wanted.header(lines):
            tables[title] = (header, lines)
    if not tables:
        raise wanted.not_in(str(path))
    if len(tables) > 1:  # Reading one would drop the others in silence.
        raise MaizescanError(
            f"{path} has such a table in several worksheets: {some_of(tables)}. "
            "Save each that you need as a file of its own, or hide the others."
        )
    return _table(str(path), *tables.popitem()[1])


def _cleaned(cells: Iterable[str]) -> list[str]:
    return [unguarded(cell).strip() for cell in cells]


def _csv_lines(name: str, text: str, separator: str, *, strict: bool) -> Iterator[NumberedCells]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for parsed in reader:
            if any(cells := _cleaned(parsed)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise MaizescanError(f"{name}, line {line}: a quotation mark is out of place ({error}).") from None


def _table(name: str, header: _Header, lines: Iterable[NumberedCells]) -> Table:
    keys = [name_key(cell) for cell in header.cells]
    if twice := [key for key, count in Counter(keys).items() if key and count > 1]:
        raise MaizescanError(f"{name}, line {header.line}: more than one column is named {some_of(twice)}.")
    rows = []
    for line, cells in lines:
        if line <= header.line or cells == header.cells:  # Joined files repeat their header.
            continue
        if any(cells[len(keys) :]):
            raise MaizescanError(
                f"{name}, line {line}: {len(cells)} cells under {len(keys)} columns. "
                "Put quotation marks around a cell that contains the separator."
            )
        cells += [""] * (len(keys) - len(cells))
        rows.append(Row(line, {key: cell for key, cell in zip(keys, cells, strict=False) if key}))
    return Table({key: cell for key, cell in zip(keys, header.cells, strict=True) if key}, rows)
