"""`diagnose --resume`: what a results file holds already, and which photos are left."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from maizescan.cli.diagnose.results import Format, path_key
from maizescan.errors import MaizescanError
from maizescan.tables.journal import json_lines, whole_lines
from maizescan.tables.write import unguarded

StoredFields = dict[str, Any]


class Call(NamedTuple):
    """What must be the same for all the records of one file."""

    model: str
    severity: bool
    overlays: bool
    masks: bool


@dataclass
class Earlier:
    """The records to keep."""

    length: int = 0  # in bytes
    photos: Counter[bytes] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    errors: int = 0
    to_retry: list[str] = field(default_factory=list)  # photos whose errors are not kept


def read_earlier(output: Path, format: Format, columns: list[str], call: Call) -> Earlier:
    """Not kept: a record that was cut short, and errors at the very end, as when a drive came off."""
    earlier = Earlier()
    if not output.is_file():
        return earlier
    unsettled: list[StoredFields] = []
    with output.open("rb") as file:
        try:
            for record in _csv_records(file, columns) if format is Format.csv else json_lines(file):
                if not record["model"] or not record["path"]:  # A row that someone added.
                    raise ValueError
                unsettled.append(record)
                if record["status"] != "error":
                    _check_same_call(record, call, output)
                    earlier.length = file.tell()
                    earlier.photos.update(path_key(each["path"]) for each in unsettled)
                    earlier.findings.update(each["label"] or each["status"] for each in unsettled)
                    earlier.errors += len(unsettled) - 1
                    unsettled.clear()
        except (ValueError, KeyError, TypeError, csv.Error):
            raise MaizescanError(
                f"Cannot resume {output}: it is not {format} as diagnose writes it for this model. "
                "Was it edited, or saved from a spreadsheet?"
            ) from None
    earlier.to_retry = [record["path"] for record in unsettled]
    return earlier


def photos_left(photos: Iterable[str], earlier: Earlier, output: Path) -> list[str]:
    done, left = earlier.photos.copy(), []
    for photo in photos:
        if done[key := path_key(photo)]:
            done[key] -= 1
        else:
            left.append(photo)
    if earlier.length and done == earlier.photos:
        raise MaizescanError(
            f"Cannot resume {output}: it holds none of these photos. Repeat the first command, in the same folder."
        )
    named = set(map(path_key, left)) if earlier.to_retry else set()
    return [photo for photo in earlier.to_retry if path_key(photo) not in named] + left


def _csv_records(file: BinaryIO, columns: list[str]) -> Iterator[StoredFields]:
    rows = (row for row in csv.reader(whole_lines(file)) if "".join(row).strip())
    if next(rows, columns) != columns:
        raise ValueError
    for row in rows:
        if len(row) < len(columns) and row[-1].endswith("\n") and not file.read(1):
            return  # Cut short at a line break within a file name.
        yield {column: unguarded(cell) or None for column, cell in zip(columns, row, strict=True)}


def _check_same_call(record: StoredFields, call: Call, output: Path) -> None:
    measured = record["severity_percent"] is not None or record["severity_reason"] is not None
    before = Call(record["model"], measured, record["overlay"] is not None, record["mask"] is not None)
    for option, then, now in zip(Call._fields, before, call, strict=True):
        if then != now:
            how = f"by the model {then}, not {now}" if option == "model" else f"with{'' if then else 'out'} --{option}"
            raise MaizescanError(f"Cannot resume {output}: it was written {how}.")
