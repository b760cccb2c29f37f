"""A manifest: a CSV file with a row for each photo."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from maizescan.datasets import exports
from maizescan.datasets.sample import Sample, split_named
from maizescan.errors import MaizescanError, some_of
from maizescan.photos.locate import photo_locator
from maizescan.progress import say
from maizescan.tables.cells import is_missing
from maizescan.tables.columns import Columns
from maizescan.tables.read import Row, Table, name_key, only_table, read_tables
from maizescan.tables.totals import without_totals
from maizescan.tables.write import write_csv

PATH_COLUMNS = (
    *("path", "photo", "filename", "file", "image", "filepath", "file_path", "file_name"),
    *("image_path", "photo_path", "image_name", "image_id"),
)
DETAIL_COLUMNS = ("group", "source", "setting")
LEAF_MASK_COLUMN = "leaf_mask"
COLUMNS = Columns(
    {
        "path": PATH_COLUMNS[1:],
        "label": ("labels", "class", "class_name", "category", "disease", "diagnosis", "condition", "choice"),
        "split": ("set", "subset"),
        "mask": ("lesion_mask", "mask_path", "masks"),
        **dict.fromkeys((LEAF_MASK_COLUMN, "crop", *DETAIL_COLUMNS), ()),
    }
)

TICKS = dict.fromkeys(("true", "yes", "y", "x"), True) | dict.fromkeys(("", "false", "no", "n"), False)
# Ids, people, the trial's layout and bookkeeping. They may hold only 1 and 0, and are no labels.
_NO_LABEL = re.compile(
    r"(.*_)?(id|no\.?|number|index|count|by|annotator|rater|reviewer|labell?er|user|scout|observer|fold|batch|version)"
    r"|rep|replicate|block|plot|plant|leaf|field|farm|row|column|visit|day|week|year|weight|confidence|agreement"
    r"|(is_)?(checked|verified|reviewed|approved|done|keep|use|include|exclude|flag|flagged|valid|train|val|test)"
    r"|unlabell?ed"
)


def read_manifest(path: Path, classes: Sequence[str] = ()) -> list[Sample]:
    """Where each label has a column, `classes` says which columns those are."""
    table, columns = _read(path)
    exports.refuse_box_columns(path, table.columns)
    return list(_samples(table, columns, _label_reader(table, columns, classes), photo_locator(path.parent)))


def read_mask_manifest(path: Path) -> list[Sample]:
    """Labels are optional here, and a `crop` column stands in for `source`."""
    table, columns = _read(path)
    if "mask" not in columns:
        raise MaizescanError(f"{path} has no 'mask' column. Its columns are {some_of(table.columns.values())}.")
    locate = photo_locator(path.parent)
    labels_of = partial(_labels, table, columns.get("label", ""))
    samples = []
    for row, sample in zip(table.rows, _samples(table, columns, labels_of, locate), strict=True):
        mask, leaf_mask = (
            locate(cell) if (cell := _value(row, columns.get(ours, ""))) else None
            for ours in ("mask", LEAF_MASK_COLUMN)
        )
        source = sample.source or _value(row, columns.get("crop", "")).lower()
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


def _read(path: Path) -> tuple[Table, dict[str, str]]:
    table = only_table(path, read_tables(path, COLUMNS.wanted(["path"])))
    columns = COLUMNS.match(table)
    if "path" not in columns:  # A form's export, with headers such as `leaf-photo`.
        columns = COLUMNS.match(table, grouped=True)
    if "path" not in columns:
        raise COLUMNS.wanted(["path"]).not_in(str(path))
    return without_totals(table, [columns["path"]], say), columns


def _samples(
    table: Table, columns: Mapping[str, str], labels_of: Callable[[Row], tuple[str, ...]], locate: Callable[[str], Path]
) -> Iterator[Sample]:
    path_column = columns["path"]
    split_column = columns.get("split") or _column_of_splits(table)
    for row in table.rows:
        if not _value(row, path_column):
            raise MaizescanError(f"{table.name}, line {row.line}: the '{table.columns[path_column]}' cell is empty.")
        word = _value(row, split_column)
        split = split_named(word) if word else ""
        if split is None:
            raise MaizescanError(f"{table.name}, line {row.line}: the split is '{word}', not train, val or test.")
        group, source, setting = (_value(row, columns.get(ours, "")).lower() for ours in DETAIL_COLUMNS)
        yield Sample(locate(row.cells[path_column]), labels_of(row), split, group, source, setting)


def _labels(table: Table, column: str, row: Row) -> tuple[str, ...]:
    cell = _value(row, column)
    names = exports.listed_labels(cell, f"{table.name}, line {row.line}")
    return tuple(filter(None, map(str.strip, cell.split("|") if names is None else names)))


def _value(row: Row, column: str) -> str:
    cell = row.cells.get(column, "")
    return "" if is_missing(cell) else cell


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


def _label_reader(table: Table, columns: Mapping[str, str], classes: Sequence[str]) -> Callable[[Row], tuple[str, ...]]:
    column = columns.get("label") or exports.label_studio_column(table, taken=columns.values())
    taken = {key for ours in ("path", "split", *DETAIL_COLUMNS) for key in COLUMNS.candidates(table, ours)}
    others = [key for key in table.columns if key not in taken]
    if column in ("disease", "condition"):
        # Beside `healthy`, both of 1 and 0, it is one label's column and not the column of labels.
        ticked = _tick_columns(table, others, classes=())
        if column in ticked and len(ticked) > 1:
            column = None
    return partial(_labels, table, column) if column else _tick_reader(table, others, classes)


def _tick_columns(table: Table, keys: Sequence[str], classes: Sequence[str]) -> list[str]:
    """A few stray cells are typing errors. Many mean a column of notes or ids."""
    ticks = {key: [_tick(row, key) for row in table.rows] for key in keys}
    ticked = [key for key, cells in ticks.items() if any(cells) and cells.count(None) < len(cells) / 2]
    if named := [key for key in ticked if key in map(name_key, classes)]:
        return named

    def goes_with_healthy(key: str) -> bool:
        beside = [tick is True for tick, healthy in zip(ticks[key], ticks.get("healthy", []), strict=False) if healthy]
        return key != "healthy" and sum(beside) > len(beside) / 2

    return [key for key in ticked if not _NO_LABEL.fullmatch(key.partition(" ")[0]) and not goes_with_healthy(key)]


def _tick_reader(table: Table, others: Sequence[str], classes: Sequence[str]) -> Callable[[Row], tuple[str, ...]]:
    ticked = _tick_columns(table, others, classes)
    if not ticked and table.rows:
        raise MaizescanError(
            f"{table.name} has no 'label' column, and no columns of 1 and 0 named after the labels. "
            f"Its columns are {some_of(table.columns.values())}."
        )
    table.refuse_repeated([key.partition(" ")[0] for key in ticked])
    for key in ticked:
        if row := next((row for row in table.rows if _tick(row, key) is None), None):
            raise MaizescanError(
                f"{table.name}, line {row.line}: '{row.cells[key]}' in the column '{table.columns[key]}' "
                "is neither 1 nor 0."
            )
    unused = [table.columns[key] for key in others if key not in (*ticked, "unlabeled")]
    say(
        f"{table.name}: the label columns are {some_of((table.columns[key] for key in ticked), limit=20)}"
        + (f", and not {some_of(unused)}." if unused else ".")
    )
    return lambda row: tuple(sorted(table.columns[key] for key in ticked if _tick(row, key)))
