"""The one way for a photo: decode, prepare, look, decide, measure, draw.

The web app has a twin of the steps that read a file's outputs. Both pass tests/reference/record_cases.json.
"""

import io
import math
import os
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from maizescan.diagnosis.model_file import (
    STATUSES,
    ClassifierFile,
    Evidence,
    Measurement,
    ModelInfo,
    Outputs,
    SeverityInfo,
    SeverityModel,
)
from maizescan.diagnosis.result import SEVERITY_REASONS, Condition, Diagnosis, Status, ranked, reason_for
from maizescan.photos.decode import Photo, PhotoError, Pixels, read_whole
from maizescan.photos.frame import Frame, SizeRule
from maizescan.photos.sizes import Size, fitted, nearest

DECIMALS = 6
FEWER_DECIMALS = 4  # enough that one pixel of lesion, which is class 1, does not read as 0
MASK_SIDE = 1024  # at most; a larger one would be slower to write and hold nothing more
PANEL_SIDES = 480, 640  # An overlay shows the pixels that the networks had, if their longer side is in this range.

Held = str | bytes | Frame | PhotoError  # a photo that no longer depends on its owner


class Outcome(NamedTuple):
    """A record, its pictures, which have no names yet, and what the classifier gave at each look."""

    result: Diagnosis
    mask: bytes | None = None
    overlay: bytes | None = None
    looks: tuple[Outputs, ...] = ()


class Pipeline:
    def __init__(
        self,
        classifier: ClassifierFile,
        severity: SeverityModel | None = None,
        *,
        masks: bool = False,
        overlays: bool = False,
    ) -> None:
        self.classifier, self.severity, self.masks, self.overlays = classifier, severity, masks, overlays
        self._first_size = partial(nearest, classifier.info.sizes)
        self._second_size = partial(nearest, classifier.info.second_look_sizes or classifier.info.sizes)
        self._severity_size = partial(nearest, (severity or classifier).info.sizes)
        self._preview_size = partial(fitted, longest_side=PANEL_SIDES[1]) if overlays else self._first_size

    def hold(self, photo: Photo) -> Held:
        """Take what is needed from `photo` now: its owner may close or refill it once we move on."""
        try:
            if isinstance(photo, str | os.PathLike):
                return os.fspath(photo)
            if isinstance(photo, bytes | bytearray | memoryview):
                return bytes(photo)
            if isinstance(photo, Image.Image | np.ndarray):
                return Frame(photo, self._first_size, (self._second_size, self._severity_size, self._preview_size))
            if hasattr(photo, "read"):
                return read_whole(photo)
        except PhotoError as error:
            return error
        raise TypeError(
            f"A photo is a path, bytes, a file object, a PIL image or an array, not {type(photo).__name__}."
        )

    def run(self, photo: Held) -> Outcome:
        """May run on any thread. A photo that cannot be read gives a record too."""
        path = photo if isinstance(photo, str) else None
        try:
            frame = self.decode(photo)
            looks = self.look(frame)
            result = decide(path, looks[-1], self.classifier.info)
            if self.severity is None:
                return Outcome(result, looks=looks)
            if not (self.masks or self.overlays) and (code := why_unmeasured(result, self.severity.info)):
                return Outcome(replace(result, severity_reason=SEVERITY_REASONS[code]), looks=looks)
            measurement = self.severity.measure(prepare(frame, self._severity_size))
            result = measure(result, measurement, self.severity.info)
            return Outcome(result, *self.draw(frame, result, measurement.mask, looks[-1]), looks)
        except PhotoError as error:
            return Outcome(self.failure(path, error))

    def decode(self, photo: Held) -> Frame:
        if isinstance(photo, PhotoError):
            raise photo
        return photo if isinstance(photo, Frame) else Frame(photo, self._first_size)

    def look(self, frame: Frame) -> tuple[Outputs, ...]:
        """The file may ask for a second look at more pixels. Its last look is its answer."""
        first = self.classifier.run(prepare(frame, self._first_size))
        if first.get("look_again") and has_more_to_show(frame.size, self._first_size(frame.size)):
            return first, self.classifier.run(prepare(frame, self._second_size))
        return (first,)

    def draw(
        self, frame: Frame, result: Diagnosis, mask: Pixels, outputs: Outputs
    ) -> tuple[bytes | None, bytes | None]:
        png = jpeg = None
        if self.masks:
            png = _encoded(Image.fromarray(mask).resize(fitted(frame.size, MASK_SIDE), Image.Resampling.NEAREST), "PNG")
        if self.overlays:
            from maizescan.diagnosis.overlay import draw_overlay  # Fonts are slow to import.

            evidence = evidence_in(outputs, self.classifier.info)
            picture = draw_overlay(frame.preview(*PANEL_SIDES), result, mask, evidence)
            jpeg = _encoded(picture, "JPEG", quality=88, subsampling=0)  # So that thin lines keep their colour.
        return png, jpeg

    def failure(self, path: str | None, error: PhotoError) -> Diagnosis:
        return Diagnosis(
            path=path,
            status="error",
            reason_code=error.code,
            reason=error.message,
            severity_reason=SEVERITY_REASONS["unreadable"] if self.severity else None,
            model=self.classifier.info.full_name,
        )


def prepare(frame: Frame, size: SizeRule) -> Pixels:
    """The whole frame in its own proportions. The file itself turns it and levels its exposure."""
    return np.asarray(frame.resized(size))


def has_more_to_show(photo: Size, seen_at: Size) -> bool:
    return math.prod(photo) >= 2 * math.prod(seen_at)


def decide(path: str | None, outputs: Outputs, info: ModelInfo) -> Diagnosis:
    """The rule is in the graph. This only puts its outputs into words."""
    probabilities = dict(zip(info.labels, _rounded(outputs["probabilities"], DECIMALS), strict=True))
    likeliest = info.labels[outputs["probabilities"].argmax()]
    status = cast(Status, STATUSES[int(outputs["status"])])
    label = likeliest if status == "diagnosed" else None
    reason_code = info.reason_codes[int(outputs["reason_code"])]
    conditions = [Condition(label, probabilities[label])] if label and info.is_sick(label) else []
    if outputs.keys() >= {"condition_scores", "conditions", "boxes"}:
        scores = _rounded(outputs["condition_scores"], DECIMALS)
        conditions = [
            Condition(info.labels[index], scores[index], _rounded(outputs["boxes"][index], FEWER_DECIMALS))
            for index in np.flatnonzero(outputs["conditions"])
        ]
    return Diagnosis(
        path=path,
        status=status,
        label=label,
        confidence=probabilities[likeliest],
        probabilities=probabilities,
        reason_code=reason_code,
        reason=reason_code and reason_for(reason_code, probabilities),
        conditions=sorted(conditions, key=lambda condition: (condition.label != label, -condition.score)),
        model=info.full_name,
    )


def why_unmeasured(result: Diagnosis, info: SeverityInfo) -> str | None:
    """A reason that the diagnosis alone gives, so that the leaf need not be outlined."""
    if result.reason_code in info.unmeasured_reasons:
        return result.reason_code
    # A leaf in doubt has no conditions, so its likeliest label stands for them.
    labels = [each.label for each in result.conditions] or ranked(result.probabilities)[:1]
    return "not_validated" if any(label in info.unmeasured_labels for label in labels) else None


def measure(result: Diagnosis, measurement: Measurement, info: SeverityInfo) -> Diagnosis:
    """Add the severity, or else the first reason why a number would mislead."""
    reasons = {
        "no_leaf": not measurement.leaf_found,
        "lesions_not_found": bool(result.conditions) and measurement.percent < info.least_sick_percent,
        "not_healthy": bool(result.label and not result.conditions) and measurement.percent > info.most_healthy_percent,
    }
    if code := why_unmeasured(result, info) or next(filter(reasons.get, reasons), None):
        return replace(result, severity_reason=SEVERITY_REASONS[code])
    percent = round(measurement.percent, FEWER_DECIMALS)
    return replace(result, severity_percent=percent, severity_class=measurement.severity_class)


def evidence_in(outputs: Outputs, info: ModelInfo) -> Evidence:
    return dict(zip(info.labels, outputs["evidence"], strict=True)) if "evidence" in outputs else {}


def _rounded(values: NDArray[np.float32], decimals: int) -> list[float]:
    rounded: list[float] = values.astype(float).round(decimals).tolist()
    return rounded


def _encoded(picture: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()
