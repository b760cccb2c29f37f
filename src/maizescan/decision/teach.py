"""Teach a decision from a few photos, and measure what that did by cross-validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from maizescan.datasets.sample import Sample, fingerprint
from maizescan.decision.calibrate import Rule, calibrated, with_room_for
from maizescan.decision.decision import Decision, count_answers
from maizescan.decision.encoder import Encoder, Look, examples_of
from maizescan.decision.examples import Examples
from maizescan.decision.head import Head, HeadFitter, Matrix, scores
from maizescan.decision.tail import answers_on
from maizescan.decision.task import Labels, Task
from maizescan.decision.views import other_view
from maizescan.diagnosis.model_file import Outputs
from maizescan.parallel import ordered_map
from maizescan.photos.sizes import nearest
from maizescan.progress import track

MOST_VIEWS = 8  # of each photo, besides the plain one
VIEWS_PER_LABEL = 160  # at most: many real photos need none
FOLDS = 5
ANSWER_ACCURACY = 0.9  # A few taught photos weigh so much that, asked for more, one mistake would silence the model.
TAUGHT_WEIGHT = 2.0  # of a label's taught photos, if they are many, beside its remembered ones


@dataclass(frozen=True)
class Comparison:
    """The answers on the photos just taught, by heads that had not seen their leaves, and on the remembered ones."""

    taught: Examples
    before: Outputs
    after: Outputs
    remembered: Examples
    remembered_before: Outputs
    remembered_after: Outputs


def taught_examples(encoder: Encoder, task: Task, samples: Sequence[Sample]) -> Examples:
    """Several views of each photo. Only the plain one is `like_use`."""
    counts = Counter(sample.label for sample in samples)

    def looks_at(sample: Sample) -> tuple[str, list[Look]]:
        frame, mark = encoder.frame(sample), fingerprint(sample.path)
        looks = [plain := encoder.look(frame, twice=True)]
        if plain[1] is not plain[0]:
            looks.append((plain[1], plain[1], plain[2]))
        photo = frame.resized(partial(nearest, encoder.second_look_sizes or encoder.sizes))
        random = np.random.default_rng(list(mark.encode()))
        for _ in range(min(MOST_VIEWS, VIEWS_PER_LABEL // counts[sample.label])):
            features, quality = encoder.encode(other_view(photo, nearest(encoder.sizes, frame.size), random))
            looks.append((features, features, quality))
        return mark, looks

    seen = list(track(ordered_map(looks_at, samples, encoder.threads), "Looking", len(samples)))
    rows = [
        (sample, mark, n, look)
        for sample, (mark, looks) in zip(samples, seen, strict=True)
        for n, look in enumerate(looks)
    ]
    viewed, marks, numbers, looks = zip(*rows, strict=True)
    # A group is named by one of its photos, so that the file holds no name of the user's.
    names = {sample.unit: mark for sample, (mark, _) in zip(samples, seen, strict=True)}
    groups = np.array([names[sample.unit] for sample in viewed])
    examples = examples_of(looks, viewed, task)
    return replace(examples, like_use=np.array(numbers) == 0, photos=np.array(marks), groups=groups)


def teach(
    earlier: Decision, labels: Labels, taught: Examples, offsets: Matrix | float = 0
) -> tuple[Decision, Comparison]:
    """`labels` begin with the earlier ones. A photo that was taught before counts only with the label it has now."""
    added = labels.mask(labels.sick)[len(earlier.labels.names) :].tolist()
    start = earlier.trained_head.with_labels(len(added))
    train, val = (
        each[~np.isin(each.photos, taught.photos)].with_labels(added) for each in (earlier.train, earlier.val)
    )
    was_taught = len(val) < len(earlier.val)
    remembered, local = val[~val.taught], val[val.taught] + taught[taught.like_use]
    is_new = np.isin(local.photos, taught.photos)
    everything = train + replace(taught, like_use=np.zeros(len(taught), bool))

    def fitted(examples: Examples) -> Head:
        with threadpool_limits(1):  # The matrices are small, and on a busy machine more threads only wait.
            return HeadFitter(start, examples).fit(_weights(examples)).shifted(offsets)

    head, folds = fitted(everything), _folds(local)
    heads = [fitted(everything[~np.isin(everything.groups, local.groups[rows])]) for rows in folds]
    parts = [(head, remembered), *((each, local[rows]) for each, rows in zip(heads, folds, strict=True))]
    rule = with_room_for(earlier.rule, local.quality)
    if len(remembered):
        rule = _recalibrated(rule, parts, labels, min(earlier.answer_accuracy, ANSWER_ACCURACY))
    kept, *held_out = (answers_on(examples, each, rule, labels) for each, examples in parts)
    order = np.concatenate(folds).argsort()
    after = {name: np.concatenate([fold[name] for fold in held_out])[order] for name in kept}
    both = {name: np.concatenate([kept[name], after[name]]) for name in kept}
    measured = earlier.measured_answers | count_answers(both, remembered + local, labels)

    # The earlier head would flatter itself on photos that it was taught.
    unknowing = fitted(train) if was_taught else earlier.head.with_labels(len(added), bias=-1e4)
    before, kept_before = (answers_on(each, unknowing, earlier.rule, labels) for each in (local[is_new], remembered))
    after = {name: values[is_new] for name, values in after.items()}
    decision = Decision(labels, head, rule, measured, earlier.answer_accuracy, start, everything, remembered + local)
    return decision, Comparison(local[is_new], before, after, remembered, kept_before, kept)


def _weights(examples: Examples) -> NDArray[np.float64]:
    """Each label's remembered photos weigh 1 together. Its taught ones weigh more the more leaves they show."""
    weights = np.zeros(len(examples))
    kinds = np.where(examples.named, examples.answers.argmax(1), -1)
    for kind in np.unique(kinds):
        remembered, taught = ((kinds == kind) & rows for rows in (~examples.taught, examples.taught))
        weights[remembered] = 1 / max(1, remembered.sum())
        _, group_of, views = np.unique(examples.groups[taught], return_inverse=True, return_counts=True)
        weights[taught] = TAUGHT_WEIGHT / (len(views) + 2) / views[group_of]
    return weights


def _folds(examples: Examples) -> list[NDArray[np.intp]]:
    """Leaves are dealt out label by label, so that even a label with two has one to learn from in each fold.

    scikit-learn's splitters refuse labels with fewer photos than folds.
    """
    groups = dict.fromkeys(examples.groups[np.lexsort((examples.groups, examples.answers.argmax(1)))])
    numbers = {group: number % FOLDS for number, group in enumerate(groups)}
    fold_of = np.array([numbers[group] for group in examples.groups])
    return [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]


def _recalibrated(rule: Rule, parts: Sequence[tuple[Head, Examples]], labels: Labels, accuracy: float) -> Rule:
    """Each part is a head, and photos that it has not learnt from."""
    val = sum((examples for _, examples in parts[1:]), parts[0][1])
    logits = np.concatenate([scores(head.labels, examples.features) for head, examples in parts])
    presence = [scores(head.conditions, examples.features) for head, examples in parts if head.conditions is not None]
    weights = _weights(val)
    val = replace(val, weights=weights / weights.sum())
    fitted = calibrated(
        rule, logits, np.concatenate(presence) if presence else None, val, labels.mask(labels.sick), accuracy
    )
    # A few photos may show that a disease can be named sooner. They cannot show that a leaf can be cleared sooner.
    return replace(fitted, healthy_threshold=max(fitted.healthy_threshold, rule.healthy_threshold))
