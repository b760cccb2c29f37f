"""The analysis of a trial: least squares with varieties and blocks as fixed effects.

One model serves complete blocks, alpha and other incomplete blocks, missing plots, and no blocks at all.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy
from numpy.typing import NDArray

from maizescan.errors import some_of

Floats = NDArray[np.float64]

SIGNIFICANCE = 0.05
DECIMALS = 8  # beyond which two means differ only by rounding


@dataclass(frozen=True, slots=True)
class Analysis:
    """What cannot be estimated is missing or None, and `problem` says why."""

    means: dict[str, float] = field(default_factory=dict)
    standard_errors: dict[str, float] = field(default_factory=dict)
    ranks: dict[str, int] = field(default_factory=dict)  # 1 is the lowest mean
    residual_variance: float | None = None
    degrees_of_freedom: int = 0
    lsd: float | None = None
    cv_percent: float | None = None
    heritability: float | None = None
    p_value: float | None = None
    problem: str = ""


def analyse(varieties: Sequence[str], blocks: Sequence[Hashable], traits: Sequence[Sequence[float]]) -> list[Analysis]:
    """An analysis of each trait. `varieties`, `blocks` and every trait have one item for each plot.

    Traits come together because the costly part of the fit depends on the layout alone.
    """
    if len(set(varieties)) < 2:
        return [Analysis(problem="Only one variety has a value, so there is nothing to compare.")] * len(traits)
    linked = _linked(varieties, blocks)
    apart = [name for name in dict.fromkeys(varieties) if name not in linked]
    if len(apart) >= len(linked):
        problem = "The blocks share too few varieties to tell a variety's effect from its block's."
        return [Analysis(problem=problem)] * len(traits)
    problem = f"These share no block with the other varieties, and are not ranked: {some_of(apart)}." if apart else ""
    kept = [plot for plot, name in enumerate(varieties) if name in linked]
    values = np.array(traits, dtype=float).T[kept]
    return _fit([varieties[plot] for plot in kept], [blocks[plot] for plot in kept], values, problem)


def _linked(varieties: Sequence[str], blocks: Sequence[Hashable]) -> set[str]:
    """The largest group of varieties that can be compared: each meets another in a block, and so on through all."""
    meetings = scipy.sparse.csr_array(_indicators(varieties)).T @ scipy.sparse.csr_array(_indicators(blocks))
    _, groups = scipy.sparse.csgraph.connected_components(meetings @ meetings.T)
    largest, _ = Counter(groups).most_common(1)[0]
    return {name for name, group in zip(dict.fromkeys(varieties), groups, strict=True) if group == largest}


def _indicators(levels: Sequence[Hashable]) -> Floats:
    """A column for each level, in the order in which they first come."""
    columns = {level: column for column, level in enumerate(dict.fromkeys(levels))}
    return np.eye(len(columns))[[columns[level] for level in levels]]


def _fit(varieties: Sequence[str], blocks: Sequence[Hashable], values: Floats, problem: str) -> list[Analysis]:
    from statsmodels.regression.linear_model import OLS  # It brings pandas, and most surveys are not trials.

    names, in_block = list(dict.fromkeys(varieties)), _indicators(blocks)
    count = len(names)
    # With block effects that sum to zero, a variety's coefficient is its mean in the average block.
    design = np.hstack([_indicators(varieties), in_block[:, :-1] - in_block[:, -1:]])
    full, blocks_alone = (OLS(values, columns, hasconst=True).fit() for columns in (design, in_block))
    freedom = round(full.df_resid)
    covariance = full.normalized_cov_params[:count, :count]  # in units of the residual variance
    of_a_difference = 2 * (np.trace(covariance) - covariance.sum() / count) / (count - 1)  # the mean over all pairs

    def analysis(trait: Floats, means: Floats, residuals: Floats, residuals_of_blocks: Floats) -> Analysis:
        means = means.round(DECIMALS) + 0.0  # never -0.0
        by_name = dict(zip(names, means.tolist(), strict=True))
        if not np.ptp(trait):
            return Analysis(by_name, problem="Every plot has the same value, so there is nothing to rank.")
        ranks = dict(zip(names, scipy.stats.rankdata(means, "min").astype(int).tolist(), strict=True))
        if not freedom:
            reason = "Too few plots are repeated to estimate the error, so the order may be chance."
            return Analysis(by_name, ranks=ranks, problem=f"{problem} {reason}".strip())
        squares, squares_of_blocks = (
            float(np.sum(each.round(DECIMALS) ** 2)) for each in (residuals, residuals_of_blocks)
        )
        variance, spread = squares / freedom, float(means.var(ddof=1))
        ratio = (squares_of_blocks - squares) / (count - 1) / variance if variance else np.inf
        return Analysis(
            means=by_name,
            standard_errors=dict(zip(names, np.sqrt(variance * covariance.diagonal()).tolist(), strict=True)),
            ranks=ranks,
            residual_variance=variance,
            degrees_of_freedom=freedom,
            lsd=float(scipy.stats.t.isf(SIGNIFICANCE / 2, freedom) * np.sqrt(variance * of_a_difference)),
            cv_percent=float(100 * np.sqrt(variance) / trait.mean()) if trait.mean() > 0 else None,
            # The share of the means' variance that is not error. In complete blocks, that is 1 - 1 / F.
            heritability=max(0.0, float(1 - variance * of_a_difference / 2 / spread)) if spread else 0.0,
            p_value=float(scipy.stats.f.sf(ratio, count - 1, freedom)) if spread else 1.0,
            problem=problem,
        )

    by_trait = (
        np.reshape(each, (len(each), -1)).T for each in (values, full.params[:count], full.resid, blocks_alone.resid)
    )
    return list(map(analysis, *by_trait))
