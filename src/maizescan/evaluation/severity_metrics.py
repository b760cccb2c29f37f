"""The figures for one severity file on photos with known masks."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from maizescan.datasets.masks import Region
from maizescan.diagnosis.model_file import BACKGROUND, LESION, Measurement
from maizescan.evaluation.intervals import RESAMPLES, share

CLEAN_PERCENT = 1  # a leaf without lesions should measure less
DRAWS_AT_ONCE = 100


@dataclass(frozen=True)
class Overlap:
    """Areas, as shares of the frame."""

    true: float
    found: float
    both: float

    @property
    def either(self) -> float:
        return self.true + self.found - self.both

    @property
    def iou(self) -> float | None:
        return self.both / self.either if self.either else None


@dataclass(frozen=True)
class MaskComparison:
    """One photo's measurement beside its truth. None: the truth is not known, or the model found no leaf."""

    lesion: Overlap | None
    leaf: Overlap | None
    severity: float | None

    @property
    def true_severity(self) -> float | None:
        return 100 * self.lesion.true / self.leaf.true if self.lesion and self.leaf and self.leaf.true else None

    @property
    def severity_error(self) -> float | None:
        return None if self.severity is None or self.true_severity is None else self.severity - self.true_severity


def compare(measurement: Measurement, leaf: Region | None, lesion: Region | None) -> MaskComparison:
    return MaskComparison(
        lesion=_overlap(lesion, measurement.mask == LESION),
        leaf=_overlap(leaf, measurement.mask != BACKGROUND),
        severity=measurement.percent if measurement.leaf_found else None,
    )


def _overlap(true: Region | None, found: Region) -> Overlap | None:
    return None if true is None else Overlap(float(true.mean()), float(found.mean()), float((true & found).mean()))


def severity_figures(photos: Sequence[MaskComparison], groups: NDArray[np.intp]) -> dict[str, Any]:
    """Each figure counts the photos that have what it needs, and is None if there are none."""
    lesions = [(photo.lesion, group) for photo, group in zip(photos, groups, strict=True) if photo.lesion]
    leaves = [(photo.leaf, group) for photo, group in zip(photos, groups, strict=True) if photo.leaf]
    errors = [
        (photo.severity_error, group)
        for photo, group in zip(photos, groups, strict=True)
        if photo.severity_error is not None
    ]
    severities = np.array([photo.severity for photo in photos], dtype=float)  # None becomes NaN.
    measured = ~np.isnan(severities)
    clean = measured & [photo.lesion is not None and not photo.lesion.true for photo in photos]
    return {
        "photos": len(photos),
        "leaf_found": share(measured, groups),
        "lesion_iou": _figure(np.divide, [((each.both, each.either), group) for each, group in lesions]),
        "lesion_area_concordance": _figure(
            _concordance, [(_moments(each.true, each.found), group) for each, group in lesions]
        ),
        "leaf_iou": _figure(np.divide, [((each.both, each.either), group) for each, group in leaves]),
        "severity_error": _figure(np.divide, [((abs(error), 1), group) for error, group in errors]),
        "severity_bias": _figure(np.divide, [((error, 1), group) for error, group in errors]),
        "clean_under_1_percent": share(severities[clean] < CLEAN_PERCENT, groups[clean]),
    }


def _moments(true: float, found: float) -> tuple[float, ...]:
    return 1, true, found, true**2 + found**2, true * found


def _concordance(count: Any, true: Any, found: Any, squares: Any, products: Any) -> Any:
    """Lin's, from sums of `_moments`: 2 cov / (var + var + squared gap between the means). One photo has none."""
    by_chance = 2 * true * found / count
    # Rounding in the sums may overstep the range by a hair.
    return np.where(count > 1, np.clip((2 * products - by_chance) / (squares - by_chance), -1, 1), np.nan)


def _figure(formula: Callable[..., Any], photos: Sequence[tuple[Sequence[float], int]]) -> dict[str, Any] | None:
    """`formula` of the sums of the photos' terms, with a 95% interval from resampling their groups."""
    if not photos:
        return None
    terms, groups = zip(*photos, strict=True)
    rows = np.unique(groups, return_inverse=True)[1]
    sums = np.zeros((rows.max() + 1, len(terms[0])))
    np.add.at(sums, rows, terms)

    def statistic(drawn: NDArray[np.intp], axis: int = -1) -> Any:
        with np.errstate(invalid="ignore", divide="ignore"):  # A draw may hold no lesion at all.
            return formula(*sums[drawn].sum(-2).T)

    everything = np.arange(len(sums))
    value = float(statistic(everything))
    if not np.isfinite(value):
        return None
    low = high = None
    if len(sums) > 1:
        with warnings.catch_warnings(action="ignore", category=stats.DegenerateDataWarning):
            draws = stats.bootstrap(
                (everything,), statistic, n_resamples=RESAMPLES, batch=DRAWS_AT_ONCE, method="percentile", rng=0
            ).bootstrap_distribution
        low, high = np.quantile(draws[np.isfinite(draws)], [0.025, 0.975]).tolist()
    return {"value": value, "low": low, "high": high, "of": len(photos)}
