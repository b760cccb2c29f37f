"""What the values in a mask stand for, from the list of classes that a labelling tool exports beside it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from maizescan.diagnosis.model_file import BACKGROUND, LEAF, LESION
from maizescan.errors import MaizescanError, some_of
from maizescan.tables.read import name_key, read_table

ROBOFLOW_LIST = "_classes.csv"

_BACKGROUND_NAME = re.compile("_*(background|bg|ignore|void|unlabell?ed|soil)_*")
_LEAF_NAME = re.compile("((healthy|maize|corn|green|whole|leaf|leaves|plant|tissue|area)_?)+")


class MaskClasses(NamedTuple):
    file: Path
    names: dict[int, str]  # by the pixel's number, or its colour as 0xRRGGBB
    by_colour: bool = False

    def level(self, value: int) -> int:
        """Every class that is neither the background nor the leaf is a kind of lesion."""
        name = name_key(self.names[value])
        return BACKGROUND if _BACKGROUND_NAME.fullmatch(name) else LEAF if _LEAF_NAME.fullmatch(name) else LESION

    def __str__(self) -> str:
        lesions = [name for value, name in self.names.items() if self.level(value) == LESION]
        return f"{self.file}: the classes that count as lesions are {some_of(lesions, limit=20) or 'none'}."


def classes_for(folder: Path) -> MaskClasses | None:
    """Roboflow's list, CVAT's or LabelMe's, in a folder of masks or the one above it."""
    for place in (folder, folder.parent):
        if (file := place / ROBOFLOW_LIST).is_file() and re.search("(?i)pixel.value", _text(file)):
            return MaskClasses(file, dict(_roboflow_classes(file)))
        if (file := place / "labelmap.txt").is_file():
            found = re.findall(r"^([^#:\n]+):(\d+),(\d+),(\d+)", _text(file), re.MULTILINE)
            return MaskClasses(file, {int(r) << 16 | int(g) << 8 | int(b): name for name, r, g, b in found}, True)
        if (file := place / "class_names.txt").is_file():
            return MaskClasses(file, dict(enumerate(_text(file).splitlines())))
    return None


def _roboflow_classes(file: Path) -> Iterator[tuple[int, str]]:
    for row in read_table(file, ["pixel_value"], ["class"]).rows:
        if not row.cells["pixel_value"].isdecimal() or not row.cells.get("class"):
            raise MaizescanError(f"{file}, line {row.line}: it needs a whole number as Pixel Value, and a Class.")
        yield int(row.cells["pixel_value"]), row.cells["class"]


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace")
