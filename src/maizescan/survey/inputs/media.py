"""Where the photos are that a sheet names: below its folder, in a zip beside it, or in the zip that holds it."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath

from maizescan.errors import MaizescanError
from maizescan.photos.formats import PHOTO_SUFFIXES
from maizescan.photos.locate import PhotoIndex, index_of
from maizescan.survey.inputs import archives
from maizescan.survey.inputs.archives import Packed, Unpacking


class Media:
    def __init__(self, source: Path, unpacking: Unpacking, *, with_zips_beside: bool = False) -> None:
        """`source` is the sheet, or its zip."""
        self._source = source
        self._unpacking = unpacking
        self._is_zip = source.suffix.lower() == ".zip"
        self._with_zips_beside = with_zips_beside

    def locate(self, cell: str, own: Collection[str] = (), submissions: Collection[str] = ()) -> Path:
        """Each of a form's `submissions` may have a folder, and the photos in two of them one name."""

        def find(index: PhotoIndex) -> PurePath | None:
            for name in (cell, re.sub(r"[^-\w. ]", "", cell)):  # KoboToolbox drops other signs from a file's name.
                if mine := [photo for photo in index.namesakes(name) if photo.parent.name in own]:
                    return mine[0]
            found = index.find(cell)
            return None if found and found.parent.name in submissions else found

        as_written = (self._source if self._is_zip else self._source.parent) / cell.replace("\\", "/")
        if self._is_zip:
            # An export reaches no file outside itself: `..` and a leading slash lead nowhere from here.
            as_written = self._source / PurePath(as_written).name
        elif os.path.exists(as_written):  # noqa: PTH110 - Path.exists raises on an overlong name
            return as_written
        elif found := find(self._files):
            return self._source.parent / found
        if found := find(self._members):
            return self._unpacking.add(self._packed[found])
        return as_written

    @cached_property
    def _files(self) -> PhotoIndex:
        return index_of(self._source.parent)

    @cached_property
    def _members(self) -> PhotoIndex:
        return PhotoIndex(self._packed)

    @cached_property
    def _packed(self) -> dict[PurePath, Packed]:
        if self._is_zip:
            return _photos_in(self._source)
        packed: dict[PurePath, Packed] = {}
        for path in sorted(self._source.parent.glob("*.[zZ][iI][pP]")) if self._with_zips_beside else []:
            with suppress(MaizescanError, OSError):  # It may be any download. The photos that are missing get named.
                packed |= _photos_in(path)
        return packed


def _photos_in(path: Path) -> dict[PurePath, Packed]:
    with archives.opened(path) as archive:
        members = archives.files_in(archive, PHOTO_SUFFIXES)
    archives.refuse_large(path, members)
    return {archives.path_of(member): Packed(path, member) for member in members}
