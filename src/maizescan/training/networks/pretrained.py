"""The network before its first step: pretrained, random, from a file, or from an earlier model."""

import re
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from maizescan.datasets.labels import find_label
from maizescan.decision.decision import Decision
from maizescan.decision.migrate import from_format_1
from maizescan.decision.task import Task
from maizescan.diagnosis.bundled import BUNDLED
from maizescan.errors import MaizescanError, some_of
from maizescan.training import recipe
from maizescan.training.checkpoint import Checkpoint, load_checkpoint
from maizescan.training.networks.classifier import Classifier
from maizescan.training.run import Run


def weights_file(design: recipe.NetworkConfig) -> Path | None:
    """What `network.weights` names, unless that is `pretrained` or `none`."""
    if design.weights in ("pretrained", "none"):
        return None
    path = BUNDLED[design.weights].weights if design.weights in BUNDLED else Path(design.weights).expanduser()
    if not path.exists():
        raise MaizescanError(
            f"network.weights is pretrained, none, maize, severity, a run or a file; there is no {path}."
        )
    return Run(path).weights if path.is_dir() else path


def starting_weights(wanted: recipe.Recipe) -> Checkpoint | None:
    design, path = wanted.network, weights_file(wanted.network)
    weights = load_checkpoint(path) if path else None
    if path and weights:
        if wanted.task == "severity" and not (
            "segmenter" in weights.parts and weights.design.backbone == design.backbone
        ):
            raise MaizescanError(f"network.weights {design.weights} is not a severity run of {design.backbone}.")
        if wanted.task != "severity" and "segmenter" in weights.parts:
            raise MaizescanError(f"network.weights {design.weights} is a severity model. Use --recipe severity.")
        if "history" in weights.notes and Run(path.parent).record.exists():  # A checkpoint, in its run.
            weights.notes["seen"] = Run(path.parent).read_record()["seen"]
        if design.keep_labels and "memory" in weights.parts:
            weights = weights.remembering(_decision_of_format_1(weights, wanted, Run(path.parent).model))
    if design.keep_labels and not (weights and "decision" in weights.parts):
        raise MaizescanError("network.keep_labels needs network.weights to be maize, or a finished run.")
    return weights


def _decision_of_format_1(weights: Checkpoint, wanted: recipe.Recipe, model: Path) -> Decision:
    memory, labels = weights.parts["memory"], Task.of([], weights.labels, wanted.data.labelling()).labels
    features = weights.classifier().head.features(memory["features"].float()).detach().numpy()
    return from_format_1(labels, weights.head(), weights.notes["rule"], features, memory["labels"].numpy(), model)


def starting_classifier(design: recipe.NetworkConfig, task: Task, weights: Checkpoint | None) -> Classifier:
    if weights and design.keep_labels:  # The stored features hold only for the very same encoder.
        design = weights.design.model_copy(update=design.model_dump(include={"weights", "frozen", "keep_labels"}))
    elif not design.frozen and (task.conditions(task.train)[0].sum(1) > 1).any():
        design = design.model_copy(update={"conditions": True})
    classifier = Classifier(design, task.labels.names, pretrained=design.weights == "pretrained")
    if weights is None:
        return classifier
    if "backbone" in weights.parts:
        _load_backbone(classifier, weights.parts["backbone"])
        return classifier
    _load_backbone(classifier, {name.removeprefix("backbone.net."): each for name, each in weights.tensors.items()})
    if weights.design.hidden == design.hidden:
        _load_heads(classifier, weights)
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
def _load_heads(classifier: Classifier, weights: Checkpoint) -> None:
    """Take over the hidden layers, and the scores of the labels and flaws that both have."""
    for name, ours in classifier.named_parameters():
        theirs = weights.tensors.get(name)
        if name.startswith("backbone.") or theirs is None:
            continue
        if ours.shape[1:] != theirs.shape[1:]:  # Flattened features of another photo size.
            return
        if name.startswith("head.hidden"):
            ours.copy_(theirs)
            continue
        is_flaw = name.startswith("flaws")
        our_rows, their_rows = (each.design.flaws if is_flaw else each.labels for each in (classifier, weights))
        for row, label in enumerate(our_rows):
            if shared := find_label(label, their_rows):
                ours[row] = theirs[list(their_rows).index(shared)]
