"""The folder that `evaluate --output` names. Only an earlier evaluation's files are replaced."""

import codecs
import re
from collections.abc import Mapping
from pathlib import Path

from maizescan.errors import MaizescanError, some_of
from maizescan.outputs import Writer, publish

# Each file, and how it begins when it is ours.
Files = Mapping[str, bytes]
_FIGURES = rb'\{\s*"format_version": \d+,\s*"description"'
CLASSIFIER_FILES: Files = {
    "predictions.csv": rb".*model.*path.*truth.*likeliest",
    "evaluation.json": _FIGURES,
    "report.html": rb'(?s).*initial-scale=1">\s*<title>Evaluation of ',
}
SEVERITY_FILES: Files = {"severity.csv": rb".*model.*path.*lesion_iou.*true_lesion_area", "severity.json": _FIGURES}


def refuse_strangers_files(folder: Path, files: Files) -> None:
    if folder.exists() and not folder.is_dir():
        raise MaizescanError(f"--output {folder} is a file. Name a folder.")
    if taken := [
        name for name, start in files.items() if (folder / name).exists() and not _begins(folder / name, start)
    ]:
        raise MaizescanError(
            f"--output {folder} already has {some_of(taken)}, which no evaluation wrote. Choose another folder."
        )


def write_files(folder: Path, files: Files, writers: Mapping[str, Writer]) -> None:
    refuse_strangers_files(folder, files)
    ledger = folder / f".maizescan-{Path(next(iter(files))).stem}"
    publish(folder, list(files), writers, ledger)


def _begins(path: Path, start: bytes) -> bool:
    with path.open("rb") as file:
        return re.match(start, file.read(1000).removeprefix(codecs.BOM_UTF8)) is not None
