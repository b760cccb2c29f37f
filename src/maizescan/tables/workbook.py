"""The cells of an Excel or OpenDocument workbook, as the text that a CSV file would hold."""

import re
import zipfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import IO

from maizescan.errors import MaizescanError, first_line
from maizescan.tables.dates import SERIAL_ZERO

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})
MAX_CELLS = 10_000_000  # in the rectangle from A1 to the last cell in use

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>\s*<[^/]')


def worksheets(path: Path, max_bytes: int) -> Iterator[tuple[str, list[list[str]]]]:
    """The title and rows of each visible worksheet. A cell that is merged over rows counts in each."""
    import python_calamine as calamine  # Of the `report` extra, which CSV files do not need.

    has_merged_cells = path.suffix.lower() != ".ods"  # The library cannot list them there.
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > max_bytes:
                    raise MaizescanError(f"{path} unpacks to more than the limit of {max_bytes // 10**6} MB.")
                for name in archive.namelist():
                    if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                        with archive.open(name) as member:
                            _refuse_far_cells(path, member)
        with path.open("rb") as file, calamine.load_workbook(file) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ != calamine.SheetTypeEnum.WorkSheet or about.visible != calamine.SheetVisibleEnum.Visible:
                    continue
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=has_merged_cells)
                if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_CELLS:
                    raise MaizescanError(f"{path}: '{about.name}' spans more than the limit of {MAX_CELLS:,} cells.")
                rows = [[_as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
                for first, last in sheet.merged_cell_ranges if has_merged_cells else []:
                    _fill_down(rows, first, last[0])
                yield about.name, rows
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise MaizescanError(f"{path} cannot be read as a workbook: {first_line(error)}.") from None


def serial_zero(path: Path) -> date:
    """Workbooks from older Macs count days from 1904. The library allows for that only in cells shown as dates."""
    if zipfile.is_zipfile(path):
        book = zipfile.Path(path, "xl/workbook.xml")
        if book.exists() and re.search(rb'\bdate1904="(?:1|true)"', book.read_bytes()):
            return date(1904, 1, 1)
    return SERIAL_ZERO


def _refuse_far_cells(path: Path, worksheet: IO[bytes]) -> None:
    """Before the library reads it, since that takes memory for every empty cell on the way to a stray one."""
    height = width = 0
    tail = b""
    while chunk := worksheet.read(2**20):
        for letters, digits in _FILLED_CELL.findall(tail + chunk):
            row, column = int(digits), 0
            for letter in letters:
                column = column * 26 + letter - ord("A") + 1
            height, width = max(height, row), max(width, column)
            if height * width > MAX_CELLS:
                raise MaizescanError(
                    f"{path}: with cell {letters.decode()}{row}, a worksheet spans more than the limit of "
                    f"{MAX_CELLS:,} cells. If that cell is a stray one, delete it."
                )
        tail = chunk[-200:]


def _as_text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _fill_down(rows: list[list[str]], first: tuple[int, int], last_row: int) -> None:
    """People merge a plot's cell over the rows of its photos."""
    top, column = first
    for row in rows[top + 1 : last_row + 1]:
        if column < len(row):
            row[column] = rows[top][column]
