"""Weights on disk. They are safetensors, so loading them runs no code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from maizescan.errors import MaizescanError, first_line
from maizescan.files import replacing
from maizescan.training import recipe
from maizescan.training.network import Classifier

FORMAT_VERSION = 1
_KEY = "maizescan"


@dataclass
class Weights:
    """Tensors in named parts (`network`, `optimiser`, `memory`), with notes that describe them."""

    parts: dict[str, dict[str, Tensor]]
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, classifier: Classifier, **notes: Any) -> "Weights":
        design = {"network": classifier.design.model_dump(), "labels": classifier.labels}
        return cls({"network": classifier.state_dict()}, design | notes)

    @property
    def design(self) -> recipe.Network:
        return recipe.Network.model_validate(self.notes["network"])

    @property
    def labels(self) -> list[str]:
        return list(self.notes["labels"])

    def classifier(self) -> Classifier:
        if "segmenter" in self.parts:
            raise MaizescanError("That run is a severity model, and this needs one that diagnoses.")
        classifier = Classifier(self.design, self.labels)
        classifier.load_state_dict(self.parts["network"])
        return classifier.eval()

    def save(self, path: Path, *, half: bool = False) -> None:
        tensors = {
            f"{part}/{name}": (_halved(tensor) if half else tensor).detach().cpu().contiguous()
            for part, named in self.parts.items()
            for name, tensor in named.items()
        }
        with replacing(path) as draft:
            draft.write_bytes(save(tensors, {_KEY: json.dumps(self.notes | {"format_version": FORMAT_VERSION})}))


def _halved(tensor: Tensor) -> Tensor:
    # Vectors stay as they are: they are small, and variances can lie outside float16's range.
    return tensor.half() if tensor.is_floating_point() and tensor.ndim > 1 else tensor


def load_weights(path: Path) -> Weights:
    """A file of ours, or anyone's state dict: that has no notes and is the one part `backbone`."""
    try:
        if path.suffix.lower() != ".safetensors":
            return Weights({"backbone": _state_dict(torch.load(path, "cpu", weights_only=True))})
        with safe_open(path, "pt") as file:
            notes = json.loads((file.metadata() or {}).get(_KEY, "{}"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - not a dict
    except (OSError, SafetensorError) as error:
        raise MaizescanError(f"Cannot read weights from {path}: {first_line(error)}") from None
    except Exception:  # PyTorch's own message advises running the pickle, which is what we must not do.
        raise MaizescanError(f"{path} is not a file of plain tensors (.safetensors, or a .pth state dict).") from None
    if not notes:
        return Weights({"backbone": tensors})
    if notes["format_version"] > FORMAT_VERSION:
        raise MaizescanError(f"{path} was written by a newer maizescan. Upgrade to read it.")
    parts: dict[str, dict[str, Tensor]] = {}
    for name, tensor in tensors.items():
        part, _, key = name.partition("/")
        parts.setdefault(part, {})[key] = tensor
    return Weights(parts, notes)


def _state_dict(saved: Mapping[str, Any]) -> dict[str, Tensor]:
    tensors = saved.get("state_dict", saved)
    return {name.removeprefix("module."): value for name, value in tensors.items() if isinstance(value, Tensor)}
