"""ONNX graphs, from text and from PyTorch."""

import logging
import warnings

import onnx
import torch
from onnx import parser
from torch import nn

OPSET = 18
IR_VERSION = 8
IMAGES = "images"


def parse_graph(text: str) -> onnx.ModelProto:
    return parser.parse_model(f'<ir_version: {IR_VERSION}, opset_import: ["" : {OPSET}]>\n{text}')


def traced(network: nn.Module, size: int, outputs: list[str]) -> onnx.ModelProto:
    """From normalised float images."""
    for chatty in ("torch.onnx", "torch.export", "onnxscript", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            (torch.zeros(2, 3, size, size),),
            input_names=[IMAGES],
            output_names=outputs,
            dynamic_shapes=({0: "N"},),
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
