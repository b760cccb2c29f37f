"""The record of one photo: the same in Python, JSON Lines and CSV."""

import os
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Status = Literal["diagnosed", "unsure", "not_maize", "error"]

# Where masks or overlays go: a folder, or `DATA_URL` to have the picture itself in the record.
Destination: TypeAlias = str | os.PathLike[str]
DATA_URL = "data:"

_IN_REPR = ("path", "status", "label", "confidence", "reason_code", "severity_percent")

_REASONS = {
    "low_confidence": "It could be {first} or {second}. Photograph another leaf like it, or ask an adviser.",
    "not_maize": "This does not look like a maize leaf. Fill the frame with one leaf.",
    "too_dark": "The photo is too dark. Take it again in daylight.",
    "no_detail": "Nothing can be made out in the photo. Check the lens and take it again.",
    "blurred": "The photo is blurred. Hold the leaf still, tap it on the screen to focus, and take it again.",
    "too_far": "The leaf is too small in the photo. Move closer, until one leaf fills the frame.",
    "poor_colour": "The colours are too weak or too tinted to judge by. Take it again in daylight, with no filter.",
    "washed_out": "The leaf is washed out by glare or haze. Shade it with your body, wipe the lens and take it again.",
}

# The codes are stable, for programs and translations. The record holds the sentence.
SEVERITY_REASONS = {
    "unreadable": "The photo could not be read.",
    "too_dark": "The photo is too dark to tell lesion from leaf.",
    "no_detail": "The photo shows nothing to measure.",
    "blurred": "The photo is too blurred to outline lesions.",
    "too_far": "The leaf is too small in the photo to outline lesions.",
    "poor_colour": "The colours are too poor to tell lesion from leaf.",
    "washed_out": "The photo is too washed out to tell lesion from leaf.",
    "not_maize": "Only a maize leaf can be measured.",
    "not_validated": "Lesion area is not a validated measure of this kind of damage.",
    "no_leaf": "No leaf was found to measure. Fill the frame with one leaf.",
    "lesions_not_found": "The leaf looks sick, but its lesions could not be outlined.",
    "not_healthy": "No disease was recognised, yet part of the leaf looks damaged. Look at the leaf yourself.",
}


def reason_for(code: str, probabilities: dict[str, float]) -> str:
    first, second, *_ = (label.replace("_", " ") for label in ranked(probabilities))
    return _REASONS.get(code, "The model gave no diagnosis.").format(first=first, second=second)


def ranked(probabilities: dict[str, float]) -> list[str]:
    """The labels, likeliest first."""
    return sorted(probabilities, key=probabilities.__getitem__, reverse=True)


def as_percent(chance: float) -> str:
    """Rounded down, and never 100%: no model is certain."""
    return f"{min(99, int(100 * chance))}%"


def severity_text(percent: float) -> str:
    return "<0.1%" if 0 < percent < 0.1 else f"{percent:.1f}%"


@dataclass(frozen=True, slots=True)
class Condition:
    label: str
    score: float
    box: list[float] | None = None  # left, top, right, bottom, as shares of the upright photo


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    """What was found on one photo. docs/diagnose.md describes each field."""

    path: str | None
    status: Status
    label: str | None = None
    confidence: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    reason_code: str | None = None
    reason: str | None = None
    conditions: list[Condition] = field(default_factory=list)
    severity_percent: float | None = None
    severity_class: int | None = None
    severity_reason: str | None = None
    overlay: str | None = None
    mask: str | None = None
    model: str

    def __repr__(self) -> str:
        """The finding alone: a picture in the record is some 300,000 characters."""
        shown = {name: getattr(self, name) for name in _IN_REPR if getattr(self, name) is not None}
        if len(self.conditions) > 1:
            shown["conditions"] = [condition.label for condition in self.conditions]
        return f"Diagnosis({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    def _repr_html_(self) -> str:
        from maizescan.diagnosis.notebook import as_html  # It imports this module.

        return as_html(self)

    @property
    def severity_reason_code(self) -> str | None:
        """The key of `severity_reason` in `SEVERITY_REASONS`."""
        return next((code for code, reason in SEVERITY_REASONS.items() if reason == self.severity_reason), None)

    def to_dict(self) -> dict[str, Any]:
        """The record as plain values, ready for `json.dumps`."""
        # Not `dataclasses.asdict`: its deep copy costs a tenth of a small photo's whole time.
        record = {name: getattr(self, name) for name in self.__slots__}
        record["probabilities"] = dict(self.probabilities)
        record["conditions"] = [
            {"label": found.label, "score": found.score, "box": found.box} for found in self.conditions
        ]
        return record
