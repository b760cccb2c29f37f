"""Measure many photos into a folder: tables of leaves and lesions, and an overlay for each photo."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import NamedTuple

from maizescan.diagnosis.model_file import SeverityModel
from maizescan.diagnosis.pictures import PictureFolder
from maizescan.lesions.pipeline import check_dpi, measure_photo
from maizescan.lesions.result import Leaf, Lesion, MeasuredPhoto
from maizescan.outputs import publish
from maizescan.parallel import available_cores, ordered_map
from maizescan.photos.formats import OVERLAY_ENDING
from maizescan.progress import say, track
from maizescan.tables.write import SPREADSHEET_ENCODING, CsvWriter

OVERLAYS, LEDGER = "overlays", ".measured.json"
COLUMNS = {
    "leaves.csv": ["photo", *(field.name for field in fields(Leaf)), "scale", "pixels_per_mm", "overlay", "model"],
    "lesions.csv": ["photo", "leaf", *(field.name for field in fields(Lesion))],
    "not_measured.csv": ["photo", "reason_code", "reason"],
}
MOST_THREADS = 4  # by default, since each holds a whole scan


class Totals(NamedTuple):
    leaves: int
    without_scale: int  # leaves
    not_measured: int  # photos
    unreadable: int


def measure_into(
    folder: Path, photos: Sequence[str], model: SeverityModel, *, dpi: float | None = None, threads: int | None = None
) -> Totals:
    """An earlier run's files stay until this one is whole. Rows go to disk as they come, so memory does not grow."""
    check_dpi(dpi)
    folder.mkdir(parents=True, exist_ok=True)
    titles = _titles(photos)
    results = ordered_map(
        lambda photo: measure_photo(photo, model, dpi=dpi, overlay=True, title=titles[photo]),
        titles,
        threads or min(MOST_THREADS, available_cores()),
    )
    leaves = without_scale = not_measured = unreadable = 0
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as name:
        drafts = Path(name)
        overlays = PictureFolder(drafts / OVERLAYS, OVERLAY_ENDING)
        with ExitStack() as files:
            tables = {}
            for table, columns in COLUMNS.items():
                stream = (drafts / table).open(
                    "w", encoding=SPREADSHEET_ENCODING, errors="backslashreplace", newline=""
                )
                tables[table] = CsvWriter(files.enter_context(stream), columns)
            for photo, result in zip(titles, track(results, "Measuring", len(titles)), strict=True):
                if result.overlay:
                    overlay = Path(overlays.add(result.overlay, titles[photo].replace("/", "_")))
                    _write_leaves(tables, result, f"{OVERLAYS}/{overlay.name}")
                    leaves += len(result.leaves)
                    without_scale += 0 if result.scale else len(result.leaves)
                else:
                    say(f"{photo}: {result.reason}")
                    tables["not_measured.csv"].write(asdict(result))
                    not_measured += 1
                    unreadable += result.is_unreadable
        if not not_measured:
            (drafts / "not_measured.csv").unlink()
        # The tables first: a spreadsheet may hold one open, and then nothing changes.
        _move(drafts, folder, list(COLUMNS))
        pictures = {path.name for place in (drafts, folder) for path in (place / OVERLAYS).glob(f"*{OVERLAY_ENDING}")}
        _move(drafts / OVERLAYS, folder / OVERLAYS, sorted(name for name in pictures if not name.startswith(".")))
    return Totals(leaves, without_scale, not_measured, unreadable)


def _titles(photos: Sequence[str]) -> dict[str, str]:
    """Each photo once, with its path from the folder above all of them, since a folder often names the plot."""
    paths = {Path(photo).absolute(): photo for photo in photos}
    if len({path.anchor for path in paths}) > 1:  # Windows' drives share no folder.
        return {photo: "/".join(path.parts[1:]) for path, photo in paths.items()}
    parents = {path.parent for path in paths}
    top = Path(os.path.commonpath(parents))
    top = top.parent if top in parents else top
    return {photo: path.relative_to(top).as_posix() for path, photo in paths.items()}


def _write_leaves(tables: dict[str, CsvWriter], result: MeasuredPhoto, overlay: str) -> None:
    for row in result.leaf_rows():
        tables["leaves.csv"].write(row | {"overlay": overlay})
    for row in result.lesion_rows():
        tables["lesions.csv"].write(row)


def _move(drafts: Path, folder: Path, names: list[str]) -> None:
    writers = {name: partial(_renamed, drafts / name) for name in names if (drafts / name).exists()}
    publish(folder, names, writers, folder / LEDGER)


def _renamed(source: Path, target: Path) -> None:
    shutil.move(source, target)
