"""List the photos in a folder, in the order a person would."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from natsort import natsort_keygen, ns

from maizescan.photos.formats import (
    PHOTO_SUFFIXES,
    RAW_SUFFIXES,
    SIDECAR_SUFFIXES,
    holds_photo,
    is_own_picture,
    shot_name,
)

# What archivers, network drives and Windows keep beside people's files.
SYSTEM_FOLDERS = frozenset({"__macosx", "@eadir", "$recycle.bin", "system volume information"})

_natural = natsort_keygen(alg=ns.IGNORECASE)


def find_photos(folder: str | os.PathLike[str]) -> Iterator[str]:
    """Every photo under `folder`, depth first, with `2.jpg` before `10.jpg`.

    A folder that cannot be listed is yielded itself, so that it gets an error and does not vanish.
    """
    return _walk(os.fspath(folder), visited=set())


def _walk(folder: str, visited: set[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in visited:  # Through a link: its photos would count twice, or for ever.
        return
    visited.add(real)
    try:
        with os.scandir(folder) as entries:
            is_folder = {entry.name: _is_folder(entry) for entry in entries if not is_hidden(entry.name)}
    except OSError:
        yield folder
        return

    @cache
    def developed() -> set[str]:
        return {shot_name(name) for name in is_folder if _split(name)[1] in PHOTO_SUFFIXES}

    for name in sorted(is_folder, key=lambda name: (_natural(name if is_folder[name] else _split(name)[0]), name)):
        path = os.path.join(folder, name)  # noqa: PTH118 - the record keeps the path as it was typed
        suffix = _split(name)[1]
        if is_folder[name]:
            yield from _walk(path, visited)
        elif is_own_picture(path):
            continue
        elif suffix in RAW_SUFFIXES:
            if shot_name(name) not in developed():  # The only copy of this shot must get a record, if only an error.
                yield path
        elif suffix in PHOTO_SUFFIXES or (suffix not in SIDECAR_SUFFIXES and holds_photo(Path(path))):
            yield path


def _split(name: str) -> tuple[str, str]:
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 - a Path for each of 100,000 names is slow
    return stem, suffix.lower()


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_FOLDERS
