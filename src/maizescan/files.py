"""Write files safely: one writer at a time, and a reader or a crash meets the old file or the whole new one."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from maizescan.errors import MaizescanError

PathLike = str | os.PathLike[str]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class FileInUseError(MaizescanError, PermissionError):
    """Windows lets nobody change a file that a spreadsheet has open."""


@contextmanager
def naming(path: Path | str, draft: Path | None = None) -> Iterator[None]:
    """Wrap the writing of `path`, so that a fault names it. A full disk names no file, and a `draft` is unknown."""
    try:
        yield
    except OSError as error:
        named = {str(name) for name in (error.filename, error.filename2) if name}
        if isinstance(error, PermissionError) and str(path) in named and Path(path).is_file():
            raise _in_use(path) from None
        if str(draft) in named or (error.errno in _NO_ROOM and not named):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def _in_use(path: Path | str) -> FileInUseError:
    return FileInUseError(
        f"Cannot change {path}: another program has it open, or it is read-only. Close it and try again."
    )


@contextmanager
def locked(lock_file: Path, busy_message: str, *, wait: float = 0) -> Iterator[None]:
    """Hold the lock for the block, or refuse if someone else keeps it `wait` seconds. Its folder is made if need be."""
    from filelock import FileLock, Timeout  # Slow to import, and most calls write no file.

    try:
        lock = FileLock(lock_file).acquire(timeout=wait)
    except Timeout:
        raise MaizescanError(busy_message) from None
    with lock:
        yield


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to; it takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{path.name}")
    try:
        with naming(path, draft):
            yield draft
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def put_in_place(draft: Path, path: Path) -> None:
    with naming(path, draft):
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        try:
            draft.replace(path)
        except PermissionError:
            raise _in_use(path) from None


def sync_folder(folder: Path) -> None:
    """Make a replacement in it outlast a power cut. Windows and some network drives cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def unused_name(path: Path) -> Path:
    """`path`, or if that is taken, the first free one of `name-2.ext`, `name-3.ext` and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(candidate for candidate in chain([path], numbered) if not candidate.exists())
