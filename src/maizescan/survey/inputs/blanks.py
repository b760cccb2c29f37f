"""Blank cells in a typed sheet. People write a field's or plot's name on its first row alone."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from maizescan.errors import MaizescanError, some_of
from maizescan.tables.read import Table, name_key

DATE_ABOVE = "date_above"

_NESTED = ("farm", "field", "replicate", "block", "plot", "variety", "stop", "plant")  # widest first
_DITTO = ('"', "''", "\u201d", "\u3003", "ditto")
_Rows = Sequence[dict[str, str]]


def fill_down(table: Table, keys: Mapping[str, str], rows: _Rows, notices: list[str]) -> None:
    """`rows` are the filled cells of the table's rows, by our names. A column that has `NA` in it is left as it is."""
    for upper, row in pairwise(rows):
        row |= {column: upper[column] for column, text in row.items() if text in _DITTO and column in upper}
    columns = [
        column
        for column in (*_NESTED, "visit", "date")
        if _is_on_first_rows(rows, column)
        and all(column in row or not written.cells[keys[column]] for row, written in zip(rows, table.rows, strict=True))
    ]
    filled: dict[str, None] = {}
    above: dict[str, str] = {}
    for row in rows:
        continues = False
        for depth, column in enumerate(_NESTED):
            if column not in row and column in above and column in columns:
                row[column] = above[column]
                filled[column], continues = None, True
            if row.get(column) != above.get(column):  # A new field does not go on with the last one's plot.
                above = {other: text for other, text in above.items() if other not in _NESTED[depth:]}
            if column in row:
                above[column] = row[column]
        for column in {"visit", "date"}.intersection(columns):
            if column in row:
                above[column] = row[column]
            elif row:
                # Where only the date is blank, the photo's own date is better than the one above.
                row[DATE_ABOVE if column == "date" and not continues else column] = above[column]
                filled[column] = None
    if filled:
        notices.append(f"{Path(table.name).name}: blank cells under {some_of(filled)} were read as the cell above.")
    _refuse_merging(table, rows)


def _is_on_first_rows(rows: _Rows, column: str) -> bool:
    """It starts with a name, never repeats one on the next row, and has blanks below at least half of its names."""
    cells = [row.get(column) for row in rows]
    if not (cells and cells[0]) or any(one and one == other for one, other in pairwise(cells)):
        return False
    followed = sum(bool(one and not other) for one, other in pairwise(cells))
    # Plant 1 and blanks are one numbered plant, and others that are not.
    return followed >= max(sum(map(bool, cells)) / 2, 2 if column == "plant" else 1)


def _refuse_merging(table: Table, rows: _Rows) -> None:
    """Plant 2 below North and plant 2 below South, both with a blank field, must not become one plant."""
    for depth, column in enumerate(_NESTED[:-1]):
        if not any(column in row for row in rows):
            continue
        first: dict[object, tuple[str, int]] = {}
        above = ""
        for row, written in zip(rows, table.rows, strict=True):
            above = row.get(column, above)
            if column in row or not any(inner in row for inner in _NESTED[depth + 1 :]):
                continue
            if "plot" in row and column in ("replicate", "block", "variety"):  # Its other rows or a book settle these.
                continue
            name, line = first.setdefault(tuple(map(row.get, (*_NESTED, "visit", "date"))), (above, written.line))
            if name and name_key(name) != name_key(above):
                raise MaizescanError(
                    f"{table.name}, line {written.line}: the {column} is blank, as on line {line}, and the two rows "
                    f"would count as one although they are below '{above}' and '{name}'. Fill in the {column}."
                )
