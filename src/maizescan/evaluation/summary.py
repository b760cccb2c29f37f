"""An evaluation's main figures, for the terminal."""

from typing import Any

from maizescan.evaluation.metrics import COSTLY_ERRORS
from maizescan.progress import printable
from maizescan.tables.show import print_table


def percent(figure: dict[str, float] | None) -> str:
    """`91.2 (88.0-93.7)`"""
    if figure is None:
        return "-"
    return f"{100 * figure['value']:.1f} ({100 * figure['low']:.1f}-{100 * figure['high']:.1f})"


def points(comparison: dict[str, Any]) -> str:
    """`+1.2 (-0.4 to +2.9)`"""
    difference, low, high = (100 * comparison[key] for key in ("difference", "low", "high"))
    return f"{difference:+.1f} ({low:+.1f} to {high:+.1f})"


def print_summary(figures: dict[str, Any]) -> None:
    print(f"Scored {figures['photos']} photos: {figures['description']}. Percentages, with 95% intervals.\n")
    for model in figures["models"]:
        _print_model(model)
    if overall := [each for each in figures["comparisons"] if each["slice"] == "all"]:
        rows = [[f"{each['second']} less {each['first']}", points(each), f"{each['p_value']:.3f}"] for each in overall]
        print_table("Paired test", ["models", "accuracy, points", "p"], rows)
    for photo in figures["unreadable"]:
        print(printable(f"Not scored: {photo['path']}. {photo['reason']}"))


def _print_model(model: dict[str, Any]) -> None:
    shares = ("accuracy", "balanced_accuracy", "answered", "right_when_answered")
    print_table(
        f"{model['name']} {model['version']}",
        ["", "photos", *(name.replace("_", " ") for name in shares)],
        ([name, part["photos"], *(percent(part[key]) for key in shares)] for name, part in model["slices"].items()),
    )
    overall = model["slices"]["all"]
    print_table(
        "",
        ["class", "photos", "recall", "precision", "F1", "AUC"],
        (
            [label, each["photos"], percent(each["recall"])]
            + [f"{100 * each[key]:.1f}" for key in ("precision", "f1")]
            + [None if each["auc"] is None else f"{each['auc']:.3f}"]
            for label, each in overall["classes"].items()
        ),
    )
    print(f"Loss {overall['loss']:.3f}. Calibration error {overall['calibration']['ece']:.3f}.")
    for key, words in COSTLY_ERRORS.items():
        if errors := overall[key]:
            print(f"{words}: {errors['count']} of {errors['of']}.")
    if loose := model["several_right_labels"]:
        print(f"Apart from these, {loose['of']} photos have several right labels: {percent(loose)}% right.")
    if missed := model["several_called_healthy"]:
        print(f"Of those, called healthy though sick: {missed['count']} of {missed['of']}.")
    print()
