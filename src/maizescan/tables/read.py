"""Read a sheet as people save it: CSV with any usual separator or a workbook, a title above, empty rows."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from maizescan.errors import MaizescanError, some_of
from maizescan.tables.dates import SERIAL_ZERO
from maizescan.tables.workbook import WORKBOOK_SUFFIXES, serial_zero, worksheets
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
    columns: dict[str, str]  # `name_key` to the name as written; the second column of a name has the key `name 2`
    rows: list[Row]
    name: str = ""  # where it is, for messages
    title: str = ""  # of its worksheet or file
    serial_zero: date = SERIAL_ZERO  # the day from which its dates count, where they are plain numbers

    def column(self, names: Collection[str]) -> str | None:
        """The first of `names` that is a column here."""
        return next((name for name in names if name in self.columns), None)

    def label(self, key: str) -> str:
        """The column's name, numbered if it is not the first of that name."""
        name = self.columns[key]
        return name + key.removeprefix(name_key(name)) if key.startswith(f"{name_key(name)} ") else name

    def refuse_repeated(self, keys: Collection[str]) -> None:
        if twice := [key for key in keys if f"{key} 2" in self.columns]:
            raise MaizescanError(f"{self.name}: more than one column is named {some_of(twice)}.")


class _Header(NamedTuple):
    fit: tuple[bool, int, int]  # whether it has a key column, its known columns, all its columns
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Wanted:
    """Of the rows that name one of `key_columns`, the header is the one that names most known columns."""

    key_columns: Collection[str]
    other_columns: Collection[str] = ()
    key_alone: bool = False  # whether a key column is enough for a table
    hints: Collection[str] = ()  # these mark the header if no row names a key column
    meaning: Callable[[str], str] = name_key  # from a cell to the column that it names

    def header(self, lines: Iterable[NumberedCells]) -> _Header | None:
        candidates = []
        for line, cells in islice(lines, HEADER_WITHIN_ROWS):
            keys = [self.meaning(cell) for cell in cells if cell]
            has_key = any(key in self.key_columns for key in keys)
            if (has_key or any(key in self.hints for key in keys)) and (len(keys) > 1 or (has_key and self.key_alone)):
                known = len({key for key in keys if key in self.key_columns or key in self.other_columns})
                candidates.append(_Header((has_key, known, len(keys)), line, cells))
        return max(candidates, key=lambda header: header.fit, default=None)

    def not_in(self, name: str) -> MaizescanError:
        needs = "a column" if self.key_alone else "two or more columns, one of them"
        key = next(iter(self.key_columns))
        hint = f" Rename it or, in a survey, add --column {key}=NAME." if key in ("photo", "plot") else ""
        return NoHeaderError(f"{name}: found no header row. It needs {needs} named '{key}'.{hint}")


class NoHeaderError(MaizescanError):
    """The file is not the kind of table that was wanted."""


def read_table(
    path: Path, key_columns: Collection[str], other_columns: Collection[str] = (), *, key_alone: bool = False
) -> Table:
    """The one table of a file whose columns have fixed names. With no `other_columns`, any column may matter."""
    table = only_table(path, read_tables(path, Wanted(key_columns, other_columns, key_alone)))
    table.refuse_repeated([*key_columns, *other_columns] if other_columns else table.columns)
    return table


def read_tables(path: Path, wanted: Wanted) -> list[Table]:
    """That of a CSV file, or those of a workbook's visible worksheets. There is at least one."""
    refuse_large(str(path), path.stat().st_size)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _read_workbook(path, wanted)
    return [parse_csv(str(path), path.read_bytes(), wanted)]


def only_table(path: Path | str, tables: Sequence[Table]) -> Table:
    if len(tables) > 1:  # Reading one would drop the others in silence.
        raise MaizescanError(
            f"{path} has such a table in several worksheets: {some_of(table.title for table in tables)}. "
            "Save each that you need as a file of its own, or hide the others."
        )
    return tables[0]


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


def _read_workbook(path: Path, wanted: Wanted) -> list[Table]:
    found = {}
    for title, rows in worksheets(path, MAX_BYTES):
        lines = [(line, cells) for line, row in enumerate(rows, 1) if any(cells := _cleaned(row))]
        if header := wanted.header(lines):
            found[title] = (header, lines)
    if not found:
        raise wanted.not_in(str(path))
    zero = serial_zero(path)
    return [
        replace(_table(f"{path} ({title})" if len(found) > 1 else str(path), *each), title=title, serial_zero=zero)
        for title, each in found.items()
    ]


def _cleaned(cells: Iterable[str]) -> list[str]:
    return [(unguarded(cell) if "'" in cell else cell).strip() for cell in cells]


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
    keys = []
    counts: Counter[str] = Counter()
    for key in map(name_key, header.cells):
        counts[key] += 1
        keys.append(f"{key} {counts[key]}" if key and counts[key] > 1 else key)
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
    columns = {key: cell for key, cell in zip(keys, header.cells, strict=True) if key}
    return Table(columns, rows, name, Path(name).stem)
