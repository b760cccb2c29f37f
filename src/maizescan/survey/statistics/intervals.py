"""Limits on the true incidence that allow for sampling, unsure plants and the model's errors.

Each limit is the tightest of three that hold on their own. docs/survey-methods.md gives the reasoning.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import scipy

from maizescan.diagnosis.plant import photos_needed
from maizescan.survey.plants import Plant
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.proportions import ALWAYS, Proportion, design_effect, most_behind, wilson


class Visit:
    """The counted plants of one field on one date."""

    def __init__(self, plants: Sequence[Plant], error: ModelError) -> None:
        self.plants = plants
        self._error = error
        self._clusters = [_cluster(plant) for plant in plants]
        self._photo_counts = Counter(map(_photo_count, plants))
        self._checked = [plant for plant in plants if plant.is_checked]

    @cached_property
    def is_unusually_unsure(self) -> bool:
        """Then the photos are not like those that the model was measured on."""
        usual = self._error.usual_unsure
        unsure = sum(plant.finding.status == "unsure" for plant in self.plants)
        return usual is not None and wilson(unsure, len(self.plants)).low > usual

    def design_effect(self, condition: str) -> float:
        return design_effect([_cluster(plant) for plant in self.plants if plant.has(condition)], self._clusters)

    def lowest(self, condition: str, inflation: float) -> float:
        """Some of the affected plants may be false alarms, the more so the more photos each plant has."""
        affected = [plant for plant in self.plants if plant.has(condition)]
        others = Counter(plant.finding.label or "" for plant in self.plants if not plant.has(condition))
        alarms = self._error.false_alarms(condition, others)
        # Only a photo's main finding has a measured error.
        naming = [(sum(photo.finding.label == condition for photo in plant.photos), plant) for plant in affected]
        evidence = [
            (sum(count > 0 for count, _ in naming), self._quiet(alarms, _any_alarm)),
            (
                sum(count >= photos_needed(_photo_count(plant)) for count, plant in naming),
                self._quiet(alarms, _agreeing_alarms),
            ),
            (sum(any(condition in photo.correction for photo in plant.photos) for plant in affected), ALWAYS),
        ]
        total = len(self.plants)
        limits = (1 - most_behind(wilson(count, total, inflation).rest, quiet) for count, quiet in evidence if count)
        return max(limits, default=0)

    def highest(self, condition: str, inflation: float) -> float:
        """The model misses some affected plants, and is unsure of others."""
        total = len(self.plants)
        open_cases = [plant for plant in self.plants if _may_have(plant, condition)]
        evidence = [
            (len(open_cases), self._error.named_or_unsure(condition)),
            (total - sum(not plant.has(condition) for plant in self._checked), ALWAYS),
        ]
        if not self.is_unusually_unsure:
            seen = sum(plant.has(condition) or condition in plant.finding.suspected for plant in open_cases)
            evidence.append((seen, self._error.named(condition)))
        return min(most_behind(wilson(count, total, inflation), rate) for count, rate in evidence)

    def _quiet(self, alarms: Proportion, plant_alarms: Callable[[float, int], float]) -> Proportion:
        """How often a plant without the condition raises no alarm, from how often a photo does."""

        def over_plants(rate: float) -> float:
            alarmed = sum(plants * plant_alarms(rate, photos) for photos, plants in self._photo_counts.items())
            return alarmed / len(self.plants)

        return Proportion(*map(over_plants, alarms)).rest


def _may_have(plant: Plant, condition: str) -> bool:
    """A disease that the model finds hard gets unsure photos, and a few that name a look-alike and settle the plant."""
    sick_with_doubts = plant.finding.conditions and any(photo.finding.status == "unsure" for photo in plant.photos)
    return plant.has(condition) or plant.is_unsure_of(condition) or bool(sick_with_doubts)


def _any_alarm(rate: float, photos: int) -> float:
    return 1 - (1 - rate) ** photos


def _agreeing_alarms(rate: float, photos: int) -> float:
    """The worse of two cases: a plant's photos all err together, or each errs on its own."""
    return max(rate, float(scipy.special.bdtrc(photos_needed(photos) - 1, photos, rate)))


def _photo_count(plant: Plant) -> int:
    return sum(photo.finding.status != "error" for photo in plant.photos)


def _cluster(plant: Plant) -> tuple[str, ...]:
    first = plant.first
    return (first.block, first.plot, first.stop, first.visit if first.stop else "")
