"""A trained classifier as an encoder, in int8 or float32, and a decision."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

from maizescan.datasets.labels import find_label
from maizescan.datasets.sample import Sample, label_counts
from maizescan.decision.decision import Decision, decide
from maizescan.decision.encoder import Encoder
from maizescan.decision.head import Head, Matrix, scores
from maizescan.decision.report import print_report, report_on
from maizescan.decision.task import Task
from maizescan.decision.teach import taught_examples, teach
from maizescan.errors import first_line
from maizescan.photos.decode import load_pixels
from maizescan.progress import say
from maizescan.training.checkpoint import Checkpoint
from maizescan.training.export.graphs import around_classifier, traced
from maizescan.training.export.quantise import gains_from_int8, with_float16_weights, with_int8_compute
from maizescan.training.networks.classifier import Classifier
from maizescan.training.recipe import Recipe

INT8_MAX_LOSS = 0.005  # of plain accuracy on val
INT8_MIN_VAL_PHOTOS = 200  # with fewer, one photo is more than that loss
CALIBRATION_PHOTOS = 256


def classifier_parts(
    classifier: Classifier, best: Checkpoint, samples: Sequence[Sample], recipe: Recipe
) -> tuple[Encoder, Decision, dict[str, Any], str]:
    """With what was chosen, for the file's provenance, and a summary. `classifier` is given the decision's head."""
    task, earlier = Task.of(samples, classifier.labels, recipe.data.labelling()), best.decision()
    offsets = np.zeros(len(classifier.labels), np.float32)
    for name, offset in recipe.export.offsets.items():
        offsets[task.labels.mask([find_label(name, classifier.labels)])] += offset
    # Only a network that learnt from turned photos may be given them.
    turning = recipe.augmentation.quarter_turns and classifier.has_square_grid

    def encoder_of(network: onnx.ModelProto) -> Encoder:
        graph = around_classifier(network.graph, classifier, turning=turning)
        return Encoder(graph, classifier.sizes, classifier.second_look_sizes, recipe.machine.threads or None)

    network = traced(classifier)
    encoders = {"float32": encoder_of(with_float16_weights(network))}
    choices = {"train_photos": dict(sorted(label_counts(task.train).items())), "val_photos": len(task.val)}
    if earlier:
        local = [*task.train, *task.val]
        taught = taught_examples(encoders["float32"], task, local)
        decision, comparison = teach(earlier, task.labels, taught, offsets)
        print_report(report_on(comparison, task, local, task.labels.names[len(earlier.labels.names) :]))
        _set_head(classifier, decision.head)
        return (
            encoders["float32"],
            decision,
            choices | {"compute": "float32"},
            f"taught {len(comparison.taught)} photos",
        )

    if recipe.export.try_int8 and len(task.val) >= INT8_MIN_VAL_PHOTOS and gains_from_int8(network):
        photos = (load_pixels(sample.path, classifier.sizes) for sample in spread(task.train, CALIBRATION_PHOTOS))
        try:
            encoders["int8"] = encoder_of(with_int8_compute(network, (p.transpose(2, 0, 1)[None] for p in photos)))
        except Exception as error:  # The quantiser does not cope with every backbone; float32 always serves.
            say(f"This network cannot compute in int8 ({first_line(error)}).")
    head = best.head().shifted(offsets)
    val = {
        compute: each.examples(task.val, task, f"Trying {compute}", twice=True) for compute, each in encoders.items()
    }
    right = {
        compute: int(each.answers[np.arange(len(each)), scores(head.labels, each.features).argmax(1)].sum())
        for compute, each in val.items()
    }
    compute = choose_compute(right, len(task.val))
    decision = decide(
        encoders[compute], head, task, val[compute], classifier.design.flaws, recipe.export.answer_accuracy
    )
    _set_head(classifier, decision.head)
    accuracies = {compute: round(count / len(task.val), 4) for compute, count in right.items()}
    summary = (
        f"{compute} compute, right on {right[compute]} of {len(task.val)} val photos ({accuracies[compute]:.1%}), "
        f"unsure below {decision.rule.threshold:.0%}"
    )
    return encoders[compute], decision, choices | {"compute": compute, "val_accuracy": accuracies}, summary


def choose_compute(right: dict[str, int], photos: int) -> str:
    return "int8" if "int8" in right and right["float32"] - right["int8"] <= INT8_MAX_LOSS * photos else "float32"


def spread(samples: Sequence[Sample], count: int) -> Sequence[Sample]:
    return [samples[index] for index in np.random.default_rng(0).permutation(len(samples))[:count]]


def _set_head(classifier: Classifier, head: Head) -> None:
    def load(layer: nn.Linear | None, matrix: Matrix | None) -> None:
        if layer and matrix is not None and layer.in_features == len(matrix) - 1:
            layer.load_state_dict({"weight": torch.tensor(matrix[:-1].T), "bias": torch.tensor(matrix[-1])})

    load(classifier.head.output, head.labels)
    load(classifier.conditions, head.conditions)
