"""Compare the varieties of each trial. The replicates are plots, never plants or photos."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from natsort import natsorted, ns

from maizescan.survey.inputs.observation import FieldId, PlotId
from maizescan.survey.statistics.block_model import Analysis, analyse
from maizescan.survey.statistics.disease_progress import PlotValue


class Trait(NamedTuple):
    field: FieldId | None  # None: the fields are the replicates
    condition: str
    measure: str
    first_date: datetime.date | None  # of an area
    date: datetime.date | None


@dataclass(frozen=True, slots=True)
class VarietyMean:
    field: FieldId | None
    variety: str
    condition: str
    measure: str
    first_date: datetime.date | None
    date: datetime.date | None
    plots: int
    mean: float
    standard_error: float | None
    adjusted_mean: float | None
    adjusted_standard_error: float | None
    rank: int | None  # 1 is the least diseased


@dataclass(frozen=True, slots=True)
class Trial:
    """The varieties of one field, compared on one trait."""

    field: FieldId | None
    condition: str
    measure: str
    first_date: datetime.date | None
    date: datetime.date | None
    values: dict[PlotId, float]
    means: list[VarietyMean]  # by rank, and then those that have none
    adjusted_for: str  # blocks, fields, or nothing
    lsd: float | None
    cv_percent: float | None
    heritability: float | None
    p_value: float | None
    problem: str  # why a figure is missing


def compare_varieties(values: Iterable[PlotValue]) -> list[Trial]:
    """Within each field. If no field has two plots of a variety, across the fields."""
    named = [each for each in values if each.plot.variety]
    plots = Counter((plot.field_id, plot.variety) for plot in {each.plot for each in named})
    fields = {field for field, _ in plots}
    across_fields = max(plots.values(), default=0) == 1 and len(fields) > 1
    # A round of farm visits takes many days, so fields that were each seen once are compared whatever the date.
    one_round = across_fields and len({(each.plot, each.date) for each in named}) == len(plots)
    traits: defaultdict[Trait, dict[PlotId, float]] = defaultdict(dict)
    for each in named:
        field = None if across_fields else each.plot.field_id
        trait = Trait(field, each.condition, each.measure, each.first_date, None if one_round else each.date)
        traits[trait][each.plot] = each.value

    by_layout: defaultdict[tuple[PlotId, ...], list[Trait]] = defaultdict(list)
    for trait, by_plot in traits.items():
        by_layout[tuple(sorted(by_plot))].append(trait)
    trials = {}
    for layout, alike in by_layout.items():
        # A field that holds one variety is a plot, and no block.
        blocks: list[Hashable] = [(plot.field_id, plot.block) if len(plots) > len(fields) else "" for plot in layout]
        adjusted_for = "" if len(set(blocks)) == 1 else "blocks" if any(plot.block for plot in layout) else "fields"
        columns = [[traits[trait][plot] for plot in layout] for trait in alike]
        for trait, analysis in zip(alike, analyse([plot.variety for plot in layout], blocks, columns), strict=True):
            trials[trait] = _trial(trait, traits[trait], analysis, adjusted_for)
    return [trials[trait] for trait in traits]


def _trial(trait: Trait, values: Mapping[PlotId, float], analysis: Analysis, adjusted_for: str) -> Trial:
    samples = defaultdict(list)
    for plot, value in values.items():
        samples[plot.variety].append(value)
    means = [
        VarietyMean(
            **trait._asdict(),
            variety=variety,
            plots=len(samples[variety]),
            mean=fmean(samples[variety]),
            standard_error=_standard_error(samples[variety]),
            adjusted_mean=analysis.means.get(variety),
            adjusted_standard_error=analysis.standard_errors.get(variety),
            rank=analysis.ranks.get(variety),
        )
        for variety in natsorted(samples, alg=ns.IGNORECASE)
    ]
    return Trial(
        **trait._asdict(),
        values=dict(values),
        means=sorted(means, key=lambda mean: (mean.rank is None, mean.rank or mean.mean)),
        adjusted_for=adjusted_for,
        lsd=analysis.lsd,
        cv_percent=analysis.cv_percent,
        heritability=analysis.heritability,
        p_value=analysis.p_value,
        problem=analysis.problem,
    )


def _standard_error(values: Sequence[float]) -> float | None:
    return float(np.std(values, ddof=1) / len(values) ** 0.5) if len(values) > 1 else None
