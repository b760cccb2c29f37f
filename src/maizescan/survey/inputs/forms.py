"""The tables that ODK Central, KoboToolbox and Field Book export.

A form's repeated group is a table of its own: a file beside the main one in ODK Central, whose `PARENT_KEY` is
another table's `KEY`; and a worksheet in KoboToolbox, whose `_parent_index` is another's `_index`.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from maizescan.errors import MaizescanError
from maizescan.photos.formats import PHOTO_SUFFIXES
from maizescan.tables.columns import endings
from maizescan.tables.read import Row, Table, name_key

MARKS = ("key", "parent_key", "_index", "_uuid", "trait", "value")  # of a header, whatever the form asks
TRAIT = "trait: "  # before the key of a column that is made of a photo trait

Place = tuple[Table, Row]

_BOOKKEEPING = re.compile(
    r"_.*|meta[_/].*|set_of_.*|.*_(url|altitude|accuracy|precision)|(parent_)?key|submitter.*|attachments.*|status"
    r"|reviewstate|deviceid|edits|formversion|instance(id|name)|start|end|today|username"
)
_DATABASE_OWN = re.compile(r"trait|value|person|location( 2)?|number|attached_.*|device_name")
_IN_A_GROUP = re.compile(r"\w[-/](photo|image|picture|instanceID)\d?$", re.IGNORECASE)
_SCOUT = ("submittername", "username", "_submitted_by", "deviceid", "person")


def is_form(table: Table) -> bool:
    keys = table.columns.keys()
    by_odk = "key" in keys and not keys.isdisjoint({"parent_key", "submissiondate", "instanceid", "meta_instanceid"})
    return by_odk or not keys.isdisjoint({"_uuid", "_parent_index", "_submission_time"}) or keys >= {"_id", "_index"}


def is_field_book_database(table: Table) -> bool:
    return table.columns.keys() >= {"trait", "value"} and bool(table.column(("timestamp", "person", "device_name")))


def is_export(table: Table) -> bool:
    return is_form(table) or is_field_book_database(table)


def is_repeat(table: Table) -> bool:
    return not table.columns.keys().isdisjoint({"parent_key", "_parent_index"})


def has_groups(table: Table) -> bool:
    """Only in a form is `site-date` the date: in a typed sheet, `sowing-date` is not."""
    return is_form(table) or any(map(_IN_A_GROUP.search, table.columns.values()))


def is_bookkeeping(table: Table, key: str) -> bool:
    """Whether the tool added that column, and nobody would expect it to be used."""
    if is_field_book_database(table):
        return bool(_DATABASE_OWN.fullmatch(key))
    return is_form(table) and bool(_BOOKKEEPING.fullmatch(key) or f"_{key}_latitude" in table.columns)


def names_a_photo(cell: str) -> bool:
    return posixpath.splitext(cell)[1].lower() in PHOTO_SUFFIXES  # It is asked of every cell, and a Path is slow.


def with_photo_traits_as_columns(table: Table) -> Table:
    """Field Book's database format has a row for each observation of any trait. Keep the rows that have a photo."""
    rows = [row for row in table.rows if any(map(names_a_photo, row.cells.values()))]
    traits = {row.cells["trait"] for row in rows if names_a_photo(row.cells["value"])}
    keys = {trait: TRAIT + name_key(trait) for trait in sorted(traits)}

    def spread(row: Row) -> Row:
        photos = dict.fromkeys(keys.values(), "")
        if row.cells["trait"] in keys and names_a_photo(row.cells["value"]):
            photos[keys[row.cells["trait"]]] = row.cells["value"]
        return Row(row.line, row.cells | photos | {"value": ""})

    columns = table.columns | {key: trait for trait, key in keys.items()}
    return replace(table, columns=columns, rows=list(map(spread, rows)))


def of_one_form(given: Table, beside: Sequence[Table]) -> list[Table]:
    """The ODK Central tables that belong with `given`, by the submissions that they share."""

    def submissions(table: Table) -> set[str]:
        return {row.cells.get("key", "").partition("/")[0] for row in table.rows} - {""}

    own = submissions(given)
    related = [table for table in beside if is_form(table) and not own.isdisjoint(submissions(table))]
    main = given
    if is_repeat(given):
        mains = (table for table in related if not is_repeat(table))
        main = max(mains, key=lambda table: given.title.startswith(f"{table.title}-"), default=given)
    repeats = [table for table in (given, *related) if is_repeat(table) and table is not main]
    # A folder may hold an older download of the same form as well.
    named = [table for table in repeats if table.title.startswith(f"{main.title}-")]
    return [main, *(named or repeats)]


class Form:
    """The tables of one file or export, joined."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables
        self._places: dict[tuple[str, str], Place] = {}
        for table in filter(is_form, tables):
            scope, key = (table.title, "_index") if "_index" in table.columns else ("", "key")
            self._places |= {(scope, row.cells.get(key, "")): (table, row) for row in table.rows}

    def lineage(self, table: Table, row: Row) -> list[Place]:
        """The submission's row first, and this one last."""
        places = [(table, row)]
        while is_repeat(table):
            if "parent_key" in row.cells:
                link = ("", row.cells["parent_key"])
            else:
                link = (self._worksheet_of(row.cells.get("_parent_table_name", "")), row.cells["_parent_index"])
            if link not in self._places or len(places) > len(self._tables):
                raise MaizescanError(
                    f"{table.name}, line {row.line}: the submission that this row belongs to is missing. "
                    "Keep the export's tables together, and their rows whole."
                )
            table, row = self._places[link]
            places.insert(0, (table, row))
        return places

    def _worksheet_of(self, name: str) -> str:
        """A worksheet's title is cut to 31 characters, and the first is named after the form."""
        titles = [table.title for table in self._tables]
        cut = (title for title in titles if title.endswith("...") and name.startswith(title.removesuffix("...")))
        first = (table.title for table in self._tables if is_form(table) and not is_repeat(table))
        return name if name in titles else next(cut, None) or next(first, "")


def is_rejected(submission: Row) -> bool:
    state = submission.cells.get("reviewstate") or submission.cells.get("_validation_status", "")
    return name_key(state) in ("rejected", "not_approved", "validation_status_not_approved")


def ids_of(submission: Row) -> list[str]:
    """KoboToolbox names the folder of a submission's photos after one of these."""
    cells = (submission.cells.get(key, "") for key in ("meta/rootuuid", "_uuid", "key", "_id", "_index"))
    return [cell.removeprefix("uuid:") for cell in cells if cell]


def walk_of(lineage: Sequence[Place]) -> str:
    """What tells one scout's plant 1 from another's: the submission if it holds many plants, or else the scout."""
    table, submission = lineage[0]
    if len(lineage) > 1:
        return next(iter(ids_of(submission)), "")
    return next(filter(None, map(submission.cells.get, _SCOUT)), "") if is_export(table) else ""


def repeats_what(table: Table) -> str | None:
    """A repeated group called `plants` has a row for each plant, even if the form asks for no number."""
    for ours in ("plant", "stop"):
        names = {ours, f"{ours}s", f"{ours}repeat", f"{ours}srepeat", f"repeat{ours}", f"{ours}group", f"group{ours}"}
        if is_repeat(table) and endings(table.title)[-1] in names:
            return ours
    return None
