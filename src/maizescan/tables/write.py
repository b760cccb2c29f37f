"""Write CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from maizescan.files import replacing

# Without the byte order mark, Excel misreads every letter outside ASCII.
SPREADSHEET_ENCODING = "utf-8-sig"

# Apostrophes that were already there are guarded too, so that reading back is exact.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def guarded(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


class CsvWriter:
    """Writes the header at once, then a row at a time. Open `stream` with `newline=""`."""

    def __init__(self, stream: TextIO, columns: Sequence[str], *, header: bool = True) -> None:
        self._writer = csv.writer(stream)
        self._columns = columns
        if header:
            self._writer.writerow(map(guarded, columns))

    def write(self, row: Mapping[str, object]) -> None:
        self._writer.writerow([cell and guarded(cell) for cell in map(row.get, self._columns)])


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    with (
        replacing(path) as draft,
        draft.open("w", encoding=SPREADSHEET_ENCODING, errors="backslashreplace", newline="") as stream,
    ):
        writer = CsvWriter(stream, columns)
        for row in rows:
            writer.write(row)
