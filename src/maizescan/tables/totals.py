"""Rows that sum up a sheet, such as `Total` at its foot. They name no photo and no plot."""

import re
from collections.abc import Callable, Collection, Sequence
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


def without_totals(
    table: Table, keys: Sequence[str], tell: Callable[[str], object], real_lines: Collection[int] = ()
) -> Table:
    """`keys` are the columns that name a row's photo or plot. The user is told of each row that is left out."""
    totals = {row.line for row in table.rows if _is_label_and_figures(row, keys) and row.line not in real_lines}
    rows = [row for row in table.rows if row.line not in totals]
    # In another column the word may name a field or a treatment, so there it counts only below the last real row.
    end = len(rows)
    while end and (last := rows[end - 1]).line not in real_lines:
        if _filled(last, keys) and not _is_count(last, rows[: end - 1], keys):
            break
        end -= 1
    totals |= {
        row.line
        for row in rows[end:]
        if _filled(row, keys) or (_is_label_and_figures(row, list(row.cells)) and _has_new_label(row, rows[:end]))
    }
    if not totals:
        return table
    tell(f"{Path(table.name).name}: these lines hold totals or means, and were left out: {some_of(sorted(totals))}.")
    return replace(table, rows=[row for row in rows if row.line not in totals])


def _filled(row: Row, keys: Sequence[str]) -> list[str]:
    return [row.cells[key] for key in keys if not is_missing(row.cells[key].strip("-"))]


def _is_label_and_figures(row: Row, keys: Sequence[str]) -> bool:
    words = [cell for cell in _filled(row, keys) if not _FIGURE.fullmatch(cell)]
    return bool(words) and all(map(_LABEL.fullmatch, words))


def _has_new_label(row: Row, above: Sequence[Row]) -> bool:
    """One that a row above has too is a name: Jumla and Soma are also places."""
    labels = [key for key, cell in row.cells.items() if _LABEL.fullmatch(cell)]
    return bool(labels) and not any(each.cells[key] == row.cells[key] for each in above for key in labels)


def _is_count(row: Row, above: Sequence[Row], keys: Sequence[str]) -> bool:
    """Whether it has a number in place of a photo or plot, beside a label."""
    cells = _filled(row, keys)
    if not (all(map(_FIGURE.fullmatch, cells)) and _has_new_label(row, above)):
        return False
    names = [name for each in above for name in _filled(each, keys)]
    if not any(map(_FIGURE.fullmatch, names)):
        return bool(names)
    # Where plots or photos go by numbers, only the number of those above, with no other word, is surely a count.
    return cells[0] == str(len(names)) and _is_label_and_figures(row, list(row.cells))
