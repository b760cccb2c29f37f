"""From the tables of a sheet or a form's export to observations: one for each photo that a row names."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from maizescan.errors import MaizescanError, some_of
from maizescan.survey.formatting import counted
from maizescan.survey.inputs import forms
from maizescan.survey.inputs.columns import FORM, SHEET, ColumnChoices
from maizescan.survey.inputs.details import Details, Reading
from maizescan.survey.inputs.media import Media
from maizescan.survey.inputs.observation import Observation
from maizescan.tables.cells import is_missing
from maizescan.tables.columns import Columns, column_key
from maizescan.tables.dates import DateOrder
from maizescan.tables.read import Table, Wanted, only_table
from maizescan.tables.totals import without_totals

NO_PHOTO = "The row names no photo."


class NoPhotosError(MaizescanError):
    """The tables have no column of photos."""


@dataclass
class SheetReader:
    choices: ColumnChoices
    date_order: DateOrder | None
    notices: list[str]

    @property
    def wanted(self) -> Wanted:
        """The column of photos may have any name, so any other known column marks a header too."""
        return self.choices.among(SHEET).wanted(["photo", *forms.MARKS], hints=list(SHEET), key_alone=True)

    def observations(self, source: Path, tables: Sequence[Table], media: Media) -> list[Observation]:
        """`tables` are those of one file, or of one form."""
        tables = [forms.with_photo_traits_as_columns(t) if forms.is_field_book_database(t) else t for t in tables]
        is_form = any(map(forms.is_form, tables))
        columns = self.choices.for_file(FORM if is_form else SHEET, tables)
        photo_keys = self._photo_columns(source, tables, columns)
        tables = [without_totals(table, photo_keys[table.name], self.notices.append) for table in tables]
        holders = [table for table in tables if photo_keys[table.name]]
        if not is_form:
            tables = [only_table(source, holders)]
        if not any(table.rows for table in holders):
            raise MaizescanError(f"{holders[0].name} has no rows below its header.")

        form = forms.Form(tables)
        lineages = [form.lineage(table, row) for table in holders for row in table.rows]
        involved = {table.name: table for lineage in lineages for table, _ in lineage}
        details = {name: self._details(table, columns, photo_keys[name]) for name, table in involved.items()}
        kept = [lineage for lineage in lineages if not (is_form and forms.is_rejected(lineage[0][1]))]
        if not kept:
            raise MaizescanError(f"{source}: every submission was rejected in review.")
        if rejected := len({lineage[0][1].line for lineage in lineages}) - len({each[0][1].line for each in kept}):
            self.notices.append(f"{source.name}: left out {counted(rejected, 'submission')}, rejected in review.")

        ids = {each for lineage in lineages for each in forms.ids_of(lineage[0][1])} if is_form else set()
        observations = []
        empty, several = [], []
        numbered = {name for name, rows in details.items() if any("plant" in row for row in rows.values())}
        for lineage in kept:
            table, row = lineage[-1]
            about = _inherited(lineage, details, apart=len(holders) > 1)
            own = forms.ids_of(lineage[0][1]) if is_form else []
            names = [row.cells[key] for key in photo_keys[table.name] if not is_missing(row.cells[key].strip("-"))]
            place: Details = {"source": table.name, "line": row.line}
            observations += [
                Observation(name=name, path=media.locate(name, own, ids), **place, **about) for name in names
            ]
            if len(names) > 1 and is_form and "plant" not in about:
                several.append(table)
            if names:
                continue
            # A form's photo may be optional. A trial's table lists every plot, and a typed sheet has headings and sums.
            is_a_plant = "plant" in about or not ("plot" in about or table.name in numbered)
            if "correction" in about or (is_a_plant and not forms.is_export(table)):
                observations.append(Observation(name="", path=None, problem=NO_PHOTO, **place, **about))
            else:
                empty.append(row.line)
        if not observations:
            raise NoPhotosError(f"{source}: no row names a photo.")
        if empty:
            self.notices.append(f"{source.name}: these lines name no photo, and were left out: {some_of(empty)}.")
        if several and (key := several[0].column(("key", "_index"))):
            self.notices.append(
                f"{source.name}: each photo of a row counts as a plant. "
                f"If a row is one plant, add --column plant={several[0].columns[key]}."
            )
        return observations

    def _details(self, table: Table, columns: Columns, photo_keys: Sequence[str]) -> dict[int, Details]:
        """By line."""
        reading = Reading(table, columns, photo_keys)
        is_ours = "photo_id" in table.columns and "survey_plant" in table.columns
        rows = reading.details(self.date_order, self.notices, typed=not (forms.is_export(table) or is_ours))
        carried = [] if is_ours else reading.plot_attributes(rows)
        reading.carry(rows, carried)
        self.notices += reading.renamings()
        # A misspelt `plant` or `correction` would otherwise change the figures in silence.
        if unused := [table.columns[key] for key in reading.others if key not in carried]:
            self.notices.append(f"These columns of the sheet were not used: {some_of(unused)}.")
        if carried:
            names = some_of(table.columns[key] for key in carried)
            self.notices.append(f"These columns of the sheet were copied to plots.csv: {names}.")

        if (ours := forms.repeats_what(table)) and ours not in reading.keys:
            counts: Counter[object] = Counter()
            for row, written in zip(rows, table.rows, strict=True):
                parent = written.cells.get("parent_key") or written.cells.get("_parent_index")
                counts[parent] += 1
                row[ours] = str(counts[parent])
        return {written.line: row for row, written in zip(rows, table.rows, strict=True)}

    def _photo_columns(self, source: Path, tables: Sequence[Table], columns: Columns) -> dict[str, list[str]]:
        """The keys of each table's columns of photos: those chosen or named so, or else the one kind that there is."""
        held = {table.name: list(_holding_photos(table)) for table in tables}
        found = {table.name: _named_photo_columns(table, columns, held[table.name]) for table in tables}
        repeats = list(filter(forms.is_repeat, tables))
        if not columns.chosen.get("photo") and any(held[table.name] for table in repeats):
            # A form's photos of leaves are in its repeats. One beside them is of the field, or of the farmer.
            found |= {table.name: [] for table in tables if not forms.is_repeat(table)}
            tables = repeats
        if not any(found.values()):
            names = [table.columns[key] for table in tables for key in held[table.name]]
            if len(set(map(_kind, names))) > 1:
                raise MaizescanError(
                    f"{source} has photos in several columns: {some_of(map(repr, names))}. "
                    "Name each that shows leaves with --column photo=NAME."
                )
            found |= {table.name: held[table.name] for table in tables}
        if not any(found.values()):
            by_kobo = source.suffix.lower() == ".csv" and "_uuid" in tables[0].columns
            raise NoPhotosError(
                f"{source} has no column of photos. Its columns are {some_of(tables[0].columns.values(), limit=20)}. "
                + ("KoboToolbox leaves repeats out of CSV: export XLS." if by_kobo else "Use --column photo=NAME.")
            )
        return found


def _holding_photos(table: Table) -> Iterator[str]:
    for key in table.columns:
        if not (key.endswith("_url") and key.removesuffix("_url") in table.columns):
            cells = Counter(row.cells[key] for row in table.rows)
            filled = {cell: count for cell, count in cells.items() if not is_missing(cell)}
            if sum(count for cell, count in filled.items() if forms.names_a_photo(cell)) > sum(filled.values()) / 2:
                yield key


def _named_photo_columns(table: Table, columns: Columns, held: Sequence[str]) -> list[str]:
    """With `photo` go `photo2` and `photo3`. In a form, a question called `file` may well hold something else."""
    if chosen := columns.chosen_in(table, "photo"):
        return chosen
    named = columns.candidates(table, "photo", grouped=forms.has_groups(table))
    if forms.is_export(table):
        named = [key for key in named if key in held]
    kinds = {_kind(table.columns[key]) for key in named}
    if named and forms.is_form(table) and len(kinds) > 1:  # Such as `farmer-photo` and `leaf-photo`.
        return []
    best = _kind(table.columns[named[0]]) if named else None
    return [key for key in table.columns if key in named[:1] or (key in held and _kind(table.columns[key]) == best)]


def _kind(name: str) -> str:
    return re.sub(r"\d", "", column_key(name))


def _inherited(lineage: Sequence[forms.Place], details: Mapping[str, Mapping[int, Details]], *, apart: bool) -> Details:
    """What a row says, over what the rows above it say. `apart` keeps the plants of each table from the others'."""
    about: Details = {}
    for table, row in lineage:
        own = details[table.name][row.line]
        about |= own | {"carried": (*about.get("carried", ()), *own["carried"])}
    groups = [table.title for table, _ in lineage[1:2] if apart]
    if visit := " / ".join(filter(None, (about.get("visit"), forms.walk_of(lineage), *groups))):
        about["visit"] = visit
    return about
