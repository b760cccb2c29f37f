"""The second half of the graph: from the scorer's outputs to an answer, by a fitted rule."""

from collections.abc import Iterable, Sequence

import numpy as np
import onnx
from numpy.typing import NDArray

from maizescan.diagnosis.model_file import STATUSES
from maizescan.training.export.graphs import parse_graph
from maizescan.training.export.rule import Rule
from maizescan.training.scenes.composer import FLAWS

REASON_CODES = [None, "low_confidence", "not_maize", "too_dark", "no_detail", *FLAWS]
PREFIX = "rule_"  # of this graph's inputs
SURE_SCORE = 0.7  # A leaf that has either of two conditions scores about 0.5 for each.
BOX_DEPTH = 3  # A box holds the cells within this many logits of a condition's strongest.


def verdict_graph(
    rule: Rule, labels: Sequence[str], sick: Sequence[str], not_maize: str | None, grid: Sequence[int] = ()
) -> onnx.ModelProto:
    """`grid` is the rows and columns of the conditions' cells, if the network has them."""
    count = len(labels)
    status_of = {None: "diagnosed", "not_maize": "not_maize"}
    statuses = [STATUSES.index(status_of.get(code, "unsure")) for code in REASON_CODES]
    inputs = [f"float[N, {count}] rule_logits", "float[N, 2] rule_quality"]
    outputs = [f"float[N, {count}] probabilities", "int64[N] status", "int64[N] reason_code"]
    constants = [
        *(
            f"float {name} = {{{getattr(rule, name):f}}}"
            for name in ("temperature", "threshold", "min_brightness", "min_structure")
        ),
        *(f"int64 is_{code or 'fine'} = {{{index}}}" for index, code in enumerate(REASON_CODES) if code not in FLAWS),
        f"int64 not_maize_index = {{{labels.index(not_maize) if not_maize else -1}}}",
        "int64 first_column = {0}, int64 second_column = {1}, int64[1] label_axis = {1}",
        f"int64[{len(statuses)}] status_of_reason = {_listed(statuses)}",
    ]
    confidence, flaws, conditions = _ONE_LABEL, "by_flaw = Identity (by_confidence)", ""
    if rule.flaw_limits:
        flaws = _FLAWS
        inputs.append(f"float[N, {len(FLAWS)}] rule_flaws")
        constants.append(f"float[{len(FLAWS)}] flaw_limits = {_listed(rule.flaw_limits)}")
        constants += (f"int64 is_{flaw} = {{{REASON_CODES.index(flaw)}}}" for flaw in FLAWS)
    if grid:
        confidence, conditions = _SEVERAL_LABELS, _CONDITIONS
        inputs += [f"float[N, {count}] rule_presence", f"float[N, {count}, {grid[0] * grid[1]}] rule_presence_cells"]
        outputs += [
            f"float[N, {count}] condition_scores",
            f"int64[N, {count}] conditions",
            f"float[N, {count}, 4] boxes",
        ]
        constants += [
            *(
                f"float condition_{name} = {{{getattr(rule, f'condition_{name}'):f}}}"
                for name in ("slope", "offset", "threshold")
            ),
            f"float[{count}] sick_labels = {_listed(int(label in sick) for label in labels)}",
            f"int64[{count}] label_numbers = {_listed(range(count))}",
            f"float[4, {grid[0] * grid[1]}] cell_edges = {_listed(_cell_edges(*grid).ravel().round(4))}",
            f"float nought = {{0}}, float unity = {{1}}, float box_depth = {{{BOX_DEPTH}}}",
            f"float sure_score = {{{max(SURE_SCORE, rule.condition_threshold):f}}}",
            "float[4] edge_signs = {1, 1, -1, -1}, int64[1] cell_axis = {-1}, int64[1] edge_axis = {2}",
        ]
    return parse_graph(f"""
        rule ({", ".join(inputs)}) => ({", ".join(outputs)})
        <{", ".join(constants)}>
        {{
            calibrated = Div (rule_logits, temperature)
            probabilities = Softmax <axis = 1> (calibrated)
            likeliest = ArgMax <axis = 1, keepdims = 0> (probabilities)
            {confidence}
            photo_brightness = Gather <axis = 1> (rule_quality, first_column)
            photo_structure = Gather <axis = 1> (rule_quality, second_column)

            other_plant = Equal (likeliest, not_maize_index)
            confident = GreaterOrEqual (confidence, threshold)
            featureless = Less (photo_structure, min_structure)
            dark = Less (photo_brightness, min_brightness)

            by_label = Where (other_plant, is_not_maize, is_fine)
            by_confidence = Where (confident, by_label, is_low_confidence)
            {flaws}
            by_structure = Where (featureless, is_no_detail, by_flaw)
            reason_code = Where (dark, is_too_dark, by_structure)
            status = Gather (status_of_reason, reason_code)
            {conditions}
        }}""")


_ONE_LABEL = "confidence = ReduceMax <keepdims = 0> (probabilities, label_axis)"

# Two conditions that each stand on their own evidence share the probability between them. That is not doubt.
_SEVERAL_LABELS = """
    sloped = Mul (rule_presence, condition_slope)
    shifted = Add (sloped, condition_offset)
    any_scores = Sigmoid (shifted)
    condition_scores = Mul (any_scores, sick_labels)
    stands_alone = GreaterOrEqual (condition_scores, condition_threshold)
    surely_there = GreaterOrEqual (condition_scores, sure_score)
    standing_shares = Where (surely_there, probabilities, nought)
    standing_share = ReduceSum <keepdims = 0> (standing_shares, label_axis)
    likeliest_share = ReduceMax <keepdims = 0> (probabilities, label_axis)
    confidence = Max (likeliest_share, standing_share)"""

_FLAWS = """
    flawed = Greater (rule_flaws, flaw_limits)
    out_of_focus = Gather <axis = 1> (flawed, first_column)
    distant = Gather <axis = 1> (flawed, second_column)
    by_focus = Where (out_of_focus, is_blurred, by_confidence)
    by_flaw = Where (distant, is_too_far, by_focus)"""

_CONDITIONS = """
    likeliest_column = Unsqueeze (likeliest, label_axis)
    is_main = Equal (likeliest_column, label_numbers)
    main_sickness = Gather (sick_labels, likeliest_column)
    reason_column = Unsqueeze (reason_code, label_axis)
    is_diagnosed = Equal (reason_column, is_fine)
    is_sick = Greater (main_sickness, nought)
    diagnosed_sick = And (is_diagnosed, is_sick)
    is_found = Or (is_main, stands_alone)
    is_reported = And (is_found, diagnosed_sick)
    conditions = Cast <to = 7> (is_reported)

    cell_rows = Unsqueeze (rule_presence_cells, edge_axis)
    strongest_cell = ReduceMax (cell_rows, cell_axis)
    box_floor = Sub (strongest_cell, box_depth)
    in_box = GreaterOrEqual (cell_rows, box_floor)
    boxed_edges = Where (in_box, cell_edges, unity)
    outer_edges = ReduceMin <keepdims = 0> (boxed_edges, cell_axis)
    boxes = Mul (outer_edges, edge_signs)"""


def _cell_edges(rows: int, columns: int) -> NDArray[np.float64]:
    """Left, top, right and bottom of each cell. The last two are negated, so that one minimum finds all four."""
    row, column = np.indices((rows, columns)).reshape(2, -1)
    return np.stack([column / columns, row / rows, -(column + 1) / columns, -(row + 1) / rows])


def _listed(values: Iterable[float]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"
