"""Fitting the rule, and the graph that applies it."""

from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, softmax

from maizescan.diagnosis.model_file import new_session
from maizescan.training.export.graphs import traced
from maizescan.training.export.rule import Rule, fit_condition_threshold, fit_platt, fit_temperature, fit_threshold
from maizescan.training.export.verdict import REASON_CODES, Verdict

LABELS = ["blight", "rust", "healthy", "other"]
FULL_RULE = Rule(1, 0.8, 20, 1, flaw_limits=(0, 2), condition_threshold=0.4)
PLAIN = {
    "logits": (0, 0, 0, 0),
    "presence": (-9, -9, -9, -9),
    "flaws": (-9, -9),
    "quality": (99, 9),
    "presence_cells": np.zeros((4, 2, 4)),
    "evidence_cells": np.zeros((4, 2, 4)),
}


def batch(count, **changes):
    return {name: np.array([values] * count, np.float32) for name, values in (PLAIN | changes).items()}


@cache
def full_graph():
    example = {name: torch.from_numpy(values) for name, values in batch(2).items()}
    return new_session(traced(Verdict(FULL_RULE, LABELS, LABELS[:2], "other"), example).SerializeToString())


def verdict(logits, presence=PLAIN["presence"], **changes):
    outputs = full_graph().run(None, batch(1, logits=logits, presence=presence, **changes))
    return {output.name: values[0] for output, values in zip(full_graph().get_outputs(), outputs, strict=True)}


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


def test_the_rule_of_a_model_without_conditions():
    logits = torch.tensor([[4.0, 0], [1, 0], [0, 4], [0, 1], [4, 0], [4, 0]])
    given = {"logits": logits, "quality": torch.tensor([[99, 9]] * 4 + [[5, 0], [99, 0]]), "evidence_cells": None}
    probabilities, status, reason, _ = Verdict(Rule(2, 0.7, 20, 1), ["rust", "other"], ["rust"], "other")(
        given
    ).values()
    assert probabilities.numpy() == pytest.approx(softmax(logits.numpy() / 2, axis=1))
    assert (status.tolist(), reason.tolist()) == ([0, 1, 2, 1, 1, 1], [0, 1, 2, 1, 3, 4])


@pytest.mark.parametrize(
    ("logits", "presence", "reason", "conditions"),
    [
        ((5, 0, 0, 0), (4, -4, 0, 0), None, [1, 0, 0, 0]),
        ((5, 0, 0, 0), (4, 4, 9, 9), None, [1, 1, 0, 0]),
        ((5, 5, 0, 0), (4, 4, 0, 0), None, [1, 1, 0, 0]),  # Both are there.
        ((5, 5, 0, 0), (0.5, 0.5, 0, 0), "low_confidence", [0, 0, 0, 0]),  # One or the other is.
        ((5, 5, 0, 0), (4, 0.5, 0, 0), "low_confidence", [0, 0, 0, 0]),
        ((0, 0, 5, 0), (4, 4, 0, 0), None, [0, 0, 0, 0]),
        ((0, 0, 0, 5), (4, 4, 0, 0), "not_maize", [0, 0, 0, 0]),
    ],
)
def test_a_second_condition_stands_on_its_own_score(logits, presence, reason, conditions):
    outputs = verdict(logits, presence)
    assert (REASON_CODES[outputs["reason_code"]], outputs["conditions"].tolist()) == (reason, conditions)


@pytest.mark.parametrize(("flaws", "reason"), [((-1, 1), None), ((1, 1), "blurred"), ((1, 3), "too_far")])
def test_a_flaw_withholds_even_a_confident_diagnosis(flaws, reason):
    outputs = verdict((9, 0, 0, 0), flaws=flaws)
    assert (REASON_CODES[outputs["reason_code"]], outputs["status"]) == (reason, int(reason is not None))


def test_a_box_holds_the_strongest_cells():
    cells = np.full((4, 2, 4), -9.0)
    cells[0, 0, 1:3] = 5, 4
    cells[1, 1, 3] = 2
    assert verdict((5, 0, 0, 0), presence_cells=cells)["boxes"][:2].tolist() == [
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
