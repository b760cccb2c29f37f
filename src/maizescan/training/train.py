"""`maizescan train`, from labelled photos to a run with a model."""

from collections.abc import Sequence
from pathlib import Path

from maizescan.datasets.load import load_samples, sort_out_unreadable
from maizescan.datasets.masks import load_masked_samples
from maizescan.datasets.sample import Sample
from maizescan.datasets.vocabulary import match_label
from maizescan.diagnosis.model_file import ClassifierFile
from maizescan.errors import MaizescanError, some_of
from maizescan.progress import say
from maizescan.training.checkpoint import Checkpoint
from maizescan.training.crossval import report_folds, split_into_folds
from maizescan.training.device import Device
from maizescan.training.export import export_run
from maizescan.training.loop import Objective, Trainer
from maizescan.training.networks.pretrained import starting_weights, weights_file
from maizescan.training.objectives.classification import Classification
from maizescan.training.objectives.segmentation import Segmentation
from maizescan.training.recipe import Recipe
from maizescan.training.run import Run, identity, new_record


def readable_samples(data: Path, recipe: Recipe, classes: Sequence[str] = ()) -> list[Sample]:
    if recipe.task == "severity" and classes:
        raise MaizescanError("--classes is for diagnosis: a severity model has none.")
    samples = load_masked_samples(data) if recipe.task == "severity" else load_samples(data, classes)
    readable, unreadable = sort_out_unreadable(samples)
    if len(unreadable) > len(readable):
        sample, cause = unreadable[0]
        raise MaizescanError(f"Most photos of {data} cannot be read, such as {sample.path}. {cause}")
    for sample, cause in unreadable:
        say(f"Left out {sample.path}. {cause}")
    return readable


def train(
    samples: Sequence[Sample],
    run: Run,
    recipe: Recipe,
    teacher: Path | None = None,
    *,
    folds: int | None = None,
    overwrite: bool = False,
) -> None:
    """Train, or go on where this run was stopped, and leave `model.onnx` in it."""
    _refuse_a_wrong_call(run, recipe, teacher, folds)
    run.refuse_if_taken(overwrite=overwrite)
    recipe = run.as_it_began(recipe)
    device, start = Device(recipe.machine), starting_weights(recipe)
    objective: Objective = (
        Segmentation(samples, recipe, device, start)
        if recipe.task == "severity"
        else Classification(samples, recipe, device, start, teacher)
    )
    digest, seen = identity([*objective.train, *objective.val])
    inherited = [*objective.inherited, *(start.notes.get("seen", []) if start else [])]
    if folds and not set(seen).isdisjoint(inherited):
        raise MaizescanError("--folds would score too well: the teacher or the starting model has seen these photos.")
    fold_samples = split_into_folds(objective.samples, folds, recipe.data.split_seed) if folds else []
    record = new_record(device, digest, [*seen, *inherited], folds=folds, **objective.details)

    with run.training(device.group, recipe, record, objective.samples, overwrite=overwrite):
        counts = f"{len(objective.train)} photos, {len(objective.val)} for val"
        say(f"Training {objective.network.design.backbone} on {counts} ({device}).")
        say(objective.remark)
        if not (start and recipe.network.keep_labels):
            Trainer(objective, recipe, device).fit(run)
        elif device.group.leads:  # The encoder stays as it is, so only the decision is left to fit.
            kept = Checkpoint.of(objective.network, history=[])
            kept.parts["decision"] = start.parts["decision"]
            kept.save(run.best)
            run.clear_scratch()
        for number, fold in enumerate(fold_samples, 1):
            if not run.fold(number).model.exists():
                say(f"Fold {number} of {folds}:")
                train(fold, run.fold(number), recipe, teacher)
        if device.group.leads:
            if fold_samples:
                report_folds(run, fold_samples)
            export_run(run)
            _say_what_it_cannot_name(run, recipe)
        device.group.wait()


def _say_what_it_cannot_name(run: Run, recipe: Recipe) -> None:
    """Whoever trains on a few maize diseases may expect the others to be known still."""
    if recipe.task == "severity" or run.folder.parent.name == run.cross_validation.name:
        return
    own, bundled = run.read_record()["labels"], ClassifierFile().info
    if lacking := [label for label in bundled.labels if not any(match_label(each, [label]) for each in own)]:
        say(
            f"Unlike the bundled model, this one cannot name {some_of(lacking, limit=20)}: it will call such a photo "
            "by one of your labels. To keep them, use `maizescan adapt`."
        )


def _refuse_a_wrong_call(run: Run, recipe: Recipe, teacher: Path | None, folds: int | None) -> None:
    if recipe.distillation.required and teacher is None:
        raise MaizescanError("This recipe distils: give it a trained run with --teacher RUN.")
    if recipe.task == "severity" and (teacher or folds):
        raise MaizescanError("--teacher and --folds are for diagnosis, not for a severity recipe.")
    if recipe.network.keep_labels and teacher:
        raise MaizescanError("network.keep_labels trains no network, so it has no use for a --teacher.")
    start = weights_file(recipe.network)
    if run.folder.resolve() in (teacher and teacher.resolve(), start and start.resolve().parent):
        raise MaizescanError(f"{run.folder} is what this run learns from. Choose another --output.")
