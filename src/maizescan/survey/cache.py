"""Diagnose each photo once: what the models said is kept beside the report, as JSON Lines."""

import json
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from maizescan import __version__
from maizescan.datasets.sample import fingerprint
from maizescan.datasets.store import content_id
from maizescan.diagnosis import Condition, Diagnosis, Model
from maizescan.files import naming
from maizescan.photos.exif import Taken, read_shot, read_taken
from maizescan.progress import track
from maizescan.tables.journal import json_lines, open_after

FORMAT_VERSION = 3


class Examined(NamedTuple):
    diagnosis: Diagnosis
    taken: Taken
    size: int | None  # bytes; None if there is no file
    is_new: bool
    content_id: str = ""  # none if the photo cannot be read
    shot: str = ""


def examine(
    cache: Path, photos: dict[str, Path], model: Model, *, severity: bool, threads: int | None
) -> dict[str, Examined]:
    """Diagnose the photos that are new or changed, or that other models saw. The keys name them in the cache."""
    files = [model.path, *([model.severity_model.path] if severity else [])]
    header = {"format_version": FORMAT_VERSION, "maizescan": __version__, "models": list(map(fingerprint, files))}
    stamps = {key: size_and_times(path) for key, path in photos.items()}
    examined, kept_bytes = _read(cache, header, stamps)

    pending = [key for key in photos if key not in examined]
    diagnoses = model.diagnose_many([photos[key] for key in pending], threads=threads, severity=severity)
    with naming(cache), open_after(cache, kept_bytes) as stream:
        if not kept_bytes:
            print(json.dumps(header), file=stream)
        for diagnosis, key in zip(track(diagnoses, "Diagnosing", len(pending)), pending, strict=True):
            taken, shot = read_taken(photos[key]), read_shot(photos[key])
            photo_id = "" if diagnosis.status == "error" else _content_id(photos[key])
            examined[key] = Examined(diagnosis, taken, stamps[key][0], True, photo_id, shot)
            if photo_id:  # An error's cause may pass, with the file unchanged.
                day = taken.day and taken.day.isoformat()
                entry = [key, stamps[key], diagnosis.to_dict() | {"path": None}, day, taken.position, photo_id, shot]
                print(json.dumps(entry), file=stream, flush=True)
    return examined


def _read(cache: Path, header: object, stamps: dict[str, tuple[int | None, str]]) -> tuple[dict[str, Examined], int]:
    """What it says of the photos that are unchanged, and how many of its bytes to keep."""
    examined, kept_bytes = {}, 0
    # What follows any damage is dropped. The cache holds nothing that cannot be worked out again.
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError), cache.open("rb") as file:
        entries = json_lines(file)
        if next(entries, None) != header:
            return {}, 0
        for key, (size, times), record, day, position, photo_id, shot in entries:
            if stamps.get(key) == (size, times):
                record["conditions"] = [Condition(**condition) for condition in record["conditions"]]
                taken = Taken(day and date.fromisoformat(day), position and tuple(position))
                examined[key] = Examined(Diagnosis(**record), taken, size, False, photo_id, shot)
            kept_bytes = file.tell()
    return examined, kept_bytes


def _content_id(path: Path) -> str:
    with suppress(OSError):  # It went away after it was diagnosed.
        return content_id(path)
    return ""


def size_and_times(path: Path) -> tuple[int | None, str]:
    try:
        status = path.stat()
    except (OSError, ValueError):  # Diagnosis names the cause.
        return None, ""
    # Photo tools can keep the time of modification, but not the time of change.
    return status.st_size, f"{status.st_mtime_ns} {status.st_ctime_ns}"
