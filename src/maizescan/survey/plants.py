"""Group the photos into plants, each with one finding."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.plant import PlantFinding, combine_photos
from maizescan.photos.exif import Position
from maizescan.survey.inputs.observation import Observation
from maizescan.survey.lesion_share import has_unnamed_lesions, looks_sick, may_be, mean_share
from maizescan.survey.photos import SurveyPhoto


@dataclass(frozen=True)
class Plant:
    number: int  # within the whole survey
    photos: list[SurveyPhoto]
    finding: PlantFinding
    target: str | None = None  # the condition toward which all its lesions count

    @property
    def first(self) -> Observation:
        """All its photos agree on the field, plot, date and plant."""
        return self.photos[0].observation

    @property
    def position(self) -> Position | None:
        return next(filter(None, (photo.observation.position for photo in self.photos)), None)

    @property
    def is_counted(self) -> bool:
        return self.finding.status in ("diagnosed", "unsure")

    @property
    def is_checked(self) -> bool:
        """Whether a person decided it, with no part left to the model."""
        by_person = (photo.correction or photo.is_unreadable for photo in self.photos)
        return self.finding.status == "diagnosed" and all(by_person)

    def has(self, condition: str) -> bool:
        return condition in self.finding.conditions

    def is_unsure_of(self, condition: str) -> bool:
        return self.finding.status == "unsure" or condition in self.finding.suspected

    def may_hide(self, condition: str) -> bool:
        """Whether it has signs that could be the condition's, so that a severity of 0 would be a guess."""
        return condition in self.finding.suspected or self._has_unnamed_lesions

    @cached_property
    def _has_unnamed_lesions(self) -> bool:
        return any(map(has_unnamed_lesions, self.photos))

    def severity(self, condition: str) -> float | None:
        """The mean over its leaves. With no target, a leaf's lesions all count toward that leaf's main finding."""
        if self.target:
            return mean_share([self.photos], condition) if condition == self.target else None
        if not self.has(condition):
            return 0.0
        leaves = [photo.finding for photo in self.photos if photo.finding.status == "diagnosed"]
        showing = [leaf for leaf in leaves if any(found.label == condition for found in leaf.conditions)]
        return mean_with_zeros((leaf.severity_percent for leaf in showing if leaf.label == condition), showing, leaves)

    def doubts(self, photo: SurveyPhoto) -> bool:
        """Whether a person's look at that photo could settle something about this plant."""
        if photo.correction or photo.is_unreadable:
            return False
        if photo.flag:
            return True
        if photo.finding.status == "diagnosed":
            return any(found.label in self.finding.suspected for found in photo.finding.conditions)
        return self.finding.status != "diagnosed" or (photo.finding.status == "unsure" and bool(self.finding.suspected))


def mean_with_zeros(
    measures: Iterable[float | None], sick: Collection[object], everything: Collection[object]
) -> float | None:
    """The mean over `everything`, of which only `sick` are not zero.

    The sick that could not be measured count as the mean of the others: leaving them out would keep every zero and
    drop only what is not.
    """
    if not sick:
        return 0.0 if everything else None
    measured = [measure for measure in measures if measure is not None]
    return fmean(measured) * len(sick) / len(everything) if measured else None


def group_plants(photos: Sequence[SurveyPhoto], info: ModelInfo, target: str | None = None) -> list[Plant]:
    """A photo with no plant number is a plant of its own. Plant 1 of two visits, or of two sheets, is two plants."""
    groups = defaultdict(list)
    for index, photo in enumerate(photos):
        each = photo.observation
        key = (each.plot_id, each.date, each.visit or each.source, each.stop, each.plant) if each.plant else index
        groups[key].append(photo)
    return [
        Plant(number, group, _finding(group, info, target), target) for number, group in enumerate(groups.values(), 1)
    ]


def _finding(photos: Sequence[SurveyPhoto], info: ModelInfo, target: str | None) -> PlantFinding:
    """Lesions show the target, whatever the classifier calls them. What else it found stays."""
    finding = combine_photos([photo.finding for photo in photos], info)
    if not target or not any(each.lesion_percent and looks_sick(each) and may_be(each, target) for each in photos):
        return finding
    others, suspected = (
        [each for each in labels if each != target] for labels in (finding.conditions, finding.suspected)
    )
    confidence = finding.confidence if finding.label == target else None
    return PlantFinding("diagnosed", target, confidence, [target, *others], suspected)
