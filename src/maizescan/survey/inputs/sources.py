"""From the folders, sheets and zips that a survey is given to one list of observations."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from maizescan.errors import MaizescanError, some_of
from maizescan.photos.find import find_photos, is_hidden
from maizescan.photos.formats import PHOTO_SUFFIXES
from maizescan.photos.locate import photo_locator
from maizescan.survey.formatting import counted
from maizescan.survey.inputs import app_exports, archives, folders, forms, names
from maizescan.survey.inputs.field_book import FieldBook
from maizescan.survey.inputs.media import Media
from maizescan.survey.inputs.observation import Observation, real_folder
from maizescan.survey.inputs.seasons import check_dates
from maizescan.survey.inputs.sheets import NoPhotosError, SheetReader
from maizescan.survey.output import holds_unpacked_photos
from maizescan.tables.read import NoHeaderError, Table, parse_csv, read_tables

MEDIA_FOLDERS = ("media", "attachments")  # of ODK Central and KoboToolbox


@dataclass
class Sources:
    """Gathers the inputs. It writes nothing."""

    reader: SheetReader
    unpacking: archives.Unpacking
    pattern: str | None
    notices: list[str]
    _plain: list[Observation] = field(default_factory=list)
    _records: list[app_exports.AppRecord] = field(default_factory=list)
    _forms_read: set[Path] = field(default_factory=set)

    def add(self, path: Path) -> None:
        if path.is_dir():
            self._add_folder(path)
        elif not path.is_file():
            raise MaizescanError(f"There is no such file or folder: {path}")
        elif path.suffix.lower() in PHOTO_SUFFIXES:
            raise MaizescanError(f"{path} is one photo. Give its folder, or use `maizescan diagnose`.")
        elif path.suffix.lower() == ".zip":
            self._add_zip(path)
        else:
            self._add_sheet(path)

    def settled(self, field_book: Path | None) -> list[Observation]:
        """Every observation once, with its names made consistent."""
        observations = list(self._plain)
        for record in app_exports.newest(self._records, self.notices):
            observations.append(record.observation)
            if record.packed and record.observation.path:
                self.unpacking.photos[record.observation.path] = record.packed
        if not observations:
            raise MaizescanError("The exports hold no photos but deleted ones. Give the earlier exports too.")
        book = FieldBook(field_book, self.reader.choices, observations, self.notices) if field_book else None
        self.reader.choices.refuse_unmet()
        observations = self._with_field_named(names.spelled_alike(book.joined(observations) if book else observations))
        observations = names.with_blocks_nested(names.with_plots_completed(observations, self.notices))
        names.refuse_lookalike_numbers(observations, {entry.plot for entry in book.plots} if book else ())
        names.refuse_namesake_plots(observations)
        check_dates(observations, self.notices)
        return self._without_repeats(observations)

    def deleted_records(self) -> list[str]:
        """The ids of the photos that were deleted in the app."""
        return sorted({record.observation.record_id for record in self._records if record.is_deleted})

    def _add_sheet(self, path: Path) -> None:
        if path.resolve() in self._forms_read:
            return
        tables = read_tables(path, self.reader.wanted)
        if app_exports.is_export(tables[0]):
            self._records += app_exports.records_of(tables[0], photo_locator(path.parent), self.reader.date_order)
            return
        if path.suffix.lower() == ".csv" and forms.is_form(tables[0]):
            tables = forms.of_one_form(tables[0], self._tables_beside(path))
            self._forms_read |= {Path(table.name).resolve() for table in tables}
        media = Media(path, self.unpacking, with_zips_beside=forms.is_export(tables[0]))
        self._plain += self.reader.observations(path, tables, media)

    def _add_zip(self, path: Path) -> None:
        sheets = {}
        with archives.opened(path) as archive:
            members = archives.files_in(archive, [".csv"])
            archives.refuse_large(path, members)
            for member in members:
                is_the_apps = archives.path_of(member).name == app_exports.SHEET_NAME
                with suppress(NoHeaderError):
                    table = parse_csv(f"{path}/{member.filename}", archive.read(member), self.reader.wanted)
                    sheets[member] = replace(table, name=str(path)) if is_the_apps and len(members) == 1 else table
        if not sheets:
            raise NoPhotosError(
                f"{path} is not an export: it holds no sheet. Unzip it, and give the folder. "
                "If it has the photos of a form, put it beside the form's sheet, and give that alone."
            )
        tables = []
        for member, table in sheets.items():
            if app_exports.is_export(table):
                folder, order = self.unpacking.folder, self.reader.date_order
                self._records += app_exports.zipped_records(path, member, table, folder, order)
            else:
                tables.append(table)
        if len(tables) < len(sheets):
            return
        media = Media(path, self.unpacking)
        # Field Book's table format repeats its database format, with only the first photo of each plot.
        databases = list(filter(forms.is_field_book_database, tables))
        for each in [tables] if any(map(forms.is_form, tables)) else [[table] for table in databases or tables]:
            self._plain += self.reader.observations(path, each, media)

    def _add_folder(self, folder: Path) -> None:
        before = len(self._plain)
        unzipped = {sheet.parent for sheet in self._add_exports_in(folder)}
        listed = {each.path.parent for each in self._plain[before:] if each.path}

        @cache
        def belongs_to_an_export(parent: Path) -> bool:
            is_media = bool(listed) and not set(parent.relative_to(folder).parts).isdisjoint(MEDIA_FOLDERS)
            is_the_apps = holds_unpacked_photos(parent) or not unzipped.isdisjoint((parent, *parent.parents))
            return is_media or is_the_apps or parent in listed

        photos = [photo for photo in map(Path, find_photos(folder)) if not belongs_to_an_export(photo.parent)]
        if photos and self.pattern:
            self._plain += folders.by_pattern(folder, photos, self.pattern, self.reader.date_order)
        elif photos:
            self._plain += folders.by_subfolder(folder, photos, self.notices)
        elif not (listed or self._records or self._forms_read):
            raise MaizescanError(f"There are no photos in {folder}.")

    def _add_exports_in(self, folder: Path) -> list[Path]:
        """Zipped or, as Safari leaves them, unzipped. It returns the app's unzipped sheets."""
        sheets = [path for path in _files_under(folder, app_exports.SHEET_NAME) if self._is_the_apps(path)]
        zips = _files_under(folder, "*.[zZ][iI][pP]")
        exports = [*sheets, *filter(self._may_be_export, zips)]
        if not self.pattern:  # With one, the user has said how to read the photos.
            files = [*_files_under(folder, "*.[cC][sS][vV]"), *_files_under(folder, "*.[xX][lL][sS][xX]")]
            exports += [path for path in files if any(map(forms.is_export, self._tables_in(path)))]
        for path in sorted(exports):
            try:
                self.add(path)
            except NoPhotosError:
                self.notices.append(f"{path.name} names no photos, and was not read.")
        used = {packed.archive for packed in self.unpacking.photos.values()}
        if others := [path.name for path in zips if path not in exports and path not in used]:
            self.notices.append(f"These zips are not exports of the app, and were not read: {some_of(others)}.")
        return sheets

    def _tables_in(self, path: Path) -> list[Table]:
        try:
            return read_tables(path, self.reader.wanted)
        except (MaizescanError, OSError):  # Some other file.
            return []

    def _tables_beside(self, sheet: Path) -> list[Table]:
        """A file that is named as one of the form's repeats must be readable: its plants would be lost in silence."""
        tables = []
        for path in sorted(sheet.parent.glob("*.[cC][sS][vV]")):
            if path.name.startswith(f"{sheet.stem}-"):
                with suppress(NoHeaderError):
                    tables += read_tables(path, self.reader.wanted)
            elif path.name != sheet.name:
                tables += self._tables_in(path)
        return tables

    def _is_the_apps(self, sheet: Path) -> bool:
        return any(map(app_exports.is_export, self._tables_in(sheet)))

    def _may_be_export(self, path: Path) -> bool:
        """A damaged zip may be one, and must get its message."""
        try:
            with archives.opened(path) as archive:
                sheets = [archives.path_of(member).name for member in archives.files_in(archive, [".csv"])]
                has_photos = bool(archives.files_in(archive, PHOTO_SUFFIXES))
        except MaizescanError:
            return True
        return app_exports.SHEET_NAME in sheets or (bool(sheets) and has_photos and not self.pattern)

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
    found = [*folder.glob(name), *folder.glob(f"*/**/{name}")]  # `**` alone would not enter a linked subfolder.
    return [path for path in found if not any(map(is_hidden, path.relative_to(folder).parts)) and path.is_file()]
