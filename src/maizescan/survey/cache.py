"""Diagnose each photo once: what the models said is kept beside the report."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple

from maizescan import __version__
from maizescan.datasets.sample import fingerprint
from maizescan.diagnosis import Condition, Diagnosis, Model
from maizescan.errors import MaizescanError
from maizescan.photos.exif import Taken, read_taken
from maizescan.progress import track

FORMAT_VERSION = 1
SAVE_EVERY = 2  # seconds: the most work that a power cut can lose

_SCHEMA = f"""
    DROP TABLE IF EXISTS photos;
    CREATE TABLE photos (path BLOB PRIMARY KEY, stamp TEXT, record TEXT);
    PRAGMA user_version = {FORMAT_VERSION};
"""


class Examined(NamedTuple):
    diagnosis: Diagnosis
    taken: Taken
    size: int | None  # bytes; None if there is no file
    is_new: bool


@contextmanager
def open_cache(path: Path) -> Iterator[sqlite3.Connection]:
    """While it is open, no other survey can write in the same folder."""
    try:
        try:
            cache = _locked(path)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:  # Damaged. It holds nothing that cannot be worked out again.
            path.unlink()
            cache = _locked(path)
        with closing(cache):
            try:
                yield cache
            finally:
                cache.commit()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise MaizescanError(f"Another survey is writing in {path.parent.parent}. Wait for it to end.") from None
        raise MaizescanError(f"Cannot use the cache {path}: {error}. It is safe to delete.") from None


def _locked(path: Path) -> sqlite3.Connection:
    cache = sqlite3.connect(path, timeout=0)
    try:
        cache.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        if cache.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
            cache.executescript(_SCHEMA)
    except BaseException:
        cache.close()
        raise
    return cache


def examine(
    cache: sqlite3.Connection, photos: dict[str, Path], model: Model, *, severity: bool, threads: int | None
) -> dict[str, Examined]:
    """Diagnose the photos that are new or changed, or that other models saw. The keys name them in the cache."""
    files = [model.path, *([model.severity_model.path] if severity else [])]
    judges = " ".join([__version__, *map(fingerprint, files)])
    examined = {}
    pending = []
    for key, path in photos.items():
        size, times = _size_and_times(path)
        stamp = f"{judges} {size} {times}"
        found = cache.execute("SELECT record FROM photos WHERE path = ? AND stamp = ?", (os.fsencode(key), stamp))
        if row := found.fetchone():
            examined[key] = Examined(*_loaded(row[0]), size, is_new=False)
        else:
            pending.append((key, size, stamp))

    paths = [photos[key] for key, _, _ in pending]
    diagnoses = track(model.diagnose_many(paths, threads=threads, severity=severity), "Diagnosing", len(paths))
    saved_at = time.monotonic()
    for diagnosis, path, (key, size, stamp) in zip(diagnoses, paths, pending, strict=True):
        taken = read_taken(path)
        examined[key] = Examined(diagnosis, taken, size, is_new=True)
        if diagnosis.status != "error":  # Its cause may pass, with the file unchanged.
            row = (os.fsencode(key), stamp, _dumped(diagnosis, taken))
            cache.execute("INSERT OR REPLACE INTO photos VALUES (?, ?, ?)", row)
        if time.monotonic() - saved_at > SAVE_EVERY:
            cache.commit()
            saved_at = time.monotonic()
    cache.commit()
    return examined


def _size_and_times(path: Path) -> tuple[int | None, str]:
    try:
        status = path.stat()
    except (OSError, ValueError):  # Diagnosis names the cause.
        return None, ""
    # Photo tools can keep the time of modification, but not the time of change.
    return status.st_size, f"{status.st_mtime_ns} {status.st_ctime_ns}"


def _dumped(diagnosis: Diagnosis, taken: Taken) -> str:
    return json.dumps([diagnosis.to_dict() | {"path": None}, taken.day and taken.day.isoformat(), taken.position])


def _loaded(text: str) -> tuple[Diagnosis, Taken]:
    record, day, position = json.loads(text)
    record["conditions"] = [Condition(**condition) for condition in record["conditions"]]
    return Diagnosis(**record), Taken(day and date.fromisoformat(day), position and tuple(position))
