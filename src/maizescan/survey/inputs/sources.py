"""From the folders, sheets and zips that a survey is given to one list of observations."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from maizescan.datasets.manifest import photo_locator
from maizescan.errors import MaizescanError, some_of
from maizescan.photos.find import SYSTEM_FOLDERS, find_photos
from maizescan.photos.formats import PHOTO_SUFFIXES
from maizescan.survey.formatting import counted
from maizescan.survey.inputs import app_exports, folders, names, sheets
from maizescan.survey.inputs.field_book import FieldBook
from maizescan.survey.inputs.observation import Observation, real_folder
from maizescan.survey.output import holds_unpacked_photos
from maizescan.tables.dates import DateOrder
from maizescan.tables.read import read_table


@dataclass
class Sources:
    """Gathers the inputs. It writes nothing."""

    photo_folder: Path  # where the photos of zips will be unpacked
    pattern: str | None
    date_order: DateOrder | None
    notices: list[str]
    _plain: list[Observation] = field(default_factory=list)
    _records: list[app_exports.AppRecord] = field(default_factory=list)

    def add(self, path: Path) -> None:
        if path.is_dir():
            self._add_folder(path)
        elif not path.is_file():
            raise MaizescanError(f"There is no such file or folder: {path}")
        elif path.suffix.lower() in PHOTO_SUFFIXES:
            raise MaizescanError(f"{path} is one photo. Give its folder, or use `maizescan diagnose`.")
        elif path.suffix.lower() == ".zip":
            self._records += app_exports.read_zip(path, self.photo_folder, self.date_order)
        else:
            self._add_sheet(path)

    def settled(self, field_book: Path | None) -> tuple[list[Observation], list[app_exports.AppRecord]]:
        """Every observation once, with its names made consistent; and the app's records among them."""
        records = app_exports.newest(self._records, self.notices)
        observations = [*self._plain, *(record.observation for record in records)]
        book = FieldBook(field_book) if field_book else None
        observations = names.spelled_alike(book.joined(observations, self.notices) if book else observations)
        observations = names.with_plots_completed(self._with_field_named(observations), self.notices)
        names.refuse_lookalike_numbers(observations, {plot.plot for plot in book.plots} if book else ())
        return self._without_repeats(observations), records

    def _add_sheet(self, path: Path) -> None:
        table = read_table(path, sheets.PHOTO_COLUMNS, sheets.DETAIL_COLUMNS, key_alone=True)
        observations = sheets.read_rows(str(path), table, photo_locator(path.parent), self.date_order)
        if app_exports.is_export(table):
            self._records += app_exports.records_of(str(path), table, observations)
            return
        self._plain += observations
        if unused := sheets.unused_columns(table):
            self.notices.append(f"These columns of the sheet were not used: {some_of(unused)}.")

    def _add_folder(self, folder: Path) -> None:
        exports = self._exports_in(folder)
        for export in exports:
            self.add(export)
        unzipped = {export.parent for export in exports if export.name == app_exports.SHEET_NAME}

        @cache
        def belongs_to_an_export(parent: Path) -> bool:
            return holds_unpacked_photos(parent) or not unzipped.isdisjoint((parent, *parent.parents))

        photos = [photo for photo in map(Path, find_photos(folder)) if not belongs_to_an_export(photo.parent)]
        if photos and self.pattern:
            self._plain += folders.by_pattern(folder, photos, self.pattern, self.date_order)
        elif photos:
            self._plain += folders.by_subfolder(folder, photos, self.notices)
        elif not exports:
            raise MaizescanError(f"There are no photos in {folder}.")

    def _exports_in(self, folder: Path) -> list[Path]:
        """The app's exports under a folder, zipped or, as Safari leaves them, unzipped."""
        zips = _files_under(folder, "*.[zZ][iI][pP]")
        exports = list(filter(app_exports.may_be_export, zips))
        if others := [path.name for path in zips if path not in exports]:
            self.notices.append(f"These zips are not exports of the app, and were not read: {some_of(others)}.")
        return sorted([*exports, *filter(_is_export, _files_under(folder, app_exports.SHEET_NAME))])

    def _with_field_named(self, observations: list[Observation]) -> list[Observation]:
        """Where a pattern and a field book name no field, the one folder is the field. Several may be one or many."""
        sources = {each.source for each in observations if each.path and not (each.field or each.line)}
        fieldless = sorted({real_folder(Path(source)) for source in sources})
        if len(fieldless) > 1:
            self.notices.append(
                f"The folders {some_of(folder.name for folder in fieldless)} count as one field. "
                "If they are several, give the folder above them and start the pattern with {field}/."
            )
        elif fieldless and not any(each.field or each.line for each in observations):
            return [replace(each, field=fieldless[0].name) for each in observations]
        return observations

    def _without_repeats(self, observations: Sequence[Observation]) -> list[Observation]:
        """A row that is there twice, or a folder that is given twice or beside its sheet, is not more plants."""
        real = cache(real_folder)
        photos = [
            (real(each.path.parent), each.path.name) if each.path else index for index, each in enumerate(observations)
        ]
        in_sheets = {photo for photo, each in zip(photos, observations, strict=True) if each.line}
        kept: dict[object, Observation] = {}
        plants_of: dict[object, int] = {}
        for photo, each in zip(photos, observations, strict=True):
            if not each.line and photo in in_sheets:
                continue
            # Without a sheet, a photo's names depend on which of the folders above it was given.
            key = (photo, *each.names.values(), each.date) if each.line else photo
            if key not in kept:
                kept[key] = each
                plants_of[photo] = plants_of.get(photo, 0) + 1
            elif each.correction and each.correction != kept[key].correction:
                if kept[key].correction:
                    raise MaizescanError(f"{kept[key].origin} and {each.origin} correct {each.name} differently.")
                kept[key] = replace(kept[key], correction=each.correction)
        if repeats := len(observations) - len(kept):
            self.notices.append(f"{counted(repeats, 'repeated photo')} counted only once.")
        if shared := sum(count > 1 for count in plants_of.values()):
            self.notices.append(f"{counted(shared, 'photo')} listed for more than one plant or date counted for each.")
        return list(kept.values())


def _files_under(folder: Path, name: str) -> list[Path]:
    """Not the hidden ones, nor those in a recycle bin."""

    def is_shown(path: Path) -> bool:
        parts = path.relative_to(folder).parts
        return not any(part.startswith(".") or part.lower() in SYSTEM_FOLDERS for part in parts)

    found = [*folder.glob(name), *folder.glob(f"*/**/{name}")]  # `**` alone would not enter a linked subfolder.
    return [path for path in found if is_shown(path) and path.is_file()]


def _is_export(sheet: Path) -> bool:
    try:
        return app_exports.is_export(read_table(sheet, sheets.PHOTO_COLUMNS))
    except MaizescanError:  # Some other file of that name.
        return False
