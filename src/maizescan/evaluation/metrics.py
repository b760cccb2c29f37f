"""The figures for one model on one set of photos, each of which has a single right label."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from maizescan.evaluation.intervals import mean_recall, share
from maizescan.evaluation.predictions import Predictions

CALIBRATION_BINS = 10
CURVE_POINTS = 100
COSTLY_ERRORS = {
    "sick_called_healthy": "Sick leaves called healthy",
    "not_maize_diagnosed": "Other things given a diagnosis",
    "maize_turned_away": "Maize turned away",
}


def measure(scored: Predictions) -> dict[str, Any]:
    truth = scored.answers.argmax(1)
    every_label = np.arange(len(scored.info.labels))
    return {
        "photos": len(truth),
        "accuracy": share(scored.right, scored.groups),
        "balanced_accuracy": mean_recall(scored.right, truth, scored.groups),
        # The record holds six decimals, so a smaller probability counts as that much.
        "loss": metrics.log_loss(truth, _floored(scored.probabilities, 1e-6), labels=every_label),
        "classes": {scored.info.labels[label]: _class_figures(scored, truth, label) for label in np.unique(truth)},
        "macro": _precision_recall_f1(truth, scored.likeliest, np.unique(truth), "macro"),
        "weighted": _precision_recall_f1(truth, scored.likeliest, np.unique(truth), "weighted"),
        "confusion": metrics.confusion_matrix(truth, scored.likeliest, labels=every_label).tolist(),
        "calibration": calibration(scored.confidence, scored.right),
        "coverage": error_against_coverage(scored.confidence, scored.right),
        **_default_answers(scored),
    }


def _floored(probabilities: NDArray[np.float64], floor: float) -> NDArray[np.float64]:
    raised = probabilities.clip(floor)
    floored: NDArray[np.float64] = raised / raised.sum(1, keepdims=True)
    return floored


def _precision_recall_f1(truth: Any, guesses: Any, labels: Any, average: str) -> dict[str, float]:
    values = metrics.precision_recall_fscore_support(truth, guesses, labels=labels, average=average, zero_division=0)
    return dict(zip(("precision", "recall", "f1"), map(float, values[:3]), strict=True))


def _class_figures(scored: Predictions, truth: NDArray[np.intp], label: int) -> dict[str, Any]:
    members = truth == label
    figures: dict[str, Any] = {
        "photos": int(members.sum()),
        **_precision_recall_f1(truth, scored.likeliest, [label], "macro"),
        "recall": share(scored.right[members], scored.groups[members]),
        "auc": None,
        "roc": None,
    }
    if not members.all():
        false_rate, true_rate, _ = metrics.roc_curve(members, scored.probabilities[:, label])
        figures["auc"] = float(metrics.auc(false_rate, true_rate))
        figures["roc"] = {
            "false_positive_rate": false_rate.tolist(),
            "true_positive_rate": true_rate.tolist(),
        }
    return figures


def calibration(confidence: NDArray[np.float64], right: NDArray[np.bool_]) -> dict[str, Any]:
    """The expected calibration error: how far confidence is from accuracy, over bins of equal width."""
    counts, stated, achieved = (
        np.histogram(confidence, CALIBRATION_BINS, (0, 1), weights=weights)[0]
        for weights in (None, confidence, right.astype(float))
    )
    used = counts > 0
    return {
        "ece": float(np.abs(stated - achieved).sum() / len(right)),
        "photos": counts[used].tolist(),
        "confidence": (stated[used] / counts[used]).tolist(),
        "accuracy": (achieved[used] / counts[used]).tolist(),
    }


def error_against_coverage(confidence: NDArray[np.float64], right: NDArray[np.bool_]) -> dict[str, list[float]]:
    """The error among the photos answered, if only those at or above a threshold were."""
    thresholds = np.unique(np.quantile(confidence, np.linspace(0, 1, CURVE_POINTS), method="lower"))[::-1]
    answered = [confidence >= threshold for threshold in thresholds]
    return {
        "threshold": thresholds.tolist(),
        "coverage": [float(kept.mean()) for kept in answered],
        "error": [float(1 - right[kept].mean()) for kept in answered],
    }


def _default_answers(scored: Predictions) -> dict[str, Any]:
    """What a user gets: the model's own rule decides whether it answers."""
    answered = np.array([result.status != "unsure" for result in scored.results])
    return {
        "answered": share(answered, scored.groups),
        "right_when_answered": share(scored.right[answered], scored.groups[answered]),
        **costly_errors(scored),
    }


def costly_errors(scored: Predictions) -> dict[str, Any]:
    """Those of COSTLY_ERRORS. They need no single right label, and each is None if no photo could show it."""
    info, labels = scored.info, np.array(scored.info.labels)
    healthy, not_maize = (
        scored.answers[:, labels == label].any(1) for label in (info.healthy_label, info.not_maize_label)
    )
    statuses = np.array([result.status for result in scored.results])
    called_healthy = np.array([result.label == info.healthy_label for result in scored.results], dtype=bool)
    cases = (
        (called_healthy, ~healthy & ~not_maize & bool(info.healthy_label)),
        (statuses == "diagnosed", not_maize),
        (statuses == "not_maize", ~not_maize & bool(info.not_maize_label)),
    )
    return {
        name: share(erred[among], scored.groups[among])
        for name, (erred, among) in zip(COSTLY_ERRORS, cases, strict=True)
    }
