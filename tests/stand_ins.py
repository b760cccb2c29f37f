"""Tiny model files that answer by colour, so that a test knows the right answer. They are no models of anything."""

import numpy as np
import onnx
from PIL import Image, ImageDraw

from maizescan.diagnosis.model_file import INFO_KEY, SEEN_KEY, STATUSES, ModelInfo, SeverityInfo

SOIL, GREEN, BROWN = (40, 40, 160), (40, 160, 40), (200, 120, 40)
LABELS = ["healthy", "northern_leaf_blight", "rust", "gray_leaf_spot", "maize_streak", "not_maize"]
REASON_CODES = [None, "low_confidence", "not_maize", "too_dark", "no_detail", "blurred", "too_far"]
BOX = [0.25, 0.25, 0.5, 0.75]


def model_info(labels, name="m", side=32, **fields):
    plain = {"healthy_label": "healthy", "not_maize_label": "not_maize", "reason_codes": REASON_CODES}
    fields = plain | {"sizes": [(side, side)]} | fields
    return ModelInfo(name=name, version="1", provenance={}, labels=labels, **fields)


def spotted_leaf(lesion_share=0.25, size=(192, 128)):
    """The left half is leaf, and that share of it, from the top, is lesion."""
    image = Image.new("RGB", size, SOIL)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, size[0] // 2 - 1, size[1]), GREEN)
    if rows := round(lesion_share * size[1]):
        draw.rectangle((0, 0, size[0] // 2 - 1, rows - 1), BROWN)
    return image


def severity_file(path, *, side=64, unmeasured_labels=("maize_streak", "fall_armyworm"), seen=(), **gate):
    """Leaf is whatever is more green than blue. Lesion is leaf that is more red than green."""
    graph = f"""
        severity (uint8[N, {side}, {side}, 3] photos) =>
            (uint8[N, {side}, {side}] mask, float[N] severity_percent, int64[N] severity_class, int64[N] leaf_found)
        <int64 r = {{0}}, int64 g = {{1}}, int64 b = {{2}}, int64[2] frame = {{1, 2}}, int64[1] last = {{1}},
         float zero = {{0}}, float one = {{1}}, float hundred = {{100}},
         float[11] class_ends = {{0, 3, 6, 12, 25, 50, 75, 88, 94, 97, 99.999}}>
        {{
            colours = Cast <to = 1> (photos)
            red = Gather <axis = 3> (colours, r)
            green = Gather <axis = 3> (colours, g)
            blue = Gather <axis = 3> (colours, b)
            is_leaf = Greater (green, blue)
            is_red = Greater (red, green)
            leaf = Where (is_leaf, one, zero)
            lesion = Where (is_red, leaf, zero)
            levels = Add (leaf, lesion)
            mask = Cast <to = 2> (levels)

            leaf_area = ReduceSum <keepdims = 0> (leaf, frame)
            lesion_area = ReduceSum <keepdims = 0> (lesion, frame)
            divisor = Max (leaf_area, one)
            share = Div (lesion_area, divisor)
            severity_percent = Mul (share, hundred)
            column = Unsqueeze (severity_percent, last)
            is_past = Greater (column, class_ends)
            past = Cast <to = 7> (is_past)
            severity_class = ReduceSum <keepdims = 0> (past, last)
            any_leaf = Greater (leaf_area, zero)
            leaf_found = Cast <to = 7> (any_leaf)
        }}"""
    info = SeverityInfo(
        name="by-colour",
        version="1",
        provenance={},
        sizes=[(side, side)],
        unmeasured_labels=list(unmeasured_labels),
        **gate,
    )
    return saved_graph(graph, {INFO_KEY: info.to_json(), SEEN_KEY: " ".join(seen)}, path)


def classifier_file(path, likeliest="rust", *, reason_code=None, conditions=None, side=32):
    """Gives every photo the same answer. With `conditions`, labels to scores, it has the optional outputs too."""
    status = {None: "diagnosed", "not_maize": "not_maize"}.get(reason_code, "unsure")
    outputs = {
        "probabilities": np.where(np.array(LABELS) == likeliest, 0.9, 0.1 / (len(LABELS) - 1)),
        "status": np.array(STATUSES.index(status)),
        "reason_code": np.array(REASON_CODES.index(reason_code)),
    }
    if conditions is not None:
        outputs |= {
            "condition_scores": np.array([conditions.get(label, 0.99) for label in LABELS]),
            "conditions": np.array([int(label in conditions) for label in LABELS]),
            "boxes": np.array([BOX] * len(LABELS)),
            "evidence": np.array([np.eye(3)] * len(LABELS)),
        }
    types = {
        name: f"{'float' if value.dtype.kind == 'f' else 'int64'}{[1, *value.shape]}" for name, value in outputs.items()
    }
    constants = "\n".join(
        f"{name} = Constant <value = {types[name]} {{{', '.join(map(str, value.flat))}}}> ()"
        for name, value in outputs.items()
    )
    declared = ", ".join(f"{kind} {name}" for name, kind in types.items())
    graph = f"classifier (uint8[N, {side}, {side}, 3] photos) => ({declared}) {{ {constants} }}"
    info = model_info(LABELS, "one-answer", side)
    return saved_graph(graph, {INFO_KEY: info.to_json()}, path)


def saved_graph(graph, properties, path):
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : 18]> {graph}')
    onnx.helper.set_model_props(model, properties)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
    return path
