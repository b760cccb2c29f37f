"""Build the model file, choose int8 or float32, and check what was written against PyTorch."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from maizescan.datasets.labels import find_label
from maizescan.datasets.load import load_samples
from maizescan.datasets.sample import Sample, label_counts
from maizescan.diagnosis import Model, model_file
from maizescan.errors import MaizescanError, first_line
from maizescan.files import replacing
from maizescan.parallel import ordered_map
from maizescan.photos.decode import PhotoError, load_square
from maizescan.progress import say, track
from maizescan.training.export.describe import describe, graph_version, provenance_of
from maizescan.training.export.front import Front, front_for
from maizescan.training.export.graphs import front_graph, joined, network_graph, traced
from maizescan.training.export.rule import Outputs, Rule, fit_rule
from maizescan.training.export.scorer import Scorer
from maizescan.training.export.shrink import with_float16_weights, with_int8_compute
from maizescan.training.export.stages import Chain, Tensors
from maizescan.training.export.verdict import REASON_CODES, Verdict
from maizescan.training.memory import remember
from maizescan.training.network import Classifier
from maizescan.training.recipe import Recipe
from maizescan.training.run import Run
from maizescan.training.task import Task
from maizescan.training.weights import Weights, load_weights

INT8_MAX_LOSS = 0.005  # of plain accuracy on val
INT8_MIN_VAL_PHOTOS = 200  # with fewer, one photo is more than that loss
CALIBRATION_PHOTOS = 256
CHECKED_PHOTOS = 64
# Mean gap in probability from PyTorch that still counts as the same model.
TOLERANCE = {"float32": 0.01, "int8": 0.1}


@dataclass(frozen=True)
class Candidate:
    """A scorer graph, and how it does on val."""

    compute: str
    graph: onnx.ModelProto
    outputs: Outputs
    accuracy: float
    seconds: float  # the fastest photo's, which other work on the machine disturbs least


def export_run(run: Run) -> None:
    """Write `weights.safetensors` and `model.onnx` from the run's best checkpoint."""
    best = load_weights(run.best_checkpoint())
    classifier, recipe, record = best.classifier(), run.read_recipe(), run.read_record()
    task = Task.of(load_samples(run.manifest), classifier.labels, recipe.data)
    for name, offset in recipe.export.offsets.items():
        if label := find_label(name, task.labels):
            classifier.head.output.bias.data[task.labels.index(label)] += offset
    front = front_for(classifier, quarter_turns=recipe.augmentation.quarter_turns)
    with needing_photos_of(run):
        chosen, trials = _choose(front, classifier, task, recipe)
        weights = Weights.of(classifier, seen=record["seen"])
        earlier = best.parts.get("memory")
        if recipe.network.pooling == "average":
            weights.parts["memory"] = remember(classifier, task, earlier)

    # With kept labels, most have no val photos here, so the earlier model's rule holds.
    kept_rule = best.notes.get("rule")
    rule = Rule(**kept_rule) if kept_rule else fit_rule(chosen.outputs, task, recipe.export.answer_accuracy)
    weights.notes["rule"] = asdict(rule)
    weights.save(run.weights, half=True)

    verdict = Verdict(rule, task.labels, task.sick, task.not_maize)
    found = {name: torch.from_numpy(values) for name, values in chosen.outputs.items()}
    example = {name: torch.cat([values[:1]] * 2) for name, values in found.items()}
    model = joined(chosen.graph, traced(verdict, example), "rule/")
    photos = {"train_photos": dict(sorted(label_counts(task.train).items())), "val_photos": len(task.val)}
    choices = trials | {"compute": chosen.compute, "rule": asdict(rule)}
    info = model_file.ModelInfo(
        name=recipe.export.name or run.folder.resolve().name,
        version=graph_version(model),
        labels=task.labels,
        healthy_label=task.healthy,
        not_maize_label=task.not_maize,
        reason_codes=REASON_CODES,
        provenance=provenance_of(best, recipe, record) | photos | choices,
        measured_answers=_measured_answers(verdict(found), task),
    )
    with replacing(run.model) as draft:
        draft.write_bytes(describe(model, info.to_json(), record["seen"]))
        chain = Chain(front, classifier.backbone, Scorer(classifier), verdict).eval()
        gap = _gap_from_pytorch(draft, chain, spread(task.val, CHECKED_PHOTOS))
        if not gap <= TOLERANCE[chosen.compute]:
            raise MaizescanError(f"The exported model's probabilities differ from PyTorch's by {gap:.3f}. Not written.")
    say(
        f"Wrote {run.model}: {run.model.stat().st_size / 1e6:.2f} MB, {chosen.compute} compute, val accuracy "
        f"{chosen.accuracy:.1%}, unsure below {rule.threshold:.0%}, within {gap:.4f} of PyTorch."
    )


@contextmanager
def needing_photos_of(run: Run) -> Iterator[None]:
    try:
        yield
    except PhotoError as error:
        raise MaizescanError(f"Export needs the photos that {run.manifest} lists, and one fails: {error}") from None


def keeps_int8(full: Candidate, int8: Candidate) -> bool:
    return round(full.accuracy - int8.accuracy, 9) <= INT8_MAX_LOSS and int8.seconds < full.seconds


def _choose(front: Front, classifier: Classifier, task: Task, recipe: Recipe) -> tuple[Candidate, dict[str, Any]]:
    size = classifier.design.size
    start, network = front_graph(front, classifier.backbone, size), network_graph(Scorer(classifier), size)
    tried = [_try("float32", joined(start, with_float16_weights(network), "network/"), classifier, task, recipe)]
    if recipe.export.try_int8 and len(task.val) >= INT8_MIN_VAL_PHOTOS:
        photos = (_tensor(sample, classifier) for sample in spread(task.train, CALIBRATION_PHOTOS))
        try:
            quantised = with_int8_compute(network, classifier, (classifier.normalised(p).numpy() for p in photos))
            tried.append(_try("int8", joined(start, quantised, "network/"), classifier, task, recipe))
        except Exception as error:  # The quantiser does not cope with every backbone; float32 always serves.
            say(f"This network cannot compute in int8 ({first_line(error)}).")
    for each in tried:
        say(f"{each.compute}: val accuracy {each.accuracy:.2%}, {1000 * each.seconds:.2f} ms a photo.")
    chosen = tried[-1] if keeps_int8(tried[0], tried[-1]) else tried[0]
    return chosen, {"val_accuracy": {each.compute: round(each.accuracy, 4) for each in tried}}


def _try(compute: str, graph: onnx.ModelProto, classifier: Classifier, task: Task, recipe: Recipe) -> Candidate:
    session = model_file.new_session(graph.SerializeToString())

    names = [output.name for output in session.get_outputs()]

    def score(sample: Sample) -> tuple[list[Any], float]:
        feed = {model_file.INPUT: _tensor(sample, classifier).numpy()}
        started = time.perf_counter()
        return session.run(names, feed), time.perf_counter() - started

    scored = track(ordered_map(score, task.val, recipe.machine.threads), f"Trying {compute}", len(task.val))
    rows, seconds = zip(*scored, strict=True)
    outputs = dict(zip(names, map(np.concatenate, zip(*rows, strict=True)), strict=True))
    accuracy = task.answers(task.val)[np.arange(len(rows)), outputs["logits"].argmax(1)].mean()
    return Candidate(compute, graph, outputs, float(accuracy), min(seconds))


def _measured_answers(answers: Tensors, task: Task) -> dict[str, dict[str, int]]:
    """What surveys need to allow for the model's errors."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sample, used, likeliest, status in zip(
        task.val, task.val_like_use, answers["probabilities"].argmax(1), answers["status"], strict=True
    ):
        if used and sample.label in task.labels:
            name = model_file.STATUSES[status]
            counts[sample.label][task.labels[likeliest] if name == "diagnosed" else name] += 1
    return {label: dict(sorted(answers.items())) for label, answers in sorted(counts.items())}


@torch.no_grad()
def _gap_from_pytorch(file: Path, chain: Chain, samples: Sequence[Sample]) -> float:
    """Through the same door as a user's photos. The largest gap on each photo, averaged."""
    model = Model(file)
    gaps = []
    for sample in samples:
        expected = chain(torch.tensor(load_square(sample.path, model.input_side))[None])["probabilities"][0].numpy()
        gaps.append(np.abs(expected - list(model.diagnose(sample.path).probabilities.values())).max())
    return float(np.mean(gaps))


def _tensor(sample: Sample, classifier: Classifier) -> torch.Tensor:
    return torch.tensor(load_square(sample.path, classifier.design.size))[None]


def spread(samples: Sequence[Sample], count: int) -> Sequence[Sample]:
    return [samples[index] for index in np.random.default_rng(0).permutation(len(samples))[:count]]
