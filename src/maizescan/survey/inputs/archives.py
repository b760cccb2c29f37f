"""Photos that come in zips. They are unpacked into the output folder, under names of our own choice."""

import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from maizescan.errors import MaizescanError, first_line
from maizescan.files import replacing
from maizescan.photos.find import is_hidden
from maizescan.survey.formatting import counted

MAX_MEMBER_BYTES = 100_000_000
MAX_EXPANSION = 10  # Photos hardly compress, so a zip that unpacks to far more than its size is not an export.

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)  # RuntimeError: a password or an odd method.


class Packed(NamedTuple):
    archive: Path
    member: zipfile.ZipInfo


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except DAMAGE as error:
        raise MaizescanError(f"{path} cannot be read as a zip ({first_line(error)}). Copy it again.") from None


def path_of(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))


def files_in(archive: zipfile.ZipFile, suffixes: Collection[str]) -> list[zipfile.ZipInfo]:
    members = (member for member in archive.infolist() if path_of(member).suffix.lower() in suffixes)
    return [member for member in members if not any(map(is_hidden, path_of(member).parts))]


def refuse_large(path: Path, members: Collection[zipfile.ZipInfo]) -> None:
    """By the sizes that the zip declares: reading stops there, whatever follows."""
    if large := next((member for member in members if member.file_size > MAX_MEMBER_BYTES), None):
        raise MaizescanError(f"{path}: {large.filename} is larger than the limit of {MAX_MEMBER_BYTES // 10**6} MB.")
    if sum(member.file_size for member in members) > MAX_MEMBER_BYTES + MAX_EXPANSION * path.stat().st_size:
        raise MaizescanError(f"{path} unpacks to more than the limit of {MAX_EXPANSION} times its size.")


@dataclass
class Unpacking:
    """The photos that will be in `folder` after `run`."""

    folder: Path
    photos: dict[Path, Packed] = field(default_factory=dict)

    def add(self, packed: Packed) -> Path:
        """Its name follows from its content, so that a photo in two overlapping exports is one file."""
        name = re.sub(r"[^\w.-]", "_", path_of(packed.member).name)[-60:]
        target = self.folder / f"{packed.member.CRC:08x}-{name}"
        self.photos[target] = packed
        return target

    def run(self, notices: list[str]) -> None:
        """A photo that is already there is left alone, so that it is not diagnosed again."""
        wanted = defaultdict(list)
        for target, (path, member) in self.photos.items():
            if not (target.is_file() and target.stat().st_size == member.file_size):
                wanted[path].append((member, target))
        for path, photos in wanted.items():
            damaged = 0
            with zipfile.ZipFile(path) as archive:
                for member, target in photos:
                    try:
                        with archive.open(member) as packed, replacing(target) as draft, draft.open("wb") as file:
                            shutil.copyfileobj(packed, file)
                    except DAMAGE:
                        damaged += 1
            if damaged:
                notices.append(f"{path.name} is damaged: {counted(damaged, 'photo')} could not be unpacked.")
