"""How often the model errs, from the answers that its file records. The counts are small, so each rate has limits."""

from collections import Counter
from collections.abc import Collection, Mapping

from maizescan.diagnosis.model_file import ModelInfo
from maizescan.survey.statistics.proportions import ALWAYS, NEVER, Proportion, mixture, wilson


class ModelError:
    def __init__(self, info: ModelInfo, other_conditions: Collection[str] = ()) -> None:
        """`other_conditions` are those that only a person can name."""
        self._healthy = info.healthy_label
        self.other_conditions = other_conditions
        self.answers = {
            label: Counter(answers)
            for label, answers in info.measured_answers.items()
            if label != info.not_maize_label and any(answers.values())
        }

    def is_known(self, condition: str) -> bool:
        return condition in self.answers or condition in self.other_conditions

    def named(self, condition: str) -> Proportion:
        """How often a photo of the condition is called that. If it was not measured, nothing may rest on it."""
        return self._rate(condition, [condition]) if condition in self.answers else NEVER

    def named_or_unsure(self, condition: str) -> Proportion:
        if condition in self.answers:
            return self._rate(condition, [condition, "unsure"])
        return NEVER if condition in self.other_conditions else ALWAYS

    def false_alarms(self, condition: str, others: Mapping[str, int]) -> Proportion:
        """How often a photo of something else is called the condition, where `others` counts what else is there."""
        rates = {label: self._rate(label, [condition]) for label in self.answers if label != condition}
        if not rates or condition in self.other_conditions:
            return NEVER
        weights = {label: count for label, count in others.items() if label in rates}
        usual = {self._healthy: 1} if self._healthy in rates else dict.fromkeys(rates, 1)
        return mixture(weights or usual, rates)

    @property
    def usual_unsure(self) -> float | None:
        """The share of unsure photos to expect: that of all the photos measured, or of the healthy if higher."""
        if not self.answers:
            return None
        pools = [sum(self.answers.values(), Counter[str]()), self.answers.get(self._healthy or "")]
        return max(pool["unsure"] / pool.total() for pool in pools if pool)

    def _rate(self, label: str, answers: Collection[str]) -> Proportion:
        counts = self.answers[label]
        return wilson(sum(counts[answer] for answer in answers), counts.total())
