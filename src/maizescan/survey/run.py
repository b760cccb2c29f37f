"""A survey from start to end: read, diagnose, correct, count, write."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from maizescan.datasets.labels import find_label, require_label
from maizescan.diagnosis import Model
from maizescan.diagnosis.model_file import ModelInfo
from maizescan.errors import MaizescanError
from maizescan.survey import output
from maizescan.survey.cache import examine
from maizescan.survey.corrections import UNSURE, TypedCorrections, Vocabulary
from maizescan.survey.formatting import counted
from maizescan.survey.inputs import app_exports
from maizescan.survey.inputs.sources import Sources
from maizescan.survey.notices import gaps
from maizescan.survey.output import OutputFolder
from maizescan.survey.photos import SurveyPhoto, diagnosed, with_correction
from maizescan.survey.plants import group_plants
from maizescan.survey.report.page import write_report
from maizescan.survey.report.tables import data_writers
from maizescan.survey.result import Survey
from maizescan.survey.statistics.disease_progress import plot_courses
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.incidence import field_incidence
from maizescan.survey.statistics.varieties import variety_means
from maizescan.tables.dates import DateOrder
from maizescan.tables.read import name_key

PathLike = str | os.PathLike[str]


def run_survey(
    inputs: PathLike | Iterable[PathLike],
    output_folder: PathLike,
    *,
    model: Model | None = None,
    pattern: str | None = None,
    field_book: PathLike | None = None,
    date_order: DateOrder | str | None = None,
    visit_days: int = 1,
    thresholds: float | Mapping[str, float] | None = None,
    other_conditions: Iterable[str] = (),
    severity: bool = True,
    title: str = "Field survey",
    threads: int | None = None,
) -> Survey:
    """Survey folders, sheets or the app's exports, and write the report and tables in `output_folder`.

    The options are those of `maizescan survey`. `thresholds` is one percent for every condition, or one for each.
    A wrong call raises `MaizescanError` and leaves the last report as it was.
    """
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [Path(path) for path in inputs]
    book = None if field_book is None else Path(field_book)
    _check_options(paths, pattern, date_order, visit_days)
    model = model or Model()
    others = _new_conditions(other_conditions, model.info)
    info = replace(model.info, labels=[*model.labels, *others])
    unmeasured = [*model.severity_model.info.unmeasured_labels, *others] if severity else info.labels
    conditions = {label: label not in unmeasured for label in info.labels if info.is_sick(label)}
    limits = _thresholds_by_label(thresholds, list(conditions))
    folder = OutputFolder(Path(output_folder), [*paths, *filter(None, [book])])

    notices: list[str] = []
    sources = Sources(folder.path / output.APP_PHOTOS, pattern, DateOrder(date_order) if date_order else None, notices)
    for path in paths:
        sources.add(path)
    observations, records = sources.settled(book)
    vocabulary = Vocabulary(info)
    given = [vocabulary.labels_in(each.correction, each.origin) if each.correction else () for each in observations]

    with folder.locked():
        app_exports.unpack(records, notices)
        diagnose = partial(examine, folder.cache_file, model=model, severity=severity, threads=threads)
        photos = diagnosed(observations, given, folder.path, diagnose, visit_days)
        # Read last, so that what was typed while the photos were being diagnosed counts too.
        typed = TypedCorrections(folder.path, vocabulary, {(photo.link, photo.photo_id) for photo in photos})
        photos = [with_correction(photo, typed, info, unmeasured) for photo in photos]
        _refuse_nothing_to_count(photos)
        notices += _correction_notices(photos, typed)

        plants = group_plants(photos, info)
        error = ModelError(info, others)
        incidence = field_incidence(plants, conditions, error, limits)
        courses = plot_courses(plants, conditions)
        measurer = model.severity_model.info if severity else None
        survey = Survey(
            photos=photos,
            plants=plants,
            incidence=incidence,
            plots=courses,
            varieties=variety_means(courses),
            notices=list(dict.fromkeys([*notices, *gaps(plants, incidence, courses)])),
            info=info,
            error=error,
            severity_model=f"{measurer.name} {measurer.version}" if measurer else None,
        )
        report = partial(write_report, survey=survey, title=title)
        folder.publish(data_writers(survey, typed.spare) | {output.REPORT: report})
    return survey


def _check_options(paths: Sequence[Path], pattern: str | None, date_order: str | None, visit_days: int) -> None:
    if not paths:
        raise MaizescanError("A survey needs a folder, a sheet or an export of the app.")
    if pattern and all(map(Path.is_file, paths)):
        raise MaizescanError("--pattern describes a folder of photos, and no input is a folder.")
    if date_order and date_order not in list(DateOrder):
        raise MaizescanError(f"The date order is '{date_order}', not dmy, mdy or ymd.")
    if visit_days < 1:
        raise MaizescanError("A visit takes at least 1 day.")


def _new_conditions(given: Iterable[str], info: ModelInfo) -> list[str]:
    keys = dict.fromkeys(map(name_key, [given] if isinstance(given, str) else given))
    return [key for key in keys if key and not find_label(key, [*info.labels, UNSURE])]


def _thresholds_by_label(given: float | Mapping[str, float] | None, conditions: list[str]) -> dict[str, float]:
    if given is None:
        return {}
    named = given if isinstance(given, Mapping) else dict.fromkeys(conditions, given)
    for percent in named.values():
        if not 0 < percent <= 100:
            raise MaizescanError(f"A threshold is a percent of plants, above 0 and at most 100, not {percent:g}.")
    return {require_label(name, conditions, "The survey"): percent for name, percent in named.items()}


def _refuse_nothing_to_count(photos: Sequence[SurveyPhoto]) -> None:
    """An unplugged drive must not replace a good report with an empty one."""
    if all(photo.finding.status == "error" for photo in photos):
        first = photos[0].observation
        where = f" ({first.origin})" if first.line else ""
        raise MaizescanError(f"No photo can be read, such as '{first.name}'{where}. {photos[0].by_model.reason}")


def _correction_notices(photos: Sequence[SurveyPhoto], typed: TypedCorrections) -> list[str]:
    notices = []
    if overruled := sum(photo.input_correction not in ((), photo.correction) for photo in photos):
        notices.append(f"For {counted(overruled, 'photo')}, the correction in {output.PHOTOS} overrules the input's.")
    if typed.spare:
        notices.append(
            f"{output.SPARE_CORRECTIONS} keeps {counted(len(typed.spare), 'correction')} of photos that are missing "
            "or changed. They apply again when those photos are back."
        )
    return notices
