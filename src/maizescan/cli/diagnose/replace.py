"""`diagnose --output` on a file that exists: refuse a stranger's, and lose nothing of earlier results."""

import codecs
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from maizescan.cli.diagnose.results import RESULTS_BEGIN, AddedColumns, csv_columns, path_key
from maizescan.errors import MaizescanError
from maizescan.files import replacing, unused_name
from maizescan.photos.formats import PHOTO_SUFFIXES
from maizescan.progress import say
from maizescan.tables.read import name_key, read_table

LONG_RUN = 1000  # lines

_TELLING_COLUMNS = (b"path", b"status", b"confidence", b"reason_code", b"condition_scores")


def refuse_to_overwrite(output: Path, inputs: Iterable[str]) -> None:
    """Only earlier results are replaced. A list that comes through a pipe cannot be told in any other way."""
    if output.suffix.lower() in PHOTO_SUFFIXES:
        raise MaizescanError(f"--output {output} names a photo. Name a .csv, .jsonl or .txt file.")
    if not output.is_file():
        return
    if any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise MaizescanError(f"--output {output} is one of the inputs. Choose another name.")
    start = _start_of(output)
    if start and not start.startswith(RESULTS_BEGIN) and not _is_csv_of_results(start):
        raise MaizescanError(
            f"--output {output} holds something other than earlier results, perhaps an input. "
            "Choose another name, or delete it first."
        )


def added_columns(output: Path) -> AddedColumns:
    """What a person added to the CSV in `output`. Whatever cannot be read here is left to `keeping_earlier`."""
    start = _start_of(output) if output.is_file() else b""
    header = start.partition(b"\n")[0].decode(errors="replace").strip()
    if _is_csv_of_results(start) and header != ",".join(csv_columns(_labels_in(header.split(",")))):
        with suppress(MaizescanError):
            table = read_table(output, ["path"], csv_columns([]))
            ours = set(map(name_key, csv_columns(_labels_in(table.columns.values()))))
            added = {key: name for key, name in table.columns.items() if key not in ours}
            cells = {
                path_key(row.cells["path"]): {name: row.cells[key] for key, name in added.items()}
                for row in table.rows
                if any(row.cells[key] for key in added)
            }
            return AddedColumns(list(added.values()), cells)
    return AddedColumns([], {})


@contextmanager
def keeping_earlier(output: Path, *, afresh: bool = True) -> Iterator[None]:
    """Wrap the writing of `output`. A copy of its earlier content stays, unless the new content has all of it."""
    if not output.is_file() or not output.stat().st_size:
        yield
        return
    real = output.resolve() if output.is_symlink() else output
    copy = unused_name(real.with_stem(f"{real.stem}.earlier"))
    with replacing(copy) as draft:
        shutil.copy2(output, draft)
    before = _lines(copy)
    if afresh and len(before) >= LONG_RUN:
        say(f"Starting afresh. To go on from the records that {output} held, press Ctrl-C and add --resume.")
    stopped = True
    try:
        yield
        stopped = False
    finally:
        after = _lines(output)
        if before <= after:
            copy.unlink()
        elif stopped and after <= before:  # It had added nothing yet, so --resume can go on from the longer run.
            copy.replace(real)
        else:
            say(f"What {output} held before is kept as {copy}.")


def _lines(path: Path) -> set[int]:
    with path.open("rb") as file:
        return {hash(line.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n")) for line in file}


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**14).removeprefix(codecs.BOM_UTF8)


def _is_csv_of_results(start: bytes) -> bool:
    """Also as a spreadsheet saves it: with another separator, a title above, or more columns anywhere."""
    return b"\0" not in start and any(all(name in line for name in _TELLING_COLUMNS) for line in start.splitlines())


def _labels_in(columns: Iterable[str]) -> list[str]:
    """Those of the earlier model, whose probabilities lie between `model` and `condition_scores`."""
    after_model = [*columns][[*columns, "model"].index("model") :]
    between = after_model[: [*after_model, "condition_scores"].index("condition_scores")]
    return [name.removeprefix("p_") for name in between if name.startswith("p_")]
