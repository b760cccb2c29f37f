"""The network before its first step: pretrained, random, from a file, or from an earlier model."""

import re
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from maizescan.datasets.labels import find_label
from maizescan.diagnosis.model_file import BUNDLED_FOLDER
from maizescan.errors import MaizescanError, some_of
from maizescan.training import recipe
from maizescan.training.network import Classifier
from maizescan.training.run import Run
from maizescan.training.task import Task
from maizescan.training.weights import Weights, load_weights

BUNDLED_WEIGHTS = {"maize": BUNDLED_FOLDER / "weights.safetensors", "severity": BUNDLED_FOLDER / "severity.safetensors"}
NEVER = -30  # a logit


def weights_file(design: recipe.Network) -> Path | None:
    """What `network.weights` names, unless that is `pretrained` or `none`."""
    if design.weights in ("pretrained", "none"):
        return None
    path = BUNDLED_WEIGHTS.get(design.weights) or Path(design.weights).expanduser()
    if not path.exists():
        raise MaizescanError(
            f"network.weights is pretrained, none, maize, severity, a run or a file; there is no {path}."
        )
    return Run(path).weights if path.is_dir() else path


def starting_weights(design: recipe.Network) -> Weights | None:
    weights = None
    if path := weights_file(design):
        weights = load_weights(path)
        if "segmenter" in weights.parts:
            raise MaizescanError(f"network.weights {design.weights} is a severity model. Use --recipe severity.")
        if "history" in weights.notes and Run(path.parent).record.exists():  # A checkpoint, in its run.
            weights.notes["seen"] = Run(path.parent).read_record()["seen"]
    if design.keep_labels and not (weights and "memory" in weights.parts):
        raise MaizescanError(
            "network.keep_labels needs network.weights to be maize, or a finished run with average pooling."
        )
    return weights


def starting_classifier(design: recipe.Network, task: Task, weights: Weights | None) -> Classifier:
    if weights and design.keep_labels:  # What the earlier model could tell, this one can.
        design = design.model_copy(update=weights.design.model_dump(include={"backbone", "conditions", "flaws"}))
    elif not design.frozen and (task.conditions(task.train)[0].sum(1) > 1).any():
        design = design.model_copy(update={"conditions": True})
    classifier = Classifier(design, task.labels, pretrained=design.weights == "pretrained")
    if weights is None:
        return classifier
    if "backbone" in weights.parts:
        _load_backbone(classifier, weights.parts["backbone"])
        return classifier
    if design.keep_labels:
        for key in ("size", "denoise", "pooling", "hidden"):
            if (theirs := getattr(weights.design, key)) != getattr(design, key):
                raise MaizescanError(f"network.keep_labels needs network.{key}={theirs}, as in {design.weights}.")
    tensors = weights.parts["network"]
    _load_backbone(classifier, {name.removeprefix("backbone.net."): tensors[name] for name in tensors})
    if (weights.design.pooling, weights.design.hidden) == (design.pooling, design.hidden):
        _load_head(classifier, tensors, weights.labels)
    _load_other_outputs(classifier, tensors, weights.labels)
    return classifier


def _load_backbone(classifier: Classifier, tensors: Mapping[str, Tensor]) -> None:
    """Every tensor must be there: a partly random backbone would pass for a pretrained one."""
    # torchvision's DenseNet files still say `norm.1` for `norm1`.
    tensors = {re.sub(r"(denselayer\d+\.[a-z]+)\.(\d)", r"\1\2", name): tensors[name] for name in tensors}
    needed = classifier.backbone.net.state_dict()
    fitting = {name: tensors[name] for name in needed if name in tensors and tensors[name].shape == needed[name].shape}
    if missing := [name for name in needed if name not in fitting and not name.endswith("num_batches_tracked")]:
        design = classifier.design
        raise MaizescanError(
            f"The weights in {design.weights} do not fit network.backbone {design.backbone}: "
            f"missing or of another shape are {some_of(missing, limit=3)}."
        )
    classifier.backbone.net.load_state_dict(needed | fitting)


@torch.no_grad()
def _load_head(classifier: Classifier, tensors: Mapping[str, Tensor], their_labels: list[str]) -> None:
    """Take over the hidden layers, and the scores of the labels that both have."""
    for name, ours in classifier.head.named_parameters():
        theirs = tensors[f"head.{name}"]
        if ours.shape[1:] != theirs.shape[1:]:  # Flattened features of another photo size.
            return
        if name.startswith("hidden"):
            ours.copy_(theirs)
        else:
            _copy_shared_rows(ours, classifier.labels, theirs, their_labels)


@torch.no_grad()
def _load_other_outputs(classifier: Classifier, tensors: Mapping[str, Tensor], their_labels: list[str]) -> None:
    if classifier.conditions and "conditions.weight" in tensors:
        if classifier.design.frozen:  # A new label is not learnt here, so it is never a second condition.
            classifier.conditions.bias.fill_(NEVER)
        for name, ours in classifier.conditions.named_parameters():
            _copy_shared_rows(ours, classifier.labels, tensors[f"conditions.{name}"], their_labels)
    if (
        classifier.flaws
        and "flaws.weight" in tensors
        and tensors["flaws.weight"].shape == classifier.flaws.weight.shape
    ):
        classifier.flaws.load_state_dict({name: tensors[f"flaws.{name}"] for name in ("weight", "bias")})


def _copy_shared_rows(ours: Tensor, our_labels: list[str], theirs: Tensor, their_labels: list[str]) -> None:
    for row, label in enumerate(our_labels):
        if shared := find_label(label, their_labels):
            ours[row] = theirs[their_labels.index(shared)]
