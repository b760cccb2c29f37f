"""A manifest: a CSV file with a row for each photo."""

import os
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path, PureWindowsPath

from maizescan.datasets import exports
from maizescan.datasets.sample import Sample, split_named
from maizescan.errors import MaizescanError, some_of
from maizescan.photos.find import find_photos
from maizescan.progress import say
from maizescan.tables.read import Row, Table, name_key, read_table
from maizescan.tables.write import write_csv

PATH_COLUMNS = (
    *("path", "photo", "filename", "file", "image", "filepath", "file_path", "file_name"),
    *("image_path", "photo_path", "image_name", "image_id"),
)
LABEL_COLUMNS = ("label", "labels", "class", "class_name", "category", "disease", "diagnosis", "condition")
SPLIT_COLUMNS = ("split", "set", "subset")
DETAIL_COLUMNS = ("group", "source", "setting")
MASK_COLUMNS = ("mask", "lesion_mask", "mask_path", "masks")
LEAF_MASK_COLUMN = "leaf_mask"

TICKS = dict.fromkeys(("true", "yes", "y", "x"), True) | dict.fromkeys(("", "false", "no", "n"), False)
# What R, pandas and spreadsheets write for a cell with no value.
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})


def read_manifest(path: Path, classes: Sequence[str] = ()) -> list[Sample]:
    """Where each label has a column, `classes` says which columns those are."""
    table = read_table(path, PATH_COLUMNS, (*LABEL_COLUMNS, *SPLIT_COLUMNS, *DETAIL_COLUMNS))
    exports.refuse_box_columns(path, table.columns)
    return list(_samples(path, table, _label_reader(path, table, classes), photo_locator(path.parent)))


def read_mask_manifest(path: Path) -> list[Sample]:
    """Labels are optional here, and a `crop` column stands in for `source`."""
    table = read_table(path, PATH_COLUMNS, (*MASK_COLUMNS, LEAF_MASK_COLUMN, *SPLIT_COLUMNS, *DETAIL_COLUMNS))
    mask_column = table.column(MASK_COLUMNS)
    if not mask_column:
        raise MaizescanError(f"{path} has no 'mask' column. Its columns are {some_of(table.columns.values())}.")
    locate = photo_locator(path.parent)
    label_column = table.column(LABEL_COLUMNS) or ""
    samples = []
    for row, sample in zip(table.rows, _samples(path, table, partial(_labels, label_column), locate), strict=True):
        mask, leaf_mask = (
            locate(cell) if (cell := _value(row, key)) else None for key in (mask_column, LEAF_MASK_COLUMN)
        )
        source = sample.source or _value(row, "crop").lower()
        samples.append(replace(sample, source=source, mask=mask, leaf_mask=leaf_mask))
    return samples


def write_manifest(path: Path, samples: Sequence[Sample]) -> None:
    """Paths are relative to the manifest, so that the two can move together."""
    folder = path.parent.resolve()
    real = cache(Path.resolve)
    has_masks = any(sample.mask or sample.leaf_mask for sample in samples)
    mask_columns = ("mask", LEAF_MASK_COLUMN) if has_masks else ()

    def relative(file: Path | None) -> str:
        if file is None:
            return ""
        file = real(file.parent) / file.name
        return (Path(os.path.relpath(file, folder)) if file.drive == folder.drive else file).as_posix()

    def row(sample: Sample) -> dict[str, str]:
        details = {column: getattr(sample, column) for column in ("label", "split", *DETAIL_COLUMNS)}
        return details | {column: relative(getattr(sample, column)) for column in ("path", *mask_columns)}

    write_csv(path, ["path", *mask_columns, "label", "split", *DETAIL_COLUMNS], map(row, samples))


def _samples(
    path: Path, table: Table, labels_of: Callable[[Row], tuple[str, ...]], locate: Callable[[str], Path]
) -> Iterator[Sample]:
    path_column = table.column(PATH_COLUMNS) or ""
    split_column = table.column(SPLIT_COLUMNS) or _column_of_splits(table)
    for row in table.rows:
        if not row.cells[path_column]:
            raise MaizescanError(f"{path}, line {row.line}: the '{table.columns[path_column]}' cell is empty.")
        word = _value(row, split_column)
        split = split_named(word) if word else ""
        if split is None:
            raise MaizescanError(f"{path}, line {row.line}: the split is '{word}', not train, val or test.")
        group, source, setting = (_value(row, column).lower() for column in DETAIL_COLUMNS)
        yield Sample(locate(row.cells[path_column]), labels_of(row), split, group, source, setting)


def _labels(column: str, row: Row) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, _value(row, column).split("|"))))


def _value(row: Row, column: str) -> str:
    cell = row.cells.get(column, "")
    return "" if cell.lower() in MISSING else cell


def _tick(row: Row, column: str) -> bool | None:
    """Whether a cell says yes or no; None if it says something else."""
    cell = _value(row, column).lower()
    try:
        return {1.0: True, 0.0: False}.get(float(cell.replace(",", ".")))
    except ValueError:
        return TICKS.get(cell)


def _column_of_splits(table: Table) -> str:
    """Under whatever name: were it missed, training would take the user's test photos."""
    words = {column: {_value(row, column) for row in table.rows} - {""} for column in table.columns}
    return next((column for column in words if words[column] and all(map(split_named, words[column]))), "")


def _label_reader(path: Path, table: Table, classes: Sequence[str]) -> Callable[[Row], tuple[str, ...]]:
    column = table.column(LABEL_COLUMNS)
    if column in ("disease", "condition"):
        # Beside `healthy`, both of 1 and 0, it is one label's column and not the column of labels.
        ticked = _tick_columns(table)
        if column in ticked and len(ticked) > 1:
            column = None
    if column:
        return partial(_labels, column)
    return _tick_reader(path, table, classes)


def _other_columns(table: Table) -> list[str]:
    return [key for key in table.columns if key not in (*PATH_COLUMNS, *SPLIT_COLUMNS, *DETAIL_COLUMNS, "unlabeled")]


def _tick_columns(table: Table) -> list[str]:
    """A few stray cells are typing errors. Many mean a column of notes or ids."""
    ticks = {key: [_tick(row, key) for row in table.rows] for key in _other_columns(table)}
    return [key for key, cells in ticks.items() if any(cells) and cells.count(None) < len(cells) / 2]


def _tick_reader(path: Path, table: Table, classes: Sequence[str]) -> Callable[[Row], tuple[str, ...]]:
    ticked = _tick_columns(table)
    if not ticked and table.rows:
        raise MaizescanError(
            f"{path} has no 'label' column, and no columns of 1 and 0 named after the labels. "
            f"Its columns are {some_of(table.columns.values())}."
        )
    ticked = [key for key in ticked if not classes or key in map(name_key, classes)]
    for key in ticked:
        if row := next((row for row in table.rows if _tick(row, key) is None), None):
            raise MaizescanError(
                f"{path}, line {row.line}: '{row.cells[key]}' in the column '{table.columns[key]}' is neither 1 nor 0."
            )
    unused = [table.columns[key] for key in _other_columns(table) if key not in ticked]
    say(
        f"{path}: the label columns are {some_of((table.columns[key] for key in ticked), limit=20)}"
        + (f", and not {some_of(unused)}." if unused else ".")
    )
    return lambda row: tuple(sorted(table.columns[key] for key in ticked if _tick(row, key)))


def photo_locator(folder: Path) -> Callable[[str], Path]:
    """Find the photo that a cell names, although the manifest was written on another computer."""

    def plain(parts: Sequence[str]) -> tuple[str, ...]:
        return tuple(unicodedata.normalize("NFC", part).casefold() for part in parts)

    @cache
    def by_ending() -> dict[tuple[str, ...], list[Path]]:
        endings: dict[tuple[str, ...], list[Path]] = {}
        for photo in map(Path, find_photos(folder)):
            for name in {photo, photo.with_suffix("")}:
                parts = plain(name.relative_to(folder).parts)
                for ending in {parts, parts[-1:]}:
                    endings.setdefault(ending, []).append(photo)
        return endings

    def locate(cell: str) -> Path:
        as_written = folder / cell.replace("\\", "/")
        if os.path.exists(as_written):  # noqa: PTH110 - Path.exists raises on an overlong name
            return as_written
        written = PureWindowsPath(cell)
        parts = plain(written.parts)
        # Drop the other computer's folders, but never the last one: `rust/1.jpg` is not `healthy/1.jpg`.
        starts = range(1, len(parts)) if written.anchor else [0]
        for start in starts:
            found = by_ending().get(parts[start:], [])
            if len(found) == 1 and (len(parts[start:]) > 1 or start == 0 or found[0].parent == folder):
                return found[0]
        return as_written

    return locate
