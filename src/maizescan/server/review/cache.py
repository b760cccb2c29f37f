"""Diagnose each photo once. A journal has the answers, and a file beside it a row of features for each of its lines."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from maizescan import __version__
from maizescan.datasets.sample import fingerprint
from maizescan.diagnosis.model_file import ClassifierFile
from maizescan.files import locked
from maizescan.progress import track
from maizescan.server.review.answers import Answer, Answers, Seen, feature_count, look_at
from maizescan.server.review.folder import Listed
from maizescan.tables.journal import json_lines, open_after

FORMAT_VERSION = 1
FOLDER = ".maizescan-review"


class Diagnosed(NamedTuple):
    photos: list[Listed]  # one of each set of identical copies
    answers: Answers
    stamps: list[str]  # of those photos' files, when they were diagnosed
    unreadable: dict[str, str]  # names, each with the cause
    copies: int


def stamp_of(path: str) -> str:
    """Photo tools can keep the time of modification, but not the time of change."""
    with suppress(OSError, ValueError):
        status = os.stat(path)  # noqa: PTH116 - a Path for each of 20,000 photos is slow
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return ""


def diagnose_once(photos: Sequence[Listed], file: ClassifierFile, beside: Path, threads: int | None) -> Diagnosed:
    """The cache is in the folder `beside`. It holds nothing that cannot be worked out again."""
    journal, features = beside / FOLDER / "answers.jsonl", beside / FOLDER / "features.f16"
    header = {"format_version": FORMAT_VERSION, "maizescan": __version__, "model": fingerprint(file.path)}
    stamps = {photo.path: stamp_of(photo.path) for photo in photos}
    keys = {path: f"{stamp} {path.removeprefix(str(beside))}" for path, stamp in stamps.items()}
    width, causes = feature_count(file), {}
    row_bytes = 2 * width * np.dtype(np.float16).itemsize

    with locked(beside / FOLDER / "lock", f"Another review is diagnosing photos in {beside}. Wait for its page."):
        features.touch()
        lines, kept_bytes = _read(journal, header, features.stat().st_size // row_bytes if width else None)
        rows = {key: row for row, (key, _) in enumerate(lines)}
        pending = [path for path, key in keys.items() if key not in rows]
        os.truncate(features, len(lines) * row_bytes)
        with open_after(journal, kept_bytes) as text, features.open("ab") as binary:
            if not kept_bytes:
                print(json.dumps(header), file=text)
            looking = track(look_at(file, pending, threads), "Diagnosing", len(pending)) if pending else ()
            for found, path in zip(looking, pending, strict=True):
                if isinstance(found, str):  # Not kept: its cause may pass, with the file unchanged.
                    causes[path] = found
                    continue
                binary.write(found[1].tobytes())
                binary.flush()
                print(json.dumps([keys[path], found[0]]), file=text, flush=True)
                rows[keys[path]] = len(lines)
                lines.append((keys[path], found[0]))
        looks = np.fromfile(features, np.float16).reshape(len(lines), 2, width)

    shown: dict[str, tuple[Listed, int]] = {}
    readable = [photo for photo in photos if photo.path not in causes]
    for photo in readable:
        row = rows[keys[photo.path]]
        shown.setdefault(lines[row][1].photo_id, (photo, row))
    kept = [row for _, row in shown.values()]
    return Diagnosed(
        photos=[photo for photo, _ in shown.values()],
        answers=Answers([lines[row][1] for row in kept], looks if kept == list(range(len(looks))) else looks[kept]),
        stamps=[stamps[photo.path] for photo, _ in shown.values()],
        unreadable={photo.name: causes[photo.path] for photo in photos if photo.path in causes},
        copies=len(readable) - len(shown),
    )


def _read(journal: Path, header: object, most: int | None) -> tuple[list[tuple[str, Seen]], int]:
    """Its lines, up to `most` or to any damage, and how many bytes they take."""
    lines: list[tuple[str, Seen]] = []
    kept_bytes = 0
    with suppress(FileNotFoundError, ValueError, TypeError), journal.open("rb") as file:
        entries = json_lines(file)
        if next(entries, None) != header:
            return [], 0
        for key, (photo_id, answer, quality, has_last_look) in entries:
            if len(lines) == most:
                break
            lines.append((key, Seen(photo_id, Answer(*answer), quality, has_last_look)))
            kept_bytes = file.tell()
    return lines, kept_bytes
