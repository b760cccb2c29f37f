"""Corrections typed into the last photos.csv, and those that release 0.1.0 left in a survey's folder."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import NamedTuple

from maizescan.datasets.store import content_id
from maizescan.datasets.store.sheet import mixed_rows, path_check
from maizescan.datasets.vocabulary import Labels, UnknownLabelError, Vocabulary
from maizescan.errors import MaizescanError, some_of
from maizescan.survey.inputs.details import details_of
from maizescan.survey.output import PHOTOS, SPARE_CORRECTIONS
from maizescan.survey.photos import SurveyPhoto
from maizescan.tables.read import Row, read_table

NEEDED_COLUMNS = ("photo", "photo_id", "correction")
# Two compressed photos hardly ever have the same name and size. Two scans often do.
COMPRESSED = frozenset({".jpg", ".jpeg", ".heic", ".heif", ".avif", ".webp", ".png"})


class Typed(NamedTuple):
    """A cell that a person has changed since a survey wrote it."""

    photo_id: str
    path: Path
    labels: Labels  # none: back to the input's word, or the model's
    was: str  # what the survey wrote there
    time: datetime  # when the sheet was saved
    place: str


def correction_in(cell: str, vocabulary: Vocabulary, place: str) -> Labels:
    try:
        return vocabulary.labels_in(cell)
    except MaizescanError as error:
        hint = " Name a condition that the model lacks with --other-conditions."
        raise MaizescanError(f"{place}: the correction {error}{hint * isinstance(error, UnknownLabelError)}") from None


class EarlierIds:
    """Finds the photos of ids that are not of their content.

    An app's record has one while its photo cannot be read. Release 0.1.0 knew every other photo by its name and size.
    """

    def __init__(self, photos: Iterable[SurveyPhoto]) -> None:
        self._photos: dict[str, dict[str, SurveyPhoto]] = defaultdict(dict)
        for photo in photos:
            each = photo.observation
            name = each.path.name if each.path else f"{each.name} {each.line}"
            self._photos[f"r{each.record_id}" if each.record_id else _by_size(name, photo.size)][photo.link] = photo

    def links_of(self, released_id: str) -> set[str]:
        return {*self._photos.get(released_id, ()), *self._photos.get(f"r{released_id}", ())}

    def waiting_id(self, released_id: str, link: str) -> str:
        """What a correction is stored under until its photo is seen."""
        is_record = f"r{released_id}" in self._photos or not (len(released_id) == 13 and released_id[0] == "p")
        return f"r{released_id}" if is_record else f"{released_id}-{path_check(link)}"

    def photo_of(self, waiting_id: str) -> SurveyPhoto | None:
        if waiting_id.startswith("r"):
            return next(iter(self._photos.get(waiting_id, {}).values()), None)
        by_size, _, check = waiting_id.partition("-")
        alike = self._photos.get(by_size, {})
        for link, photo in alike.items():
            if path_check(link) == check or (len(alike) == 1 and PurePath(link).suffix.lower() in COMPRESSED):
                return photo
        return None


def read_typed(folder: Path, vocabulary: Vocabulary, earlier: EarlierIds, *, has_store: bool) -> list[Typed]:
    """One for each photo. A missing row says nothing, so a filtered or deleted sheet loses no label.

    Where the store is gone, the sheet is the last copy of its labels, and every correction in it counts as new.
    """
    typed: dict[str, Typed] = {}
    for path in (folder / SPARE_CORRECTIONS, folder / PHOTOS):
        if not path.is_file() or not path.stat().st_size:
            continue
        in_sheet: dict[str, Typed] = {}
        for each in _changes(path, vocabulary, earlier, has_store):
            first = in_sheet.get(each.photo_id)
            if first and first.labels and each.labels not in ((), first.labels):
                raise MaizescanError(
                    f"{each.place}: {each.path.name} is the same picture as {first.path.name} ({first.place}), "
                    "and has another correction. Give both the same."
                )
            if each.labels or not first:
                in_sheet[each.photo_id] = each
        typed |= in_sheet
    return list(typed.values())


def _changes(path: Path, vocabulary: Vocabulary, earlier: EarlierIds, has_store: bool) -> Iterator[Typed]:
    table = read_table(path, ["photo", "photo_id"], NEEDED_COLUMNS)
    if lost := [column for column in NEEDED_COLUMNS if column not in table.columns]:
        raise MaizescanError(
            f"{path} has lost its column {some_of(lost)}, so its corrections cannot be read. "
            "Put it back, or move the file away to do without those typed since the last run."
        )
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    ids_by_link = _ids_by_link(table.rows)
    for row in table.rows:
        place, link = f"{path}, line {row.line}", row.cells["photo"]
        cell = details_of(row.cells, {"correction": "correction"}).get("correction", "")
        from_input = row.cells.get("input_correction", "")
        was = row.cells.get("saved_correction", from_input) if has_store else from_input
        if cell == was or "|".join(labels := correction_in(cell, vocabulary, place)) == was:
            continue
        photo_id, _, check = row.cells["photo_id"].lower().partition(".")
        photo = Path(os.path.normpath(path.parent.resolve() / link))
        if not photo_id:
            raise MaizescanError(
                f"{place}: the row has a correction and no photo_id. Use the rows that a survey wrote."
            )
        if check and check != path_check(link):
            raise mixed_rows(place)
        if not check:  # As release 0.1.0 wrote it.
            owners = earlier.links_of(photo_id)
            if link not in owners and any(ids_by_link.get(owner, photo_id) != photo_id for owner in owners):
                raise mixed_rows(place)
            photo_id, photo = _migrated(photo_id, link, photo, earlier)
        # One that the input supplies stays the input's, to change or withdraw there.
        yield Typed(photo_id, photo, () if "|".join(labels) == from_input else labels, was, saved, place)


def _ids_by_link(rows: Sequence[Row]) -> dict[str, str]:
    return {row.cells["photo"]: row.cells["photo_id"].lower() for row in rows}


def _migrated(released_id: str, link: str, path: Path, earlier: EarlierIds) -> tuple[str, Path]:
    waiting_id = earlier.waiting_id(released_id, link)
    photo = earlier.photo_of(waiting_id)
    if not (photo and photo.link == link):
        with suppress(OSError, ValueError):  # It may be where it was, and only left out of this survey.
            if _by_size(path.name, path.stat().st_size) == released_id:
                return content_id(path), path
    return (photo.photo_id, photo.observation.path or path) if photo else (waiting_id, path)


def _by_size(name: str, size: int | None) -> str:
    return "p" + hashlib.sha256(f"{name} {size}".encode(errors="backslashreplace")).hexdigest()[:12]
