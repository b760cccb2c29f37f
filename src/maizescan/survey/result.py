"""A finished survey."""

from collections import Counter
from dataclasses import dataclass, field

from maizescan.diagnosis.model_file import ModelInfo
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.plants import Plant
from maizescan.survey.statistics.disease_progress import Course
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.incidence import Incidence
from maizescan.survey.statistics.lesion_tally import PlotLesions
from maizescan.survey.statistics.rankings import rankings
from maizescan.survey.statistics.varieties import Trial, VarietyMean


@dataclass(frozen=True, repr=False)
class Survey:
    photos: list[SurveyPhoto]
    plants: list[Plant]
    incidence: list[Incidence]
    plots: list[Course]
    lesions: PlotLesions  # empty if severity is not measured
    trials: list[Trial]
    target: str | None
    notices: list[str]  # what a reader should know about the input
    info: ModelInfo  # its labels include the user's other conditions
    error: ModelError
    severity_model: str | None
    left_out: list[SurveyPhoto] = field(default_factory=list)  # by a person: they are in no plant and no figure

    @property
    def varieties(self) -> list[VarietyMean]:
        return [mean for trial in self.trials for mean in trial.means]

    @property
    def rankings(self) -> list[Trial]:
        """For each field with varieties, the one trait that best sums it up."""
        return rankings(self.trials, self.target)

    @property
    def newly_diagnosed(self) -> int:
        """How many photos this run did not find in the cache."""
        return len({photo.link for photo in self.photos if photo.is_new and not photo.is_unreadable})

    @property
    def unreadable(self) -> list[SurveyPhoto]:
        return [photo for photo in self.photos if photo.is_unreadable]

    @property
    def needing_a_look(self) -> list[SurveyPhoto]:
        return [photo for plant in self.plants for photo in plant.photos if plant.doubts(photo)]

    @property
    def flagged(self) -> list[SurveyPhoto]:
        return [photo for photo in self.photos if photo.flag]

    @property
    def conditions_found(self) -> list[str]:
        """Those on most plants first."""
        counts = Counter(condition for plant in self.plants for condition in plant.finding.conditions)
        return [condition for condition, _ in counts.most_common()]
