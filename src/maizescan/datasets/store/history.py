"""What was changed in a label store, kept in a hidden file beside it.

A spreadsheet saves the rows that it opened, over whatever was labelled since. So the store's header names its revision,
and when an earlier revision comes back, the changes that followed it are made again.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from maizescan.datasets.store.entry import Entry
from maizescan.datasets.store.sheet import parse_store
from maizescan.errors import MaizescanError
from maizescan.files import naming

_FIELDS = [field.name for field in fields(Entry) if field.name != "other_cells"]


class History:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._path = store.with_name(f".{store.name}.history")

    def add(self, revision: str, before: bytes, after: bytes) -> None:
        """Note a change to that revision: the rows that it touched, as two small stores."""
        line = json.dumps([revision, before.decode(), after.decode()])
        with naming(self._path), self._path.open("ab") as file:
            file.write(f"\n{line}".encode())  # The break is in front, since a power cut may have cut the last line.
            file.flush()
            os.fsync(file.fileno())

    def caught_up(self, entries: Mapping[str, Entry], revision: str) -> dict[str, Entry]:
        """The `entries` of that revision, with the later changes. A cell that a person changed too is theirs."""
        merged = dict(entries)
        for before, after in self._changes_from(revision):
            for photo_id in before | after:
                old, new, own = before.get(photo_id), after.get(photo_id), merged.get(photo_id)
                if new and own:
                    merged[photo_id] = _merged(old or Entry(photo_id=photo_id, path=own.path), new, own)
                elif new:
                    merged[photo_id] = new
                elif old and own and own.wording == old.wording:
                    del merged[photo_id]
        return merged

    def _changes_from(self, revision: str) -> Iterator[tuple[dict[str, Entry], dict[str, Entry]]]:
        if not (revision and self._path.is_file()):
            return
        content = self._path.read_bytes()
        start = content.find(f"\n[{json.dumps(revision)},".encode())
        for line in content[start:].splitlines() if start >= 0 else []:
            with suppress(ValueError, MaizescanError):
                _, before, after = json.loads(line)
                yield (
                    parse_store(self._store, before.encode()).entries,
                    parse_store(self._store, after.encode()).entries,
                )


def _merged(old: Entry, new: Entry, own: Entry) -> Entry:
    untouched = (name for name in _FIELDS if getattr(own, name) == getattr(old, name))
    return replace(own, **{name: getattr(new, name) for name in untouched})
