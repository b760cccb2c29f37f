"""The options of a survey, as `maizescan survey --help` describes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from maizescan.errors import MaizescanError
from maizescan.files import PathLike
from maizescan.survey.inputs.columns import ChosenColumns
from maizescan.tables.dates import DateOrder


@dataclass(frozen=True, kw_only=True)
class Options:
    pattern: str | None
    field_book: PathLike | None
    columns: ChosenColumns | None
    date_order: DateOrder | str | None
    visit_days: int
    thresholds: float | Mapping[str, float] | None
    target: str | None
    dpi: float | None
    other_conditions: Sequence[str]
    labels: PathLike | None
    notes: PathLike | None
    severity: bool
    title: str
    threads: int | None

    def check(self, inputs: Sequence[Path]) -> None:
        if not inputs:
            raise MaizescanError("A survey needs a folder, a sheet or an export of the app.")
        if self.pattern and all(map(Path.is_file, inputs)):
            raise MaizescanError("--pattern describes a folder of photos, and no input is a folder.")
        if self.date_order and self.date_order not in list(DateOrder):
            raise MaizescanError(f"The date order is '{self.date_order}', not dmy, mdy or ymd.")
        if self.visit_days < 1:
            raise MaizescanError("A visit takes at least 1 day.")
        if self.dpi is not None:
            from maizescan.lesions.pipeline import check_dpi

            if not self.severity:
                raise MaizescanError("--dpi gives the lesions their sizes, and --no-severity measures none. Drop one.")
            check_dpi(self.dpi)
