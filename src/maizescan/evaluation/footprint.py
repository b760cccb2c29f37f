"""What a model file costs: parameters, multiply-adds, bytes, time and memory. Any ONNX image model will do."""

import math
import statistics
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import psutil
from numpy.typing import NDArray
from onnx import helper

from maizescan.diagnosis.bundled import file_at
from maizescan.diagnosis.model_file import INFO_KEY, new_session, open_file
from maizescan.errors import MaizescanError, first_line
from maizescan.tables.show import print_table

TIMED_SECONDS = 1
FEWEST_RUNS = 10
FREE_SIDE = 224  # for anyone else's model that leaves the photo's size open
_PRODUCTS = ("Conv", "Gemm", "MatMul", "Einsum")
_WEIGHTED = (*_PRODUCTS, "BatchNormalization", "LayerNormalization")
_STORAGE = ("Cast", "DequantizeLinear", "Transpose", "Reshape")

Feed = dict[str, NDArray[Any]]


class Footprint(NamedTuple):
    model: str
    parameters: int
    multiply_adds: int
    file_bytes: int
    latency_ms: float
    memory_bytes: int


def measure(path: Path | None) -> Footprint:
    path = file_at(path, "maize")
    if not path.is_file():
        raise MaizescanError(f"There is no model file at {path}.")
    try:
        model = onnx.load(path)
        (source,) = (each for each in model.graph.input if each.name not in {t.name for t in model.graph.initializer})
        side = open_file(path).input_side if INFO_KEY in {each.key for each in model.metadata_props} else FREE_SIDE
        tensor = source.type.tensor_type
        shape = [dimension.dim_value or (side if axis else 1) for axis, dimension in enumerate(tensor.shape.dim)]
        pixels = np.random.default_rng(0).integers(0, 256, shape)
        feed = {source.name: pixels.astype(helper.tensor_dtype_to_np_dtype(tensor.elem_type))}
        parameters, multiply_adds = count_work(model, feed)
        # In a process of its own, so that one model's memory is not counted for the next.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds, memory = process.submit(_run, path, feed).result()
    except Exception as error:  # Neither ONNX's errors nor ONNX Runtime's share a base class.
        raise MaizescanError(f"{path} is not an ONNX model with one image input: {first_line(error)}") from None
    return Footprint(str(path), parameters, multiply_adds, path.stat().st_size, round(1000 * seconds, 3), memory)


def count_work(model: onnx.ModelProto, feed: Feed) -> tuple[int, int]:
    """Parameters and multiply-adds of the layers that lead to the first output (so not the heat map's)."""
    graph = model.graph
    # Shapes are read from a run: inference loses them wherever the graph computes a size.
    products = [node for node in graph.node if node.op_type in _PRODUCTS]
    names = list({name for node in products for name in (*node.input[:2], node.output[0])})
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in set(names) - {each.name for each in graph.output})
    values = new_session(model.SerializeToString()).run(names, feed)
    shapes = {name: value.shape for name, value in zip(names, values, strict=False)}
    shapes |= {tensor.name: tensor.dims for tensor in graph.initializer}
    stored = {tensor.name: tensor.name for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type in _STORAGE and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]

    needed = {graph.output[0].name}
    weights: set[str] = set()
    multiply_adds = 0
    for node in reversed(graph.node):
        if needed.isdisjoint(node.output):
            continue
        needed.update(node.input)
        if node.op_type in _WEIGHTED:
            weights.update(stored[name] for name in node.input[1:3] if name in stored)
        if node.op_type in _PRODUCTS:
            multiply_adds += math.prod(shapes[node.output[0]]) * math.prod(_summed_over(node, shapes))
    return sum(math.prod(shapes[name]) for name in weights), multiply_adds


def _summed_over(node: onnx.NodeProto, shapes: Mapping[str, Sequence[int]]) -> Sequence[int]:
    """The lengths of the axes along which a product adds up each of its outputs."""
    if node.op_type == "Conv":
        return shapes[node.input[1]][1:]
    first = shapes[node.input[0]]
    if node.op_type != "Einsum":
        return first[-1:]
    inputs, _, output = helper.get_node_attr_value(node, "equation").decode().replace(" ", "").partition("->")
    axes = zip(reversed(inputs.split(",")[0]), reversed(first), strict=False)
    return [length for letter, length in axes if letter not in output]


def _run(path: Path, feed: Feed) -> tuple[float, int]:
    before = psutil.Process().memory_info().rss
    session = new_session(path)
    session.run(None, feed)
    times: list[float] = []
    until = time.perf_counter() + TIMED_SECONDS
    while len(times) < FEWEST_RUNS or time.perf_counter() < until:
        started = time.perf_counter()
        session.run(None, feed)
        times.append(time.perf_counter() - started)
    return statistics.median(times), psutil.Process().memory_info().rss - before


def print_footprints(footprints: Sequence[Footprint]) -> None:
    print_table(
        "",
        ["model", "parameters, M", "multiply-adds, M", "file, MB", "latency, ms", "memory, MB"],
        (
            [
                name,
                f"{parameters / 1e6:.2f}",
                f"{work / 1e6:.0f}",
                f"{size / 1e6:.2f}",
                f"{ms:.2f}",
                f"{memory / 1e6:.0f}",
            ]
            for name, parameters, work, size, ms, memory in footprints
        ),
    )
