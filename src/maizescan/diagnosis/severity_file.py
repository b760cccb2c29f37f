"""The severity file: one ONNX graph that marks leaf and lesions. docs/model-file.md is its specification."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from maizescan.diagnosis import model_file
from maizescan.errors import MaizescanError
from maizescan.photos.decode import Pixels

FORMAT_VERSION = 1
OUTPUTS = ["mask", "severity_percent", "severity_class", "leaf_found"]
BACKGROUND, LEAF, LESION = range(3)  # the values of a mask

BUNDLED_SEVERITY_MODEL = model_file.BUNDLED_FOLDER / "severity.onnx"


@dataclass(frozen=True)
class SeverityInfo:
    name: str
    version: str
    unmeasured_labels: list[str]  # diagnoses for which lesion area is not validated
    provenance: dict[str, Any]
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        return json.dumps(asdict(self))


class Measurement(NamedTuple):
    mask: Pixels
    percent: float
    severity_class: int
    leaf_found: bool


class SeverityModel:
    """A severity file, loaded. One may be shared between threads.

    `path` is the file or the run folder that holds it; with none, it is the bundled one.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = model_file.file_at(path, BUNDLED_SEVERITY_MODEL)
        self._session = model_file.open_graph(self.path)
        if not model_file.measures_severity(self._session):
            raise MaizescanError(
                f"{self.path} is not a severity file: it has no mask output. If it diagnoses, give it as --model."
            )
        self.info = model_file.read_info(self.path, self._session, SeverityInfo, FORMAT_VERSION)
        self.input_side = model_file.input_side(self.path, self._session)
        outputs = model_file.output_shapes(self._session)
        if not outputs.keys() >= set(OUTPUTS):
            raise model_file.misfit(self.path)

    def __repr__(self) -> str:
        return f"SeverityModel({str(self.path)!r})"

    def __reduce__(self) -> tuple[type["SeverityModel"], tuple[Path]]:
        return SeverityModel, (self.path.absolute(),)

    @property
    def seen_photos(self) -> frozenset[str]:
        """Fingerprints of the photos that the model was trained or tuned on."""
        return model_file.seen_photos(self._session)

    def measure(self, pixels: Pixels) -> Measurement:
        """Measure one photo, as `load_square(photo, self.input_side)` gives it, whatever is wrong with the leaf."""
        masks, percents, classes, found = self._session.run(OUTPUTS, {model_file.INPUT: pixels[None]})
        return Measurement(masks[0], float(percents[0]), int(classes[0]), bool(found[0]))


def is_severity_file(path: Path) -> bool:
    return model_file.measures_severity(model_file.open_graph(model_file.file_at(path, BUNDLED_SEVERITY_MODEL)))
