"""`diagnose --resume`: what a results file holds already, and which photos are left."""

import csv
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from maizescan.cli.diagnose.results import Format, path_key
from maizescan.errors import MaizescanError
from maizescan.files import replacing
from maizescan.tables.journal import json_lines, whole_lines
from maizescan.tables.write import unguarded

if TYPE_CHECKING:
    from maizescan.diagnosis import Model

StoredFields = dict[str, Any]

SAME_SEVERITY = 0.1  # points, which leaves room for another CPU's rounding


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
    outdated: list[tuple[str, slice]] = field(default_factory=list)  # photos that changed, and their records' bytes
    most_severe: tuple[float, str] | None = None  # a percent, and its photo

    def add(self, record: StoredFields, place: slice, written: float) -> None:
        self.length = place.stop
        self.photos[path_key(record["path"])] += 1
        if _changed_since(written, record["path"]):
            self.outdated.append((record["path"], place))
            return
        self.findings[record["label"] or record["status"]] += 1
        self.errors += record["status"] == "error"
        if record["severity_percent"] is not None:
            measured = float(record["severity_percent"]), record["path"]
            self.most_severe = max(self.most_severe or measured, measured)


def read_earlier(output: Path, format: Format, columns: list[str], call: Call) -> Earlier:
    """Not kept: a record that was cut short, and errors at the very end, as when a drive came off."""
    earlier = Earlier()
    if not output.is_file():
        return earlier
    written = output.stat().st_mtime
    unsettled: list[tuple[StoredFields, slice]] = []
    with output.open("rb") as file:
        try:
            records = _csv_records(file, columns) if format is Format.csv else json_lines(file)
            end = file.tell()
            for record in records:
                if not record["model"] or not record["path"]:  # A row that someone added.
                    raise ValueError
                start, end = end, file.tell()
                unsettled.append((record, slice(start, end)))
                if record["status"] != "error":
                    _check_same_call(record, call, output)
                    for each, place in unsettled:
                        earlier.add(each, place, written)
                    unsettled.clear()
        except (ValueError, KeyError, TypeError, csv.Error):
            raise MaizescanError(
                f"Cannot resume {output}: it is not {format} as diagnose writes it for this model. "
                "Was it written with another model, edited, or saved from a spreadsheet?"
            ) from None
    earlier.to_retry = [record["path"] for record, _ in unsettled]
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
    again = [photo for photo, _ in earlier.outdated]
    return again + [photo for photo in earlier.to_retry if path_key(photo) not in named] + left


def check_same_severity_model(earlier: Earlier, model: "Model", output: Path) -> None:
    """A record does not name its severity model, so one photo is measured again."""
    if earlier.most_severe is None:
        return
    percent, photo = earlier.most_severe
    now = model.diagnose(photo, severity=True)
    if now.status != "error" and not math.isclose(now.severity_percent or 0, percent, abs_tol=SAME_SEVERITY):
        raise MaizescanError(
            f"Cannot resume {output}: it was written with another severity model, or {photo} is another photo now."
        )


def drop_outdated(earlier: Earlier, output: Path) -> int:
    """Take the records of the photos that changed out of the file. Gives the number of bytes to keep."""
    if not earlier.outdated:
        return earlier.length
    content, places = output.read_bytes(), [place for _, place in earlier.outdated]
    starts, ends = [0, *(place.stop for place in places)], [*(place.start for place in places), earlier.length]
    with replacing(output.resolve()) as draft:
        return draft.write_bytes(b"".join(content[start:end] for start, end in zip(starts, ends, strict=True)))


def _changed_since(moment: float, photo: str) -> bool:
    with suppress(OSError, ValueError):  # A photo that has gone keeps its record.
        status = Path(photo).stat()
        # A copy keeps its original's time of modification, and a camera's clock may be ahead.
        return any(moment < each <= time.time() for each in (status.st_mtime, status.st_ctime))
    return False


def _csv_records(file: BinaryIO, columns: list[str]) -> Iterator[StoredFields]:
    """The header is read at once."""

    def is_whole(row: list[str]) -> bool:
        """Not cut short at a line break within a file name."""
        return len(row) >= len(columns) or not row[-1].endswith("\n") or bool(file.read(1))

    rows = (row for row in csv.reader(whole_lines(file)) if "".join(row).strip())
    if next(rows, columns) != columns:
        raise ValueError
    return (
        {column: unguarded(cell) or None for column, cell in zip(columns, row, strict=True)}
        for row in takewhile(is_whole, rows)
    )


def _check_same_call(record: StoredFields, call: Call, output: Path) -> None:
    measured = record["severity_percent"] is not None or record["severity_reason"] is not None
    before = Call(record["model"], measured, record["overlay"] is not None, record["mask"] is not None)
    for option, then, now in zip(Call._fields, before, call, strict=True):
        if then != now:
            how = f"by the model {then}, not {now}" if option == "model" else f"with{'' if then else 'out'} --{option}"
            raise MaizescanError(f"Cannot resume {output}: it was written {how}.")
