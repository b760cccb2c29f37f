"""The columns of a survey's sheets and field books, and the names that people and their tools give them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from maizescan.datasets.manifest import PATH_COLUMNS
from maizescan.errors import MaizescanError, some_of
from maizescan.tables.columns import Columns, column_key
from maizescan.tables.read import Table, name_key

ChosenColumns = Mapping[str, str | Sequence[str]]


def _numbered(name: str) -> tuple[str, ...]:
    return tuple(f"{name}_{ending}" for ending in ("no", "number", "num", "nr"))


# Often the field, but they may also name the station around it.
PLACE_NAMES = ("location", "location_name", "site", "site_name", "environment", "env", "study_name")
ENTRY_NUMBERS = ("entry", *_numbered("entry"), "entry_id", "entry_code")
# Often the variety, but they may also be a row of the field, or a fungicide.
FACTOR_NAMES = ("line", "treatment", "treatment_name", "trt")
_OCCASIONS = ("survey", "visit", "observation", "assessment", "scoring", "scouting", "sampling", "collection")
_DATE_NAMES = (
    *("datetime", "timestamp", "date_collected", "date_taken"),
    *(name for each in _OCCASIONS for name in (f"{each}_date", f"date_of_{each}")),
)

# Each of our columns, and the other names that it goes by, best first. Case and punctuation do not count.
BOOK = {
    "plot": (
        *(*_numbered("plot"), "plot_id", "plot_name", "plot_code", "plots"),
        *("observationUnitName", "observationUnitDbId", "observation_unit_id", "unique_id"),
    ),
    "farm": ("farm_name", "farm_id"),
    "field": ("field_name", "field_id", "field_code", *_numbered("field"), *PLACE_NAMES),
    "replicate": ("rep", "replication", *_numbered("rep"), *_numbered("replicate")),
    "block": (*_numbered("block"), "iblock", "incomplete_block", "sub_block", "blk", "bloc"),
    "variety": (
        *(
            "cultivar",
            "hybrid",
            "genotype",
            "variety_name",
            "maize_variety",
            "genotype_name",
            "germplasm",
            "germplasmName",
        ),
        *("accession_name", "accession", "designation", "entry_name", "line_name", "gen", "geno"),
        *(*ENTRY_NUMBERS, *FACTOR_NAMES, "germplasmDbId", "accession_number", "gid"),
    ),
    "latitude": ("lat", "gps_latitude"),
    "longitude": ("lon", "long", "lng", "gps_longitude"),
    "position": ("geopoint", "gps", "gps_coordinates", "gps_location", "coordinates", "location", "geo_coordinates"),
}
SHEET = {
    "photo": tuple(name for name in PATH_COLUMNS if name != "photo"),
    **BOOK,
    "visit": (),
    "stop": _numbered("stop"),
    "plant": ("plant_id", *_numbered("plant")),
    "growth_stage": ("stage",),
    "leaf": _numbered("leaf"),
    "date": (*_DATE_NAMES, "observationTimeStamp"),
    "correction": ("corrected_label", "correct_label", "corrected"),
}
FORM = SHEET | {
    "date": (*SHEET["date"], "today", "start", "starttime", "end", "endtime"),
    "sent": ("SubmissionDate", "_submission_time"),
}


@dataclass
class ColumnChoices:
    """The user's `--column OURS=THEIRS`. Each holds in every sheet and field book that has such a column."""

    chosen: dict[str, tuple[str, ...]] = field(default_factory=dict)
    _met: set[tuple[str, str]] = field(default_factory=set)
    _seen: dict[str, None] = field(default_factory=dict)

    @classmethod
    def of(cls, given: ChosenColumns) -> "ColumnChoices":
        known = {column_key(name): ours for ours in reversed(SHEET) for name in (*SHEET[ours], ours)}
        if unknown := [ours for ours in given if column_key(ours) not in known]:
            raise MaizescanError(
                f"--column takes OURS=THEIRS, and '{unknown[0]}' is none of ours: {some_of(SHEET, limit=30)}."
            )
        chosen: dict[str, tuple[str, ...]] = {}
        for name, theirs in given.items():
            ours = known[column_key(name)]
            chosen[ours] = (*chosen.get(ours, ()), *([theirs] if isinstance(theirs, str) else theirs))
        return cls(chosen)

    def among(self, names: Mapping[str, Sequence[str]]) -> Columns:
        return Columns(names, {ours: theirs for ours, theirs in self.chosen.items() if ours in names})

    def for_file(self, names: Mapping[str, Sequence[str]], tables: Iterable[Table]) -> Columns:
        """What was chosen from one table of a form is not looked for under the usual names in its others."""
        columns = self.among(names)
        met = set()
        for table in tables:
            self._seen |= dict.fromkeys(table.columns.values())
            for ours, theirs in columns.chosen.items():
                met |= {(ours, name) for name in theirs if Columns(names, {ours: [name]}).chosen_in(table, ours)}
        self._met |= met
        settled = {ours for ours, _ in met}
        return Columns(
            names, {ours: (*theirs, "") if ours in settled else theirs for ours, theirs in columns.chosen.items()}
        )

    def refuse_unmet(self) -> None:
        for ours, theirs in self.chosen.items():
            if unmet := [name for name in theirs if name_key(name) and (ours, name) not in self._met]:
                there = f" Their columns are {some_of(self._seen, limit=30)}." if self._seen else ""
                raise MaizescanError(f"--column {ours}={unmet[0]}: no sheet or field book has that column.{there}")
