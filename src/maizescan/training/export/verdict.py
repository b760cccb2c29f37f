"""The last stage of a classifier's file: from the scorer's outputs to an answer, by a fitted rule."""

from collections.abc import Sequence

import torch
from torch import Tensor

from maizescan.diagnosis.model_file import ANSWER_OUTPUTS, CONDITION_OUTPUTS, EVIDENCE_OUTPUT, STATUSES
from maizescan.training.export.front import turned
from maizescan.training.export.rule import Rule
from maizescan.training.export.stages import Stage, Tensors
from maizescan.training.scenes.composer import FLAWS

REASON_CODES = [None, "low_confidence", "not_maize", "too_dark", "no_detail", *FLAWS]
SURE_SCORE = 0.7  # A leaf that has either of two conditions scores about 0.5 for each.
BOX_DEPTH = 3  # A box holds the cells within this many logits of a condition's strongest.


class Verdict(Stage):
    def __init__(self, rule: Rule, labels: Sequence[str], sick: Sequence[str], not_maize: str | None) -> None:
        super().__init__()
        self.rule = rule
        self.sick = torch.tensor([float(label in sick) for label in labels])
        self.not_maize = labels.index(not_maize) if not_maize else -1
        status_of = {None: "diagnosed", "not_maize": "not_maize"}
        self.statuses = torch.tensor([STATUSES.index(status_of.get(code, "unsure")) for code in REASON_CODES])

    def forward(self, given: Tensors) -> Tensors:
        rule = self.rule
        probabilities = (given["logits"] / rule.temperature).softmax(1)
        likeliest, confidence = probabilities.argmax(1), probabilities.amax(1)
        if "presence" in given:
            scores = (given["presence"] * rule.condition_slope + rule.condition_offset).sigmoid() * self.sick
            # Two conditions that each stand on their own evidence share the probability. That is not doubt.
            surely_there = scores >= max(SURE_SCORE, rule.condition_threshold)
            confidence = confidence.maximum((probabilities * surely_there).sum(1))
        reasons = self._reasons(given, likeliest, confidence)
        outputs = dict(
            zip(ANSWER_OUTPUTS, (probabilities, self.statuses.index_select(0, reasons), reasons), strict=True)
        )
        if "presence" in given:
            is_main = likeliest[:, None] == torch.arange(len(self.sick))
            diagnosed_sick = (reasons == 0) & (self.sick.index_select(0, likeliest) > 0)
            reported = (is_main | (scores >= rule.condition_threshold)) & diagnosed_sick[:, None]
            boxes = _boxes(_upright(given, "presence_cells"))
            outputs |= zip(CONDITION_OUTPUTS, (scores, reported.long(), boxes), strict=True)
        return outputs | {EVIDENCE_OUTPUT: _upright(given, "evidence_cells")}

    def _reasons(self, given: Tensors, likeliest: Tensor, confidence: Tensor) -> Tensor:
        rule = self.rule
        holds = {  # A later one overrules an earlier.
            "not_maize": likeliest == self.not_maize,
            "low_confidence": ~(confidence >= rule.threshold),
            **{FLAWS[index]: given["flaws"][:, index] > limit for index, limit in enumerate(rule.flaw_limits)},
            "no_detail": given["quality"][:, 1] < rule.min_structure,
            "too_dark": given["quality"][:, 0] < rule.min_brightness,
        }
        reasons = torch.zeros_like(likeliest)
        for code, where in holds.items():
            reasons = torch.where(where, REASON_CODES.index(code), reasons)
        return reasons


def _upright(given: Tensors, grids: str) -> Tensor:
    """Undo the front's turn."""
    return turned(given[grids], (4 - given["turns"]) % 4) if "turns" in given else given[grids]


def _boxes(cells: Tensor) -> Tensor:
    """Left, top, right and bottom, as shares of the frame."""
    floor = cells.amax((2, 3))[:, :, None] - BOX_DEPTH
    starts, ends = [], []
    for lines in (cells.amax(2), cells.amax(3)):
        edges = torch.arange(lines.shape[2] + 1) / lines.shape[2]
        starts.append(torch.where(lines >= floor, edges[:-1], 1).amin(2))
        ends.append(torch.where(lines >= floor, edges[1:], 0).amax(2))
    return torch.stack([*starts, *ends], 2)
