"""A label store's photos as samples. Each is checked by its content, and looked for nearby if it has moved."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from maizescan.datasets.folders import read_folders
from maizescan.datasets.labels import spelled_as
from maizescan.datasets.sample import Sample, label_counts
from maizescan.datasets.store import Entry, LabelStore, content_id, is_content_id
from maizescan.datasets.vocabulary import match_label
from maizescan.errors import MaizescanError, some_of
from maizescan.parallel import ordered_map
from maizescan.photos.find import find_photos
from maizescan.progress import say

# The `setting` of a sample, by which an evaluation is broken down. Only the first says how right a model is there.
RANDOM, PICKED = "random sample", "picked"


def read_store(path: Path) -> list[Sample]:
    store = LabelStore(path)
    samples = _samples(store, _present(store))
    if not samples:
        raise MaizescanError(f"{store.path} has no photo with a label of its own that can be found.")
    return samples


def read_folder_with_store(folder: Path, classes: Sequence[str]) -> list[Sample]:
    """If the subfolders are classes, the store corrects them. If they are fields or dates, it is all there is."""
    store = LabelStore(folder)
    labels = list(dict.fromkeys([*(label for entry in store.entries().values() for label in entry.shown), "healthy"]))
    by_folder: list[Sample] = []
    with suppress(MaizescanError):  # No class folders.
        by_folder = read_folders(folder, classes)
    if not any(match_label(name, labels) for name in label_counts(by_folder)):
        return read_store(folder)

    say(f"The labels are the folders' names, except where {store.path.name} has one.")
    present = _present(store)
    ids = list(ordered_map(_id_at, (sample.path for sample in by_folder)))
    said = {entry.photo_id: entry for entry in present if entry.labels}
    corrected = [
        replace(sample, labels=entry.shown, group=sample.group or entry.group) if entry else sample
        for sample, entry in zip(by_folder, (said.get(photo_id) for photo_id in ids), strict=True)
        if not entry or entry.shown
    ]
    listed = set(ids)
    others = _samples(store, [entry for entry in present if entry.photo_id not in listed])
    return spelled_as([*corrected, *others], [label for entry in present for label in entry.shown])


def find_again(entries: Collection[Entry], store_folder: Path) -> dict[str, Path]:
    """Where the photos are now, by id. One that has moved is looked for by its size, so that few files are read."""
    at_home = ordered_map(_id_at, (entry.path for entry in entries))
    found = {entry.photo_id: entry.path for entry, now in zip(entries, at_home, strict=True) if now == entry.photo_id}
    lost = {entry.photo_id: entry for entry in entries if entry.photo_id not in found and is_content_id(entry.photo_id)}
    sizes, names = {entry.size for entry in lost.values()}, {entry.path.name for entry in lost.values()}
    searched: list[Path] = []
    for folder in _search_folders({entry.path.parent for entry in lost.values()}, store_folder):
        if lost and not any(map(folder.is_relative_to, searched)):
            searched.append(folder)
            for photo in map(Path, find_photos(folder)):
                with suppress(OSError):
                    alike = photo.stat().st_size in sizes or (None in sizes and photo.name in names)
                    if alike and (entry := lost.pop(content_id(photo), None)):
                        found[entry.photo_id] = photo
                if not lost:
                    break
    return found


def _search_folders(old_folders: Collection[Path], store_folder: Path) -> list[Path]:
    """The store's own; each old folder and the one above it, or the nearest that is left. Never a whole disk."""
    too_wide = {Path.home(), *Path.home().parents}
    nearest = set()
    for old in old_folders:
        left = [folder for folder in (old, *old.parents) if os.path.isdir(folder)]  # noqa: PTH112 - never raises
        wanted = left[:2] if left[:1] == [old] and old != store_folder else left[:1]
        nearest |= {folder for folder in wanted if folder not in too_wide and len(folder.parts) > 2}
    return [store_folder, *sorted(nearest)]


def _present(store: LabelStore) -> list[Entry]:
    entries = store.entries().values()
    if of_plants := sum(not entry.labels and bool(entry.plant_labels) for entry in entries):
        say(f"Photos with only their plant's label, which the leaf may not show, are left out: {of_plants}.")
    labelled = [entry for entry in entries if entry.labels]
    found = find_again(labelled, store.path.parent)
    if lost := [entry.path for entry in labelled if entry.shown and entry.photo_id not in found]:
        say(f"Labelled photos that are missing or changed are left out: {some_of(lost, limit=3)}.")
    return [replace(entry, path=found[entry.photo_id]) for entry in labelled if entry.photo_id in found]


def _samples(store: LabelStore, entries: Sequence[Entry]) -> list[Sample]:
    has_random = any(entry.random_sample for entry in store.entries().values())
    settings = {True: RANDOM, False: PICKED if has_random else ""}
    return [
        Sample(entry.path, entry.shown, group=entry.group.lower(), setting=settings[entry.random_sample])
        for entry in entries
        if entry.shown
    ]


def _id_at(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            return content_id(path)
    return ""
