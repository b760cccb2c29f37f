"""Class folders, with or without train, val and test folders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from pathlib import Path

from maizescan.datasets import exports
from maizescan.datasets.manifest import read_manifest
from maizescan.datasets.sample import Sample, split_named
from maizescan.errors import MaizescanError, some_of
from maizescan.photos.find import find_photos
from maizescan.progress import say
from maizescan.tables.cells import is_missing
from maizescan.tables.read import name_key

UNLABELLED_FOLDERS = ("unlabeled", "unlabelled")


def read_folders(root: Path, classes: Sequence[str] = ()) -> list[Sample]:
    exports.refuse_detection_folder(root)
    sheets = [*root.glob(exports.ROBOFLOW_LABELS), *sorted(root.glob(f"*/{exports.ROBOFLOW_LABELS}"))]
    if sheets:
        return [
            replace(sample, split=sample.split or split_named(sheet.parent.name) or "")
            for sheet in sheets
            for sample in read_manifest(sheet, classes)
        ]

    @cache
    def in_a_run(folder: Path) -> bool:  # Its curves are pictures too.
        return folder != root and ((folder / "run.json").exists() or in_a_run(folder.parent))

    photos = [photo for photo in map(Path, find_photos(root)) if not in_a_run(photo.parent)]
    if not photos:
        raise MaizescanError(f"There are no photos in {root}.")
    places = [photo.relative_to(root).parts[:-1] for photo in photos]
    splits = [next(filter(None, map(split_named, place)), "") for place in places]
    names = [[name for name in place if not split_named(name)] for place in places]
    depth = _class_depth(names)
    if depth is None:
        sheets = sorted(root.glob("*.csv"))
        hint = f"name its manifest ({some_of(sheets, limit=2)})" if sheets else "list them in a CSV manifest"
        raise MaizescanError(f"The photos in {root} have no labels. Put each class in a folder, or {hint}.")
    return [
        Sample(photo, _labels(folders[depth : depth + 1]), split)
        for photo, folders, split in zip(photos, names, splits, strict=True)
    ]


def _class_depth(names: list[list[str]]) -> int | None:
    """Which level of folders, splits aside, names the classes: the first that has more than one name."""
    levels = [{name_key(name) for name in level if name} for level in zip_longest(*names)]
    if not levels:
        return None
    depth = next((depth for depth, level in enumerate(levels) if len(level) > 1), 0)
    if depth + 1 < len(levels):
        inner = Counter(name for _, name in {tuple(each[depth : depth + 2]) for each in names if each[depth + 1 :]})
        if "healthy" in levels[depth + 1] - levels[depth]:  # As in `farm A/healthy`.
            return depth + 1
        if shared := sorted(name for name, parents in inner.items() if parents > 1):
            say(
                f"Taking {some_of(sorted(levels[depth]), 3)} as the classes, not the folders {some_of(shared, 3)} "
                "inside them. If that is wrong, list the photos in a manifest."
            )
    return depth


def _labels(folder: list[str]) -> tuple[str, ...]:
    for name in folder:
        if "|" in name or is_missing(name):
            raise MaizescanError(f"Rename the class folder '{name}': in a manifest it would mean no label, or several.")
    return tuple(name.strip() for name in folder if name.lower() not in UNLABELLED_FOLDERS)
