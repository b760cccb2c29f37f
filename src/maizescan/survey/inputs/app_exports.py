"""The phone app's exports: zips of `sheet.csv` and photos, which may overlap."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path

from maizescan.errors import MaizescanError
from maizescan.survey.formatting import counted
from maizescan.survey.inputs import archives
from maizescan.survey.inputs.archives import Packed, path_of
from maizescan.survey.inputs.columns import SHEET
from maizescan.survey.inputs.details import Reading
from maizescan.survey.inputs.observation import Observation
from maizescan.survey.inputs.sheets import NO_PHOTO
from maizescan.tables.columns import Columns
from maizescan.tables.dates import DateOrder
from maizescan.tables.read import Row, Table

FORMAT_VERSION = 1
SHEET_NAME = "sheet.csv"

_RECORD_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")  # It becomes a file name.


@dataclass(frozen=True, slots=True)
class AppRecord:
    observation: Observation
    updated: datetime
    is_zipped: bool = False
    packed: Packed | None = None  # the photo, if the zip holds it


def is_export(table: Table) -> bool:
    return table.columns.keys() >= {"format_version", "record_id", "updated", "photo"}


def records_of(table: Table, locate: Callable[[str], Path], date_order: DateOrder | None) -> list[AppRecord]:
    if not table.rows:
        raise MaizescanError(f"{table.name} has no rows below its header.")
    records = []
    for row, details in zip(table.rows, Reading(table, Columns(SHEET)).details(date_order, []), strict=True):
        name = row.cells["photo"]
        details |= {"path": locate(name)} if name else {"path": None, "problem": NO_PHOTO}
        observation = Observation(name=name, source=table.name, line=row.line, **details)
        records.append(_record(observation.origin, row, observation))
    return records


def zipped_records(
    path: Path, sheet: zipfile.ZipInfo, table: Table, photo_folder: Path, date_order: DateOrder | None
) -> list[AppRecord]:
    """`table` is that of `sheet`. The photos are to be unpacked in `photo_folder`, each named by its record."""
    with archives.opened(path) as archive:
        members = {path_of(member): Packed(path, member) for member in archive.infolist()}
    top = path_of(sheet).parent  # Zipping an unzipped export again adds a folder.
    records = [
        replace(
            record,
            observation=replace(record.observation, path=photo_folder / f"{record.observation.record_id}.jpg"),
            is_zipped=True,
            packed=members.get(top / record.observation.name.replace("\\", "/")),
        )
        for record in records_of(table, Path, date_order)
    ]
    archives.refuse_large(path, [record.packed.member for record in records if record.packed])
    return records


def newest(records: Sequence[AppRecord], notices: list[str]) -> list[AppRecord]:
    """Each record once, as it was last changed, with its photo from the newest export that has it."""
    versions = defaultdict(list)
    for record in records:
        versions[record.observation.record_id].append(record)
    if repeats := len(records) - len(versions):
        notices.append(f"The exports overlap in {counted(repeats, 'row')}. Each record counts once, as last changed.")

    def merged(same: list[AppRecord]) -> AppRecord:
        # On a tie the corrected one wins, so that the order of the files does not matter.
        same.sort(key=lambda record: (record.updated, record.observation.correction), reverse=True)
        holder = next(filter(_has_photo, same), same[0])
        return replace(holder, observation=replace(same[0].observation, path=holder.observation.path))

    return _as_whole_plants([merged(same) for same in versions.values()])


def _record(place: str, row: Row, observation: Observation) -> AppRecord:
    version, record_id, updated = (row.cells[key] for key in ("format_version", "record_id", "updated"))
    if version != str(FORMAT_VERSION):
        remedy = "Upgrade maizescan." if version.isdecimal() else "Use the export as the app wrote it."
        raise MaizescanError(f"{place}: format_version is '{version}', and not {FORMAT_VERSION}. {remedy}")
    if not _RECORD_ID.fullmatch(record_id.lower()):
        raise MaizescanError(f"{place}: '{record_id}' is not a record_id that the app writes.")
    try:
        time = datetime.fromisoformat(updated)
    except ValueError:
        raise MaizescanError(f"{place}: 'updated' is '{updated}', not a time such as 2026-06-14T09:30:00Z.") from None
    return AppRecord(replace(observation, record_id=record_id.lower()), time.replace(tzinfo=time.tzinfo or UTC))


def _as_whole_plants(records: list[AppRecord]) -> list[AppRecord]:
    """A scout corrects a plant, not a photo. And a plant whose last photo was added after midnight is still one."""

    def plant_of(each: Observation) -> object:
        return (each.visit, each.plant) if each.visit and each.plant else each.record_id

    first_days: dict[object, date] = {}
    corrections: dict[object, str] = {}
    for each in (record.observation for record in sorted(records, key=lambda record: record.updated)):
        if each.date:
            first_days[plant_of(each)] = min(each.date, first_days.get(plant_of(each), each.date))
        if each.correction:
            corrections[plant_of(each)] = each.correction

    def whole(each: Observation) -> Observation:
        return replace(each, date=first_days.get(plant_of(each)), correction=corrections.get(plant_of(each), ""))

    return [replace(record, observation=whole(record.observation)) for record in records]


def _has_photo(record: AppRecord) -> bool:
    path = record.observation.path
    return record.packed is not None if record.is_zipped else path is not None and path.is_file()
