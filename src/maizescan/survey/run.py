"""A survey from start to end: read, diagnose, correct, count, write."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from maizescan.datasets.labels import find_label, require_label
from maizescan.datasets.sample import fingerprint
from maizescan.datasets.store import STORE_NAME, LabelStore
from maizescan.datasets.vocabulary import LEAVE_OUT, NO_LABELS
from maizescan.diagnosis import Model
from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.notes import Notes
from maizescan.errors import MaizescanError
from maizescan.files import PathLike
from maizescan.survey import output
from maizescan.survey.cache import examine, size_and_times
from maizescan.survey.copies import without_copies
from maizescan.survey.corrections import Corrections, with_finding
from maizescan.survey.earlier import keeping_lost_visits
from maizescan.survey.formatting import counted
from maizescan.survey.inputs.archives import Unpacking
from maizescan.survey.inputs.columns import ChosenColumns, ColumnChoices
from maizescan.survey.inputs.sheets import SheetReader
from maizescan.survey.inputs.sources import Sources
from maizescan.survey.last_run import LastRun
from maizescan.survey.lesion_share import assessed, with_leaves
from maizescan.survey.measurements import measure_leaves
from maizescan.survey.notices import about_trials, gaps
from maizescan.survey.options import Options
from maizescan.survey.output import OutputFolder
from maizescan.survey.photos import SurveyPhoto, diagnosed
from maizescan.survey.plants import group_plants
from maizescan.survey.report.page import write_report
from maizescan.survey.report.tables import data_writers
from maizescan.survey.report.terminal import Summary, summary_of
from maizescan.survey.result import Survey
from maizescan.survey.statistics.disease_progress import course_values, plot_courses
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.incidence import field_incidence
from maizescan.survey.statistics.lesion_tally import lesion_values, plot_lesions
from maizescan.survey.statistics.varieties import compare_varieties
from maizescan.survey.typed import correction_in
from maizescan.tables.dates import DateOrder
from maizescan.tables.read import name_key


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
    options = Options(
        pattern=pattern,
        field_book=field_book,
        columns=columns,
        date_order=date_order,
        visit_days=visit_days,
        thresholds=thresholds,
        target=target,
        dpi=dpi,
        other_conditions=[other_conditions] if isinstance(other_conditions, str) else list(other_conditions),
        labels=labels,
        notes=notes,
        severity=severity,
        title=title,
        threads=threads,
    )
    run = _Run(paths, Path(output_folder), model or Model(), options)
    with run.folder.locked():
        run.unpack()
        return run.finish()


def update_survey(inputs: Sequence[Path], output_folder: Path, model: Model, options: Options) -> Summary:
    """As `run_survey`, for the command line. If nothing has changed since its last run, the report stays."""
    run = _Run(inputs, output_folder, model, options)
    with run.folder.locked():
        run.unpack()
        last = LastRun(output_folder, run.state())
        if not (summary := last.summary()):
            labels = run.corrections.stored()
            survey = run.finish()
            summary = summary_of(survey)
            # An error's cause may pass, with the file unchanged. A label that came meanwhile may be taken back.
            if not survey.unreadable and run.corrections.stored() == labels:
                last.save(summary, run.folder.published)
    return summary


class _Run:
    def __init__(self, paths: Sequence[Path], output_folder: Path, model: Model, options: Options) -> None:
        """Read the inputs and refuse what is wrong with them. Nothing is written yet."""
        options.check(paths)
        book = None if options.field_book is None else Path(options.field_book)
        self.model, self.options = model, options
        self.asked = asked = _new_conditions(options.other_conditions, model.info)
        self.folder = OutputFolder(output_folder, [*paths, *filter(None, [book])])

        self.notices: list[str] = []
        store = _store(output_folder, options.labels)
        self.corrections = Corrections(store, paths, _with_conditions(model.info, asked), self.notices)
        self.known = known = [*model.labels, *asked, *self.corrections.added_conditions()]
        _thresholds_by_label(options.thresholds, list(filter(model.info.is_sick, known)))  # Told before the long wait.
        self.target = None
        if options.target is not None:
            self.target = _target_label(options.target, _with_conditions(model.info, known[len(model.labels) :]))
            if self.target not in [*model.labels, *asked]:  # Only the label store names it.
                asked.append(self.target)
        self.advice = Notes(model.labels, options.notes).in_language()
        date_order = DateOrder(options.date_order) if options.date_order else None
        reader = SheetReader(ColumnChoices.of(options.columns or {}), date_order, self.notices)
        self.unpacking = Unpacking(output_folder / output.APP_PHOTOS)
        sources = Sources(reader, self.unpacking, options.pattern, self.notices)
        for path in paths:
            sources.add(path)
        self.observations = sources.settled(book)
        self.deleted = sources.deleted_records()
        vocabulary = self.corrections.vocabulary()
        self.given = [
            correction_in(each.correction, vocabulary, each.origin) if each.correction else ()
            for each in self.observations
        ]

    def unpack(self) -> None:
        self.unpacking.run(self.notices)

    def state(self) -> list[object]:
        """Everything that `finish` works from, apart from the last run's own files."""
        models = [self.model.path, *([self.model.severity_model.path] if self.options.severity else [])]
        return [
            *(self.options, self.observations, self.deleted, self.notices, self.known, dict(self.advice)),
            self.corrections.stored(),
            list(map(fingerprint, models)),
            [size_and_times(each.path) for each in self.observations if each.path],
        ]

    def finish(self) -> Survey:
        model, options, folder, notices = self.model, self.options, self.folder, self.notices
        asked, known, target = self.asked, self.known, self.target
        diagnose = partial(examine, folder.cache_file, model=model, severity=options.severity, threads=options.threads)
        photos = diagnosed(self.observations, self.given, folder.path, diagnose, options.visit_days, notices)
        if options.severity:
            photos = _measured(photos, folder.path, model, bool(target or options.dpi), options.dpi, options.threads)
        # Read last, so that what was typed while the photos were being diagnosed counts too.
        photos = given_photos = self.corrections.settle(photos, folder.path)
        left_out = [photo for photo in photos if photo.correction == (LEAVE_OUT,)]
        if left_out:
            notices.append(f"{counted(len(left_out), 'photo')} marked 'leave out' counted in no figure.")

        named = {label for photo in photos for label in photo.correction} - {*model.labels, *asked, *NO_LABELS}
        others = [*asked, *sorted(named)]
        info = _with_conditions(model.info, others)
        measurer = model.severity_model.info if options.severity else None
        unmeasured = [*measurer.unmeasured_labels, *(set(others) - {target})] if measurer else info.labels
        lesions_of = None if target in unmeasured else target
        sick = filter(info.is_sick, info.labels)
        conditions = {label: label == lesions_of if lesions_of else label not in unmeasured for label in sick}
        limits = _thresholds_by_label(options.thresholds, list(filter(info.is_sick, dict.fromkeys([*known, *others]))))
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
        pictures = folder.path / output.STATE / "pictures"
        report = partial(
            write_report, survey=survey, title=options.title, notes=self.advice, model=model, picture_cache=pictures
        )
        with keeping_lost_visits(folder.path, given_photos):
            folder.publish(data_writers(survey) | {output.REPORT: report})
        self._remove_deleted()
        return survey

    def _remove_deleted(self) -> None:
        """No model should learn from a photo that the scout deleted, unless a person here has labelled it."""
        deleted = set(self.deleted)
        for record_id in deleted - self.corrections.forget(deleted):
            (self.unpacking.folder / f"{record_id}.jpg").unlink(missing_ok=True)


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
    keys = dict.fromkeys(map(name_key, given))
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
