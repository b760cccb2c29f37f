"""Before and after teaching, in counts that a person can weigh."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maizescan.datasets.sample import Sample
from maizescan.decision.examples import Examples
from maizescan.decision.task import Task
from maizescan.decision.teach import Comparison
from maizescan.diagnosis.model_file import STATUSES, Outputs
from maizescan.photos.exif import read_camera
from maizescan.progress import say
from maizescan.tables.show import print_table

ENOUGH_LEAVES = 5
GOOD_ENOUGH = 0.8
MOST_FORGOTTEN = 0.05


@dataclass(frozen=True)
class AnswerCounts:
    right: int
    wrong: int
    unsure: int

    def __str__(self) -> str:
        return f"{self.right} right, {self.wrong} wrong, {self.unsure} unsure"


@dataclass(frozen=True)
class Change:
    """How the answers on some photos changed."""

    photos: int
    before: AnswerCounts
    after: AnswerCounts


def change_in(examples: Examples, before: Outputs, after: Outputs, rows: NDArray[np.bool_] | bool = True) -> Change:
    rows = np.broadcast_to(rows, len(examples))

    def tally(answers: Outputs) -> AnswerCounts:
        given = answers["status"] != STATUSES.index("unsure")
        right = examples.answers[np.arange(len(examples)), answers["probabilities"].argmax(1)]
        return AnswerCounts(*(int((rows & each).sum()) for each in (given & right, given & ~right, ~given)))

    return Change(int(rows.sum()), tally(before), tally(after))


@dataclass(frozen=True)
class Report:
    """Each photo is judged by a head that did not learn from its leaf."""

    by_label: dict[str, Change]
    overall: Change
    remembered: Change  # on the stored features of photos from the model's own `val`
    advice: list[str]


def report_on(comparison: Comparison, task: Task, samples: Sequence[Sample], added: Sequence[str]) -> Report:
    taught, answers = comparison.taught, (comparison.before, comparison.after)
    has_label = dict(zip(task.labels.names, (taught.answers & taught.named[:, None]).T, strict=True))
    by_label = {label: change_in(taught, *answers, rows) for label, rows in has_label.items() if rows.any()}
    remembered = change_in(comparison.remembered, comparison.remembered_before, comparison.remembered_after)

    advice = []
    for label, change in by_label.items():
        if (leaves := len(set(taught.groups[has_label[label]]))) < ENOUGH_LEAVES:
            few = "1 leaf is" if leaves == 1 else f"{leaves} different leaves are"
            advice.append(f"Add photos of {label}: {few} too few to judge by. Aim for 10.")
        elif change.after.right < GOOD_ENOUGH * change.photos:
            advice.append(
                f"Add photos of {label}, and check their labels: {change.after.right} of {change.photos} were right."
            )
    advice += [
        f"The model could tell {label} by its camera alone. Add photos of healthy leaves, or of another class, "
        "from the same camera and fields."
        for label in added
        if _has_its_own_camera(label, samples)
    ]
    if remembered.before.right - remembered.after.right > MOST_FORGOTTEN * remembered.photos:
        advice.append("It is now less sure of what it knew. Check that no photo has the label of another class.")
    return Report(by_label, change_in(taught, *answers), remembered, advice)


def _has_its_own_camera(label: str, samples: Sequence[Sample]) -> bool:
    ours, others = ({read_camera(s.path) for s in samples if (label in s.labels) == wanted} for wanted in (True, False))
    return ours.isdisjoint(others) and (len(ours) <= 2 or not others)


def print_report(report: Report) -> None:
    changes = [*report.by_label.items(), ("all your photos", report.overall), ("what it knew", report.remembered)]
    rows = ([name, each.photos, each.before, each.after] for name, each in changes if each.photos)
    print_table("Each photo is judged without learning from its leaf", ["", "photos", "before", "after"], rows)
    for sentence in report.advice:
        say(sentence)
