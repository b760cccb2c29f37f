"""The bundled models, and which file a user means by a name."""

import os
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Bundled(NamedTuple):
    model: Path
    weights: Path  # what training starts from


BUNDLED = {
    "maize": Bundled(FOLDER / "model.onnx", FOLDER / "weights.safetensors"),
    "severity": Bundled(FOLDER / "severity.onnx", FOLDER / "severity.safetensors"),
}


def file_at(path: str | os.PathLike[str] | None, default: str) -> Path:
    """A run folder stands for the model in it. A user's own model or run keeps its name, even if that is `maize`."""
    if path is None:
        return BUNDLED[default].model
    given = Path(path)
    file = given / "model.onnx" if given.is_dir() else given
    is_bundled = os.fspath(path) in BUNDLED and not file.exists() and not (given / "run.json").exists()
    return BUNDLED[os.fspath(path)].model if is_bundled else file
