"""Format 2 stand-ins whose answers depend on the size at which they are shown a photo."""

import json

import numpy as np
import onnx
import stand_ins
from PIL import Image, ImageDraw

from maizescan import Model
from maizescan.decision.calibrate import Rule
from maizescan.decision.encoder import photo_input
from maizescan.decision.graph import Graph, described, joined
from maizescan.decision.head import Head
from maizescan.decision.tail import REASON_CODES, tail
from maizescan.decision.task import Labels
from maizescan.diagnosis.model_file import INFO_KEY, INPUT, ModelInfo
from maizescan.photos.sizes import sizes_around

LABELS = Labels(["healthy", "rust"], "healthy", None)
FIRST, SECOND = sizes_around(48), sizes_around(192)


def speckled_leaf(size, *specks):
    """Each speck is a square: its left, its top and its side."""
    image = Image.new("RGB", size, stand_ins.GREEN)
    for left, top, side in specks:
        ImageDraw.Draw(image).rectangle((left, top, left + side - 1, top + side - 1), stand_ins.BROWN)
    return image


def speck_finder(folder):
    """Behind the real tail, a leaf has rust if any pixel is brown. The gate is as a trained severity file's."""
    g = Graph("encoder/")
    g.MatMul(g.cast(INPUT, np.float32), [[1 / 120], [-1 / 120], [0.0]], named="cells")  # From -1, green, to 2/3.
    g.ReduceMax("cells", [1, 2], keepdims=0, named="features")
    g.Add(g.Mul("features", [0.0, 0.0]), 100.0, named="quality")
    g.Less(g.ReduceProd(g.Shape(INPUT, start=1, end=3), keepdims=0), 2 * 48 * 48, named="first_look")
    weights = np.array([[0, 4.0], [0, 0]])
    graph, outputs = tail(Head(weights, weights), Rule(), LABELS, looks_twice=True)
    info = ModelInfo(
        **{"name": "specks", "version": "", "provenance": {}, "sizes": FIRST, "second_look_sizes": SECOND},
        **{"labels": LABELS.names, "healthy_label": "healthy", "not_maize_label": None, "reason_codes": REASON_CODES},
    )
    (folder / "specks.onnx").write_bytes(described(joined(photo_input(FIRST), [g, graph], outputs), info, []))

    path = stand_ins.severity_file(folder / "any-size.onnx", least_sick_percent=0.05, most_healthy_percent=3)
    severity = onnx.load(path)
    for tensor in (severity.graph.input[0], severity.graph.output[0]):
        _, height, width, *_ = tensor.type.tensor_type.shape.dim
        height.dim_param, width.dim_param = "height", "width"
    (properties,) = (entry for entry in severity.metadata_props if entry.key == INFO_KEY)
    properties.value = json.dumps(json.loads(properties.value) | {"sizes": sizes_around(128)})
    onnx.save(severity, path)
    return Model(folder / "specks.onnx", severity_model=path)
