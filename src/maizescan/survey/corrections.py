"""A person's word on a photo replaces the model's. It comes from the input, photos.csv or the label store."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from maizescan.datasets.store import Entry, LabelStore, is_content_id
from maizescan.datasets.vocabulary import NO_LABELS, UNSURE, Labels, Vocabulary
from maizescan.diagnosis import Condition, Diagnosis
from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.result import SEVERITY_REASONS
from maizescan.errors import MaizescanError, some_of
from maizescan.survey.formatting import counted
from maizescan.survey.output import PHOTOS
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.plants import group_plants
from maizescan.survey.typed import EarlierIds, Typed, read_typed


class Corrections:
    """Feeds the store with what is new in the input and in photos.csv, and gives each photo its label."""

    def __init__(self, store: LabelStore, inputs: Iterable[Path], info: ModelInfo, notices: list[str]) -> None:
        """A folder among `inputs` may hold a store of its own, which counts as that input's word."""
        self._store, self._info, self._notices = store, info, notices
        beside_photos = (LabelStore(folder) for folder in inputs if folder.is_dir())
        self._input_stores = [each for each in beside_photos if each.path != store.path]

    def added_conditions(self) -> list[str]:
        """Those that people have named in the stores, and the model lacks."""
        entries = [entry for store in (self._store, *self._input_stores) for entry in store.entries().values()]
        names = {name for entry in entries if not entry.follows_input for name in (*entry.labels, *entry.plant_labels)}
        added: set[str] = set()
        for name in names:
            with suppress(MaizescanError):  # It matters only on a photo of this survey.
                added.update(self._spelled((name,)))
        return sorted(added - {*self._info.labels, *NO_LABELS})

    def stored(self) -> list[object]:
        """All that the stores say now."""
        return [(store.path.exists(), dict(store.entries())) for store in (self._store, *self._input_stores)]

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._info, self.added_conditions())

    def settle(self, photos: Sequence[SurveyPhoto], folder: Path) -> list[SurveyPhoto]:
        """`folder` is the survey's. If anything is refused, the store stays as it was."""
        earlier = EarlierIds(photos)
        has_store = self._store.path.exists() and self._store.path.stat().st_size > 0
        typed = read_typed(folder, self.vocabulary(), earlier, has_store=has_store)
        from_stores = {key: entry for store in self._input_stores for key, entry in store.entries().items()}
        is_given = any(photo.input_correction or photo.photo_id in from_stores for photo in photos)
        if not (typed or is_given or self._store.entries()):
            return list(photos)

        plants = {id(photo): plant.photos for plant in group_plants(photos, self._info) for photo in plant.photos}
        # Named after a photo, so that a plant stays apart from those of other surveys.
        blanks = [_blank_entry(photo, group=plants[id(photo)][0].photo_id) for photo in photos]
        given = [
            from_stores.get(photo.photo_id) or _input_entry(photo, blank, len(plants[id(photo)]), self._info)
            for photo, blank in zip(photos, blanks, strict=True)
        ]
        with self._store.editing() as entries:
            _give_waiting_labels_their_photos(entries, earlier)
            self._take_typed(entries, typed, {blank.photo_id: blank for blank in reversed(blanks)})
            _copy_inputs(entries, blanks, given)
            _follow_photos(entries, blanks)
            spelled = cache(self._spelled)
            labelled = []
            for photo, from_input in zip(photos, given, strict=True):
                own = entries.get(photo.photo_id)
                try:
                    labelled.append(_with_labels(photo, own if _is_own(own) else None, from_input, spelled))
                except MaizescanError as error:
                    raise MaizescanError(
                        f"{self._store.path.name}: for {photo.observation.name}, the label {error} "
                        "Mend it there, or name a condition that the model lacks with --other-conditions."
                    ) from None
        self._add_notices(labelled, entries)
        return labelled

    def forget(self, record_ids: Collection[str]) -> set[str]:
        """Take a scout's labels off the app's deleted photos. Gives the ids of those that someone labelled here."""
        of_deleted = [entry for entry in self._store.entries().values() if entry.path.stem in record_ids]
        if scouts := [entry.photo_id for entry in of_deleted if entry.follows_input]:
            self._store.remove(scouts)
        return {entry.path.stem for entry in of_deleted if not entry.follows_input}

    def _spelled(self, labels: Labels) -> Labels:
        spelled = Vocabulary(self._info).labels_in("|".join(labels), allow_new=True)
        if lacking := {"healthy", "not_maize"}.intersection(spelled).difference(self._info.labels):
            raise MaizescanError(f"'{some_of(lacking)}' is no condition, and not a label of this model.")
        return spelled

    def _take_typed(self, entries: dict[str, Entry], typed: Iterable[Typed], blanks: Mapping[str, Entry]) -> None:
        disputed = []
        for each in typed:
            old = entries.get(each.photo_id)
            if old and _is_own(old) and (said := "|".join(_said(old))) not in (each.was, "|".join(each.labels)):
                is_later = bool(old.time and old.time > each.time)
                kept, lost = (said, "|".join(each.labels)) if is_later else ("|".join(each.labels), said)
                disputed.append(f"{each.path.name} ({kept or 'no label'}, not {lost or 'no label'})")
                if is_later:
                    continue
            if not each.labels:
                entries.pop(each.photo_id, None)
            elif not (old and _is_own(old)):
                blank = blanks.get(each.photo_id) or Entry(photo_id=each.photo_id, path=each.path)
                entries[each.photo_id] = replace(blank, labels=each.labels, time=each.time)
            elif old.labels != each.labels:
                severity = old.severity_percent if self._info.is_sick(each.labels[0]) else None
                entries[each.photo_id] = replace(old, labels=each.labels, severity_percent=severity, time=each.time)
        if disputed:
            self._notices.append(
                f"Some photos were labelled both in {PHOTOS} and elsewhere since it was written. "
                f"The label that was saved last holds: {some_of(disputed)}."
            )

    def _add_notices(self, photos: Sequence[SurveyPhoto], entries: Mapping[str, Entry]) -> None:
        name = self._store.path.name
        if overruled := sum(photo.input_correction not in ((), photo.correction) for photo in photos):
            self._notices.append(f"For {counted(overruled, 'photo')}, the label in {name} overrules the input's.")
        present = {photo.photo_id for photo in photos}
        if spare := sum(_is_own(entry) for photo_id, entry in entries.items() if photo_id not in present):
            self._notices.append(
                f"{name} keeps {counted(spare, 'label')} of photos that are missing or changed. "
                "They apply again when those photos are back."
            )


def with_finding(photo: SurveyPhoto, info: ModelInfo, unmeasured: Collection[str]) -> SurveyPhoto:
    """`unmeasured` are the conditions whose severity is not measured."""
    finding = corrected(photo.by_model, photo.correction, info)
    if (percent := photo.severity_by_hand) is not None:
        finding = replace(finding, severity_percent=percent, severity_class=None, severity_reason=None)
    elif finding.severity_percent is not None and any(label in unmeasured for label in photo.correction):
        reason = SEVERITY_REASONS["not_validated"]
        finding = replace(finding, severity_percent=None, severity_class=None, severity_reason=reason)
    return photo if finding is photo.finding else replace(photo, finding=finding)


def corrected(by_model: Diagnosis, labels: Labels, info: ModelInfo) -> Diagnosis:
    """The record as the person would have it."""
    if not labels:
        return by_model
    blank = replace(by_model, label=None, confidence=None, reason_code=None, reason=None, conditions=[])
    if labels[0] in (UNSURE, info.not_maize_label):
        return replace(blank, status="unsure" if labels[0] == UNSURE else "not_maize")
    conditions = [Condition(label, 1.0) for label in labels if info.is_sick(label)]
    return replace(blank, status="diagnosed", label=labels[0], confidence=1.0, conditions=conditions)


def _is_own(entry: Entry | None) -> bool:
    return entry is not None and not entry.follows_input


def _said(entry: Entry | None) -> Labels:
    return (entry.labels or entry.plant_labels) if entry else ()


def _blank_entry(photo: SurveyPhoto, group: str) -> Entry:
    by_model = photo.by_model
    return Entry(
        photo_id=photo.photo_id,
        path=photo.observation.path or Path(photo.link or "no photo"),
        group=group,
        size=photo.size,
        model_answer=by_model.label or by_model.status,
        model_confidence=by_model.confidence,
        model=by_model.model,
    )


def _input_entry(photo: SurveyPhoto, blank: Entry, photos_of_plant: int, info: ModelInfo) -> Entry | None:
    """A sheet's correction is its photo's. A scout's is the plant's, and a sick plant has healthy leaves too."""
    labels = photo.input_correction
    if not (labels and photo.observation.record_id):
        return replace(blank, labels=labels) if labels else None
    shows_it = photos_of_plant == 1 or not info.is_sick(labels[0]) or bool(photo.by_model.conditions)
    return replace(blank, labels=labels if shows_it else (), plant_labels=labels)


def _give_waiting_labels_their_photos(entries: dict[str, Entry], earlier: EarlierIds) -> None:
    for waiting_id in [photo_id for photo_id in entries if not is_content_id(photo_id)]:
        if (photo := earlier.photo_of(waiting_id)) and photo.photo_id != waiting_id:
            entry = replace(entries.pop(waiting_id), photo_id=photo.photo_id, size=photo.size)
            if not _is_own(entries.get(photo.photo_id)):
                entries[photo.photo_id] = entry


def _copy_inputs(entries: dict[str, Entry], blanks: Sequence[Entry], given: Sequence[Entry | None]) -> None:
    """So that the store has all that a model can learn from. Copies of one picture that disagree teach nothing."""
    versions: dict[str, dict[str, Entry]] = {blank.photo_id: {} for blank in blanks}
    for entry in filter(None, given):
        versions[entry.photo_id].setdefault(entry.wording, entry)
    for photo_id, by_wording in versions.items():
        old = entries.get(photo_id)
        if _is_own(old) or not is_content_id(photo_id):
            continue
        if len(by_wording) != 1 or "" in by_wording:
            entries.pop(photo_id, None)
        elif not old or old.wording not in by_wording:
            wording, entry = by_wording.popitem()
            entries[photo_id] = replace(entry, from_input=wording, other_cells={})


def _follow_photos(entries: dict[str, Entry], blanks: Sequence[Entry]) -> None:
    """Keep each entry's path true, and give a plant to those that have none."""
    copies: dict[str, list[Entry]] = {}
    for blank in blanks:
        if blank.photo_id in entries and is_content_id(blank.photo_id):
            copies.setdefault(blank.photo_id, []).append(blank)
    real = cache(Path.resolve)
    for photo_id, (first, *others) in copies.items():
        entry = entries[photo_id]
        is_there = any(real(copy.path.parent) / copy.path.name == entry.path for copy in (first, *others))
        if not (is_there and entry.group):
            entries[photo_id] = replace(
                entry, path=entry.path if is_there else first.path, group=entry.group or first.group
            )


def _with_labels(
    photo: SurveyPhoto, own: Entry | None, from_input: Entry | None, spelled: Callable[[Labels], Labels]
) -> SurveyPhoto:
    if not (own or from_input):
        return photo
    chosen = own if _said(own) else from_input
    severities = [entry.severity_percent for entry in (own, from_input) if entry and entry.severity_percent is not None]
    correction = spelled(_said(chosen))
    return replace(
        photo,
        correction=correction,
        input_correction=spelled(_said(from_input)),
        shows_correction=bool(chosen and chosen.labels and correction and correction[0] not in NO_LABELS),
        severity_by_hand=severities[0] if severities else None,
    )
