"""A survey sheet: one row a photo."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from maizescan.datasets.manifest import MISSING, PATH_COLUMNS
from maizescan.errors import MaizescanError
from maizescan.photos.exif import Position, real_position
from maizescan.survey.inputs.observation import NAMES, Observation
from maizescan.tables.coordinates import read_degrees
from maizescan.tables.dates import DateOrder, read_dates
from maizescan.tables.read import Table

PHOTO_COLUMNS = tuple(dict.fromkeys(("photo", *PATH_COLUMNS)))

# Each column, and the other names that it goes by.
ALIASES = dict.fromkeys(NAMES, ()) | {
    "farm": ("farm_name", "farm_id"),
    "field": ("field_name", "field_id"),
    "block": ("rep", "replicate", "replication"),
    "plot": ("plot_id", "plot_no", "plot_no.", "plot_#", "plot_number"),
    "variety": ("cultivar", "hybrid", "genotype"),
    "plant": ("plant_id", "plant_no", "plant_no.", "plant_#", "plant_number"),
    "growth_stage": ("stage",),
    "date": ("datetime", "date_time", "timestamp"),
    "latitude": ("lat",),
    "longitude": ("lon", "long", "lng"),
    "correction": ("corrected_label", "correct_label", "corrected"),
}
DETAIL_COLUMNS = tuple(name for column, others in ALIASES.items() for name in (column, *others))


def columns_in(table: Table) -> dict[str, str]:
    """Each of our columns that the table has, to its key there."""
    return {column: key for column, others in ALIASES.items() if (key := table.column((column, *others)))}


def details_of(cells: Mapping[str, str], columns: Mapping[str, str]) -> dict[str, str]:
    """A row's cells by our names for them, without the empty ones. A farm or field may really be called Nan."""
    details = {}
    for column, key in columns.items():
        text = " ".join(cells[key].split())
        if text.strip("-") and (text.lower() not in MISSING or column in ("farm", "field")):
            # A program that took the column for numbers writes plot 12 as 12.0.
            details[column] = whole if (whole := text.removesuffix(".0")).isdecimal() else text
    return details


def position_of(details: Mapping[str, str], place: str) -> Position | None:
    latitude = read_degrees(details["latitude"], "latitude", place) if "latitude" in details else None
    longitude = read_degrees(details["longitude"], "longitude", place) if "longitude" in details else None
    return None if latitude is None or longitude is None else real_position(latitude, longitude)


def read_rows(
    source: str, table: Table, locate: Callable[[str], Path], date_order: DateOrder | None
) -> list[Observation]:
    """One observation for each row, in order."""
    if not table.rows:
        raise MaizescanError(f"{source} has no rows below its header.")
    photo_column = table.column(PHOTO_COLUMNS) or ""
    columns = columns_in(table)
    rows = [(row, details_of(row.cells, columns)) for row in table.rows]
    first_lines: dict[str, str] = {}
    for row, details in rows:
        if "date" in details:
            first_lines.setdefault(details["date"], f"{source}, line {row.line}")
    dates = read_dates(first_lines, date_order)

    observations = []
    for row, details in rows:
        name = row.cells[photo_column]
        texts: dict[str, Any] = {column: details[column] for column in (*NAMES, "correction") if column in details}
        observations.append(
            Observation(
                name=name,
                path=locate(name) if name else None,
                source=source,
                line=row.line,
                problem="" if name else "The row names no photo.",
                date=dates.get(details.get("date", "")),
                position=position_of(details, f"{source}, line {row.line}"),
                **texts,
            )
        )
    return observations


def unused_columns(table: Table) -> list[str]:
    """A misspelt `plant` or `correction` would otherwise change the figures in silence."""
    used = {table.column(PHOTO_COLUMNS), *columns_in(table).values()}
    return [name for key, name in table.columns.items() if key not in used]
