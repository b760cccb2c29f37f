"""From the paths that `diagnose` is given to the photos that they stand for."""

import codecs
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from maizescan.errors import MaizescanError, some_of
from maizescan.photos.find import find_photos
from maizescan.photos.formats import is_own_picture
from maizescan.progress import say

LONGEST_LINE = 100_000


def photo_batches(paths: Sequence[str]) -> tuple[Iterable[list[str]], int | None]:
    """Lists of photos in order, and their total if it is known. Wrong arguments are refused before any work."""
    named = [path for path in paths if path != "-"]
    if missing := [path for path in named if not os.path.lexists(path)]:
        raise MaizescanError(f"There is no such file or folder: {some_of(missing, limit=3)}")
    if "-" in paths:
        return chain.from_iterable(_from_standard_input() if path == "-" else [_photos([path])] for path in paths), None
    photos = _photos(paths, required=True)
    return [photos], len(photos)


def _photos(paths: Sequence[str], *, required: bool = False) -> list[str]:
    found = [list(find_photos(path)) if os.path.isdir(path) else [path] for path in paths]  # noqa: PTH112 - never raises
    if empty := [path for path, photos in zip(paths, found, strict=True) if not photos]:
        message = f"There are no photos in {some_of(empty, limit=3)}."
        if required and not any(found):
            raise MaizescanError(message)
        say(message)
    return list(chain.from_iterable(found))


def _from_standard_input() -> Iterator[list[str]]:
    """The lines that have arrived so far, so that a slow writer gets each answer without waiting."""
    unfinished = b""
    while True:
        chunk = os.read(0, 2**16)
        lines, _, unfinished = (unfinished + (chunk or b"\n")).rpartition(b"\n")
        if b"\0" in chunk or len(unfinished) > LONGEST_LINE:
            raise MaizescanError("With -, standard input must be text: the path of one photo on each line.")
        text = lines.removeprefix(codecs.BOM_UTF8).decode(sys.getfilesystemencoding(), "surrogateescape")
        names = [name.rstrip("\r") for name in text.split("\n") if name.strip()]
        # The program that writes the list may be finding our pictures as we write them.
        yield _photos([name for name in names if not is_own_picture(name)])
        if not chunk:
            return
