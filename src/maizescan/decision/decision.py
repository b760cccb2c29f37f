"""A decision: a head, its rule, its error rates, and the examples that let it learn more without forgetting."""

import base64
import io
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from maizescan.datasets.sample import Sample, photo_weights
from maizescan.decision.calibrate import Rule, calibrated, fit_limits
from maizescan.decision.encoder import Encoder
from maizescan.decision.examples import Examples
from maizescan.decision.graph import described, joined
from maizescan.decision.head import Head, HeadFitter, scores
from maizescan.decision.tail import REASON_CODES, answers_on, tail
from maizescan.decision.task import Labels, Task
from maizescan.diagnosis.model_file import MEMORY_KEY, STATUSES, ModelInfo, Outputs

KEPT_PER_LABEL = {"train": 70, "val": 60}
MOST_KEPT_VALUES = 1_000_000  # A model with very many labels or features keeps fewer photos.

Counts = dict[str, dict[str, int]]  # as `ModelInfo.measured_answers`


@dataclass(frozen=True)
class Decision:
    labels: Labels
    head: Head
    rule: Rule
    measured_answers: Counts
    answer_accuracy: float
    trained_head: Head  # as training left it. Each later fit starts from here.
    train: Examples
    val: Examples

    def model_file(self, encoder: Encoder, name: str, provenance: dict[str, Any], seen: Iterable[str]) -> bytes:
        graph, outputs = tail(self.head, self.rule, self.labels, looks_twice=bool(encoder.second_look_sizes))
        info = ModelInfo(
            name=name,
            version="",
            sizes=encoder.sizes,
            second_look_sizes=encoder.second_look_sizes,
            labels=self.labels.names,
            healthy_label=self.labels.healthy,
            not_maize_label=self.labels.not_maize,
            reason_codes=REASON_CODES,
            measured_answers=self.measured_answers,
            provenance=provenance | {"rule": asdict(self.rule)},
        )
        memory = {MEMORY_KEY: base64.b64encode(self.packed()).decode()}
        return described(joined(encoder.input, [*encoder.graph, graph], outputs), info, seen, memory)

    def packed(self) -> bytes:
        """A NumPy archive."""
        plain = [asdict(self.labels), asdict(self.rule), self.measured_answers, self.answer_accuracy]
        parts = {"head": vars(self.head), "train": self.train.packed(), "val": self.val.packed()}
        if self.trained_head is not self.head:
            parts["trained_head"] = vars(self.trained_head)
        arrays: dict[str, Any] = {f"{part}.{name}": array for part in parts for name, array in parts[part].items()}
        file = io.BytesIO()
        np.savez_compressed(file, plain=json.dumps(plain), **{k: v for k, v in arrays.items() if v is not None})
        return file.getvalue()

    @classmethod
    def unpacked(cls, packed: bytes) -> "Decision":
        archive = np.load(io.BytesIO(packed), allow_pickle=False)
        parts: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for key in archive:
            part, _, name = key.partition(".")
            parts[part][name] = archive[key]
        labels, rule, measured, accuracy = json.loads(str(archive["plain"]))
        head, trained = (
            Head(each["labels"], each.get("conditions"))
            for each in (parts["head"], parts["trained_head"] or parts["head"])
        )
        examples = (Examples.unpacked(parts[name]) for name in ("train", "val"))
        return cls(Labels(**labels), head, Rule(**rule), measured, accuracy, trained, *examples)


def decide(encoder: Encoder, head: Head, task: Task, val: Examples, flaws: Sequence[str], accuracy: float) -> Decision:
    """The end of training. The head has learnt from far more views than we could fit it on, so it stays as it is.

    Only condition scores that are all zero, since none were trained on these features, are fitted here.
    """
    values = sum(KEPT_PER_LABEL.values()) * len(task.labels.names) * val.features.shape[1]
    counts = {split: max(3, round(n * min(1, MOST_KEPT_VALUES / values))) for split, n in KEPT_PER_LABEL.items()}
    chosen = [task.train[row] for row in _drawn(task.train, task, counts["train"])]
    train = encoder.examples(chosen, task, "Keeping features", twice=False)
    if head.conditions is not None and not head.conditions.any():
        head = replace(head, conditions=HeadFitter(head, train).fit_conditions(train.weights * len(task.labels.names)))
    presence = None if head.conditions is None else scores(head.conditions, val.features)
    sick = task.labels.mask(task.labels.sick)
    rule = calibrated(fit_limits(val.quality, flaws), scores(head.labels, val.features), presence, val, sick, accuracy)
    measured = count_answers(answers_on(val, head, rule, task.labels), val, task.labels)
    return Decision(
        task.labels, head, rule, measured, accuracy, head, train, val[_drawn(task.val, task, counts["val"])]
    )


def count_answers(answers: Outputs, examples: Examples, labels: Labels) -> Counts:
    """What surveys need to allow for the model's errors."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in np.flatnonzero(examples.like_use & (examples.answers.sum(1) == 1)):
        status, likeliest = STATUSES[answers["status"][row]], labels.names[answers["probabilities"][row].argmax()]
        counts[labels.names[examples.answers[row].argmax()]][likeliest if status == "diagnosed" else status] += 1
    return {label: dict(sorted(given.items())) for label, given in sorted(counts.items())}


def _drawn(samples: Sequence[Sample], task: Task, count: int) -> np.ndarray:
    """Up to `count` photos of each label, with its small sources well represented."""
    random, chosen = np.random.default_rng(0), set()
    weights = photo_weights(samples, balance=0.8)
    present, answers = task.conditions(samples)[0], task.answers(samples)
    for rows in map(np.flatnonzero, (present | (answers & (answers.sum(1, keepdims=True) == 1))).T):
        chosen |= set(
            random.choice(rows, count, False, weights[rows] / weights[rows].sum()) if len(rows) > count else rows
        )
    return np.array(sorted(chosen), int)
