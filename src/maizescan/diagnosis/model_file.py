"""Model files: ONNX graphs that describe themselves. docs/model-file.md is their specification."""

import json
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from maizescan.diagnosis.bundled import file_at
from maizescan.errors import MaizescanError
from maizescan.photos.decode import Pixels
from maizescan.photos.sizes import Size

FORMAT_VERSION = 2
INFO_KEY, SEEN_KEY, MEMORY_KEY = "maizescan", "maizescan.seen", "maizescan.memory"

INPUT = "photos"
STATUSES = ("diagnosed", "unsure", "not_maize")
HIDING_FLAWS = ("blurred", "too_far")  # With the other flaws, a disease can often still be named.
BACKGROUND, LEAF, LESION = range(3)  # the values of a mask

Outputs: TypeAlias = dict[str, NDArray[Any]]
Evidence: TypeAlias = dict[str, NDArray[np.float32]]  # for each label, a coarse grid over the upright photo


@dataclass(frozen=True, kw_only=True)
class FileInfo:
    """What both kinds of file say of themselves. The defaults are what format 1 means."""

    name: str
    version: str
    provenance: dict[str, Any]
    sizes: list[Size]  # at which it takes a photo; the first is a square
    format_version: int = FORMAT_VERSION

    @property
    def full_name(self) -> str:
        """Name and version, as in each record."""
        return f"{self.name} {self.version}"

    def to_json(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True, kw_only=True)
class ModelInfo(FileInfo):
    labels: list[str]
    healthy_label: str | None
    not_maize_label: str | None
    reason_codes: list[str | None]  # what each value of the `reason_code` output stands for
    second_look_sizes: list[Size] = field(default_factory=list)
    # On val: for each true label, how many photos got each answer (a label, `unsure` or `not_maize`).
    measured_answers: dict[str, dict[str, int]] = field(default_factory=dict)

    def is_sick(self, label: str) -> bool:
        return label not in (self.healthy_label, self.not_maize_label)


@dataclass(frozen=True, kw_only=True)
class SeverityInfo(FileInfo):
    unmeasured_labels: list[str]  # diagnoses for which lesion area is not validated
    unmeasured_reasons: Sequence[str] = ("too_dark", "no_detail", "not_maize")
    # Outside these, the number contradicts the diagnosis.
    least_sick_percent: float = 0
    most_healthy_percent: float = 100


Info = TypeVar("Info", bound=FileInfo)


class ModelFile(Generic[Info]):
    """A file, loaded. One may be shared between threads."""

    def __init__(self, path: Path, session: onnxruntime.InferenceSession, kind: Callable[..., Info]) -> None:
        self.path, self._session = path, session
        self.output_shapes = {tensor.name: tensor.shape[1:] for tensor in session.get_outputs()}
        match [(tensor.name, tensor.type, tensor.shape[1:]) for tensor in session.get_inputs()]:
            case [(name, "tensor(uint8)", [height, width, 3])] if name == INPUT:
                self.info = self._read_info(kind, (width, height))
            case _:
                raise _misfit(path)
        self.input_side = self.info.sizes[0][0]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return type(self), (self.path.absolute(),)  # A session cannot be pickled; another process reopens the file.

    @property
    def seen_photos(self) -> frozenset[str]:
        """Fingerprints of the photos that the model was trained or tuned on."""
        return frozenset(self._session.get_modelmeta().custom_metadata_map.get(SEEN_KEY, "").split())

    def for_download(self) -> bytes:
        """The file without what only `adapt` and `evaluate` read. Those properties are the last fields in it."""
        contents, properties = self.path.read_bytes(), self._session.get_modelmeta().custom_metadata_map
        for key in (MEMORY_KEY, SEEN_KEY):
            if key in properties and contents.endswith(properties[key].encode()):
                start = contents.rindex(bytes([0x0A, len(key)]) + key.encode())
                header = 1 + math.ceil((len(contents) - start).bit_length() / 7)  # Protobuf's tag and length.
                contents = contents[: start - header]
        return contents

    def run(self, pixels: Pixels) -> Outputs:
        batches = self._session.run(list(self.output_shapes), {INPUT: pixels[None]})
        return {name: batch[0] for name, batch in zip(self.output_shapes, batches, strict=True)}

    def _read_info(self, kind: Callable[..., Info], input_size: Size) -> Info:
        try:
            fields = json.loads(self._session.get_modelmeta().custom_metadata_map[INFO_KEY])
            if fields["format_version"] > FORMAT_VERSION:
                raise MaizescanError(
                    f"{self.path} has model format {fields['format_version']}, and this maizescan reads up to "
                    f"{FORMAT_VERSION}. Upgrade maizescan."
                )
            fields.setdefault("sizes", [input_size])
            for key in fields.keys() & {"sizes", "second_look_sizes"}:
                fields[key] = [(int(width), int(height)) for width, height in fields[key]]
            return kind(**fields)
        except (KeyError, TypeError, ValueError):
            raise _not_ours(self.path, "it lacks maizescan's description of itself") from None


class ClassifierFile(ModelFile[ModelInfo]):
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        file = file_at(path, "maize")
        session = open_graph(file)
        if measures_severity(session):
            raise MaizescanError(f"{file} measures severity and cannot diagnose. Give it as --severity-model.")
        super().__init__(file, session, ModelInfo)
        shapes = self.output_shapes
        if not shapes.keys() >= {"status", "reason_code"} or shapes.get("probabilities") != [len(self.info.labels)]:
            raise _misfit(file)


class Measurement(NamedTuple):
    mask: Pixels
    percent: float
    severity_class: int
    leaf_found: bool


class SeverityModel(ModelFile[SeverityInfo]):
    """`path` is a severity file or the run folder that holds it; with none, it is the bundled one."""

    OUTPUTS = ("mask", "severity_percent", "severity_class", "leaf_found")

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        file = file_at(path, "severity")
        session = open_graph(file)
        if not measures_severity(session):
            raise MaizescanError(
                f"{file} is not a severity file: it has no mask output. If it diagnoses, give it as --model."
            )
        super().__init__(file, session, SeverityInfo)
        if not self.output_shapes.keys() >= set(self.OUTPUTS):
            raise _misfit(file)

    def measure(self, pixels: Pixels) -> Measurement:
        """Measure one photo, as `load_pixels(photo, self.info.sizes)` gives it, whatever is wrong with the leaf."""
        mask, percent, severity_class, found = map(self.run(pixels).__getitem__, self.OUTPUTS)
        return Measurement(mask, float(percent), int(severity_class), bool(found))


def open_file(path: str | os.PathLike[str] | None) -> ClassifierFile | SeverityModel:
    """A file of either kind."""
    return SeverityModel(path) if measures_severity(open_graph(file_at(path, "maize"))) else ClassifierFile(path)


def new_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    """A session that computes on the calling thread: one photo per core beats all cores per photo."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def open_graph(path: Path) -> onnxruntime.InferenceSession:
    if not path.is_file():
        raise MaizescanError(f"There is no model file at {path}.")
    try:
        return new_session(path)
    except Exception:  # ONNX Runtime's errors share no base class.
        raise _not_ours(path, "it cannot be read as ONNX") from None


def measures_severity(session: onnxruntime.InferenceSession) -> bool:
    outputs = [tensor.name for tensor in session.get_outputs()]
    return "mask" in outputs and "probabilities" not in outputs


def _misfit(path: Path) -> MaizescanError:
    return _not_ours(path, "its input or outputs differ from its description")


def _not_ours(path: Path, cause: str) -> MaizescanError:
    return MaizescanError(f"{path} is not a maizescan model: {cause}. `maizescan train` writes one.")
