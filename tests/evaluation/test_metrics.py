import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_ins import model_info

from maizescan import Diagnosis
from maizescan.datasets.sample import Sample
from maizescan.evaluation.evaluate import evaluate_predictions
from maizescan.evaluation.intervals import mean_recall, paired_difference, share
from maizescan.evaluation.metrics import costly_errors
from maizescan.evaluation.predictions import Predictions

LABELS = ["healthy", "rust", "spot"]
ROWS = [  # truth, source, probabilities
    ("healthy", "a", [0.85, 0.1, 0.05]),
    ("healthy", "a", [0.3, 0.55, 0.15]),
    ("rust", "a", [0.05, 0.85, 0.1]),
    ("rust", "b", [0.1, 0.75, 0.15]),
    ("rust", "b", [0.05, 0.85, 0.1]),
    ("rust", "b", [0.75, 0.2, 0.05]),
    ("damaged", "b", [0.1, 0.1, 0.8]),
]


@pytest.fixture(scope="module")
def figures():
    samples, results = [], []
    for row, (truth, source, scores) in enumerate(ROWS):
        samples.append(Sample(Path(str(row)), (truth,), group=str(row), source=source))
        label = LABELS[np.argmax(scores)] if max(scores) > 0.6 else None
        probabilities = dict(zip(LABELS, scores, strict=True))
        status = "diagnosed" if label else "unsure"
        results.append(Diagnosis(path=str(row), status=status, label=label, probabilities=probabilities, model="m"))
    info = model_info(LABELS, not_maize_label=None)
    return evaluate_predictions([Predictions("m", info, samples, results)], "made up").figures["models"][0]


def test_figures_worked_out_by_hand(figures):
    overall = figures["slices"]["all"]
    assert overall["confusion"] == [[1, 1, 0], [1, 3, 0], [0, 0, 0]]
    assert overall["accuracy"]["value"] == pytest.approx(4 / 6)
    assert overall["balanced_accuracy"]["value"] == pytest.approx((1 / 2 + 3 / 4) / 2)
    assert overall["loss"] == pytest.approx(-math.log(0.85**3 * 0.3 * 0.75 * 0.2) / 6)
    assert overall["macro"]["f1"] == pytest.approx(0.625)
    assert overall["weighted"]["f1"] == pytest.approx(4 / 6)
    assert overall["classes"]["rust"]["auc"] == pytest.approx(7 / 8)
    assert overall["calibration"]["ece"] == pytest.approx((3 * 0.15 + 0.55 + 0.5) / 6)
    assert overall["coverage"]["coverage"] == pytest.approx([3 / 6, 5 / 6, 1])
    assert overall["coverage"]["error"] == pytest.approx([0, 1 / 5, 2 / 6])
    counts = [(overall[key]["count"], overall[key]["of"]) for key in ("answered", "sick_called_healthy")]
    assert counts == [(5, 6), (1, 4)]


def test_sources_and_loosely_labelled_photos_are_kept_apart(figures):
    assert {name: part["photos"] for name, part in figures["slices"].items()} == {
        "all": 6,
        "source: a": 3,
        "source: b": 3,
    }
    assert figures["slices"]["source: b"]["classes"]["rust"]["auc"] is None
    assert (figures["several_right_labels"]["count"], figures["several_right_labels"]["of"]) == (1, 1)


def test_a_perfect_score_on_few_photos_still_has_doubt():
    assert share(np.ones(20, bool), np.arange(20))["low"] == pytest.approx(0.839, abs=0.001)


def test_copies_of_a_photo_do_not_narrow_the_interval():
    right, groups = np.arange(50) < 10, np.arange(50)
    once, tenfold = share(right, groups), share(right.repeat(10), groups.repeat(10))
    assert once["high"] == pytest.approx(0.33, abs=0.005)
    assert (tenfold["low"], tenfold["high"]) == pytest.approx((once["low"], once["high"]))


def test_the_paired_test_is_mcnemars_and_counts_a_group_once():
    first, second = np.arange(40) >= 9, np.arange(40) != 39  # 9 gains, 1 loss
    alone = paired_difference(first, second, np.arange(40))
    assert (alone["difference"], alone["p_value"]) == pytest.approx((8 / 40, 2 * 11 / 1024))
    one_burst = paired_difference(first, second, np.arange(40).clip(8))
    assert one_burst["p_value"] >= 0.5
    assert one_burst["low"] <= 0 < alone["low"]
    assert paired_difference(first, first, np.arange(40))["p_value"] == 1


@pytest.mark.parametrize("gains", range(6))
def test_the_paired_interval_claims_no_gain_that_the_test_denies(gains):
    result = paired_difference(np.arange(450) >= gains, np.ones(450, bool), np.arange(450))
    assert result["low"] < 0 < result["high"]
    assert result["p_value"] > 0.05


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2), st.integers(0, 9)), min_size=1, max_size=30))
def test_an_interval_holds_its_value_and_is_never_a_point(rows):
    figure = mean_recall(*map(np.array, zip(*rows, strict=True)))
    assert 0 <= figure["low"] <= figure["value"] <= figure["high"] <= 1
    assert figure["low"] < figure["high"]


def test_costly_errors_count_only_the_photos_that_could_show_them():
    labels = ["healthy", "rust", "spot", "other"]
    cases = [("other", "rust"), ("other", "other"), ("rust", "other"), ("damaged", "healthy"), ("healthy", "healthy")]
    samples = [Sample(Path(str(row)), (truth,)) for row, (truth, _) in enumerate(cases)]
    results = [
        Diagnosis(path=None, status="not_maize", model="m")
        if answer == "other"
        else Diagnosis(path=None, status="diagnosed", label=answer, model="m")
        for _, answer in cases
    ]
    errors = costly_errors(Predictions("m", model_info(labels, not_maize_label="other"), samples, results))
    assert {name: (each["count"], each["of"]) for name, each in errors.items()} == {
        "sick_called_healthy": (1, 2),
        "not_maize_diagnosed": (1, 2),
        "maize_turned_away": (1, 3),
    }
