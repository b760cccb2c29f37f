"""How much of each plot's leaves is lesion, whatever the cause, and how many and how large the lesions are."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from maizescan.survey.inputs.observation import PlotId
from maizescan.survey.lesion_share import mean_share
from maizescan.survey.measurements import LeafSums
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.plants import Plant
from maizescan.survey.statistics.disease_progress import PlotValue, area_under, curve_values, field_dates
from maizescan.survey.statistics.incidence import by_place_and_date

ALL_LESIONS = "all_lesions"  # in the place of a condition


@dataclass(frozen=True, slots=True)
class LesionTally:
    lesion_percent: float | None
    measured_leaves: int
    unmeasured_leaves: int
    lesions_per_leaf: float | None
    lesions_per_100_cm2: float | None
    lesion_mm2: float | None  # this and the next two: of the mean lesion
    lesion_length_mm: float | None
    lesion_width_mm: float | None


PlotLesions = Mapping[PlotId, Mapping[datetime.date | None, LesionTally]]


def plot_lesions(plants: Iterable[Plant]) -> PlotLesions:
    plots = by_place_and_date(plants, lambda plant: plant.first.plot_id)
    return {plot: {date: _tally(visited) for date, visited in dates.items()} for plot, dates in plots}


def _tally(plants: Sequence[Plant]) -> LesionTally:
    photos = [photo for plant in plants for photo in plant.photos if photo.is_leaf]
    measured = [photo for photo in photos if photo.lesion_percent is not None]
    counted = list(filter(None, map(_counted, measured)))
    scaled = [each for each in counted if each.leaf_cm2]

    def ratio(sums: Sequence[LeafSums], top: str, bottom: str, factor: int = 1) -> float | None:
        above, below = (sum(getattr(each, name) for each in sums) for name in (top, bottom))
        return factor * above / below if below else None

    measured_leaves = sum(map(_leaf_count, measured))
    return LesionTally(
        lesion_percent=mean_share([plant.photos for plant in plants]),
        measured_leaves=measured_leaves,
        unmeasured_leaves=sum(map(_leaf_count, photos)) - measured_leaves,
        lesions_per_leaf=ratio(counted, "lesions", "leaves"),
        lesions_per_100_cm2=ratio(scaled, "lesions", "leaf_cm2", 100),
        lesion_mm2=ratio(scaled, "lesion_mm2", "lesions"),
        lesion_length_mm=ratio(scaled, "length_mm", "lesions"),
        lesion_width_mm=ratio(scaled, "width_mm", "lesions"),
    )


def _leaf_count(photo: SurveyPhoto) -> int:
    return max(1, photo.leaves.leaves if photo.leaves else 0)


def _counted(photo: SurveyPhoto) -> LeafSums | None:
    """A person who called the leaf healthy, or rated it by eye, has overruled its outlines."""
    if not photo.leaves or photo.severity_by_hand:
        return None
    return (
        photo.leaves if photo.lesion_percent else LeafSums(leaves=photo.leaves.leaves, leaf_cm2=photo.leaves.leaf_cm2)
    )


def lesion_values(lesions: PlotLesions, target: str | None) -> Iterator[PlotValue]:
    """With a target, the lesions are its own, and its course already has their share."""
    visits = field_dates(lesions)
    for plot, tallies in lesions.items():
        if not target:
            shares = {date: each.lesion_percent for date, each in tallies.items()}
            yield from curve_values(plot, ALL_LESIONS, "severity", shares, area_under(shares, visits[plot.field_id]))
        for measure in ("lesions_per_leaf", "lesion_mm2"):
            curve = {date: getattr(each, measure) for date, each in tallies.items()}
            yield from curve_values(plot, target or ALL_LESIONS, measure, curve)
