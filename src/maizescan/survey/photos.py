"""Bring together what the input, the camera, the model and a person say about each photo."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path

from maizescan.datasets.vocabulary import Labels
from maizescan.diagnosis import Diagnosis
from maizescan.errors import some_of
from maizescan.photos.exif import Taken
from maizescan.survey.cache import Examined
from maizescan.survey.inputs.names import in_rounds
from maizescan.survey.inputs.observation import Observation, real_folder
from maizescan.survey.inputs.seasons import stray_dates
from maizescan.survey.measurements import LeafSums
from maizescan.tables.dates import date_in_name


@dataclass(frozen=True, slots=True, kw_only=True)
class SurveyPhoto:
    observation: Observation
    by_model: Diagnosis
    finding: Diagnosis  # the model's, unless a person corrected it
    link: str = ""  # its path from the output folder
    photo_id: str = ""  # its key in the label store
    size: int | None = None  # bytes
    correction: Labels = ()
    input_correction: Labels = ()
    shows_correction: bool = False  # not so if it is `unsure`, or is the plant's and may be on another leaf
    severity_by_hand: float | None = None
    is_new: bool = False  # to the cache
    shot: str = ""  # what its EXIF has in common with its copies
    leaves: LeafSums | None = None  # in a trial
    lesion_percent: float | None = None  # whatever the finding
    flag: str | None = None  # why a person should look at it: a key of `lesion_share.FLAGS`

    @property
    def is_unreadable(self) -> bool:
        return self.by_model.status == "error"

    @property
    def is_dated_by_name(self) -> bool:
        """As a messenger's copy is: after the day on which it came, which may be later than it was taken."""
        each = self.observation
        return not self.shot and each.date is not None and each.date == date_in_name(each.name)

    @property
    def is_leaf(self) -> bool:
        return self.finding.status in ("diagnosed", "unsure")


def diagnosed(
    observations: Sequence[Observation],
    input_corrections: Sequence[Labels],
    output_folder: Path,
    diagnose: Callable[[dict[str, Path]], dict[str, Examined]],
    visit_days: int,
    notices: list[str],
) -> list[SurveyPhoto]:
    """The photos as the model sees them, with dates and places filled in from EXIF."""
    links = _links(output_folder, observations)
    examined = diagnose({link: each.path for link, each in zip(links, observations, strict=True) if each.path})
    results = [examined[link] if each.path else _no_photo(each) for link, each in zip(links, observations, strict=True)]
    completed = in_rounds(_with_exif(observations, results, notices), visit_days, notices)
    return [
        SurveyPhoto(
            observation=each,
            by_model=result.diagnosis,
            finding=result.diagnosis,
            link=link,
            photo_id=result.content_id or _id_without_content(each, link, result.size),
            size=result.size,
            input_correction=correction,
            is_new=result.is_new,
            shot=result.shot,
        )
        for each, link, result, correction in zip(completed, links, results, input_corrections, strict=True)
    ]


def _links(folder: Path, observations: Sequence[Observation]) -> list[str]:
    """Relative, so that photos.csv is itself a sheet, and the two folders can move together."""
    start = folder.resolve()

    @cache
    def way_to(parent: Path) -> Path:
        real = real_folder(parent)
        return Path(os.path.relpath(real, start)) if real.drive == start.drive else real

    return [(way_to(each.path.parent) / each.path.name).as_posix() if each.path else each.name for each in observations]


def _id_without_content(observation: Observation, link: str, size: int | None) -> str:
    """Unreadable files are often all alike, so their content would not tell them apart."""
    if observation.record_id:
        return f"r{observation.record_id}"
    place = link if observation.path else f"{Path(observation.source).name} {observation.line}"
    return "n" + hashlib.sha256(f"{place} {size}".encode(errors="backslashreplace")).hexdigest()[:12]


def _with_exif(
    observations: Sequence[Observation], results: Sequence[Examined], notices: list[str]
) -> list[Observation]:
    """What the photo's own row or folder says comes first."""
    pairs = list(zip(observations, (result.taken for result in results), strict=True))
    days = (each.date or taken.day or _last_resort(each) for each, taken in pairs)
    strays = stray_dates(filter(None, days), by_camera=True)
    if reset := [f"{each.name} ({taken.day})" for each, taken in pairs if not each.date and taken.day in strays]:
        notices.append(f"The camera's date is far from the others, and was not used, for: {some_of(reset)}.")

    def completed(each: Observation, taken: Taken) -> Observation:
        day = each.date or (None if taken.day in strays else taken.day) or _last_resort(each)
        position = each.position or taken.position or each.plot_position
        return each if (day, position) == (each.date, each.position) else replace(each, date=day, position=position)

    return [completed(*pair) for pair in pairs]


def _last_resort(observation: Observation) -> date | None:
    return (observation.path and date_in_name(observation.path.name)) or observation.fallback_date


def _no_photo(observation: Observation) -> Examined:
    return Examined(Diagnosis(path=None, status="error", reason=observation.problem, model=""), Taken(), None, False)
