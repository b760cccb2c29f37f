"""Find the photo that a cell names, although the sheet was written on another computer or a phone."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path, PurePath, PureWindowsPath
from urllib.parse import unquote

from maizescan.photos.find import find_photos

_ADDRESS = re.compile(r"[a-z]{2,}://|/data/local-files/\?d=", re.IGNORECASE)  # The second is Label Studio's.
# On a phone, or on a form's server.
_BEFORE_EXPORT = re.compile(r"content://|(?:file://)?/(?:storage|sdcard)/|https?://.*/attachments/", re.IGNORECASE)


class PhotoIndex:
    """Photos by their paths within a folder or a zip."""

    def __init__(self, photos: Iterable[PurePath]) -> None:
        self._by_path: defaultdict[tuple[str, ...], list[PurePath]] = defaultdict(list)
        self._by_name: defaultdict[str, list[PurePath]] = defaultdict(list)
        for photo in photos:
            for parts in {_plain(photo.parts), _plain(photo.with_suffix("").parts)}:
                self._by_path[parts].append(photo)
                self._by_name[parts[-1]].append(photo)

    def namesakes(self, cell: str) -> list[PurePath]:
        parts = _plain(_written(cell).parts)
        return self._by_name.get(parts[-1], []) if parts else []

    def find(self, cell: str) -> PurePath | None:
        """None if no photo fits, or several do."""
        written = _written(cell)
        parts = _plain(written.parts)
        # Drop the other computer's folders, but never the last one: `rust/1.jpg` is not `healthy/1.jpg`.
        for start in range(1, len(parts)) if written.anchor else [0]:
            if len(found := self._by_path.get(parts[start:], [])) == 1:
                return found[0]
        if len(parts) == 1 or _BEFORE_EXPORT.match(cell):  # An export lays out the photos anew.
            for count in range(1, len(parts) + 1):
                found = [photo for photo in self.namesakes(cell) if _plain(photo.parts[-count:-1]) == parts[-count:-1]]
                if len(found) == 1:
                    return found[0]
        return None


def index_of(folder: Path) -> PhotoIndex:
    return PhotoIndex(Path(photo).relative_to(folder) for photo in find_photos(folder) if Path(photo) != folder)


def photo_locator(folder: Path) -> Callable[[str], Path]:
    """A photo that is not found gets the path as written, so that reading it says what is missing."""
    index = cache(lambda: index_of(folder))

    def locate(cell: str) -> Path:
        as_written = folder / cell.replace("\\", "/")
        if os.path.exists(as_written):  # noqa: PTH110 - Path.exists raises on an overlong name
            return as_written
        return folder / found if (found := index().find(cell)) else as_written

    return locate


def _written(cell: str) -> PureWindowsPath:
    if address := _ADDRESS.match(cell):
        return PureWindowsPath("/" + unquote(cell[address.end() :]).lstrip("/"))
    return PureWindowsPath(cell)


def _plain(parts: Sequence[str]) -> tuple[str, ...]:
    """Phones and servers store a space or a colon in a name as `_`."""
    return tuple(re.sub("[ :]", "_", unicodedata.normalize("NFC", part).casefold()) for part in parts)
