"""What labelling tools export: Label Studio's cells, Roboflow's copies, and detection sets, which are refused."""

import ast
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from maizescan.datasets.sample import Sample
from maizescan.errors import MaizescanError, some_of
from maizescan.tables.read import Table

ROBOFLOW_LABELS = "_classes.csv"

_DETECTION_FILES = {
    "COCO": ("_annotations.coco.json", "annotations/instances*.json"),
    "CreateML": ("_annotations.createml.json",),
    "TensorFlow": ("_annotations.csv",),
    "YOLO": ("labels/*.txt", "labels/*/*.txt", "_darknet.labels", "_annotations.txt"),
    "Pascal VOC": ("*.rf.*.xml", "Annotations/*.xml"),
}
_LABEL_STUDIO_OWN = {"annotation_id", "annotator", "created_at", "updated_at", "id", "lead_time", "agreement"}


def label_studio_column(table: Table, taken: Collection[str]) -> str | None:
    """Label Studio names the column of labels after the project's control, which may be anything."""
    if not {"annotation_id", "annotator"} <= table.columns.keys():
        return None
    keys = [key for key in table.columns if key not in _LABEL_STUDIO_OWN and key not in taken]
    if len(keys) > 1:
        raise MaizescanError(
            f"{table.name}: any of {some_of(table.columns[key] for key in keys)} could hold the labels. "
            "Rename that column to 'label'."
        )
    return keys[0] if keys else None


def listed_labels(cell: str, place: str) -> list[str] | None:
    """The labels in `{"choices": ["blight", "rust"]}` or `['blight', 'rust']`. None if the cell is plain text."""
    if re.search(r'"(?:rectangle|polygon|brush|ellipse|keypoint)labels"', cell):
        raise _detection_error(place, "its cells hold regions")
    if not re.match(r"""\[\s*[]\[{"']|\{\s*["']""", cell):
        return None

    def names(value: object) -> Iterator[str]:
        match value:
            case str():
                yield value
            case {"choices": inner}:
                yield from names(inner)
            case {"taxonomy": [*paths]}:
                yield from names([path[-1] for path in paths])
            case [*items]:
                for item in items:
                    yield from names(item)
            case _:
                raise ValueError

    try:
        return list(names(ast.literal_eval(cell)))  # It reads JSON's lists of text, and those that pandas writes.
    except (ValueError, SyntaxError, TypeError, LookupError, RecursionError):
        raise MaizescanError(f"{place}: '{cell[:60]}' is not a label. Write labels as rust, or blight|rust.") from None


def roboflow_group(sample: Sample) -> str:
    """The same for `leaf_jpg.rf.3fa9.jpg` and each of its augmented copies; empty for any other name."""
    match = re.match(r"(.+)\.rf\.", sample.path.name)
    # With the label, since each class folder may have had its own `1.jpg`.
    return f"{sample.label}/{match[1]}".lower() if match else ""


def refuse_detection_folder(folder: Path) -> None:
    for kind, patterns in _DETECTION_FILES.items():
        for pattern in patterns:
            if found := next(folder.glob(pattern), None) or next(folder.glob(f"*/{pattern}"), None):
                raise _detection_error(folder, f"{kind} format, going by {found.relative_to(folder)}")


def refuse_box_columns(manifest: Path, columns: Collection[str]) -> None:
    if {"xmin", "ymin"} <= {column.replace("_", "") for column in columns} or "bbox" in columns:
        raise _detection_error(manifest, "its columns hold boxes")


def _detection_error(data: Path | str, sign: str) -> MaizescanError:
    return MaizescanError(
        f"{data} is an object detection export ({sign}): it labels boxes, and maizescan needs a label for "
        "each whole photo. Export it for classification, as class folders or a CSV."
    )
