"""What a model file says about itself."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import onnx
from onnx import helper

from maizescan import __version__
from maizescan.diagnosis.model_file import INFO_KEY, SEEN_KEY
from maizescan.training.recipe import Recipe
from maizescan.training.weights import Weights


def graph_version(model: onnx.ModelProto) -> str:
    return hashlib.sha256(model.SerializeToString()).hexdigest()[:8]


def provenance_of(best: Weights, recipe: Recipe, record: dict[str, Any]) -> dict[str, Any]:
    """What made the model. It travels with the file, so it names no folder."""
    values = recipe.model_dump(exclude={"machine"})
    values["network"]["weights"] = Path(recipe.network.weights).name
    return {
        "maizescan": __version__,
        "recipe": values,
        "epoch": len(best.notes["history"]),
        "distilled": record["teacher"] is not None,
    }


def describe(model: onnx.ModelProto, info: str, seen: Iterable[str]) -> bytes:
    model.graph.name = model.producer_name = "maizescan"
    model.producer_version = __version__
    helper.set_model_props(model, {INFO_KEY: info, SEEN_KEY: " ".join(seen)})
    contents: bytes = model.SerializeToString()
    return contents
