"""Stages as ONNX graphs."""

import logging
import warnings

import onnx
import torch
from onnx import compose, parser

from maizescan.diagnosis.model_file import INPUT
from maizescan.training.export.stages import IMAGES, PLANES, PixelScale, Stage, Tensors

OPSET = 18
IR_VERSION = 8


def traced(stage: Stage, example: Tensors) -> onnx.ModelProto:
    """`example` holds a batch of two for each input."""
    for chatty in ("torch.onnx", "torch.export", "onnxscript", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with torch.no_grad():
        outputs = list(stage.eval()(example))
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            stage,
            kwargs={"given": example},
            input_names=list(example),
            output_names=outputs,
            dynamic_shapes={"given": {name: {0: "N"} for name in example}},
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    model.ir_version = IR_VERSION
    # The exporter's notes hold stack traces, and so the folders of the computer that trained.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer, *graph.value_info):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model


def network_graph(network: Stage, size: int) -> onnx.ModelProto:
    return traced(network, {IMAGES: torch.zeros(2, 3, size, size)})


def front_graph(front: Stage, scale: PixelScale, size: int) -> onnx.ModelProto:
    """From photos to normalised images, by a `DequantizeLinear`: ONNX Runtime folds that into an int8 convolution."""
    normalising = parser.parse_model(f"""
        <ir_version: {IR_VERSION}, opset_import: ["" : {OPSET}]>
        normalise (uint8[N, 3, {size}, {size}] {PLANES}) => (float[N, 3, {size}, {size}] {IMAGES})
        <float step = {{{1 / scale.pixel_spread}}}, uint8 mean = {{{scale.pixel_mean}}}>
        {{ {IMAGES} = DequantizeLinear ({PLANES}, step, mean) }}""")
    return joined(traced(front, {INPUT: torch.zeros(2, size, size, 3, dtype=torch.uint8)}), normalising, "pixel/")


def joined(first: onnx.ModelProto, second: onnx.ModelProto, prefix: str) -> onnx.ModelProto:
    """`second` reads the outputs of `first` that bear its inputs' names. `prefix` keeps its other names apart."""
    links = [(tensor.name, prefix + tensor.name) for tensor in second.graph.input]
    return compose.merge_models(first, compose.add_prefix(second, prefix, rename_outputs=False), links)
