"""The phone app's exports: zips of `sheet.csv` and photos, which may overlap."""

import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath

from maizescan.errors import MaizescanError, first_line
from maizescan.files import replacing
from maizescan.survey.formatting import counted
from maizescan.survey.inputs.observation import Observation
from maizescan.survey.inputs.sheets import DETAIL_COLUMNS, read_rows
from maizescan.tables.dates import DateOrder
from maizescan.tables.read import Row, Table, Wanted, parse_csv

FORMAT_VERSION = 1
SHEET_NAME = "sheet.csv"
MAX_MEMBER_BYTES = 100_000_000
MAX_EXPANSION = 10  # Photos hardly compress, so a zip that unpacks to far more than its size is not an export.

_RECORD_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")  # It becomes a file name.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)  # RuntimeError: a password or an odd method.


@dataclass(frozen=True, slots=True)
class AppRecord:
    observation: Observation
    updated: datetime
    archive: Path | None = None
    member: zipfile.ZipInfo | None = None  # the photo, if the archive holds it


def is_export(table: Table) -> bool:
    return table.columns.keys() >= {"format_version", "record_id", "updated"}


def may_be_export(path: Path) -> bool:
    """A damaged zip may be one, and must get its message."""
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(_sheets_in(archive))
    except _DAMAGE:
        return True


def records_of(source: str, table: Table, observations: Sequence[Observation]) -> list[AppRecord]:
    """`observations` are the rows of `table`."""
    return [
        _record(f"{source}, line {row.line}", row, each) for row, each in zip(table.rows, observations, strict=True)
    ]


def read_zip(path: Path, photo_folder: Path, date_order: DateOrder | None) -> list[AppRecord]:
    """Its photos will be in `photo_folder` after `unpack`, under names of our own choice."""
    try:
        with zipfile.ZipFile(path) as archive:
            sheets = _sheets_in(archive)
            if len(sheets) != 1:
                raise MaizescanError(
                    f"{path} is not an export of the app: it has {len(sheets) or 'no'} {SHEET_NAME}. "
                    "Unzip it, and give the folder."
                )
            _refuse_large(path, sheets)
            table = parse_csv(str(path), archive.read(sheets[0]), Wanted(["photo"], DETAIL_COLUMNS))
            members = {_path_of(member): member for member in archive.infolist()}
    except _DAMAGE as error:
        raise MaizescanError(f"{path} cannot be read as a zip ({first_line(error)}). Copy it again.") from None
    if not is_export(table):
        raise MaizescanError(f"{path} is not an export of the app. Unzip it, and give its {SHEET_NAME}.")

    top = _path_of(sheets[0]).parent  # Zipping an unzipped export again adds a folder.
    records = [
        replace(
            record,
            observation=replace(record.observation, path=photo_folder / f"{record.observation.record_id}.jpg"),
            archive=path,
            member=members.get(top / record.observation.name.replace("\\", "/")),
        )
        for record in records_of(str(path), table, read_rows(str(path), table, Path, date_order))
    ]
    _refuse_large(path, [record.member for record in records if record.member])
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


def unpack(records: Iterable[AppRecord], notices: list[str]) -> None:
    """A photo that is already there is left alone, so that it is not diagnosed again."""
    wanted = defaultdict(list)
    for record in records:
        target = record.observation.path
        if record.archive and record.member and target and not _is_unpacked(record.member, target):
            wanted[record.archive].append((record.member, target))
    for path, photos in wanted.items():
        damaged = 0
        with zipfile.ZipFile(path) as archive:
            for member, target in photos:
                try:
                    with archive.open(member) as packed, replacing(target) as draft, draft.open("wb") as file:
                        shutil.copyfileobj(packed, file)
                except _DAMAGE:
                    damaged += 1
        if damaged:
            notices.append(f"{path.name} is damaged: {counted(damaged, 'photo')} could not be unpacked.")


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
    return record.member is not None if record.archive else path is not None and path.is_file()


def _is_unpacked(member: zipfile.ZipInfo, target: Path) -> bool:
    return target.is_file() and target.stat().st_size == member.file_size


def _path_of(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))


def _sheets_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [member for member in archive.infolist() if _path_of(member).name == SHEET_NAME]


def _refuse_large(path: Path, members: Collection[zipfile.ZipInfo]) -> None:
    """By the sizes that the zip declares: reading stops there, whatever follows."""
    if large := next((member for member in members if member.file_size > MAX_MEMBER_BYTES), None):
        raise MaizescanError(f"{path}: {large.filename} is larger than the limit of {MAX_MEMBER_BYTES // 10**6} MB.")
    if sum(member.file_size for member in members) > MAX_MEMBER_BYTES + MAX_EXPANSION * path.stat().st_size:
        raise MaizescanError(f"{path} unpacks to more than the limit of {MAX_EXPANSION} times its size.")
