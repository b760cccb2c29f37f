"""Read and change a label store.

A change takes the lock, reads what others wrote meanwhile, and puts a whole new file in place of the old. Rows are kept
as text between changes, which makes that quick.
"""

import os
import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from maizescan.datasets.store.entry import Entry
from maizescan.datasets.store.history import History
from maizescan.datasets.store.sheet import Sheet, entry_line, header_line, parse_store
from maizescan.datasets.vocabulary import NO_LABELS
from maizescan.errors import MaizescanError, some_of
from maizescan.files import locked, replacing, sync_folder
from maizescan.tables.cells import is_missing
from maizescan.tables.read import refuse_large

STORE_NAME = "maizescan-labels.csv"
LOCK_WAIT_SECONDS = 30


def store_path(given: Path) -> Path:
    """A folder, of photos or of a survey, stands for the store in it."""
    return given / STORE_NAME if given.is_dir() else given


class Change(NamedTuple):
    """The entries that one call changed, by id. None stands for no entry."""

    before: dict[str, Entry | None]
    after: dict[str, Entry | None]


class LabelStore:
    """Threads and processes may share one. A change is on disk when its call returns. Reading creates nothing."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = store_path(Path(path)).resolve()
        self._turn = threading.RLock()
        self._content = b""
        self._entries: dict[str, Entry] = {}
        self._sheet = Sheet({}, {}, "")  # It lacks some of the entries if a spreadsheet saved old rows.
        self._history = History(self.path)
        self._lines: dict[str, tuple[Entry, bytes]] = {}
        self._way_to = cache(self._relative)

    def entries(self) -> Mapping[str, Entry]:
        """By id, as the file is now. Each call looks at the file, so keep the result for many look-ups."""
        with self._turn:
            content = b""
            with suppress(FileNotFoundError):
                refuse_large(str(self.path), self.path.stat().st_size)
                content = self.path.read_bytes()
            if content != self._content:  # Times and sizes can miss a quick change.
                self._sheet = parse_store(self.path, content) if content else Sheet({}, {}, "")
                self._entries = self._history.caught_up(self._sheet.entries, self._sheet.revision)
                self._content, self._lines = content, {}
            return MappingProxyType(self._entries)

    def set(self, entries: Iterable[Entry]) -> Change:
        """Each takes the place of what the store had for its photo. All are saved, or none."""
        return self._change({entry.photo_id: replace(entry, time=None, from_input="") for entry in entries})

    def remove(self, photo_ids: Iterable[str]) -> Change:
        return self._change(dict.fromkeys(photo_ids))

    def undo(self, change: Change) -> Change:
        """Photos that someone has labelled since are left alone. Undoing the result redoes the change."""
        return self._change(change.before, only_if=change.after)

    def seen_at(self, photos: Mapping[str, Path]) -> None:
        """Note where photos are now, by id, so that the file stays a true manifest after they were moved."""
        if self.entries().keys().isdisjoint(photos):
            return
        with self.editing() as entries:
            for photo_id in entries.keys() & photos.keys():
                if entries[photo_id].path != photos[photo_id]:
                    entries[photo_id] = replace(entries[photo_id], path=photos[photo_id])

    @contextmanager
    def editing(self) -> Iterator[dict[str, Entry]]:
        """The entries, to change while nobody else can. They are saved if the block ends well."""
        lock = self.path.with_name(f".{self.path.name}.lock")
        with self._turn, locked(lock, f"Another program keeps {self.path} busy. Try again.", wait=LOCK_WAIT_SECONDS):
            entries = self._entries.copy() if self.entries() else {}
            yield entries
            now = datetime.now(UTC)
            now = now.replace(microsecond=now.microsecond // 1000 * 1000)
            for photo_id, entry in entries.items():
                if entry is not (old := self._entries.get(photo_id)):
                    entries[photo_id] = _completed(entry, old, now)
            if not entries == self._entries == self._sheet.entries:
                self._write(entries)

    def _change(self, wanted: Mapping[str, Entry | None], only_if: Mapping[str, Entry | None] | None = None) -> Change:
        def said(entry: Entry | None) -> object:
            return entry and (entry.wording, entry.time)

        with self.editing() as entries:
            before = {
                photo_id: entries.get(photo_id)
                for photo_id in wanted
                if only_if is None or said(entries.get(photo_id)) == said(only_if[photo_id])
            }
            for photo_id in before:
                if entry := wanted[photo_id]:
                    entries[photo_id] = entry
                else:
                    entries.pop(photo_id, None)
        return Change(before, {photo_id: entries.get(photo_id) for photo_id in before})

    def _write(self, entries: dict[str, Entry]) -> None:
        lines = {}
        for photo_id, entry in entries.items():
            kept = self._lines.get(photo_id)
            lines[photo_id] = kept if kept and kept[0] is entry else (entry, self._line(entry))
        revision = secrets.token_hex(6)  # Not a count: a copy on another computer would reach the same numbers.
        header = header_line(self._sheet.other_columns.values(), revision)
        content = header + b"".join([line for _, line in lines.values()])
        try:
            with replacing(self.path) as draft:
                draft.write_bytes(content)
        except PermissionError:
            raise MaizescanError(f"{self.path} cannot be written. If a spreadsheet has it open, close it.") from None
        before = [self._line(old) for photo_id, old in self._entries.items() if entries.get(photo_id) is not old]
        after = [line for photo_id, (new, line) in lines.items() if self._entries.get(photo_id) is not new]
        self._history.add(self._sheet.revision, header + b"".join(before), header + b"".join(after))
        sync_folder(self.path.parent)
        self._content, self._entries, self._lines = content, dict(entries), lines
        self._sheet = self._sheet._replace(entries=self._entries, revision=revision)

    def _line(self, entry: Entry) -> bytes:
        link = (self._way_to(entry.path.parent) / entry.path.name).as_posix()
        return entry_line(entry, link, self._sheet.other_columns)

    def _relative(self, folder: Path) -> Path:
        """So that the store and its photos can move together."""
        return Path(os.path.relpath(folder, self.path.parent)) if folder.drive == self.path.drive else folder


def _completed(entry: Entry, old: Entry | None, now: datetime) -> Entry:
    """As it will be read back. A new label leaves a photo in its plant, and keeps what was noted beside it."""
    for labels in (entry.labels, entry.plant_labels):
        if any("|" in label or is_missing(label.strip()) for label in labels):
            raise MaizescanError(f"{some_of(map(repr, labels))} cannot be stored: it would mean no label, or several.")
        if len(labels) > 1 and any(label in NO_LABELS for label in labels):
            raise MaizescanError(f"'{'|'.join(labels)}' contradicts itself. Only conditions go together.")
    if entry.severity_percent is not None and not 0 <= entry.severity_percent <= 100:
        raise MaizescanError(f"A severity is a percent from 0 to 100, not {entry.severity_percent:g}.")
    path, size = entry.path.absolute(), entry.size
    with suppress(OSError, ValueError):
        path = path.parent.resolve() / path.name
        size = path.stat().st_size if size is None else size
    group = entry.group or (old.group if old else "")
    other_cells = entry.other_cells or (old.other_cells if old else {})
    return replace(entry, path=path, size=size, time=entry.time or now, group=group, other_cells=other_cells)
