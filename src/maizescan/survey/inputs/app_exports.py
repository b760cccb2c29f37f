"""The phone app's exports: zips of `sheet.csv` and photos, which may overlap."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from maizescan.errors import MaizescanError, some_of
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

FORMAT_VERSION = 2
SHEET_NAME = "sheet.csv"

_RECORD_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")  # It becomes a file name.


@dataclass(frozen=True, slots=True, kw_only=True)
class AppRecord:
    observation: Observation
    version: int
    updated: datetime
    plant_id: str
    renamed: datetime | None  # when its visit last was
    visit_day: date | None
    is_deleted: bool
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
        records.append(_record(row, observation))
    return _with_plant_ids(records)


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
    """Each record once, as it was last changed, with its photo from the newest export that has it.

    One that any export lists as deleted is left out, whatever the others say.
    """
    deleted = {record.observation.record_id for record in records if record.is_deleted}
    of_photos = [record for record in records if not record.is_deleted]
    versions = defaultdict(list)
    for record in _with_plants_joined(_as_last_named(of_photos)):
        versions[record.observation.record_id].append(record)
    if repeats := len(of_photos) - len(versions):
        notices.append(f"The exports overlap in {counted(repeats, 'row')}. Each record counts once, as last changed.")
    if dropped := len(deleted & versions.keys()):
        notices.append(f"Left out, since a later export lists them as deleted in the app: {counted(dropped, 'photo')}.")

    def merged(same: list[AppRecord]) -> AppRecord:
        # On a tie the corrected one wins, so that the order of the files does not matter.
        same.sort(key=lambda record: (record.updated, record.observation.correction, record.version), reverse=True)
        holder = next(filter(_has_photo, same), same[0])
        observation = replace(same[0].observation, path=holder.observation.path, problem=holder.observation.problem)
        return replace(same[0], observation=observation, is_zipped=holder.is_zipped, packed=holder.packed)

    kept = [merged(same) for record_id, same in versions.items() if record_id not in deleted]
    return _as_whole_plants(_with_namesakes_apart(kept, notices))


def _record(row: Row, observation: Observation) -> AppRecord:
    place, cells = observation.origin, row.cells
    version, record_id = cells["format_version"], cells["record_id"]
    if version not in map(str, range(1, FORMAT_VERSION + 1)):
        remedy = "Upgrade maizescan." if version.isdecimal() else "Use the export as the app wrote it."
        raise MaizescanError(f"{place}: format_version is '{version}', and not 1 or {FORMAT_VERSION}. {remedy}")
    if not _RECORD_ID.fullmatch(record_id.lower()):
        raise MaizescanError(f"{place}: '{record_id}' is not a record_id that the app writes.")
    if (deleted := cells.get("deleted", "")).lower() not in ("", "yes"):
        raise MaizescanError(f"{place}: 'deleted' is '{deleted}'. It must be empty or yes.")

    def time_in(column: str) -> datetime:
        try:
            time = datetime.fromisoformat(cells[column])
        except ValueError:
            example = "2026-06-14T09:30:00Z"
            raise MaizescanError(f"{place}: '{column}' is '{cells[column]}', not a time such as {example}.") from None
        return time.replace(tzinfo=time.tzinfo or UTC)

    is_dated_by_visit = version != "1" and cells.get("app_visit_started")
    return AppRecord(
        observation=replace(observation, record_id=record_id.lower()),
        version=int(version),
        updated=time_in("updated"),
        plant_id=cells.get("plant_id", "").lower(),
        renamed=time_in("renamed") if cells.get("renamed") else None,
        visit_day=time_in("app_visit_started").date() if is_dated_by_visit else None,
        is_deleted=bool(deleted),
    )


def _with_plant_ids(records: Sequence[AppRecord]) -> list[AppRecord]:
    """Format 1 has none. As in the app, a plant of one sheet then takes the id of its first photo."""
    firsts: dict[tuple[str, str], str] = {}

    def plant_id(each: Observation) -> str:
        return firsts.setdefault((each.visit, each.plant), each.record_id) if each.plant else each.record_id

    return [replace(record, plant_id=record.plant_id or plant_id(record.observation)) for record in records]


def _with_plants_joined(records: Sequence[AppRecord]) -> list[AppRecord]:
    """Two ids are of one plant if they share a photo, as when its first photo was deleted between two exports."""
    if not records:
        return []
    from scipy.cluster.hierarchy import DisjointSet  # Slow to import, and only the app's exports need it.

    plants = DisjointSet(record.plant_id for record in records)
    owners: dict[str, str] = {}
    for record in records:
        plants.merge(record.plant_id, owners.setdefault(record.observation.record_id, record.plant_id))
    return [replace(record, plant_id=min(plants.subset(record.plant_id))) for record in records]


def _as_last_named(records: Sequence[AppRecord]) -> list[AppRecord]:
    """A visit that was renamed has its last names in every export."""
    renamings = sorted(
        (record.renamed, record.observation.visit, record.observation.field_id) for record in records if record.renamed
    )
    names = {visit: field for _, visit, field in renamings}
    return [
        _changed(record, farm=name.farm, field=name.field) if (name := names.get(record.observation.visit)) else record
        for record in records
    ]


def _with_namesakes_apart(records: Sequence[AppRecord], notices: list[str]) -> list[AppRecord]:
    """Two phones that go on with one visit each make a plant 4. They are 4a and 4b, as in the app."""
    ids = defaultdict(set)
    for record in records:
        if record.observation.plant:
            ids[record.observation.visit, record.observation.plant].add(record.plant_id)
    names = {
        plant_id: number + ascii_lowercase[place % 26] * (1 + place // 26)
        for (_, number), namesakes in ids.items()
        for place, plant_id in enumerate(sorted(namesakes))
        if len(namesakes) > 1
    }
    if names:
        notices.append(
            "Some plants of one visit have the same number, as when two phones go on with it. "
            f"They count apart, as {some_of(sorted(set(names.values())))}."
        )
    return [
        _changed(record, plant=names[record.plant_id]) if record.plant_id in names else record for record in records
    ]


def _as_whole_plants(records: Sequence[AppRecord]) -> list[AppRecord]:
    """A plant has one date, which is its visit's where the export gives that, and one correction, the latest.

    In format 1 that covers every photo. Since then, a photo that was added after it has none, and the model's answer.
    """
    visit_days = {record.observation.visit: record.visit_day for record in records if record.visit_day}
    first_days: dict[str, date] = {}
    corrections: dict[str, str] = {}
    for record in sorted(records, key=lambda record: record.updated):
        if day := record.observation.date:
            first_days[record.plant_id] = min(day, first_days.get(record.plant_id, day))
        if record.observation.correction:
            corrections[record.plant_id] = record.observation.correction

    def whole(record: AppRecord) -> AppRecord:
        is_covered = record.version == 1 or record.observation.correction
        return _changed(
            record,
            date=visit_days.get(record.observation.visit) or first_days.get(record.plant_id),
            correction=corrections.get(record.plant_id, "") if is_covered else "",
        )

    return list(map(whole, records))


def _changed(record: AppRecord, **changes: Any) -> AppRecord:
    return replace(record, observation=replace(record.observation, **changes))


def _has_photo(record: AppRecord) -> bool:
    path = record.observation.path
    return record.packed is not None if record.is_zipped else path is not None and path.is_file()
