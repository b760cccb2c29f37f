"""What the page says of a trial's ranking. varieties.csv has every other trait."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean

from maizescan.survey.formatting import day_text, label_text
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.report.charts import Chart, Reading, chart
from maizescan.survey.report.gallery import MOST_TRIED
from maizescan.survey.report.overview import listed
from maizescan.survey.result import Survey
from maizescan.survey.statistics.lesion_tally import ALL_LESIONS
from maizescan.survey.statistics.varieties import Trial, VarietyMean

SIGNIFICANCE = 0.05
TOP, BOTTOM = 30, 10  # the entries shown of a long ranking
PICTURED = 2  # entries at each end
MOST_CURVES = 40

_MEASURES = {"incidence": "Plants affected, %", "severity": "Leaf covered by lesions, %"}


def estimate(mean: VarietyMean) -> tuple[float, float | None]:
    """With its standard error: adjusted where that could be done."""
    if mean.adjusted_mean is None:
        return mean.mean, mean.standard_error
    return mean.adjusted_mean, mean.adjusted_standard_error


@dataclass(frozen=True)
class Ranking:
    survey: Survey
    trial: Trial

    @property
    def is_planned(self) -> bool:
        """Whether it is what the survey is for, and not a by-product of noting each farm's variety."""
        return bool(self.survey.target) or any(plot.plot for plot in self.trial.values)

    @property
    def measure(self) -> str:
        """Of one date."""
        return self.trial.measure.removeprefix("audpc_")

    @property
    def daily_title(self) -> str:
        return _MEASURES.get(self.measure, self.measure.replace("_", " ").capitalize())

    @property
    def title(self) -> str:
        return f"AUDPC of {self.measure}, % \N{MULTIPLICATION SIGN} days" if self.trial.first_date else self.daily_title

    @cached_property
    def ranked(self) -> list[VarietyMean]:
        return [mean for mean in self.trial.means if mean.rank]

    @property
    def is_clear(self) -> bool:
        return self.trial.p_value is not None and self.trial.p_value < SIGNIFICANCE

    @cached_property
    def limit(self) -> float | None:
        """Up to here, an entry cannot be told from the first. Only a significant F test lets the LSD be used."""
        return estimate(self.ranked[0])[0] + self.trial.lsd if self.is_clear and self.trial.lsd is not None else None

    @cached_property
    def leaders(self) -> list[str]:
        return [mean.variety for mean in self.ranked if self.limit is not None and estimate(mean)[0] <= self.limit]

    @cached_property
    def largest(self) -> float:
        return max(value + (error or 0) for value, error in map(estimate, self.trial.means)) or 1

    @property
    def rows(self) -> Sequence[VarietyMean | int]:
        """A number stands for that many entries left out."""
        means = self.trial.means
        left_out = len(means) - TOP - BOTTOM
        return [*means[:TOP], left_out, *means[-BOTTOM:]] if left_out > 1 else means

    def share(self, value: float) -> float:
        """Of the width of a bar. An adjusted mean may be a little under 0."""
        return round(min(100, max(0, 100 * value / self.largest)), 1)

    def number(self, value: float) -> str:
        decimals = 0 if self.largest >= 50 else 1 if self.largest >= 1 else 2
        return f"{value:z,.{decimals}f}"

    def headline(self) -> Iterator[str]:
        trial, ranked = self.trial, self.ranked
        disease = "lesion area" if trial.condition == ALL_LESIONS else label_text(trial.condition).lower()
        if not ranked:
            yield f"The entries cannot be ranked for {disease}."
        elif trial.p_value is not None and not self.is_clear:
            yield f"The {len(ranked):,} entries do not differ clearly in {disease}."
        else:
            least, most = ([each.variety for each in ranked if each.rank == ranked[end].rank] for end in (0, -1))
            has = "has" if len(least) == 1 else "have"
            yield f"{listed(least)} {has} the least {disease}, and {listed(most)} the most."
            if not self.is_clear:
                yield "The order may be chance."
            elif close := [name for name in self.leaders if name not in least]:
                others = listed(close) if len(close) < 3 else f"{len(close):,} others"
                yield f"{others} may be as good as {listed(least)}."

    @cached_property
    def days(self) -> dict[datetime.date, dict[str, float]]:
        """Each entry's mean on each date."""
        trait = (self.trial.field, self.trial.condition, self.measure)
        return {
            each.date: {mean.variety: estimate(mean)[0] for mean in each.means}
            for each in self.survey.trials
            if each.date and (each.field, each.condition, each.measure) == trait
        }

    @property
    def chart(self) -> Chart | None:
        """The first and the last entry are drawn last, over the others."""
        names = [mean.variety for mean in self.ranked]
        between = names[1:-1][:: len(names) // MOST_CURVES + 1]
        return chart(
            {
                name: [Reading(date, *[day[name]] * 3) for date, day in sorted(self.days.items()) if name in day]
                for name in [*between, *names[:1], *names[-1:]]
            },
            nudge=0,
        )

    @property
    def growth(self) -> str:
        if len(self.days) < 2:
            return ""
        first, last = min(self.days), max(self.days)
        if not (both := self.days[first].keys() & self.days[last].keys()):
            return ""
        before, after = (max(0, fmean(self.days[date][name] for name in both)) for date in (first, last))
        return f"The mean went from {before:.1f}% on {day_text(first)} to {after:.1f}% on {day_text(last)}."

    def typical_leaves(self, may_show: Callable[[SurveyPhoto], bool]) -> list[list[tuple[VarietyMean, SurveyPhoto]]]:
        """For the first entries and for the last: of its leaves on the last date, the one nearest to their mean."""
        leaves = defaultdict(list)
        for photo in self.survey.photos:
            each = photo.observation
            if self.trial.date in (None, each.date) and each.plot_id in self.trial.values and _is_outlined(photo):
                leaves[each.variety].append(photo)

        def typical(mean: VarietyMean) -> Iterator[tuple[VarietyMean, SurveyPhoto]]:
            if photos := leaves[mean.variety]:
                middle = fmean(photo.lesion_percent or 0 for photo in photos)
                nearest = sorted(photos, key=lambda photo: abs((photo.lesion_percent or 0) - middle))
                yield from ((mean, photo) for photo in islice(filter(may_show, nearest[:MOST_TRIED]), 1))

        count = min(PICTURED, len(self.ranked) // 2) if self.measure == "severity" else 0
        ends = (self.ranked[:count], self.ranked[len(self.ranked) - count :])
        return [[pair for mean in end for pair in typical(mean)] for end in ends if end]


def _is_outlined(photo: SurveyPhoto) -> bool:
    """Whether its outlines are what was counted, and no person has overruled them."""
    return (
        photo.leaves is not None and photo.lesion_percent is not None and photo.lesion_percent == photo.leaves.percent
    )
