"""Calibration, and the limits by which a model answers or is unsure. Fitted on val."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit, log_softmax, logsumexp, softmax

from maizescan.decision.examples import Examples
from maizescan.decision.head import Matrix

# A label is never given on worse odds than these, however well a few val photos went.
THRESHOLD_RANGE = (0.6, 0.95)
MOST_ASKED_OF_HEALTHY = 0.9
CONDITION_THRESHOLD_RANGE = (0.3, 0.95)
TEMPERATURE_RANGE = (0.25, 20)
DARKEST_USABLE = 20  # of 255, in the photo's brightest part
DARKEST_CLEARED = 70  # In less light, a sensor's grain hides small lesions.
LEAST_STRUCTURE = 1  # variance between parts of the photo, in grey levels squared
MOST_FLAWED = 0.005  # share of val photos that each flaw may turn away
MOST_DOUBTED = 0.012  # and that each may keep from being called healthy
MOST_FALSE_CONDITIONS = 0.015  # share of val's sick photos that may get a condition which they lack


@dataclass(frozen=True)
class Rule:
    """The `strict` limits hold where the answer would be `healthy`, or is in doubt."""

    temperature: float = 1
    threshold: float = THRESHOLD_RANGE[0]
    healthy_threshold: float = THRESHOLD_RANGE[0]
    min_brightness: float = DARKEST_USABLE
    strict_brightness: float = DARKEST_USABLE
    min_structure: float = LEAST_STRUCTURE
    flaws: Sequence[str] = ()
    flaw_limits: Sequence[float] = ()  # logits
    strict_flaw_limits: Sequence[float] = ()
    condition_slope: float = 1
    condition_offset: float = 0
    condition_threshold: float = 0.5


def fit_limits(quality: Matrix, flaws: Sequence[str]) -> Rule:
    """If the user's own photos are dark or plain, such photos are not to be turned away."""
    brightness, structure = np.quantile(quality[:, :2], 0.01, axis=0).tolist()
    limits, strict = np.quantile(quality[:, 2:].astype(float), [1 - MOST_FLAWED, 1 - MOST_DOUBTED], axis=0).round(2)
    return Rule(
        min_brightness=round(min(DARKEST_USABLE, brightness / 2), 2),
        strict_brightness=round(min(DARKEST_CLEARED, brightness / 2), 2),
        min_structure=round(min(LEAST_STRUCTURE, structure - abs(structure) / 2 - 0.01), 2),
        flaws=list(flaws),
        flaw_limits=limits.clip(0).tolist(),
        strict_flaw_limits=strict.clip(-2).tolist(),
    )


def with_room_for(rule: Rule, quality: Matrix) -> Rule:
    """What most taught photos look like is how a place looks, and no flaw. One poor photo moves no limit."""
    usual = np.quantile(quality[:, 2:], 0.8, axis=0, method="lower") + 1
    limits, strict = (np.maximum(each, usual).round(2).tolist() for each in (rule.flaw_limits, rule.strict_flaw_limits))
    return replace(rule, flaw_limits=limits, strict_flaw_limits=strict)


def calibrated(
    rule: Rule, logits: Matrix, presence: Matrix | None, val: Examples, sick: NDArray[np.bool_], answer_accuracy: float
) -> Rule:
    """`logits` and `presence` are the head's scores on `val`, of the labels and of the conditions."""
    temperature = fit_temperature(logits, val.answers, val.weights)
    confidence = softmax(logits / temperature, axis=1).max(1)
    right = val.answers[np.arange(len(val)), logits.argmax(1)]
    threshold = fit_threshold(confidence, right, val.weights, answer_accuracy)
    fitted = {"temperature": temperature, "threshold": threshold}
    fitted["healthy_threshold"] = max(threshold, min(MOST_ASKED_OF_HEALTHY, (1 + threshold) / 2))  # Half the doubt.
    if presence is not None:
        absent, used = val.absent & sick, val.like_use
        slope, offset = fit_platt(presence, val.present, absent, val.weights)
        chances = expit(slope * presence + offset)
        least = fit_condition_threshold(chances[used], logits[used].argmax(1), val.present[used], absent[used])
        fitted |= {"condition_slope": slope, "condition_offset": offset, "condition_threshold": least}
    return replace(rule, **{name: round(value, 4) for name, value in fitted.items()})  # type: ignore[arg-type]


def fit_temperature(logits: Matrix, answers: NDArray[np.bool_], weights: NDArray[np.float64]) -> float:
    # Platt's prior: 40 right out of 40 is evidence for 41 in 42, not for certainty.
    doubt = 1 / (len(logits) + 2)
    (informative,) = np.nonzero(~answers.all(1))

    def loss(log_temperature: float) -> float:
        scores = log_softmax(logits[informative].astype(float) / np.exp(log_temperature), axis=1)
        right, wrong = (logsumexp(scores, axis=1, b=mask[informative]) for mask in (answers, ~answers))
        return -float(weights[informative] @ ((1 - doubt) * right + doubt * wrong))

    return float(np.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURE_RANGE)).x))


def fit_threshold(confidence: Matrix, right: NDArray[np.bool_], weights: NDArray[np.float64], accuracy: float) -> float:
    """The lowest confidence from which the answers are right at least `accuracy` of the time."""
    order = np.argsort(-confidence)
    (enough,) = np.nonzero((weights * right)[order].cumsum() >= accuracy * weights[order].cumsum())
    if len(enough) and enough[-1] == len(order) - 1:
        return THRESHOLD_RANGE[0]
    # Just above the first photo that would spoil it: an easy val set must not raise the bar for its gaps.
    spoiler = confidence[order[enough[-1] + 1]] + 1e-4 if len(enough) else 1
    return float(np.clip(spoiler, *THRESHOLD_RANGE))


def fit_platt(
    logits: Matrix, present: NDArray[np.bool_], absent: NDArray[np.bool_], weights: NDArray[np.float64]
) -> tuple[float, float]:
    """One slope and offset for all the conditions, as some have only a few val photos."""
    doubt = 1 / (len(logits) + 2)
    target = np.where(present, 1 - doubt, doubt)

    def loss(line: NDArray[np.float64]) -> float:
        scores = line[0] * logits + line[1]
        likelihood = target * log_expit(scores) + (1 - target) * log_expit(-scores)
        return -float(weights @ (likelihood * (present | absent)).sum(1))

    slope, offset = minimize(loss, [1, 0], bounds=[(0.05, 4), (-5, 5)]).x
    return float(slope), float(offset)


def fit_condition_threshold(
    scores: Matrix, likeliest: NDArray[np.intp], present: NDArray[np.bool_], absent: NDArray[np.bool_]
) -> float:
    """The score from which a second condition is seldom one that the leaf is known to lack."""
    seconds = absent & (np.arange(scores.shape[1]) != likeliest[:, None])
    false_alarms = (scores * seconds).max(1)[present.any(1)]
    highest = np.quantile(false_alarms, 1 - MOST_FALSE_CONDITIONS) if len(false_alarms) else 0
    return float(np.clip(highest, *CONDITION_THRESHOLD_RANGE))
