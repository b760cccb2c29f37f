"""Fitting the rule, and the graph that applies it."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, softmax

from maizescan.decision.calibrate import Rule, fit_condition_threshold, fit_platt, fit_temperature, fit_threshold
from maizescan.decision.graph import joined
from maizescan.decision.head import Head
from maizescan.decision.tail import INPUTS, REASON_CODES, tail
from maizescan.decision.task import Labels
from maizescan.diagnosis.model_file import new_session

LABELS = Labels(["blight", "rust", "healthy", "other"], "healthy", "other")
RULE = Rule(
    threshold=0.8,
    healthy_threshold=0.9,
    strict_brightness=40,
    flaws=("blurred", "too_far", "poor_colour"),
    flaw_limits=(0, 2, 0),
    strict_flaw_limits=(-2, -2, -2),
    condition_threshold=0.4,
)
NONE = (-9, -9, -9, -9)


@cache
def session(conditions):
    """Its first four features are the logits, and its last four those of the conditions."""
    head = Head(np.eye(9, 4), np.eye(9, 4, -4) if conditions else None)
    graph, outputs = tail(head, RULE, LABELS, looks_twice=True)
    return new_session(joined(INPUTS, [graph], outputs).SerializeToString())


def verdict(logits, presence=NONE, flaws=NONE[:3], light=(99, 9), cells=None, conditions=True, first_look=True):
    feed = {"features": [*logits, *presence], "quality": [*light, *flaws]}
    feed["cells"] = np.zeros((1, 1, 8)) if cells is None else cells
    feed = {name: np.float32([values]) for name, values in feed.items()} | {"first_look": np.array(first_look)}
    outputs = zip(session(conditions).get_outputs(), session(conditions).run(None, feed), strict=True)
    return {output.name: values[0] for output, values in outputs}


def reason_of(*arguments, **options):
    return REASON_CODES[verdict(*arguments, **options)["reason_code"]]


def test_the_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (4000, 3))
    answers = random.multinomial(1, softmax(logits, axis=1)).astype(bool)
    assert fit_temperature(3 * logits, answers, np.ones(4000)) == pytest.approx(3, rel=0.1)


def test_a_few_right_answers_do_not_make_it_certain():
    answers = np.eye(2, dtype=bool).repeat(4, axis=0)
    temperature = fit_temperature(5.0 * answers, answers, np.ones(8))
    assert softmax([5 / temperature, 0])[0] == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize(("wrong_from", "threshold"), [(10, 0.6), (7, 0.7101), (0, 0.95)])
def test_the_threshold_is_the_lowest_that_keeps_the_accuracy(wrong_from, threshold):
    confidence = 0.99 - 0.04 * np.arange(10)
    assert fit_threshold(confidence, np.arange(10) < wrong_from, np.ones(10), 0.97) == pytest.approx(threshold)


@pytest.mark.parametrize(
    ("logits", "light", "status", "reason"),
    [
        ((4, 0, 0, 0), (99, 9), 0, None),
        ((1, 0, 0, 0), (99, 9), 1, "low_confidence"),
        ((0, 0, 0, 4), (99, 9), 2, "not_maize"),
        ((0, 0, 0, 1), (99, 9), 1, "low_confidence"),
        ((4, 0, 0, 0), (5, 0), 1, "too_dark"),
        ((4, 0, 0, 0), (99, 0), 1, "no_detail"),
        ((np.nan, 0, 0, 0), (99, 9), 1, "low_confidence"),
    ],
)
def test_the_rule_of_a_model_without_conditions(logits, light, status, reason):
    outputs = verdict(logits, light=light, conditions=False)
    assert outputs["probabilities"] == pytest.approx(softmax(logits), nan_ok=True)
    assert (outputs["status"], REASON_CODES[outputs["reason_code"]]) == (status, reason)


@pytest.mark.parametrize(
    ("strength", "photo", "reason"),
    [
        (2.8, {}, "low_confidence"),
        (9, {"presence": (0, -9, -9, -9)}, "low_confidence"),
        (9, {"light": (30, 9)}, "too_dark"),
        (9, {"flaws": (-1, -9, -9)}, "blurred"),
        (9, {"flaws": (-9, -9, 9)}, "poor_colour"),
    ],
)
def test_healthy_has_to_be_earned_where_a_disease_is_still_named(strength, photo, reason):
    assert reason_of((strength, 0, 0, 0), **photo) is None
    assert reason_of((0, 0, strength, 0), **photo) == reason


def test_doubt_is_given_its_cause():
    assert reason_of((1, 1, 0, 0), flaws=(-9, -9, 0)) == "poor_colour"


def test_a_second_look_overrules_healthy_only_with_real_doubt():
    healthy = np.eye(4)[LABELS.names.index("healthy")]
    fairly, barely = np.log(np.where(healthy, 0.7, 0.1)), np.log(np.where(healthy, 0.55, 0.15))
    assert reason_of(fairly) == "low_confidence"
    assert reason_of(fairly, first_look=False) is None
    assert reason_of(barely, first_look=False) == "low_confidence"


def test_only_healthy_at_first_look_asks_for_a_second():
    asked = [verdict(logits, first_look=first)["look_again"] for logits in 9 * np.eye(4) for first in (True, False)]
    assert asked == [0, 0, 0, 0, 1, 0, 0, 0]
    assert reason_of((0, 0, 9, 0), flaws=(9, 9, 9), first_look=False) is None


@pytest.mark.parametrize(
    ("logits", "presence", "reason", "conditions"),
    [
        ((5, 0, 0, 0), (4, -4, 0, 0), None, [1, 0, 0, 0]),
        ((5, 0, 0, 0), (4, 4, 9, 9), None, [1, 1, 0, 0]),
        ((5, 5, 0, 0), (4, 4, 0, 0), None, [1, 1, 0, 0]),  # Both are there.
        ((5, 5, 0, 0), (0.5, 0.5, 0, 0), "low_confidence", [0, 0, 0, 0]),  # One or the other is.
        ((5, 5, 0, 0), (4, 0.5, 0, 0), "low_confidence", [0, 0, 0, 0]),
        ((0, 0, 5, 0), (4, 4, 0, 0), "low_confidence", [0, 0, 0, 0]),
        ((0, 0, 0, 5), (4, 4, 0, 0), "not_maize", [0, 0, 0, 0]),
    ],
)
def test_a_second_condition_stands_on_its_own_score(logits, presence, reason, conditions):
    outputs = verdict(logits, presence)
    assert (REASON_CODES[outputs["reason_code"]], outputs["conditions"].tolist()) == (reason, conditions)


@pytest.mark.parametrize(("flaws", "reason"), [((-1, 1, 1), None), ((1, 1, 0), "blurred"), ((-1, 3, 0), "too_far")])
def test_a_flaw_withholds_even_a_confident_diagnosis(flaws, reason):
    outputs = verdict((9, 0, 0, 0), flaws=flaws)
    assert (REASON_CODES[outputs["reason_code"]], outputs["status"]) == (reason, int(reason is not None))


def test_a_box_holds_the_strongest_cells():
    cells = np.full((2, 4, 8), -9.0)
    cells[0, 1:3, 4] = 5, 4
    cells[1, 3, 5] = 2
    assert verdict((5, 0, 0, 0), cells=cells)["boxes"][:2].tolist() == [
        [0.25, 0, 0.75, 0.5],
        [0.75, 0.5, 1, 1],
    ]


@given(*[arrays(np.float32, 4, elements=st.floats(-8, 8, width=32))] * 2)
def test_conditions_are_sick_labels_of_a_diagnosis_and_include_the_main_one(logits, presence):
    outputs = verdict(logits, presence)
    main = outputs["probabilities"].argmax()
    is_sick = outputs["status"] == 0 and main < 2
    assert outputs["conditions"].any() == outputs["conditions"][main] == is_sick
    assert not outputs["conditions"][2:].any()
    assert main < 2 or outputs["status"] == 1 or outputs["probabilities"][main] >= 0.8 - 1e-6


def test_platt_scaling_recovers_the_true_line():
    random = np.random.default_rng(0)
    logits = random.normal(0, 4, (3000, 2))
    present = random.random(logits.shape) < expit(0.5 * logits - 1)
    assert fit_platt(logits, present, ~present, np.ones(3000)) == pytest.approx((0.5, -1), abs=0.1)


def test_the_bar_for_a_second_condition_rises_above_the_false_alarms():
    present = np.array([[True, False]] * 100)
    scores = np.column_stack([np.ones(100), np.linspace(0, 0.9, 100)])
    assert 0.87 < fit_condition_threshold(scores, np.zeros(100, int), present, ~present) < 0.9
    assert fit_condition_threshold(scores, np.zeros(100, int), present, np.zeros_like(present)) == 0.3
