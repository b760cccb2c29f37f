"""Write diagnoses as they come: a table, CSV or JSON Lines."""

import json
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

from maizescan.cli.common import STANDARD_OUTPUT
from maizescan.errors import MaizescanError
from maizescan.files import locked, naming
from maizescan.progress import AboveTheBar, printable
from maizescan.tables.journal import open_after
from maizescan.tables.write import SPREADSHEET_ENCODING, CsvWriter

if TYPE_CHECKING:
    from maizescan.diagnosis import Diagnosis

RESULTS_BEGIN = (b"FINDING ", b"path,status,label,confidence,", b'{"path": ')

Write = Callable[["Diagnosis"], None]


class Format(StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


class AddedColumns(NamedTuple):
    """The columns that a person added to earlier results. They are written again after ours."""

    names: list[str]
    cells: dict[bytes, dict[str, str]]  # by the `path_key` of the photo


def path_key(path: str) -> bytes:
    # A CSV file spells out the bytes of a name that is not UTF-8.
    return os.path.abspath(path).encode("utf-8", "backslashreplace")  # noqa: PTH100 - asks nothing of the disk


def format_for(output: Path | None) -> Format:
    if output is None:
        return Format.table
    suffix = output.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".tsv"):
        raise MaizescanError(f"Cannot write {suffix} files. Name the output .csv, which every spreadsheet opens.")
    by_suffix = {".jsonl": Format.jsonl, ".ndjson": Format.jsonl, ".json": Format.jsonl, ".txt": Format.table}
    return by_suffix.get(suffix, Format.csv)


def sole_writer(output: Path | None) -> AbstractContextManager[None]:
    """A command repeated while the first still runs would double its records."""
    if output is None or (output.exists() and not output.is_file()):
        return nullcontext()
    import hashlib
    import tempfile

    name = hashlib.sha256(bytes(Path.home()) + bytes(output.resolve())).hexdigest()[:16]
    lock_file = Path(tempfile.gettempdir(), f"maizescan-{name}.lock")
    return locked(lock_file, f"Another maizescan is still writing {output}.")


@contextmanager
def results_writer(
    format: Format,
    output: Path | None,
    labels: list[str],
    *,
    severity: bool,
    above_a_bar: bool,
    kept_bytes: int,
    added: AddedColumns | None = None,
) -> Iterator[Write]:
    """Each record is flushed as it is written, so whatever stops the run, the records so far are whole."""
    with (
        naming(output or STANDARD_OUTPUT),
        AboveTheBar() if above_a_bar else _opened(format, output, kept_bytes) as stream,
    ):
        if format is Format.csv:
            write = _csv_writer(stream, labels, added or AddedColumns([], {}), header=not kept_bytes)
        elif format is Format.jsonl:
            write = _jsonl_writer(stream)
        else:
            write = _table_writer(stream, labels, severity)

        def write_now(result: "Diagnosis") -> None:
            write(result)
            stream.flush()

        yield write_now


def _opened(format: Format, output: Path | None, kept_bytes: int) -> TextIO | nullcontext[TextIO]:
    if output:
        return open_after(output, kept_bytes, SPREADSHEET_ENCODING if format is Format.csv else "utf-8")
    if format is Format.csv:
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
        target = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(target.st_mode) and not target.st_size:  # `> results.csv`, for a spreadsheet.
            sys.stdout.write("\N{BYTE ORDER MARK}")
    return nullcontext(sys.stdout)


def _jsonl_writer(stream: TextIO) -> Write:
    return lambda result: print(json.dumps(result.to_dict()), file=stream)


def csv_columns(labels: list[str]) -> list[str]:
    from maizescan.diagnosis import Diagnosis

    columns = [field.name for field in fields(Diagnosis) if field.name != "probabilities"]
    return [*columns, *(f"p_{label}" for label in labels), "condition_scores"]


def _csv_writer(stream: TextIO, labels: list[str], added: AddedColumns, *, header: bool) -> Write:
    writer = CsvWriter(stream, [*csv_columns(labels), *added.names], header=header)

    def write(result: "Diagnosis") -> None:
        row = result.to_dict() | {f"p_{label}": chance for label, chance in result.probabilities.items()}
        row["conditions"] = "|".join(condition.label for condition in result.conditions)
        row["condition_scores"] = "|".join(str(condition.score) for condition in result.conditions)
        writer.write(added.cells.get(path_key(str(result.path)), {}) | row if added.cells else row)

    return write


def _table_writer(stream: TextIO, labels: list[str], severity: bool) -> Write:
    """The path comes last, so that the columns line up without knowing the rows to come."""
    from maizescan.diagnosis.result import as_percent, severity_text

    width = max(map(len, [*labels, "not_maize"]))

    def write_row(finding: str, sure: str, percent: str, severity_class: str, photo: str | None) -> None:
        measured = f"{percent:>8}  {severity_class:>5}  " if severity else ""
        print(printable(f"{finding:<{width}}  {sure:>4}  {measured}{photo}"), file=stream)

    def write(result: "Diagnosis") -> None:
        write_row(
            result.label or result.status,
            "" if result.confidence is None else as_percent(result.confidence),
            "-" if result.severity_percent is None else severity_text(result.severity_percent),
            "-" if result.severity_class is None else str(result.severity_class),
            result.path,
        )
        notes = [f"Also {other.label}, {as_percent(other.score)} sure." for other in result.conditions[1:]]
        # Where there is no diagnosis, its reason mostly explains the missing severity too.
        explained = result.status == "error" or result.severity_reason_code == result.reason_code
        for note in filter(None, [*notes, result.reason, None if explained else result.severity_reason]):
            print(printable(f"  {note}"), file=stream)

    write_row("FINDING", "SURE", "SEVERITY", "CLASS", "PHOTO")
    return write
