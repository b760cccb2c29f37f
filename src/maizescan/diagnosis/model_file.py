"""The model file: one ONNX graph that describes itself. docs/model-file.md is its specification."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from maizescan.errors import MaizescanError

FORMAT_VERSION = 1
INFO_KEY = "maizescan"
SEEN_KEY = "maizescan.seen"

INPUT = "photos"
ANSWER_OUTPUTS = ["probabilities", "status", "reason_code"]
CONDITION_OUTPUTS = ["condition_scores", "conditions", "boxes"]
EVIDENCE_OUTPUT = "evidence"
STATUSES = ("diagnosed", "unsure", "not_maize")

BUNDLED_FOLDER = Path(__file__).parent / "bundled"
BUNDLED_MODEL = BUNDLED_FOLDER / "model.onnx"

Evidence: TypeAlias = dict[str, NDArray[np.float32]]  # for each label, a coarse grid over the upright photo
Info = TypeVar("Info")


@dataclass(frozen=True)
class ModelInfo:
    name: str
    version: str
    labels: list[str]
    healthy_label: str | None
    not_maize_label: str | None
    reason_codes: list[str | None]  # what each value of the `reason_code` output stands for
    provenance: dict[str, Any]
    # On val: for each true label, how many photos got each answer (a label, `unsure` or `not_maize`).
    measured_answers: dict[str, dict[str, int]] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def is_sick(self, label: str) -> bool:
        return label not in (self.healthy_label, self.not_maize_label)


def new_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    """A session that computes on the calling thread: one photo per core beats all cores per photo."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def open_model(path: Path) -> tuple[onnxruntime.InferenceSession, ModelInfo]:
    session = open_graph(path)
    if measures_severity(session):
        raise MaizescanError(f"{path} measures severity and cannot diagnose. Give it as --severity-model.")
    info = read_info(path, session, ModelInfo, FORMAT_VERSION)
    outputs = output_shapes(session)
    if not outputs.keys() >= set(ANSWER_OUTPUTS) or outputs["probabilities"] != [len(info.labels)]:
        raise misfit(path)
    return session, info


def file_at(path: str | os.PathLike[str] | None, bundled: Path) -> Path:
    """The file that a user means: a run folder stands for the model in it."""
    file = bundled if path is None else Path(path)
    return file / "model.onnx" if file.is_dir() else file


def open_graph(path: Path) -> onnxruntime.InferenceSession:
    if not path.is_file():
        raise MaizescanError(f"There is no model file at {path}.")
    try:
        return new_session(path)
    except Exception:  # ONNX Runtime's errors share no base class.
        raise _not_ours(path, "it cannot be read as ONNX") from None


def read_info(path: Path, session: onnxruntime.InferenceSession, kind: Callable[..., Info], newest_format: int) -> Info:
    try:
        fields = json.loads(session.get_modelmeta().custom_metadata_map[INFO_KEY])
        if fields["format_version"] > newest_format:
            raise MaizescanError(
                f"{path} has model format {fields['format_version']}, and this maizescan reads up to "
                f"{newest_format}. Upgrade maizescan."
            )
        return kind(**fields)
    except (KeyError, TypeError, ValueError):
        raise _not_ours(path, "it lacks maizescan's description of itself") from None


def input_side(path: Path, session: onnxruntime.InferenceSession) -> int:
    match [(tensor.name, tensor.type, tensor.shape[1:]) for tensor in session.get_inputs()]:
        case [(name, "tensor(uint8)", [int(height), int(width), 3])] if name == INPUT and height == width:
            return height
    raise misfit(path)


def output_shapes(session: onnxruntime.InferenceSession) -> dict[str, list[int | str | None]]:
    """Each output's shape for one photo."""
    return {tensor.name: tensor.shape[1:] for tensor in session.get_outputs()}


def measures_severity(session: onnxruntime.InferenceSession) -> bool:
    outputs = output_shapes(session)
    return "mask" in outputs and "probabilities" not in outputs


def seen_photos(session: onnxruntime.InferenceSession) -> frozenset[str]:
    return frozenset(session.get_modelmeta().custom_metadata_map.get(SEEN_KEY, "").split())


def misfit(path: Path) -> MaizescanError:
    return _not_ours(path, "its input or outputs differ from its description")


def _not_ours(path: Path, cause: str) -> MaizescanError:
    return MaizescanError(f"{path} is not a maizescan model: {cause}. `maizescan train` writes one.")
