"""Rows that sum up a sheet, such as `Total` at its foot. They name no photo and no plot."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from maizescan.errors import some_of
from maizescan.tables.cells import is_missing
from maizescan.tables.read import Row, Table

# As spreadsheets and people write them, in English, Spanish, Portuguese, French, German, Swahili and Indonesian.
_WORD = (
    r"(?:sub-?)?tota(?:ls?|les|is|ux)|sum|suma|soma|somme|summe|gesamt(?:ergebnis)?|jumla|jumlah|count"
    r"|means?|average|avg|promedio|média|moyenne|mittelwert|wastani|rata-rata"
)
# `Grand total`, `Total no. of photos: 40`. A path or a file's name does not fit.
_LABEL = re.compile(rf"(?:[^\W\d_]+ )?(?:{_WORD})\.?(?: [^\W\d_]+\.?){{0,3}}(?: ?[:=](?: ?\d.*)?)?", re.IGNORECASE)
_FIGURE = re.compile(r"-?\d+(?:[., ]\d+)*(?: ?%| [^\W\d_]+)?")


def without_totals(table: Table, keys: Sequence[str], tell: Callable[[str], object]) -> Table:
    """`keys` are the columns that name a row's photo or plot. The user is told of each row that is left out."""
    totals = {row.line for row in table.rows if any(_LABEL.fullmatch(row.cells[key]) for key in keys)}
    rows = [row for row in table.rows if row.line not in totals]
    # In another column the word may name a field or a treatment, so there it counts only below the last real row.
    for index in reversed(range(len(rows))):
        names = _filled(rows[index], keys)
        if _is_label_and_figures(rows[index]) and (not names or _is_count(names[0], rows[:index], keys)):
            totals.add(rows[index].line)
        elif names:
            break
    if not totals:
        return table
    tell(f"{Path(table.name).name}: these lines hold totals or means, and were left out: {some_of(sorted(totals))}.")
    return replace(table, rows=[row for row in rows if row.line not in totals])


def _filled(row: Row, keys: Sequence[str]) -> list[str]:
    return [row.cells[key] for key in keys if not is_missing(row.cells[key].strip("-"))]


def _is_label_and_figures(row: Row) -> bool:
    cells = _filled(row, list(row.cells))
    return bool(cells and _LABEL.fullmatch(cells[0])) and all(map(_FIGURE.fullmatch, cells[1:]))


def _is_count(cell: str, above: Sequence[Row], keys: Sequence[str]) -> bool:
    """Where plots or photos go by numbers, only the number of those above is surely a count."""
    names = [name for row in above for name in _filled(row, keys)]
    return cell == str(len(names)) or (bool(names) and not any(map(_FIGURE.fullmatch, names)))
