"""`maizescan train`, from labelled photos to a run with a model."""

from collections.abc import Sequence
from pathlib import Path

import torch

from maizescan.datasets.load import load_samples, sort_out_unreadable
from maizescan.datasets.masks import load_masked_samples
from maizescan.datasets.sample import Sample
from maizescan.datasets.split import ready_to_train
from maizescan.errors import MaizescanError, some_of
from maizescan.progress import say
from maizescan.training.crossval import report_folds, split_into_folds
from maizescan.training.export import export_run
from maizescan.training.lesson import ClassifierLesson
from maizescan.training.loop import Trainer
from maizescan.training.machine import Machine
from maizescan.training.recipe import Recipe
from maizescan.training.run import Run, new_record
from maizescan.training.severity.train import train_severity
from maizescan.training.start import starting_classifier, starting_weights, weights_file
from maizescan.training.task import define_task, identity
from maizescan.training.teacher import Teacher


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
    teacher_run: Path | None = None,
    *,
    folds: int | None = None,
    overwrite: bool = False,
) -> None:
    """Train, or go on where this run was stopped, and leave `model.onnx` in it."""
    if recipe.distillation.required and teacher_run is None:
        raise MaizescanError("This recipe distils: give it a trained run with --teacher RUN.")
    start = weights_file(recipe.network)
    if run.folder.resolve() in (teacher_run and teacher_run.resolve(), start and start.resolve().parent):
        raise MaizescanError(f"{run.folder} is what this run learns from. Choose another --output.")
    run.refuse_if_taken(overwrite=overwrite)
    if recipe.task == "severity":
        if teacher_run or folds:
            raise MaizescanError("--teacher and --folds are for diagnosis, not for a severity recipe.")
        train_severity(samples, run, recipe, overwrite=overwrite)
        return
    machine = Machine(recipe.machine)
    weights = starting_weights(recipe.network)
    kept = weights if recipe.network.keep_labels else None

    samples = ready_to_train(samples, recipe.data.split_seed)
    task = define_task(samples, recipe.data, kept.labels if kept else [], has_teacher=teacher_run is not None)
    teacher = Teacher(teacher_run, task.labels, machine) if teacher_run else None
    torch.manual_seed(recipe.seed)
    classifier = starting_classifier(recipe.network, task, weights)
    digest, seen = identity([*task.train, *task.val])
    inherited = [*(teacher.seen if teacher else []), *(weights.notes.get("seen", []) if weights else [])]
    if folds and not set(seen).isdisjoint(inherited):
        raise MaizescanError("--folds would score too well: the teacher or the starting model has seen these photos.")
    fold_samples = split_into_folds(samples, folds, recipe.data.split_seed) if folds else []
    details = {"labels": task.labels, "folds": folds, "teacher": teacher and teacher.identity}
    record = new_record(machine, digest, [*seen, *inherited], **details)

    with run.training(machine.team, recipe, record, samples, overwrite=overwrite):
        say(f"Training {classifier.design.backbone} on {len(task.train)} photos, {len(task.val)} for val ({machine}).")
        say(f"Labels: {some_of(task.labels, limit=20)}.")
        lesson = ClassifierLesson(classifier, task, recipe, machine, run.scratch, teacher, kept)
        Trainer(lesson, recipe, machine).fit(run)
        for number, fold in enumerate(fold_samples, 1):
            if not run.fold(number).model.exists():
                say(f"Fold {number} of {folds}:")
                train(fold, run.fold(number), recipe, teacher_run)
        if machine.team.leads:
            if fold_samples:
                report_folds(run, fold_samples)
            export_run(run)
        machine.team.wait()
