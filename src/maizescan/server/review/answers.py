"""What a model says of each photo, and the features from which an adapted model can answer with no new look."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from maizescan.datasets.store import content_id
from maizescan.diagnosis import Diagnosis
from maizescan.diagnosis.model_file import ClassifierFile, ModelFile, ModelInfo, new_session
from maizescan.diagnosis.pipeline import Pipeline, decide
from maizescan.diagnosis.result import ranked
from maizescan.parallel import ordered_map

Looks = NDArray[np.float16]  # the features at first look, then at the last one


class Answer(NamedTuple):
    status: str
    labels: list[str]  # the likeliest, even if the model is unsure, then any other conditions
    confidence: float
    margin: float  # between the two likeliest labels

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> "Answer":
        chances = diagnosis.probabilities
        first, second, *_ = ranked(chances)
        labels = list(dict.fromkeys([first, *(found.label for found in diagnosis.conditions)]))
        return cls(diagnosis.status, labels, chances[first], round(chances[first] - chances[second], 4))


class Seen(NamedTuple):
    photo_id: str
    answer: Answer
    quality: list[float]  # as the file's tail takes it
    has_last_look: bool  # whether the file asked for a second look, so that `Looks` holds what one shows


@dataclass(frozen=True)
class Answers:
    """Both have a row for each photo. A model of format 1 gives no features, so its `looks` are empty."""

    seen: list[Seen]
    looks: Looks

    @property
    def features(self) -> NDArray[np.float16]:
        return self.looks[:, 0]


def feature_count(file: ClassifierFile) -> int:
    return int(file.output_shapes.get("features", [0])[0])


def look_at(file: ClassifierFile, paths: Sequence[str], threads: int | None) -> Iterator[tuple[Seen, Looks] | str]:
    """For each photo, what was seen, or why it cannot be read."""
    pipeline = Pipeline(_showing_quality(file) if paths and feature_count(file) else file)

    def look(path: str) -> tuple[Seen, Looks] | str:
        outcome = pipeline.run(path)
        with suppress(OSError):
            if outcome.looks:
                first, last = outcome.looks[0], outcome.looks[-1]
                quality = first["quality"].astype(float).round(4).tolist() if "quality" in first else []
                seen = Seen(content_id(Path(path)), Answer.of(outcome.result), quality, bool(first.get("look_again")))
                return seen, np.array([first.get("features", []), last.get("features", [])], np.float16)
        return outcome.result.reason or "It went away while it was being read."

    return ordered_map(look, paths, threads)


def answer_again(earlier: Answers, adapted: ClassifierFile, paths: Sequence[str], threads: int | None) -> Answers:
    """Adapting leaves the encoder alone, so only the new tail is run. A photo is read again only for a second look."""
    from maizescan.decision.adapt import taken_apart  # SciPy is slow to import.
    from maizescan.decision.tail import answers_on

    decision = taken_apart(adapted)[1]
    first, last = earlier.looks.astype(np.float32).swapaxes(0, 1)
    quality = np.array([each.quality for each in earlier.seen], np.float32)
    examples = replace(decision.train[:0], features=first, second_look=last, quality=quality)
    outputs = answers_on(examples, decision.head, decision.rule, decision.labels)
    seen, looks = [], earlier.looks.copy()
    for row, each in enumerate(earlier.seen):
        diagnosis = decide(None, {name: values[row] for name, values in outputs.items()}, adapted.info)
        seen.append(each._replace(answer=Answer.of(diagnosis)))

    def lacks_a_look(each: Seen) -> bool:
        is_healthy = each.answer.status == "diagnosed" and each.answer.labels[0] == adapted.info.healthy_label
        return is_healthy and bool(adapted.info.second_look_sizes) and not each.has_last_look

    rows = [row for row, each in enumerate(seen) if lacks_a_look(each)]
    for row, found in zip(rows, look_at(adapted, [paths[row] for row in rows], threads), strict=True):
        if isinstance(found, str) or found[0].photo_id != seen[row].photo_id:  # So `healthy` cannot be earned.
            seen[row] = seen[row]._replace(answer=seen[row].answer._replace(status="unsure"))
        else:
            seen[row], looks[row] = found
    return Answers(seen, looks)


def _showing_quality(file: ClassifierFile) -> ClassifierFile:
    """The same file, with the tail's other input among its outputs."""
    import onnx  # Slow to import, and not needed once the photos are diagnosed.

    model = onnx.load(file.path)
    if "quality" in file.output_shapes or not any("quality" in node.output for node in model.graph.node):
        return file
    model.graph.output.add(name="quality")
    return cast(ClassifierFile, ModelFile(file.path, new_session(model.SerializeToString()), ModelInfo))
