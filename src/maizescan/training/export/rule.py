"""Calibration, and the limits by which a model answers or is unsure. Fitted on val."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit, log_softmax, logsumexp, softmax

from maizescan.training.sampling import photo_weights
from maizescan.training.task import Task

Outputs = dict[str, NDArray[np.float32]]  # of the scorer, for each val photo

# A label is never given on worse odds than these, however well a few val photos went.
THRESHOLD_RANGE = (0.6, 0.95)
CONDITION_THRESHOLD_RANGE = (0.3, 0.95)
TEMPERATURE_RANGE = (0.25, 20)
DARKEST_USABLE = 20  # of 255, in the photo's brightest part
LEAST_STRUCTURE = 1  # variance between parts of the photo, in grey levels squared
MOST_FLAWED = 0.005  # share of val photos that each flaw may turn away
MOST_FALSE_CONDITIONS = 0.015  # share of val's sick photos that may get a condition which they lack


@dataclass(frozen=True)
class Rule:
    temperature: float
    threshold: float
    min_brightness: float
    min_structure: float
    flaw_limits: tuple[float, ...] = ()  # logits
    condition_slope: float = 1
    condition_offset: float = 0
    condition_threshold: float = 0.5


def fit_rule(outputs: Outputs, task: Task, answer_accuracy: float) -> Rule:
    logits, answers = outputs["logits"], task.answers(task.val)
    weights = photo_weights(task.val, task.names.balance)
    temperature = fit_temperature(logits, answers, weights)
    confidence = softmax(logits / temperature, axis=1).max(1)
    right = answers[np.arange(len(logits)), logits.argmax(1)]
    # If the user's own photos are dark or plain, such photos are not to be turned away.
    brightness, structure = np.quantile(outputs["quality"], 0.01, axis=0).tolist()
    flaw_limits = np.quantile(outputs["flaws"], 1 - MOST_FLAWED, axis=0).clip(0).tolist() if "flaws" in outputs else []
    slope, offset, least = 1.0, 0.0, 0.5
    if "presence" in outputs:
        present, absent = task.conditions(task.val)
        absent &= np.isin(task.labels, task.sick)
        slope, offset = fit_platt(outputs["presence"], present, absent, weights)
        scores, used = expit(slope * outputs["presence"] + offset), task.val_like_use
        least = fit_condition_threshold(scores[used], logits[used].argmax(1), present[used], absent[used])
    return Rule(
        temperature=round(temperature, 4),
        threshold=round(fit_threshold(confidence, right, weights, answer_accuracy), 4),
        min_brightness=round(min(DARKEST_USABLE, brightness / 2), 2),
        min_structure=round(min(LEAST_STRUCTURE, structure - abs(structure) / 2 - 0.01), 2),
        flaw_limits=tuple(round(limit, 2) for limit in flaw_limits),
        condition_slope=round(slope, 4),
        condition_offset=round(offset, 4),
        condition_threshold=round(least, 4),
    )


def fit_temperature(logits: NDArray[np.float32], answers: NDArray[np.bool_], weights: NDArray[np.float64]) -> float:
    # Platt's prior: 40 right out of 40 is evidence for 41 in 42, not for certainty.
    doubt = 1 / (len(logits) + 2)
    (informative,) = np.nonzero(~answers.all(1))

    def loss(log_temperature: float) -> float:
        scores = log_softmax(logits[informative].astype(float) / np.exp(log_temperature), axis=1)
        right, wrong = (logsumexp(scores, axis=1, b=mask[informative]) for mask in (answers, ~answers))
        return -float(weights[informative] @ ((1 - doubt) * right + doubt * wrong))

    return float(np.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURE_RANGE)).x))


def fit_threshold(
    confidence: NDArray[np.floating], right: NDArray[np.bool_], weights: NDArray[np.float64], accuracy: float
) -> float:
    """The lowest confidence from which the answers are right at least `accuracy` of the time."""
    order = np.argsort(-confidence)
    (enough,) = np.nonzero((weights * right)[order].cumsum() >= accuracy * weights[order].cumsum())
    if len(enough) and enough[-1] == len(order) - 1:
        return THRESHOLD_RANGE[0]
    # Just above the first photo that would spoil it: an easy val set must not raise the bar for its gaps.
    spoiler = confidence[order[enough[-1] + 1]] + 1e-4 if len(enough) else 1
    return float(np.clip(spoiler, *THRESHOLD_RANGE))


def fit_platt(
    logits: NDArray[np.float32], present: NDArray[np.bool_], absent: NDArray[np.bool_], weights: NDArray[np.float64]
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
    scores: NDArray[np.floating], likeliest: NDArray[np.intp], present: NDArray[np.bool_], absent: NDArray[np.bool_]
) -> float:
    """The score from which a second condition is seldom one that the leaf is known to lack."""
    seconds = absent & (np.arange(scores.shape[1]) != likeliest[:, None])
    false_alarms = (scores * seconds).max(1)[present.any(1)]
    highest = np.quantile(false_alarms, 1 - MOST_FALSE_CONDITIONS) if len(false_alarms) else 0
    return float(np.clip(highest, *CONDITION_THRESHOLD_RANGE))
