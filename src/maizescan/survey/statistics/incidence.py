"""The share of plants with each condition, by field and date."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from natsort import natsorted, ns

from maizescan.survey.inputs.observation import FieldId
from maizescan.survey.lesion_share import mean_share
from maizescan.survey.plants import Plant, mean_with_zeros
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.intervals import Visit
from maizescan.survey.statistics.proportions import Proportion, wilson

Place = TypeVar("Place", bound=Hashable)
ThresholdVerdict = Literal["above", "below", "unclear"]


@dataclass(frozen=True, slots=True)
class Tally:
    """One condition among some plants. The percentages are of the plants that are not unsure; None if all are."""

    plants: int
    affected: int
    unsure: int
    percent: float | None
    wilson_low: float | None
    wilson_high: float | None
    severity: float | None  # mean, with unaffected plants as 0
    severity_of_affected: float | None

    @property
    def decided(self) -> int:
        return self.plants - self.unsure


@dataclass(frozen=True, slots=True)
class Incidence:
    field: FieldId
    date: datetime.date | None
    condition: str
    tally: Tally
    low: float
    high: float
    sampled: Proportion  # Wilson's, widened for clusters: as it would be with a model that is always right
    design_effect: float
    allows_for_model_error: bool
    unusually_unsure: bool
    threshold: float | None

    @property
    def verdict(self) -> ThresholdVerdict | None:
        """Only the whole interval decides."""
        if self.threshold is None:
            return None
        return "above" if self.low >= self.threshold else "below" if self.high < self.threshold else "unclear"


def tally(plants: Sequence[Plant], condition: str, *, with_severity: bool) -> Tally:
    decided = [plant for plant in plants if not plant.is_unsure_of(condition)]
    affected = [plant for plant in decided if plant.has(condition)]
    percent, low, high = (100 * part for part in wilson(len(affected), len(decided))) if decided else (None,) * 3
    severity, severity_of_affected = (
        _severities(plants, decided, affected, condition) if with_severity else (None, None)
    )
    return Tally(
        plants=len(plants),
        affected=len(affected),
        unsure=len(plants) - len(decided),
        percent=percent,
        wilson_low=low,
        wilson_high=high,
        severity=severity,
        severity_of_affected=severity_of_affected,
    )


def _severities(
    plants: Sequence[Plant], decided: Sequence[Plant], affected: Sequence[Plant], condition: str
) -> tuple[float | None, float | None]:
    """The means over all plants, and over the affected."""
    if plants and condition == plants[0].target:
        overall, of_affected = (mean_share([plant.photos for plant in each], condition) for each in (plants, affected))
        return overall, of_affected
    if not affected and any(plant.may_hide(condition) for plant in plants):
        return None, None
    severities = [plant.severity(condition) for plant in affected]
    return mean_with_zeros(severities, affected, decided), mean_with_zeros(severities, affected, affected)


def by_place_and_date(
    plants: Iterable[Plant], place_of: Callable[[Plant], Place]
) -> Iterator[tuple[Place, dict[datetime.date | None, list[Plant]]]]:
    """The counted plants, with places in natural order and dates in theirs, after any that have no date."""
    groups: defaultdict[Place, defaultdict[datetime.date | None, list[Plant]]] = defaultdict(lambda: defaultdict(list))
    for plant in plants:
        if plant.is_counted:
            groups[place_of(plant)][plant.first.date].append(plant)
    for place in natsorted(groups, alg=ns.IGNORECASE):
        yield place, dict(sorted(groups[place].items(), key=lambda dated: dated[0] or datetime.date.min))


def field_incidence(
    plants: Iterable[Plant], conditions: Mapping[str, bool], error: ModelError, thresholds: Mapping[str, float]
) -> list[Incidence]:
    """`conditions` says for each whether its severity is measured."""
    return [
        row
        for field, dates in by_place_and_date(plants, lambda plant: plant.first.field_id)
        for date, visited in dates.items()
        for row in visit_incidence(field, date, visited, conditions, error, thresholds)
    ]


def visit_incidence(
    field: FieldId,
    date: datetime.date | None,
    plants: Sequence[Plant],
    conditions: Mapping[str, bool],
    error: ModelError,
    thresholds: Mapping[str, float],
) -> list[Incidence]:
    """A row for each condition, from counted plants that are taken as one sample."""
    visit, rows = Visit(plants, error), []
    for condition, with_severity in conditions.items():
        counts = tally(plants, condition, with_severity=with_severity)
        inflation = visit.design_effect(condition)
        sampled = wilson(counts.affected, counts.decided, inflation) if counts.decided else Proportion(0, 0, 1)
        rows.append(
            Incidence(
                field=field,
                date=date,
                condition=condition,
                tally=counts,
                low=100.0 * min(sampled.low, visit.lowest(condition, inflation)),
                high=100.0 * max(sampled.high, visit.highest(condition, inflation)),
                sampled=sampled,
                design_effect=inflation,
                allows_for_model_error=error.is_known(condition),
                unusually_unsure=visit.is_unusually_unsure,
                threshold=thresholds.get(condition),
            )
        )
    return rows
