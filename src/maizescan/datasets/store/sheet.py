"""The label store as CSV: a manifest with a row for each photo, which a spreadsheet may save again."""

import csv
import hashlib
import io
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from maizescan.datasets.manifest import TICKS
from maizescan.datasets.store.entry import Entry, content_id
from maizescan.datasets.vocabulary import NO_LABELS, Labels, match_label
from maizescan.errors import MaizescanError, some_of
from maizescan.tables.cells import is_missing
from maizescan.tables.read import Row, Wanted, parse_csv
from maizescan.tables.write import SPREADSHEET_ENCODING, guarded

FORMAT_VERSION = 1
COLUMNS = (
    *("path", "label", "no_label", "plant_label", "severity_percent", "group", "random_sample"),
    *("model_answer", "model_confidence", "model", "time", "from_input", "bytes", "photo_id", "format_version"),
)
# The name of an empty column. In the header, it outlasts any sort, filter or deletion of rows.
_REVISION = re.compile("revision_([0-9a-f]{12})")


class Sheet(NamedTuple):
    entries: dict[str, Entry]
    other_columns: dict[str, str]  # those that a person added
    revision: str  # empty if a person deleted its column


def path_check(path_cell: str) -> str:
    """A sheet has it after the id and a full stop, which shows whether the two cells are still of one row."""
    written = unicodedata.normalize("NFC", path_cell.strip()).encode(errors="backslashreplace")
    return hashlib.sha256(written).hexdigest()[:6]


def mixed_rows(place: str) -> MaizescanError:
    return MaizescanError(
        f"{place}: the photo and its photo_id do not belong together, as when only some columns are sorted. "
        "No label was changed. Undo the sort, and sort whole rows."
    )


def is_store(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        top = file.read(10_000)
    return all(re.search(column, top, re.I) for column in (rb"photo[ _-]id", rb"plant[ _-]label"))


def header_line(other_columns: Iterable[str], revision: str) -> bytes:
    return _line([*COLUMNS, f"revision_{revision}", *other_columns], SPREADSHEET_ENCODING)


def entry_line(entry: Entry, link: str, other_columns: Iterable[str]) -> bytes:
    """`link` is the photo's path from the store."""
    cells = {
        "path": link,
        "label": "|".join(entry.shown),
        "no_label": "" if entry.shown else "|".join(entry.labels),
        "plant_label": "|".join(entry.plant_labels),
        "random_sample": "yes" if entry.random_sample else "",
        "time": entry.time and entry.time.isoformat(timespec="milliseconds"),
        "bytes": entry.size,
        "photo_id": f"{entry.photo_id}.{path_check(link)}",
        "format_version": FORMAT_VERSION,
    }
    ours = [cells[column] if column in cells else getattr(entry, column) for column in COLUMNS]
    return _line([*ours, None, *map(entry.other_cells.get, other_columns)])


def _line(cells: Iterable[object], encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(map(guarded, cells))
    return text.getvalue().encode(encoding, "backslashreplace")


def parse_store(path: Path, content: bytes) -> Sheet:
    table = parse_csv(str(path), content, Wanted(["path", "photo_id"], COLUMNS))
    for version in {row.cells.get("format_version", "") for row in table.rows}:
        if (_number(version, f"{path}: format_version") or 0) > FORMAT_VERSION:
            raise MaizescanError(
                f"{path} has format {version}, and this maizescan reads up to {FORMAT_VERSION}. Upgrade maizescan."
            )
    if lost := [column for column in COLUMNS if column not in table.columns]:
        raise MaizescanError(f"{path} is not a label store, or has lost its column {some_of(lost)}.")
    table.refuse_repeated(COLUMNS)
    revisions = {key: match[1] for key in table.columns if (match := _REVISION.fullmatch(key))}
    others = {key: name for key, name in table.columns.items() if key not in COLUMNS and key not in revisions}
    if noted := next((row for row in table.rows for key in revisions if not is_missing(row.cells[key])), None):
        raise MaizescanError(f"{path}, line {noted.line}: the revision column stays empty. Add a column for notes.")
    checks = [path_check(row.cells["path"]) for row in table.rows]
    all_checks = set(checks)
    entries: dict[str, Entry] = {}
    for row, own_check in zip(table.rows, checks, strict=True):
        place = f"{path}, line {row.line}"
        # A path that a person has mended is fine. One that came from another row is not.
        if (check := row.cells["photo_id"].lower().partition(".")[2]) != own_check and check in all_checks:
            raise mixed_rows(place)
        entry = _entry(path.parent, row, place, others)
        if (first := entries.setdefault(entry.photo_id, entry)).wording != entry.wording:
            raise MaizescanError(
                f"{place}: an earlier row ({first.path.name}) labels the same photo '{first.wording}'. Delete one."
            )
    return Sheet(entries, others, next(iter(revisions.values()), ""))


def _entry(folder: Path, row: Row, place: str, other_columns: Iterable[str]) -> Entry:
    cells = {column: "" if is_missing(cell) else cell for column, cell in row.cells.items()}
    parent, name = posixpath.split(row.cells["path"].replace("\\", "/"))
    photo = _folder(folder, parent) / name
    photo_id = cells["photo_id"].lower().partition(".")[0]
    if not photo_id and not photo.is_file():
        raise MaizescanError(f"{place}: the row has no photo_id, and there is no photo at '{cells['path']}'.")
    severity = _number(cells["severity_percent"].removesuffix("%"), f"{place}: severity_percent")
    if severity is not None and not 0 <= severity <= 100:
        raise MaizescanError(f"{place}: severity_percent is {severity:g}, not a percent from 0 to 100.")
    no_label = _labels(cells["no_label"])
    if no_label and no_label[0] not in NO_LABELS:
        raise MaizescanError(f"{place}: no_label is '{cells['no_label']}', not {' or '.join(NO_LABELS)}.")
    size = re.sub(r"[.,]0{1,2}$|\D", "", cells["bytes"])  # A spreadsheet may group its digits.
    time = None
    with suppress(ValueError):  # A spreadsheet may respell it, and little rests on it.
        time = datetime.fromisoformat(cells["time"]).astimezone(UTC)
    return Entry(
        photo_id=photo_id or content_id(photo),
        path=photo,
        labels=_labels(cells["label"]) or no_label,
        plant_labels=_labels(cells["plant_label"]),
        severity_percent=severity,
        group=cells["group"],
        random_sample=TICKS.get(cells["random_sample"].lower(), cells["random_sample"] == "1"),
        model_answer=cells["model_answer"],
        model_confidence=_number(cells["model_confidence"], f"{place}: model_confidence"),
        model=cells["model"],
        time=time,
        size=int(size) if size else None,
        from_input=cells["from_input"],
        other_cells={column: row.cells[column] for column in other_columns},
    )


@lru_cache(maxsize=4096)
def _folder(start: Path, way: str) -> Path:
    return Path(os.path.normpath(start / way))


@lru_cache(maxsize=4096)
def _labels(cell: str) -> Labels:
    return tuple(match_label(name, NO_LABELS) or name for name in map(str.strip, cell.split("|")) if name)


def _number(cell: str, place: str) -> float | None:
    try:
        return None if is_missing(cell) else float(cell.replace(",", "."))
    except ValueError:
        raise MaizescanError(f"{place} is '{cell}', not a number.") from None
