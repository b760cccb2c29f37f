"""What was measured on one photo. docs/measure.md describes each field."""

from dataclasses import dataclass, field
from typing import Any, Literal

from maizescan.photos.decode import Pixels

Scale = Literal["markers", "dpi", "scanner"]

# The codes are stable. An unreadable photo has the code and the message of its `PhotoError`.
REASONS = {
    "no_leaf": "No leaf was found to measure.",
    "too_dark": "The leaves are too dark to tell lesion from leaf.",
    "no_colour": "The photo has no colour, so lesion cannot be told from leaf. Scan or save it in colour.",
    "too_far": "The leaves are too small in the photo to outline lesions. Move closer, or scan at 300 dpi.",
    "too_few_markers": "Too few of the sheet's markers show. Keep the whole sheet in the frame, and its markers clear.",
    "sheet_not_flat": "The markers do not lie as on one flat sheet. Tape a single sheet to a board.",
}


class Unmeasurable(Exception):
    """A number would mislead. Its argument is a key of `REASONS`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesion:
    lesion: int  # its number on its leaf, from the largest down
    area_mm2: float | None
    length_mm: float | None
    width_mm: float | None
    area_px: int
    length_px: float
    width_px: float
    x_px: int
    y_px: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Leaf:
    leaf: int  # its number in the photo
    severity_percent: float
    lesions: list[Lesion] = field(repr=False)
    leaf_cm2: float | None
    lesion_cm2: float | None
    leaf_px: int
    lesion_px: int
    whole: bool  # not so if it runs out of the picture


@dataclass(frozen=True, slots=True, kw_only=True)
class MeasuredPhoto:
    """It has leaves, or else a reason."""

    photo: str | None
    leaves: list[Leaf] = field(default_factory=list)
    scale: Scale | None = None
    pixels_per_mm: float | None = None
    plain_ground: bool | None = None
    reason_code: str | None = None
    reason: str | None = None
    overlay: bytes | None = field(default=None, repr=False)  # a JPEG
    mask: Pixels | None = field(default=None, repr=False, compare=False)  # 0 is ground, 1 leaf and 2 lesion
    model: str

    @property
    def severity_percent(self) -> float | None:
        """Of all its leaves together."""
        area = sum(leaf.leaf_px for leaf in self.leaves)
        return 100 * sum(leaf.lesion_px for leaf in self.leaves) / area if area else None

    @property
    def is_unreadable(self) -> bool:
        return self.reason_code is not None and self.reason_code not in REASONS

    def leaf_rows(self) -> list[dict[str, Any]]:
        """As in leaves.csv, and ready for `pandas.DataFrame`."""
        shared = {"scale": self.scale, "pixels_per_mm": self.pixels_per_mm, "model": self.model}
        return [{"photo": self.photo, **_row(leaf), "lesions": len(leaf.lesions), **shared} for leaf in self.leaves]

    def lesion_rows(self) -> list[dict[str, Any]]:
        """As in lesions.csv."""
        return [{"photo": self.photo, "leaf": leaf.leaf, **_row(each)} for leaf in self.leaves for each in leaf.lesions]

    def _repr_jpeg_(self) -> bytes | None:
        """A notebook shows the overlay."""
        return self.overlay


def _row(record: Leaf | Lesion) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__}
