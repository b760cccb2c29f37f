"""Proportions with 95% limits, and how those limits combine."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import scipy  # Its modules load on first use, which a run with nothing new never makes.


class Proportion(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def rest(self) -> "Proportion":
        return Proportion(1 - self.value, 1 - self.high, 1 - self.low)


ALWAYS = Proportion(1, 1, 1)
NEVER = ALWAYS.rest


@lru_cache(maxsize=2**16)
def wilson(count: int, total: int, design_effect: float = 1) -> Proportion:
    """Wilson's interval. Clustered plants tell as much as `total / design_effect` independent ones."""
    value = count / total
    if design_effect == 1:
        # The limits do not depend on the share that is tested for, and this one spares a slow p-value.
        limits = scipy.stats.binomtest(count, total, value).proportion_ci(method="wilson")
        return Proportion(value, float(limits.low), float(limits.high))
    # SciPy takes whole counts, and rounding them must not pull either limit inward.
    effective = max(1, round(total / design_effect))
    plain, widened = wilson(count, total), wilson(round(value * effective), effective)
    return Proportion(value, min(plain.low, widened.low), max(plain.high, widened.high))


def design_effect(affected: Sequence[Hashable], everyone: Sequence[Hashable]) -> float:
    """How much clusters inflate the variance of a proportion; at least 1. The items name each plant's cluster."""
    hits, sizes = Counter(affected), Counter(everyone)
    if len(sizes) < 2 or len(affected) in (0, len(everyone)):
        return 1
    share = len(affected) / len(everyone)
    squares = sum((hits[cluster] - share * size) ** 2 for cluster, size in sizes.items())
    return max(1, len(sizes) / (len(sizes) - 1) * squares / (len(everyone) * share * (1 - share)))


def mixture(weights: Mapping[str, int], shares: Mapping[str, Proportion]) -> Proportion:
    """The weighted mean of independent shares. Their distances to a limit add in squares (MOVER)."""
    total = sum(weights.values())
    parts = [(weight / total, shares[name]) for name, weight in weights.items()]
    value = math.fsum(weight * share.value for weight, share in parts)
    below = math.hypot(*(weight * (share.value - share.low) for weight, share in parts))
    above = math.hypot(*(weight * (share.high - share.value) for weight, share in parts))
    return Proportion(value, max(0, value - below), min(1, value + above))


def differ(one: Proportion, other: Proportion) -> bool:
    """Whether Newcombe's interval for their difference leaves out zero."""
    smaller, larger = sorted((one, other))
    return larger.value - smaller.value > math.hypot(larger.value - larger.low, smaller.high - smaller.value)


def most_behind(seen: Proportion, rate: Proportion) -> float:
    """The upper limit of a share of which we see `seen`, when each member is seen at `rate`.

    It is the MOVER limit of `seen / rate`. With a rate of exactly 1, that is `seen.high`.
    """
    if rate.low <= 0:
        return 1
    product = seen.value * rate.value
    spread = rate.low * (2 * rate.value - rate.low)
    root = math.sqrt(max(0, product**2 - seen.high * (2 * seen.value - seen.high) * spread))
    return min(1, (product + root) / spread)
