"""One review: its photos, what the model and the person say of them, and adapting. Threads may share it."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from maizescan.datasets.store import Change, Entry, LabelStore, content_id
from maizescan.datasets.vocabulary import NO_LABELS, Labels, Vocabulary
from maizescan.diagnosis import Model
from maizescan.diagnosis.model_file import ModelInfo
from maizescan.errors import MaizescanError
from maizescan.files import unused_name
from maizescan.server.review.answers import Answers, answer_again
from maizescan.server.review.cache import diagnose_once, stamp_of
from maizescan.server.review.check import Check, check
from maizescan.server.review.folder import list_photos
from maizescan.server.review.order import Order, draw_order, teaching_order

if TYPE_CHECKING:
    from maizescan.decision.adapt import Adaptation

ADAPTED_NAME = "adapted.onnx"


class NoSuchPhotoError(MaizescanError):
    pass


@dataclass(frozen=True)
class Judge:
    """A model, with its answers on the photos."""

    model: Model
    answers: Answers

    @cached_property
    def taught(self) -> frozenset[str]:
        return frozenset(f"c{mark}" for mark in self.model.seen_photos)


class Review:
    def __init__(self, folder: Path, model: Model, *, labels: Path | None = None, threads: int | None = None) -> None:
        """Diagnoses the photos that it has not met before."""
        listed = list_photos(folder)
        self.folder, self.store, self._threads = folder.resolve(), LabelStore(labels or folder), threads
        if (home := self.store.path.parent).exists() and not os.access(home, os.W_OK):
            raise MaizescanError(
                f"Labels cannot be saved in {home}, which is read-only. Give --labels a file elsewhere."
            )
        self.store.entries()  # A fault in it is told before the long wait.
        diagnosed = diagnose_once(listed, model.file, home, threads)
        self.photos, answers, self._stamps, self.unreadable, self.copies = diagnosed
        if not self.photos:
            name, cause = next(iter(self.unreadable.items()))
            raise MaizescanError(f"No photo can be read, such as '{name}'. {cause}")
        self.first = self.current = Judge(model, answers)
        self.ids = [each.photo_id for each in answers.seen]
        self._rows = {photo_id: row for row, photo_id in enumerate(self.ids)}
        self._draw = draw_order(self.ids)
        # A plant is named after its first photo, as a survey names it.
        self._plants = {photo.plant: self.ids[row] for row, photo in reversed([*enumerate(self.photos)]) if photo.plant}
        self._turn, self._adapting = threading.RLock(), threading.Lock()
        self.done: list[Change] = []
        self.undone: list[Change] = []
        self._output: Path | None = None
        self._spelled = lru_cache(maxsize=4096)(self._spell)
        self.store.seen_at({key: Path(self.photos[self._rows[key]].path) for key in self.entries()})

    @property
    def info(self) -> ModelInfo:
        return self.current.model.info

    def row_of(self, photo_id: str) -> int:
        if photo_id not in self._rows:
            raise NoSuchPhotoError("That photo is not in this review. Load the page again.")
        return self._rows[photo_id]

    def path_of(self, photo_id: str) -> str:
        """Only while the file is that photo, or a label meant for what is shown would go to another."""
        row = self.row_of(photo_id)
        photo = self.photos[row]
        with suppress(OSError):
            if stamp_of(photo.path) == self._stamps[row] or content_id(Path(photo.path)) == photo_id:
                return photo.path
        raise NoSuchPhotoError(f"{photo.name} has changed or gone since the review began. Start it again.")

    def entries(self) -> dict[str, Entry]:
        """Those of these photos, with labels spelled as the model has them."""
        ours = {key: entry for key, entry in self.store.entries().items() if key in self._rows}
        return {
            key: entry if (labels := self._spelled(entry.labels)) == entry.labels else replace(entry, labels=labels)
            for key, entry in ours.items()
        }

    def labels(self) -> list[str]:
        """The first model's, its catch-alls last; then those that people added, as they first appear in the store."""
        not_maize = self.first.model.info.not_maize_label
        known = sorted(self.first.model.labels, key=lambda label: (label == not_maize, label.startswith("other_")))
        said = dict.fromkeys(entry.labels for entry in self.store.entries().values())
        added = (label for labels in said for label in self._spelled(labels) if label not in NO_LABELS)
        return list(dict.fromkeys([*known, *added, *self.info.labels]))

    def _spell(self, labels: Labels) -> Labels:
        with suppress(MaizescanError):  # It is shown as it was typed, for the person to mend.
            return Vocabulary(self.first.model.info).labels_in("|".join(labels), allow_new=True)
        return labels

    def order(self) -> Order:
        labelled = {key for key, entry in self.entries().items() if entry.labels}
        return teaching_order(self.current.answers, np.array([key in labelled for key in self.ids]), self._draw)

    def label(self, texts: Mapping[str, str], *, allow_new: bool = False) -> Change:
        """What a person says of each photo, as typed. An empty text withdraws the label."""
        vocabulary = Vocabulary(self.info, self.labels())
        meant = {text: vocabulary.labels_in(text, allow_new=allow_new) for text in set(texts.values())}
        if unclear := [text for text, labels in meant.items() if text and not labels]:
            raise MaizescanError(f"'{unclear[0]}' is no label.")

        def relabelled(entry: Entry) -> Entry:
            labels = meant[texts[entry.photo_id]]
            severity = entry.severity_percent if labels and self._is_sick(labels) else None
            return replace(entry, labels=labels, severity_percent=severity)

        return self._save(texts, relabelled)

    def rate(self, photo_ids: Iterable[str], percent: float | None) -> Change:
        """A severity judged by eye. None withdraws it."""

        def rated(entry: Entry) -> Entry:
            if percent and entry.labels and not self._is_sick(self._spelled(entry.labels)):
                raise MaizescanError(f"{entry.path.name} is labelled {entry.labels[0]}, so it has no severity.")
            return replace(entry, severity_percent=percent)

        return self._save(photo_ids, rated)

    def undo(self) -> Change:
        return self._reverse(self.done, self.undone, "There is nothing to undo.")

    def redo(self) -> Change:
        return self._reverse(self.undone, self.done, "There is nothing to redo.")

    def _is_sick(self, labels: Labels) -> bool:
        return labels[0] not in NO_LABELS and self.info.is_sick(labels[0])

    def _save(self, photo_ids: Iterable[str], changed: Callable[[Entry], Entry]) -> Change:
        with self._turn:
            old = self.store.entries()
            entries = [changed(self._entry(key, old.get(key))) for key in photo_ids]
            is_kept = {each.photo_id: bool(each.wording or any(each.other_cells.values())) for each in entries}
            kept = self.store.set(each for each in entries if is_kept[each.photo_id])
            gone = self.store.remove(key for key, keep in is_kept.items() if not keep)
            self.done.append(change := Change(kept.before | gone.before, kept.after | gone.after))
            self.undone.clear()
            self._mark_sample()
            return change

    def _reverse(self, source: list[Change], target: list[Change], if_none: str) -> Change:
        with self._turn:
            if not source:
                raise MaizescanError(if_none)
            target.append(change := self.store.undo(source[-1]))
            source.pop()
            self._mark_sample()
            return change

    def _entry(self, photo_id: str, old: Entry | None) -> Entry:
        row = self.row_of(photo_id)
        photo, answer = self.photos[row], self.current.answers.seen[row].answer
        path = Path(photo.path)
        return replace(
            old or Entry(photo_id=photo_id, path=path, group=self._plants.get(photo.plant, "")),
            path=path,
            model_answer=answer.labels[0] if answer.status == "diagnosed" else answer.status,
            model_confidence=answer.confidence,
            model=self.current.model.name,
        )

    def sample(self) -> list[Entry]:
        """The draw, up to its first photo with no label. Past a gap it would be the photos that a person chose."""
        entries = self.entries()
        drawn = (entries.get(self.ids[row]) for row in self._draw)
        return list(filter(None, takewhile(lambda entry: entry and entry.labels, drawn)))

    def _mark_sample(self) -> None:
        """So that `evaluate` can tell them from the photos that were picked."""
        if unmarked := {entry.photo_id for entry in self.sample() if not entry.random_sample}:
            with self.store.editing() as entries:
                for key in unmarked & entries.keys():
                    entries[key] = replace(entries[key], random_sample=True)

    def check(self, judge: Judge) -> Check:
        """A model would flatter itself on photos that it was taught."""
        fresh = (entry for entry in self.sample() if entry.photo_id not in judge.taught)
        return check([(judge.answers.seen[self._rows[e.photo_id]].answer, e.labels) for e in fresh], judge.model.info)

    def adapt(self) -> "Adaptation":
        """Always from the first model, so that a label which was withdrawn leaves no trace."""
        from maizescan.decision.adapt import adapt, taken_apart  # SciPy is slow to import.

        with self._adapting:
            taken_apart(self.first.model.file)  # If it cannot learn, that is the first thing to know.
            if not any(entry.shown for entry in self.store.entries().values()):
                raise MaizescanError("There is nothing to learn from yet. Label some photos first.")
            output = self._output or unused_name(self.store.path.with_name(ADAPTED_NAME))
            is_ours, start = output == self._output, self.first.model.path
            adaptation = adapt(self.store.path, output, model=start, overwrite=is_ours, threads=self._threads)
            self._output, model = output, Model(output)
            paths = [photo.path for photo in self.photos]
            self.current = Judge(model, answer_again(self.current.answers, model.file, paths, self._threads))
            return adaptation
