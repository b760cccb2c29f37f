"""Before and after teaching, in counts that a person can weigh."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maizescan.decision.examples import Examples
from maizescan.decision.task import Labels
from maizescan.decision.teach import Comparison
from maizescan.diagnosis.model_file import STATUSES, Outputs
from maizescan.tables.show import print_table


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


def changes_by_label(comparison: Comparison, labels: Labels) -> dict[str, Change]:
    taught = comparison.taught
    has_label = taught.answers & taught.named[:, None]
    return {
        label: change_in(taught, comparison.before, comparison.after, rows)
        for label, rows in zip(labels.names, has_label.T, strict=True)
        if rows.any()
    }


def print_comparison(comparison: Comparison, labels: Labels) -> None:
    changes = changes_by_label(comparison, labels)
    changes["all your photos"] = change_in(comparison.taught, comparison.before, comparison.after)
    if len(comparison.remembered):
        remembered = comparison.remembered, comparison.remembered_before, comparison.remembered_after
        changes["what it knew"] = change_in(*remembered)
    rows = ([name, str(each.photos), str(each.before), str(each.after)] for name, each in changes.items())
    print_table(
        "Each photo is judged by a model that did not learn from its leaf", ["", "photos", "before", "after"], rows
    )
