"""Choose the photos that make a fair test, score the models on them, and break the figures down."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maizescan.datasets.labels import relabelled, require_label
from maizescan.datasets.sample import Sample, in_split, label_counts, split_named
from maizescan.datasets.seen import were_seen
from maizescan.datasets.split import with_groups
from maizescan.datasets.vocabulary import AmbiguousLabelError, refuse_ambiguous
from maizescan.diagnosis import Model
from maizescan.errors import MaizescanError, some_of
from maizescan.evaluation.intervals import paired_difference, share
from maizescan.evaluation.metrics import costly_errors, measure
from maizescan.evaluation.predictions import Predictions, answers_for, predict
from maizescan.progress import say

FORMAT_VERSION = 1
MOST_SLICES = 40  # of one kind; more is a column of ids, not of sources


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Any]  # as in evaluation.json
    predictions: list[Predictions]


def evaluate_models(
    models: Sequence[Model],
    samples: Sequence[Sample],
    split: str | None = None,
    renames: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> Evaluation:
    present = label_counts(samples)
    meanings = {require_label(old, present, "The data"): [new] for old, new in (renames or {}).items()}
    labelled = [sample for sample in relabelled(samples, meanings) if sample.labels]
    chosen, description = fair_photos(labelled, split, [model.seen_photos for model in models])
    for model in models:
        _refuse_unknown_classes(model, chosen)
    predictions = [predict(model, chosen, threads) for model in models]
    names = [each.name for each in predictions]
    for number, name in enumerate(names):
        if names.count(name) > 1:
            predictions[number] = replace(predictions[number], name=f"{name} ({number + 1})")
    return evaluate_predictions(predictions, description)


def evaluate_predictions(predictions: Sequence[Predictions], description: str) -> Evaluation:
    failed = {
        row: result for each in predictions for row, result in enumerate(each.results) if not result.probabilities
    }
    read = [each.where([row not in failed for row in range(len(each.samples))]) for each in predictions]
    if not read[0].samples:
        raise MaizescanError(f"No photo can be read, such as {failed[0].path}. {failed[0].reason}")
    with_copies_grouped = with_groups(read[0].samples)  # Copies are not independent evidence.
    read = [replace(each, samples=with_copies_grouped) for each in read]
    single = np.all([each.answers.sum(1) == 1 for each in read], axis=0)
    if not single.any():
        raise MaizescanError("No photo has a single label to score against.")
    scored = [each.where(single) for each in read]
    slices = list(slices_of(scored[0].samples, scored[0].slices))
    figures = {
        "format_version": FORMAT_VERSION,
        "description": description,
        "kind": "classifier",
        "photos": int(single.sum()),
        "unreadable": [{"path": result.path, "reason": result.reason} for result in failed.values()],
        "models": [
            {
                "name": each.name,
                "version": each.info.version,
                "labels": each.info.labels,
                "slices": {name: measure(each.where(rows)) for name, rows in slices},
                "several_right_labels": share(whole.right[~single], whole.groups[~single]),
                "several_called_healthy": costly_errors(whole.where(~single))["sick_called_healthy"],
            }
            for each, whole in zip(scored, read, strict=True)
        ],
        "comparisons": [
            {"first": first.name, "second": second.name, "slice": name}
            | paired_difference(first.right[rows], second.right[rows], first.groups[rows])
            for first, second in combinations(scored, 2)
            for name, rows in slices
        ],
    }
    return Evaluation(figures, read)


def slices_of(samples: Sequence[Sample], further: dict[str, list[str]]) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    yield "all", np.ones(len(samples), dtype=bool)
    columns = {kind: [getattr(sample, kind) for sample in samples] for kind in ("setting", "source")}
    for kind, values in (columns | further).items():
        if len(set(values)) > MOST_SLICES:
            say(f"The figures are not broken down by {kind}: it has more than {MOST_SLICES} values.")
            continue
        for value in sorted(set(values) - {""}):
            yield f"{kind}: {value}", np.array(values) == value


def fair_photos(
    labelled: Sequence[Sample], asked: str | None, seen_by_each: Sequence[frozenset[str]]
) -> tuple[list[Sample], str]:
    given = {sample.split for sample in labelled} - {""}
    everything = asked is not None and asked.lower() == "all"
    split = split_named(asked) if asked else next((name for name in ("test", "val") if name in given), None)
    if asked and not everything and split not in given:
        raise MaizescanError(f"The data has no split '{asked}'. Give one of: {some_of([*sorted(given), 'all'])}.")
    chosen = in_split(labelled, split) if split else list(labelled)
    if not chosen:
        raise MaizescanError("The data has no labelled photos.")
    description = f"the {split} split" if split else "all photos"

    known = frozenset().union(*seen_by_each)
    seen = were_seen([sample.path for sample in chosen], known, (sample.path for sample in labelled))
    if not any(seen):
        return chosen, description
    if everything or split in ("train", "val"):
        return (
            chosen,
            f"{description}, of which {sum(seen)} were used to train or tune, so the score is too good",
        )
    if all(seen):
        raise MaizescanError("Every photo was used to train or tune the model. --split all scores them regardless.")
    unseen = [sample for sample, was_seen in zip(chosen, seen, strict=True) if not was_seen]
    return unseen, f"{description}, less {sum(seen)} that were used to train or tune"


def _refuse_unknown_classes(model: Model, samples: Sequence[Sample]) -> None:
    answers = answers_for(model.info, samples)
    if unknown := {sample.label for sample, answer in zip(samples, answers, strict=True) if not answer.any()}:
        for name in sorted(unknown):
            try:
                refuse_ambiguous(name, model.labels)
            except AmbiguousLabelError as error:
                raise MaizescanError(f"The class {error} Say which with --map '{name}=LABEL'.") from None
        raise MaizescanError(
            f"The model {model.info.name} has no label for {some_of(sorted(unknown))}. Its labels are "
            f"{some_of(model.labels, limit=20)}. Match them with --map DATA=MODEL, or choose with --classes."
        )
