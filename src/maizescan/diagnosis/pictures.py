"""Where masks and overlays go: into a folder, under a name that nothing else has, or into the record."""

import base64
import io
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from PIL import Image, PngImagePlugin

from maizescan.diagnosis.result import DATA_URL, Destination, Diagnosis
from maizescan.errors import MaizescanError
from maizescan.files import naming, replacing
from maizescan.photos.decode import Photo, load_preview
from maizescan.photos.formats import MASK_ENDING, OVERLAY_ENDING, SOFTWARE

LONGEST_STEM = 200  # bytes; with a number and our ending, within the usual limit of 255
UNNAMED = "photo"


class PictureFolder:
    """Only ever adds files, so neither a photo nor an earlier picture can be lost."""

    def __init__(self, folder: str | os.PathLike[str], ending: str) -> None:
        self._folder = Path(folder)
        self._ending = ending
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._earlier = {_alike(name) for name in os.listdir(self._folder)}  # noqa: PTH208 - names are enough
        except OSError as error:
            cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise MaizescanError(f"Cannot write pictures in {self._folder}: {cause}.") from None
        self._written: set[str] = set()
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def add(self, content: bytes, photo_path: str | None) -> str:
        """Write a picture of that photo, and give its path."""
        stem = _short(Path(photo_path).stem) if photo_path else UNNAMED
        while True:
            number = next(self._numbers[_alike(stem)])
            name = f"{stem}-{number}{self._ending}" if number > 1 else stem + self._ending
            if _alike(name) not in self._earlier and _alike(name) not in self._written:
                with suppress(FileExistsError):  # Another run may be writing here too.
                    _write_new(self._folder / name, content)
                    self._written.add(_alike(name))
                    return str(self._folder / name)

    def wrote(self, path: str | os.PathLike[str]) -> bool:
        return _alike(Path(path).name) in self._written and Path(path).parent.resolve() == self._folder.resolve()


class Pictures:
    """The masks and overlays of one call."""

    def __init__(self, *, overlays: Destination | None, masks: Destination | None) -> None:
        wanted = {"mask": (masks, MASK_ENDING), "overlay": (overlays, OVERLAY_ENDING)}
        self._folders = {
            kind: PictureFolder(place, ending)
            for kind, (place, ending) in wanted.items()
            if place is not None and place != DATA_URL
        }

    def deliver(self, result: Diagnosis, mask: bytes | None, overlay: bytes | None) -> Diagnosis:
        """Called in the photos' order, so that which of two namesakes gets which name is not left to chance."""
        places: dict[str, Any] = {
            kind: self._folders[kind].add(content, result.path) if kind in self._folders else data_url(media, content)
            for kind, content, media in (("mask", mask, "image/png"), ("overlay", overlay, "image/jpeg"))
            if content
        }
        return replace(result, **places) if places else result

    def wrote(self, photo: Photo) -> bool:
        return isinstance(photo, str | os.PathLike) and any(folder.wrote(photo) for folder in self._folders.values())


def save_own_picture(picture: Image.Image, path: Path) -> None:
    """As a PNG that no command will take for a photo."""
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", SOFTWARE)
    with replacing(path) as draft:
        picture.save(draft, "PNG", pnginfo=text, icc_profile=None)


def thumbnail_url(path: str | Path, longest_side: int) -> str:
    preview = load_preview(path, longest_side)
    preview.info.clear()  # A report gets passed on; the photo's comments stay behind.
    jpeg = io.BytesIO()
    preview.save(jpeg, "JPEG", quality=78)
    return data_url("image/jpeg", jpeg.getvalue())


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _alike(name: str) -> str:
    """The same for names that Windows, macOS or a memory card would take for one, should the folder be copied there."""
    return unicodedata.normalize("NFC", name).casefold()


def _short(stem: str) -> str:
    while len(os.fsencode(stem)) > LONGEST_STEM:
        stem = stem[:-1]
    return stem


def _write_new(path: Path, content: bytes) -> None:
    file = path.open("xb")
    try:
        with naming(path), file:
            file.write(content)
    except BaseException:  # A full disk or Ctrl-C must not leave half a picture.
        path.unlink()
        raise
