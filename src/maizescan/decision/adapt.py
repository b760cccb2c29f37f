"""`maizescan adapt`: from a model file and a few labelled photos to a model file that knows them."""

import base64
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import onnx

from maizescan.datasets.labels import ANY_SICK, find_label, spelled_as
from maizescan.datasets.load import load_samples, sort_out_unreadable
from maizescan.datasets.sample import Sample, label_counts
from maizescan.datasets.seen import sketch_marks
from maizescan.datasets.split import with_groups
from maizescan.datasets.vocabulary import refuse_ambiguous, refuse_misspelt
from maizescan.decision import tail
from maizescan.decision.decision import Decision
from maizescan.decision.encoder import Encoder
from maizescan.decision.report import Report, report_on
from maizescan.decision.task import Labelling, Task
from maizescan.decision.teach import taught_examples, teach
from maizescan.diagnosis.model_file import MEMORY_KEY, ClassifierFile
from maizescan.errors import MaizescanError, some_of
from maizescan.files import PathLike, replacing

FEWEST_PHOTOS = 3  # of a new label


@dataclass(frozen=True)
class Adaptation:
    path: Path  # of the new model file
    labels: list[str]
    added: list[str]
    report: Report
    left_out: dict[Path, str]  # photos that could not be read, each with the cause


def adapt(
    data: PathLike | Sequence[Sample],
    output: PathLike,
    *,
    model: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
) -> Adaptation:
    """Teach `model`, or else the bundled one, the labelled photos in `data`, and write the result to `output`.

    `data` is a folder of class folders, a manifest or a label store. Photos of its `test` split are left alone.
    """
    output, file = Path(output), ClassifierFile(model)
    if output.is_dir() or output.suffix.lower() != ".onnx":
        raise MaizescanError(f"The output is a model file, such as local.onnx, and not {output}.")
    if output.exists() and not overwrite:
        raise MaizescanError(f"{output} exists. Choose another --output, or --overwrite it.")
    encoder, earlier = taken_apart(file, threads)
    samples = load_samples(Path(data)) if isinstance(data, str | os.PathLike) else data
    readable, unreadable = sort_out_unreadable([s for s in samples if s.labels and s.split != "test"])
    if not readable:
        cause = f"{unreadable[0][0].path}: {unreadable[0][1]}" if unreadable else "Photos of test are not taught."
        raise MaizescanError(f"There is no labelled photo to learn from. {cause}")
    any_sick = file.info.provenance.get("recipe", {}).get("data", {}).get("any_sick", ANY_SICK)
    task = task_for(with_groups(readable), earlier, any_sick)

    taught = taught_examples(encoder, task, task.train)
    decision, comparison = teach(earlier, task.labels, taught)
    name = output.stem
    history = [
        *file.info.provenance.get("adapted", []),
        {"from": file.info.full_name, "photos": dict(label_counts(task.train))},
    ]
    seen = {*file.seen_photos, *taught.photos.tolist(), *sketch_marks(sample.path for sample in task.train)}
    with replacing(output) as draft:
        draft.write_bytes(decision.model_file(encoder, name, file.info.provenance | {"adapted": history}, seen))
    added = task.labels.names[len(earlier.labels.names) :]
    left_out = {sample.path: cause for sample, cause in unreadable}
    return Adaptation(output, task.labels.names, added, report_on(comparison, task, task.train, added), left_out)


def taken_apart(file: ClassifierFile, threads: int | None = None) -> tuple[Encoder, Decision]:
    model = onnx.load(file.path)
    memory = next((each.value for each in model.metadata_props if each.key == MEMORY_KEY), None)
    if memory is None:
        raise MaizescanError(
            f"{file.path} does not hold what it learnt from, so it would forget. It is from an earlier release or "
            "from a built app: give the original, or write it again with `maizescan export RUN`."
        )
    nodes = [node for node in model.graph.node if not node.name.startswith(tail.PREFIX)]
    constants = [tensor for tensor in model.graph.initializer if not tensor.name.startswith(tail.PREFIX)]
    graph = onnx.GraphProto(node=nodes, initializer=constants)
    encoder = Encoder([graph], file.info.sizes, file.info.second_look_sizes, threads)
    return encoder, Decision.unpacked(base64.b64decode(memory))


def task_for(samples: Sequence[Sample], earlier: Decision, any_sick: str = ANY_SICK) -> Task:
    known = earlier.labels
    samples = spelled_as(samples, known.names)
    counts = label_counts(samples)
    merely_sick = find_label(any_sick, counts) if len(known.sick) >= 2 else None
    added = sorted(counts.keys() - {*known.names, merely_sick})
    for label in added:
        refuse_ambiguous(label, known.names)
        refuse_misspelt(label, known.names)
    if rare := [label for label in added if counts[label] < FEWEST_PHOTOS]:
        raise MaizescanError(f"A new label needs at least {FEWEST_PHOTOS} photos, and {some_of(rare)} has fewer.")
    labelling = Labelling(any_sick, known.healthy or Labelling.healthy, known.not_maize or Labelling.not_maize)
    return Task.of([replace(sample, split="train") for sample in samples], [*known.names, *added], labelling)
