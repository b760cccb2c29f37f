"""The tail of a model file: the head and the rule, as a graph. It is the only place where the rule is applied."""

from collections.abc import Sequence

import numpy as np

from maizescan.decision.calibrate import THRESHOLD_RANGE, Rule
from maizescan.decision.examples import Examples
from maizescan.decision.graph import Graph, Tensors, joined
from maizescan.decision.head import Head
from maizescan.decision.task import Labels
from maizescan.diagnosis.model_file import HIDING_FLAWS, STATUSES, Outputs, new_session

PREFIX = "tail/"
INPUTS: Tensors = {
    "features": (np.float32, ["N", "F"]),
    "cells": (np.float32, ["N", "rows", "columns", "F"]),  # where in the upright frame the features come from
    "quality": (np.float32, ["N", "Q"]),
    "first_look": (np.bool_, []),
}
REASON_CODES = [
    *(None, "low_confidence", "not_maize", "too_dark", "no_detail"),
    *("blurred", "too_far", "poor_colour", "washed_out"),
]
# Of the reasons that hold, the last is given. A flaw that hides the whole leaf also makes it look blurred or far.
PRECEDENCE = ["not_maize", "low_confidence", "too_far", "blurred", "washed_out", "poor_colour", "no_detail", "too_dark"]
SURE_SCORE = 0.7  # A leaf that has either of two conditions scores about 0.5 for each.
SUSPECT_SCORE = 0.4  # of any condition, from which a leaf is not called healthy
BOX_DEPTH = 0.5  # A box holds the cells in the upper half of the range of a condition's logits.
NEVER = 1e9


def tail(head: Head, rule: Rule, labels: Labels, *, looks_twice: bool) -> tuple[Graph, Tensors]:
    """The graph, and the outputs of the file."""
    g, count = Graph(PREFIX), len(labels.names)
    logits = g.Add(g.MatMul("features", head.labels[:-1]), head.labels[-1])
    chances = g.Softmax(g.Div(logits, float(rule.temperature)), axis=1, named="probabilities")
    likeliest = g.ArgMax(chances, axis=1)
    confidence = g.ReduceMax(chances, [1])
    is_healthy, is_not_maize, is_sick = (
        g.Greater(g.Gather(labels.mask(names).astype(float), likeliest), 0.0)
        for names in ([labels.healthy], [labels.not_maize], labels.sick)
    )
    if head.conditions is not None:
        line = head.conditions * rule.condition_slope
        presence = g.Sigmoid(g.Add(g.MatMul("features", line[:-1]), line[-1] + rule.condition_offset))
        scores = g.Mul(presence, labels.mask(labels.sick).astype(float), named="condition_scores")
        # Two conditions that each stand on their own evidence share the probability. That is not doubt.
        surely_there = g.GreaterOrEqual(scores, max(SURE_SCORE, rule.condition_threshold))
        shared = g.Max(confidence, g.ReduceSum(g.Where(surely_there, chances, 0.0), [1]))
        suspect = g.GreaterOrEqual(g.ReduceMax(scores, [1]), SUSPECT_SCORE)
        confidence = g.Where(is_sick, shared, g.Where(g.And(is_healthy, suspect), 0.0, confidence))
    # The first look must reach the high threshold for `healthy`. The second only has to find no symptom that the first
    # missed. Even a healthy leaf scores a little lower on more pixels, so there the lowest threshold is enough.
    to_clear = g.Where("first_look", float(rule.healthy_threshold), THRESHOLD_RANGE[0])
    threshold = g.Where(is_healthy, to_clear, float(rule.threshold))
    in_doubt = g.Not(g.GreaterOrEqual(confidence, threshold))  # Written so that NaN is doubt too.

    holds = {"not_maize": is_not_maize, "low_confidence": in_doubt, **_poor_photo(g, rule, g.Or(is_healthy, in_doubt))}
    reason: str | int = 0
    for code in (code for code in PRECEDENCE if code in holds):
        reason = g.Where(holds[code], REASON_CODES.index(code), reason)
    status_of = {None: "diagnosed", "not_maize": "not_maize"}
    statuses = [STATUSES.index(status_of.get(code, "unsure")) for code in REASON_CODES]
    g.Gather(statuses, g.Squeeze(reason, [1], named="reason_code"), named="status")
    diagnosed = g.Equal(reason, 0)

    outputs: dict[str, tuple[type, Sequence[int | str]]] = {"probabilities": (np.float32, ["N", count])}
    outputs |= {"status": (np.int64, ["N"]), "reason_code": (np.int64, ["N"])}
    if head.conditions is not None:
        is_main = g.Equal(likeliest, np.arange(count))
        reported = g.Or(is_main, g.GreaterOrEqual(scores, float(rule.condition_threshold)))
        g.cast(g.And(reported, g.And(diagnosed, is_sick)), np.int64, named="conditions")
        _boxes(g, g.MatMul("cells", head.conditions[:-1]))
        outputs |= {"condition_scores": (np.float32, ["N", count]), "conditions": (np.int64, ["N", count])}
        outputs["boxes"] = (np.float32, ["N", count, 4])
    above_the_rest = head.labels[:-1] - head.labels[:-1].mean(1, keepdims=True)
    g.Transpose(g.MatMul("cells", above_the_rest), perm=[0, 3, 1, 2], named="evidence")
    outputs |= {"evidence": (np.float32, ["N", count, "rows", "columns"])}
    outputs |= {"features": (np.float32, ["N", len(head.labels) - 1])}
    if looks_twice:
        g.cast(g.Squeeze(g.And(g.And(diagnosed, is_healthy), "first_look"), [1]), np.int64, named="look_again")
        outputs["look_again"] = (np.int64, ["N"])
    return g, outputs


def _poor_photo(g: Graph, rule: Rule, strict: str) -> dict[str, str]:
    """`healthy` has to be earned, and doubt is given its true cause, so both are held to the strict limits."""

    def column(index: int) -> str:
        return g.Gather("quality", [index], axis=1)

    holds = {
        "too_dark": g.Less(column(0), g.Where(strict, float(rule.strict_brightness), float(rule.min_brightness))),
        "no_detail": g.Less(column(1), float(rule.min_structure)),
    }
    for index, (flaw, *limits) in enumerate(zip(rule.flaws, rule.strict_flaw_limits, rule.flaw_limits, strict=True)):
        limit = g.Where(strict, float(limits[0]), float(limits[1]) if flaw in HIDING_FLAWS else NEVER)
        # Any photo looks soft at more pixels than it has, so flaws are judged at first look alone.
        holds[flaw] = g.And(g.Greater(column(2 + index), limit), "first_look")
    return holds


def _boxes(g: Graph, cells: str) -> None:
    """From N x rows x columns x labels to left, top, right and bottom, as shares of the frame."""
    most, mean = (reduce(cells, [1, 2], keepdims=0) for reduce in (g.ReduceMax, g.ReduceMean))
    floor = g.Unsqueeze(g.Sub(most, g.Mul(g.Sub(most, mean), BOX_DEPTH)), [1])
    starts, ends = [], []
    for across in (1, 2):
        lines = g.ReduceMax(cells, [across], keepdims=0)
        length = g.cast(g.Gather(g.Shape(lines), 1), np.float32)
        places, inside = g.Unsqueeze(g.Range(0.0, length, 1.0), [1]), g.GreaterOrEqual(lines, floor)
        starts.append(g.ReduceMin(g.Where(inside, g.Div(places, length), 1.0), [1]))
        ends.append(g.ReduceMax(g.Where(inside, g.Div(g.Add(places, 1.0), length), 0.0), [1]))
    g.Transpose(g.Concat(*starts, *ends, axis=1), perm=[0, 2, 1], named="boxes")


def answers_on(examples: Examples, head: Head, rule: Rule, labels: Labels) -> Outputs:
    """What a file with this tail would answer, after its second look if it asks for one."""
    graph, outputs = tail(head, rule, labels, looks_twice=True)
    session = new_session(joined(INPUTS, [graph], outputs).SerializeToString())

    def look(features: np.ndarray, *, first: bool) -> Outputs:
        feed = {"features": features, "cells": features[:, None, None], "quality": examples.quality}
        return dict(zip(outputs, session.run(None, feed | {"first_look": np.array(first)}), strict=True))

    answers, second = look(examples.features, first=True), look(examples.second_look, first=False)
    again = answers["look_again"] > 0
    return {name: np.where(again, second[name].T, values.T).T for name, values in answers.items()}
