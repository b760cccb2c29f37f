"""The photos to review: all in a folder, or those that a survey counted."""

import os
from pathlib import Path
from typing import NamedTuple

from maizescan.errors import MaizescanError
from maizescan.photos.find import find_photos
from maizescan.tables.read import read_table

# As a survey writes them. Importing the survey for these would take longer than opening the page.
SURVEY_SHEET = "photos.csv"
SURVEY_HEADER = (b"photo_id", b"survey_plant")


class Listed(NamedTuple):
    path: str  # absolute
    name: str  # as it is shown
    field: str = ""
    plot: str = ""
    plant: str = ""  # the same for all photos of a plant, if that is known


def list_photos(folder: Path) -> list[Listed]:
    if not folder.is_dir():
        cause = "is a file" if folder.exists() else "does not exist"
        raise MaizescanError(f"{folder} {cause}. Give a folder of photos, or the output folder of a survey.")
    root = folder.resolve()
    photos = _of_survey(root) if _holds_survey(root) else _in_folder(str(root))
    if not photos:
        raise MaizescanError(f"There are no photos in {folder}.")
    return photos


def _holds_survey(folder: Path) -> bool:
    if not (folder / SURVEY_SHEET).is_file():
        return False
    with (folder / SURVEY_SHEET).open("rb") as sheet:
        top = sheet.read(10_000)
    return all(column in top for column in SURVEY_HEADER)


def _in_folder(folder: str) -> list[Listed]:
    """Each subfolder is a field, as in a survey."""
    photos = []
    for path in find_photos(folder):
        name = path[len(folder) :].replace(os.sep, "/").lstrip("/")
        photos.append(Listed(path, name, field=name.partition("/")[0] if "/" in name else ""))
    return photos


def _of_survey(folder: Path) -> list[Listed]:
    photos = []
    for row in read_table(folder / SURVEY_SHEET, ["photo"], ["photo_id", "survey_plant"]).rows:
        link, cell = row.cells["photo"], row.cells.get
        field = " / ".join(filter(None, (cell("farm"), cell("field"))))
        path = os.path.normpath(os.path.join(folder, link))  # noqa: PTH118 - a Path for each of 20,000 rows is slow
        photos.append(Listed(path, link.rpartition("../")[2], field, cell("plot", ""), cell("survey_plant", "")))
    return photos
