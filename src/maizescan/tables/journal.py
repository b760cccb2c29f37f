"""A file that grows a line at a time, so that work which was stopped can go on after its last whole line."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from maizescan.tables.write import SPREADSHEET_ENCODING


def whole_lines(file: BinaryIO) -> Iterator[str]:
    """After each, `file.tell()` is how many bytes to keep."""
    for number, line in enumerate(file):
        if line.endswith(b"\n"):
            yield line.decode(SPREADSHEET_ENCODING)
        elif number == 0 and b"\r" in line[:-1]:  # Not one line cut short, but many that end in another way.
            raise ValueError


def json_lines(file: BinaryIO) -> Iterator[Any]:
    return (json.loads(line) for line in whole_lines(file) if line.strip())


def open_after(path: Path, kept_bytes: int, encoding: str = "utf-8") -> TextIO:
    """For writing. Whatever follows the kept bytes is dropped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if kept_bytes:
        os.truncate(path, kept_bytes)
    return path.open("a" if kept_bytes else "w", encoding=encoding, errors="backslashreplace", newline="")
