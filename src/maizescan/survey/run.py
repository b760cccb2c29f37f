"""A survey from start to end: read, diagnose, correct, count, write."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from maizescan.datasets.labels import find_label, require_label
from maizescan.datasets.store import STORE_NAME, LabelStore
from maizescan.datasets.vocabulary import LEAVE_OUT, NO_LABELS
from maizescan.diagnosis import Model
from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.notes import Notes
from maizescan.errors import MaizescanError
from maizescan.survey import output
from maizescan.survey.cache import examine
from maizescan.survey.copies import without_copies
from maizescan.survey.corrections import Corrections, with_finding
from maizescan.survey.earlier import keeping_lost_visits
from maizescan.survey.formatting import counted
from maizescan.survey.inputs.archives import Unpacking
from maizescan.survey.inputs.columns import ChosenColumns, ColumnChoices
from maizescan.survey.inputs.sheets import SheetReader
from maizescan.survey.inputs.sources import Sources
from maizescan.survey.lesion_share import assessed, with_leaves
from maizescan.survey.measurements import measure_leaves
from maizescan.survey.notices import about_trials, gaps
from maizescan.survey.output import OutputFolder
from maizescan.survey.photos import SurveyPhoto, diagnosed
from maizescan.survey.plants import group_plants
from maizescan.survey.report.page import write_report
from maizescan.survey.report.tables import data_writers
from maizescan.survey.result import Survey
from maizescan.survey.statistics.disease_progress import course_values, plot_courses
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.incidence import field_incidence
from maizescan.survey.statistics.lesion_tally import lesion_values, plot_lesions
from maizescan.survey.statistics.varieties import compare_varieties
from maizescan.survey.typed import correction_in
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
    columns: ChosenColumns | None = None,
    date_order: DateOrder | str | None = None,
    visit_days: int = 1,
    thresholds: float | Mapping[str, float] | None = None,
    target: str | None = None,
    dpi: float | None = None,
    other_conditions: Iterable[str] = (),
    labels: PathLike | None = None,
    notes: PathLike | None = None,
    severity: bool = True,
    title: str = "Field survey",
    threads: int | None = None,
) -> Survey:
    """Survey folders, sheets or the app's exports, and write the report and tables in `output_folder`.

    The options are those of `maizescan survey`. `thresholds` is one percent for every condition, or one for each.
    `columns` maps our name for a column to the input's. All lesions count toward `target`, if one is given.
    A wrong call raises `MaizescanError` and leaves the last report as it was.
    """
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [Path(path) for path in inputs]
    book = None if field_book is None else Path(field_book)
    _check_options(paths, pattern, date_order, visit_days)
    _check_dpi(dpi, severity)
    model = model or Model()
    asked = _new_conditions(other_conditions, model.info)
    folder = OutputFolder(Path(output_folder), [*paths, *filter(None, [book])])

    notices: list[str] = []
    corrections = Corrections(_store(folder.path, labels), paths, _with_conditions(model.info, asked), notices)
    known = [*model.labels, *asked, *corrections.added_conditions()]
    _thresholds_by_label(thresholds, list(filter(model.info.is_sick, known)))  # A mistake is told before the long wait.
    if target is not None:
        target = _target_label(target, _with_conditions(model.info, known[len(model.labels) :]))
        if target not in [*model.labels, *asked]:  # Only the label store names it.
            asked.append(target)
    advice = Notes(model.labels, notes)
    reader = SheetReader(ColumnChoices.of(columns or {}), DateOrder(date_order) if date_order else None, notices)
    sources = Sources(reader, Unpacking(folder.path / output.APP_PHOTOS), pattern, notices)
    for path in paths:
        sources.add(path)
    observations = sources.settled(book)
    vocabulary = corrections.vocabulary()
    given = [
        correction_in(each.correction, vocabulary, each.origin) if each.correction else () for each in observations
    ]

    with folder.locked():
        sources.unpacking.run(notices)
        diagnose = partial(examine, folder.cache_file, model=model, severity=severity, threads=threads)
        photos = diagnosed(observations, given, folder.path, diagnose, visit_days, notices)
        if severity:
            photos = _measured(photos, folder.path, model, bool(target or dpi), dpi, threads)
        # Read last, so that what was typed while the photos were being diagnosed counts too.
        photos = given_photos = corrections.settle(photos, folder.path)
        left_out = [photo for photo in photos if photo.correction == (LEAVE_OUT,)]
        if left_out:
            notices.append(f"{counted(len(left_out), 'photo')} marked 'leave out' counted in no figure.")

        named = {label for photo in photos for label in photo.correction} - {*model.labels, *asked, *NO_LABELS}
        others = [*asked, *sorted(named)]
        info = _with_conditions(model.info, others)
        measurer = model.severity_model.info if severity else None
        unmeasured = [*measurer.unmeasured_labels, *(set(others) - {target})] if measurer else info.labels
        lesions_of = None if target in unmeasured else target
        sick = filter(info.is_sick, info.labels)
        conditions = {label: label == lesions_of if lesions_of else label not in unmeasured for label in sick}
        limits = _thresholds_by_label(thresholds, list(filter(info.is_sick, dict.fromkeys([*known, *others]))))
        photos = [with_finding(photo, info, unmeasured) for photo in photos if photo.correction != (LEAVE_OUT,)]
        _refuse_nothing_to_count(photos)

        photos = without_copies(photos, notices)
        photos = [assessed(photo, model.info, measurer, unmeasured, target) for photo in photos]
        plants = group_plants(photos, info, lesions_of)
        error = ModelError(info, others)
        incidence = field_incidence(plants, conditions, error, limits)
        courses = plot_courses(plants, conditions)
        lesions = plot_lesions(plants) if measurer else {}
        survey = Survey(
            photos=photos,
            plants=plants,
            incidence=incidence,
            plots=courses,
            lesions=lesions,
            trials=compare_varieties([*course_values(courses), *lesion_values(lesions, lesions_of)]),
            target=target,
            notices=list(dict.fromkeys([*notices, *gaps(plants, incidence, courses)])),
            info=info,
            error=error,
            severity_model=f"{measurer.name} {measurer.version}" if measurer else None,
            left_out=left_out,
        )
        survey.notices.extend(about_trials(survey))
        pictures, words = folder.path / output.STATE / "pictures", advice.in_language()
        report = partial(write_report, survey=survey, title=title, notes=words, model=model, picture_cache=pictures)
        with keeping_lost_visits(folder.path, given_photos):
            folder.publish(data_writers(survey) | {output.REPORT: report})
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


def _check_dpi(dpi: float | None, severity: bool) -> None:
    if dpi is not None:
        from maizescan.lesions.pipeline import check_dpi

        if not severity:
            raise MaizescanError("--dpi gives the lesions their sizes, and --no-severity measures none. Drop one.")
        check_dpi(dpi)


def _target_label(name: str, info: ModelInfo) -> str:
    try:
        return require_label(name, list(filter(info.is_sick, info.labels)), "The survey")
    except MaizescanError as error:
        raise MaizescanError(f"--target: {error} Name one that the model lacks in --other-conditions too.") from None


def _measured(
    photos: Sequence[SurveyPhoto], folder: Path, model: Model, is_trial: bool, dpi: float | None, threads: int | None
) -> list[SurveyPhoto]:
    """Outlining each lesion takes far longer than a diagnosis, so it is kept for trials."""
    chosen = {
        photo.photo_id: each.path
        for photo in photos
        if (each := photo.observation).path and not photo.is_unreadable and (is_trial or each.plot or each.variety)
    }
    measurer = model.severity_model
    leaves = measure_leaves(folder / output.STATE / "leaves.jsonl", chosen, measurer, dpi=dpi, threads=threads)
    return [
        with_leaves(each, leaves[each.photo_id], measurer.info) if each.photo_id in leaves else each for each in photos
    ]


def _store(folder: Path, given: PathLike | None) -> LabelStore:
    store = LabelStore(folder / STORE_NAME if given is None else given)
    if store.path in ((folder / name).resolve() for name in output.FILES):
        raise MaizescanError(f"--labels {given} is a file that each survey writes anew. Choose another name.")
    return store


def _with_conditions(info: ModelInfo, others: Sequence[str]) -> ModelInfo:
    return replace(info, labels=[*info.labels, *others])


def _new_conditions(given: Iterable[str], info: ModelInfo) -> list[str]:
    keys = dict.fromkeys(map(name_key, [given] if isinstance(given, str) else given))
    return [key for key in keys if key and not find_label(key, [*info.labels, *NO_LABELS])]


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
    if not photos:
        raise MaizescanError("Every photo is marked 'leave out', so there is nothing to count.")
    if all(photo.finding.status == "error" for photo in photos):
        first = photos[0].observation
        where = f" ({first.origin})" if first.line else ""
        raise MaizescanError(f"No photo can be read, such as '{first.name}'{where}. {photos[0].by_model.reason}")
