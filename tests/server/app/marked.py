"""A stand-in that reads its answer from the shade of a photo's background, so that one model can play a whole field."""

import numpy as np
import stand_ins
from helpers import encoded
from PIL import ImageDraw
from server.phone import file_of
from stand_ins import BOX, LABELS, REASON_CODES

from maizescan.diagnosis.model_file import INFO_KEY, STATUSES

SHADE_STEP = 16

# The likeliest labels, the reason for no diagnosis, and the conditions' scores.
ANSWERS = {
    "healthy": ({"healthy": 0.955}, None, {}),
    "rust": ({"rust": 0.828}, None, {"rust": 0.99}),
    "gray_leaf_spot": ({"gray_leaf_spot": 0.9}, None, {"gray_leaf_spot": 0.99}),
    "faint_rust": ({"rust": 0.828}, None, {"rust": 0.39}),
    "two": ({"rust": 0.6}, None, {"rust": 0.9, "northern_leaf_blight": 0.95}),
    "maize_streak": ({"maize_streak": 0.9}, None, {"maize_streak": 0.99}),
    "doubt": ({"rust": 0.45, "gray_leaf_spot": 0.35}, "low_confidence", {}),
    "not_maize": ({"not_maize": 0.9}, "not_maize", {}),
    **{reason: ({"rust": 0.9}, reason, {}) for reason in ("too_dark", "no_detail", "blurred", "too_far")},
}


def picture(answer, lesion_share=None, size=(192, 128)):
    """A `spotted_leaf` that gets that answer."""
    if lesion_share is None:
        lesion_share = 0 if answer == "healthy" else 0.25
    image = stand_ins.spotted_leaf(lesion_share, size)
    shade = SHADE_STEP * list(ANSWERS).index(answer) + SHADE_STEP // 2
    ImageDraw.Draw(image).rectangle((size[0] // 2, 0, *size), (shade, shade, shade + 24))  # Bluish, so it is no leaf.
    return image


def photo(answer, lesion_share=None):
    return file_of(encoded(picture(answer, lesion_share), "PNG"), f"{answer}.png")


def classifier_file(path, side=32):
    answers = [_outputs(*answer) for answer in ANSWERS.values()]
    tables = {name: np.array([outputs[name] for outputs in answers]) for name in answers[0]}
    declared, steps = [], []
    for name, table in tables.items():
        kind = "float" if table.dtype.kind == "f" else "int64"
        declared.append(f"{kind}[{', '.join(['N', *map(str, table.shape[1:])])}] {name}")
        values = ", ".join(map(str, table.flat))
        steps.append(f"all_{name} = Constant <value = {kind}{list(table.shape)} {{{values}}}> ()")
        steps.append(f"{name} = Gather (all_{name}, row)")
    graph = f"""
        classifier (uint8[N, {side}, {side}, 3] photos) => ({", ".join(declared)})
        <int64 green = {{{3 * (side - 1) + 1}}}, float step = {{{SHADE_STEP}}}, float last = {{{len(ANSWERS) - 1}}}>
        {{
            colours = Cast <to = 1> (photos)
            flat = Flatten (colours)
            shade = Gather <axis = 1> (flat, green)
            steps = Div (shade, step)
            known = Min (steps, last)
            row = Cast <to = 7> (known)
            {" ".join(steps)}
        }}"""
    return stand_ins.saved_graph(graph, {INFO_KEY: stand_ins.model_info(LABELS, "marked", side).to_json()}, path)


def _outputs(likeliest, reason, conditions):
    rest = (1 - sum(likeliest.values())) / (len(LABELS) - len(likeliest))
    return {
        "probabilities": [likeliest.get(label, rest) for label in LABELS],
        "status": STATUSES.index({None: "diagnosed", "not_maize": "not_maize"}.get(reason, "unsure")),
        "reason_code": REASON_CODES.index(reason),
        "condition_scores": [conditions.get(label, 0.0) for label in LABELS],
        "conditions": [int(label in conditions) for label in LABELS],
        "boxes": [BOX] * len(LABELS),
        "evidence": [np.eye(3)] * len(LABELS),
    }
