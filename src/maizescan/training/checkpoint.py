"""Checkpoints: weights on disk. They are safetensors, so loading them runs no code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from maizescan.decision.decision import Decision
from maizescan.decision.head import Head, Matrix
from maizescan.errors import MaizescanError, first_line
from maizescan.files import replacing
from maizescan.training import recipe
from maizescan.training.networks.classifier import Classifier
from maizescan.training.networks.segmenter import Segmenter

FORMAT_VERSION = 2
_KEY = "maizescan"

Network = Classifier | Segmenter


@dataclass
class Checkpoint:
    """Tensors in named parts (`network` or `segmenter`, `optimiser`, `decision`), with notes that describe them."""

    parts: dict[str, dict[str, Tensor]]
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, network: Network, **notes: Any) -> "Checkpoint":
        notes["network"] = network.design.model_dump()
        if isinstance(network, Segmenter):
            return cls({"segmenter": network.state_dict()}, notes)
        return cls({"network": network.state_dict()}, notes | {"labels": network.labels})

    @property
    def tensors(self) -> dict[str, Tensor]:
        return self.parts.get("segmenter") or self.parts["network"]

    @property
    def design(self) -> recipe.NetworkConfig:
        return recipe.NetworkConfig.model_validate(self.notes["network"])

    @property
    def labels(self) -> list[str]:
        return list(self.notes["labels"])

    def network(self) -> Network:
        network = Segmenter(self.design) if "segmenter" in self.parts else Classifier(self.design, self.labels)
        network.load_state_dict(self.tensors)
        return network.eval()

    def classifier(self) -> Classifier:
        if not isinstance(network := self.network(), Classifier):
            raise MaizescanError("That run is a severity model, and this needs one that diagnoses.")
        return network

    def head(self) -> Head:
        def matrix(layer: str) -> Matrix:
            return np.vstack([self.tensors[f"{layer}.weight"].float().numpy().T, self.tensors[f"{layer}.bias"].numpy()])

        labels, design = matrix("head.output"), self.design
        if not design.conditions:
            return Head(labels, None)
        # In format 1 the conditions scored each cell, and under hidden layers they read other features.
        usable = self.notes.get("format_version") != 1 and not design.hidden and design.pooling != "flatten"
        return Head(labels, matrix("conditions") if usable else np.zeros_like(labels))

    def decision(self) -> Decision | None:
        packed = self.parts.get("decision")
        return Decision.unpacked(packed["packed"].numpy().tobytes()) if packed else None

    def remembering(self, decision: Decision) -> "Checkpoint":
        packed = torch.frombuffer(bytearray(decision.packed()), dtype=torch.uint8)
        return Checkpoint(self.parts | {"decision": {"packed": packed}}, self.notes)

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


def load_checkpoint(path: Path) -> Checkpoint:
    """A file of ours, or anyone's state dict: that has no notes and is the one part `backbone`."""
    try:
        if path.suffix.lower() != ".safetensors":
            return Checkpoint({"backbone": _state_dict(torch.load(path, "cpu", weights_only=True))})
        with safe_open(path, "pt") as file:
            notes = json.loads((file.metadata() or {}).get(_KEY, "{}"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - not a dict
    except (OSError, SafetensorError) as error:
        raise MaizescanError(f"Cannot read weights from {path}: {first_line(error)}") from None
    except Exception:  # PyTorch's own message advises running the pickle, which is what we must not do.
        raise MaizescanError(f"{path} is not a file of plain tensors (.safetensors, or a .pth state dict).") from None
    if not notes:
        return Checkpoint({"backbone": tensors})
    if notes["format_version"] > FORMAT_VERSION:
        raise MaizescanError(f"{path} was written by a newer maizescan. Upgrade to read it.")
    parts: dict[str, dict[str, Tensor]] = {}
    for name, tensor in tensors.items():
        part, _, key = name.partition("/")
        parts.setdefault(part, {})[key] = tensor
    return Checkpoint(parts, notes)


def _state_dict(saved: Mapping[str, Any]) -> dict[str, Tensor]:
    tensors = saved.get("state_dict", saved)
    return {name.removeprefix("module."): value for name, value in tensors.items() if isinstance(value, Tensor)}
