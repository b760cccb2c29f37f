"""Show and write a severity evaluation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from maizescan.evaluation.output import SEVERITY_FILES, write_files
from maizescan.evaluation.severity import SeverityEvaluation
from maizescan.files import write_json
from maizescan.outputs import Writer
from maizescan.progress import printable, say
from maizescan.tables.show import print_table
from maizescan.tables.write import write_csv

# Each figure's title, and how its numbers are shown.
FIGURES = {
    "lesion_iou": ("Lesion IoU, pooled", ".3f"),
    "lesion_area_concordance": ("Concordance of lesion area", ".3f"),
    "leaf_iou": ("Leaf IoU, pooled", ".3f"),
    "severity_error": ("Severity error, points", ".1f"),
    "severity_bias": ("Severity bias, points", "+.1f"),
    "clean_under_1_percent": ("Clean leaves under 1%", ".1%"),
    "leaf_found": ("Leaf found", ".1%"),
}
DECIMALS = 6


def print_severity_summary(figures: dict[str, Any]) -> None:
    print(f"Scored {figures['photos']} photos: {figures['description']}.\n")
    for model in figures["models"]:
        header = ["", "slice", "photos", "value", "95% interval"]
        print_table(f"{model['name']} {model['version']}", header, _summary_rows(model["slices"]))
    for photo in figures["unreadable"]:
        print(printable(f"Not scored: {photo['path']}. {photo['reason']}"))


def _summary_rows(slices: dict[str, dict[str, Any]]) -> Iterator[list[object]]:
    for key, (title, style) in FIGURES.items():
        for name, part in slices.items():
            if figure := part[key]:
                interval = None if figure["low"] is None else f"{figure['low']:{style}} to {figure['high']:{style}}"
                yield [title if name == "all" else "", name, figure["of"], f"{figure['value']:{style}}", interval]


def write_severity_report(evaluation: SeverityEvaluation, folder: Path) -> None:
    rows = list(_photo_rows(evaluation))
    writers: dict[str, Writer] = {
        "severity.json": lambda path: write_json(path, evaluation.figures),
        "severity.csv": lambda path: write_csv(path, list(rows[0]), rows),
    }
    write_files(folder, SEVERITY_FILES, writers)
    say(f"Wrote severity.json and severity.csv in {folder}.")


def _photo_rows(evaluation: SeverityEvaluation) -> Iterator[dict[str, object]]:
    for model, photos in zip(evaluation.figures["models"], evaluation.comparisons, strict=True):
        for sample, photo in zip(evaluation.samples, photos, strict=True):
            numbers = {
                "lesion_iou": photo.lesion.iou if photo.lesion else None,
                "true_lesion_area": photo.lesion.true if photo.lesion else None,
                "lesion_area": photo.lesion.found if photo.lesion else None,
                "leaf_iou": photo.leaf.iou if photo.leaf else None,
                "true_severity_percent": photo.true_severity,
                "severity_percent": photo.severity,
            }
            yield {
                "model": f"{model['name']} {model['version']}",
                "path": str(sample.path),
                "source": sample.source,
                **{name: number and round(number, DECIMALS) for name, number in numbers.items()},
            }
