"""A network as ONNX, with what a model file does before it and after it."""

import logging
import math
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from maizescan.decision.graph import OPSET, Graph, Tensors
from maizescan.diagnosis.model_file import INPUT
from maizescan.training.checkpoint import Network
from maizescan.training.networks.classifier import Classifier
from maizescan.training.networks.segmenter import Segmenter

PLANES = "planes"  # uint8, N x 3 x H x W

LEAST_LEAF = 0.05  # of the frame; a smaller leaf has too few pixels to measure
CLASS_ENDS = (0, 3, 6, 12, 25, 50, 75, 88, 94, 97, 99.9999)  # Horsfall-Barratt: a class is the ends passed
SEVERITY_OUTPUTS: Tensors = {
    "mask": (np.uint8, ["N", "height", "width"]),
    "region_logits": (np.float32, ["N", 2, "height", "width"]),
    "severity_percent": (np.float32, ["N"]),
    "severity_class": (np.int64, ["N"]),
    "leaf_found": (np.int64, ["N"]),
}


class Traceable(nn.Module):
    """From planes to named tensors."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, planes: Tensor) -> dict[str, Tensor]:
        network = self.network
        if isinstance(network, Segmenter):
            return {"region_logits": network.logits(planes)}
        maps = network.feature_maps(network.normalised(planes))
        features, cells = network.head.features_and_cells(maps)
        found = {"features": features, "turned_cells": cells.permute(0, 2, 3, 1)}
        return found | ({"flaws": network.flaws(network.head.pool(maps))} if network.flaws else {})


def traced(network: Network) -> onnx.ModelProto:
    for chatty in ("torch.onnx", "torch.export", "onnxscript", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    width, height = network.sizes[min(2, len(network.sizes) - 1)]  # Not a square, if it need not stay one.
    module, example = Traceable(network).eval(), torch.zeros(2, 3, height, width, dtype=torch.uint8)
    is_fixed = len(network.sizes) == 1 and not network.design.second_look
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            (example,),
            input_names=[PLANES],
            output_names=list(module(example)),
            dynamic_shapes=[dict.fromkeys([0] if is_fixed else [0, 2, 3], torch.export.Dim.DYNAMIC)],
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    # The exporter's notes hold stack traces, and so the folders of the computer that trained.
    for part in (*model.graph.node, *model.graph.initializer):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model


def around_classifier(
    network: onnx.GraphProto, classifier: Classifier, *, turning: bool
) -> list[Graph | onnx.GraphProto]:
    """The encoder. With `turning`, how the camera was held changes no answer."""
    before, after = Graph("before/"), Graph("after/")
    shape = before.Shape(INPUT)
    height, width = (before.Gather(shape, [axis]) for axis in (1, 2))
    # Not one Transpose: ONNX Runtime would move that behind the turns, where they are five times as slow.
    by_channel = before.Transpose(before.Reshape(INPUT, [0, -1, 3]), perm=[0, 2, 1])
    planes = before.Reshape(by_channel, before.Concat([0, 3], height, width, axis=0), named="" if turning else PLANES)
    if turning:
        turns = _turns_to_the_light(before, planes, height, width)
        _turned(before, planes, turns, before.Min(height, width), before.Max(height, width), named=PLANES)
        _turn_back(after, turns, is_tall=after.Greater(height, width))
    else:
        after.Identity("turned_cells", named="cells")
    side = classifier.design.size
    after.Concat(*_brightness_and_structure(after, side), *["flaws"] * bool(classifier.flaws), axis=1, named="quality")
    most_pixels = max(map(math.prod, classifier.sizes))
    after.Squeeze(after.LessOrEqual(after.Mul(height, width), round(1.25 * most_pixels)), named="first_look")
    return [before, network, after]


def around_segmenter(network: Graph | onnx.GraphProto) -> Sequence[Graph | onnx.GraphProto]:
    before, g = Graph("before/"), Graph("after/")
    before.Transpose(INPUT, perm=[0, 3, 1, 2], named=PLANES)
    leaf, marked = (g.cast(g.Greater(g.Gather("region_logits", index, axis=1), 0.0), np.float32) for index in (0, 1))
    lesion = g.Mul(leaf, marked)
    g.cast(g.Add(leaf, lesion), np.uint8, named="mask")
    leaf_area, lesion_area = (g.ReduceSum(region, [1, 2], keepdims=0) for region in (leaf, lesion))
    percent = g.Mul(g.Div(lesion_area, g.Max(leaf_area, 1.0)), 100.0, named="severity_percent")
    passed = g.cast(g.Greater(g.Unsqueeze(percent, [1]), CLASS_ENDS), np.int64)
    g.ReduceSum(passed, [1], keepdims=0, named="severity_class")
    g.cast(g.GreaterOrEqual(g.ReduceMean(leaf, [1, 2], keepdims=0), LEAST_LEAF), np.int64, named="leaf_found")
    return [before, network, g]


def _turns_to_the_light(g: Graph, planes: str, height: str, width: str) -> str:
    """The quarter turns that lay the frame on its long side, with its brighter side at the top."""
    green, leanings = g.cast(g.Gather(planes, 1, axis=1), np.float32), []
    for axis, length in ((2, height), (1, width)):
        count = g.cast(g.Squeeze(length), np.float32)
        ramp = g.Sub(g.Range(0.5, count, 1.0), g.Mul(count, 0.5))
        leanings.append(g.ReduceSum(g.Mul(g.ReduceSum(green, [axis], keepdims=0), ramp), [1]))
    down, right = leanings
    upright, sideways = (g.Where(g.Greater(*pair), -1e30, 0.0) for pair in ((height, width), (width, height)))
    choices = g.Concat(g.Neg(down), right, down, g.Neg(right), axis=1)
    return g.ArgMax(g.Add(choices, g.Concat(upright, sideways, upright, sideways, axis=0)), axis=1, keepdims=0)


def _turned(g: Graph, planes: str, turns: str, height: str, width: str, named: str = "") -> str:
    """Each of N x C x H x W by its own number of quarter turns, anticlockwise, after which all have this size."""
    ways = [planes]
    for _ in range(3):  # Reversing columns would be many times slower in ONNX Runtime than reversing rows.
        way = g.Slice(g.Transpose(ways[-1], perm=[0, 1, 3, 2]), [-1], [-(2**31)], [2], [-1])
        ways.append(g.Reshape(way, g.Shape(way)))  # Or its optimiser cancels two transposes, and reverses columns.
    shape = g.Shape(planes)
    count = g.Gather(shape, 0)
    chosen = g.Gather(
        g.Concat(*(g.Flatten(way) for way in ways), axis=0), g.Add(g.Mul(turns, count), g.Range(0, count, 1))
    )
    return g.Reshape(chosen, g.Concat(g.Gather(shape, [0, 1]), height, width, axis=0), named=named)


def _turn_back(g: Graph, turns: str, is_tall: str) -> None:
    """Only the cells' numbers are turned, and the cells then fetched by number."""
    shape = g.Shape("turned_cells")
    count, rows, columns = (g.Gather(shape, [axis]) for axis in range(3))
    numbers = g.Range(0, g.Squeeze(g.Mul(count, g.Mul(rows, columns))), 1)
    grid = g.Reshape(numbers, g.Concat(count, [1], rows, columns, axis=0))
    size = g.Where(is_tall, columns, rows), g.Where(is_tall, rows, columns)
    upright = g.Squeeze(_turned(g, grid, g.Gather([0, 3, 2, 1], turns), *size), [1])
    g.Gather(g.Flatten("turned_cells", axis=3), upright, named="cells")


def _brightness_and_structure(g: Graph, side: int) -> tuple[str, str]:
    """The brightest of about 49 blocks, and how much more the blocks differ than noise would make them."""
    block = max(4, side // 28)  # samples along a block's side
    stride = max(1, side // (7 * block))
    levels = g.cast(g.Slice(PLANES, [0, 0], [2**31] * 2, [2, 3], [stride] * 2), np.float32)
    blocks = g.AveragePool(levels, kernel_shape=[block] * 2, strides=[block] * 2)
    mean = g.ReduceMean(blocks, [2, 3])
    of_levels, of_blocks = (
        g.ReduceMean(g.Flatten(g.Mul(gaps, gaps)), [1]) for gaps in (g.Sub(each, mean) for each in (levels, blocks))
    )
    return g.ReduceMax(g.Flatten(blocks), [1]), g.Sub(of_blocks, g.Mul(of_levels, 2 / block**2))
