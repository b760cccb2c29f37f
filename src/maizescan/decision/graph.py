"""Write ONNX graphs as Python expressions, and join them into a model file."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from maizescan import __version__
from maizescan.diagnosis.model_file import INFO_KEY, SEEN_KEY, FileInfo

OPSET = 18
IR_VERSION = 8

Tensors = Mapping[str, tuple[type, Sequence[int | str]]]  # by name: the NumPy type, and the shape


class Graph:
    """`graph.Add("x", 1.0)` adds a node and gives its output's name. What is not a name becomes a constant."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.node: list[onnx.NodeProto] = []
        self.initializer: list[onnx.TensorProto] = []

    def __getattr__(self, operator: str) -> Callable[..., str]:
        def add(*inputs: Any, named: str = "", **attributes: Any) -> str:
            name = f"{self.prefix}{len(self.node)}"
            names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
            self.node.append(helper.make_node(operator, names, [named or name], name, **attributes))
            return named or name

        return add

    def cast(self, tensor: str, kind: type, named: str = "") -> str:
        return self.Cast(tensor, to=_onnx_type(kind), named=named)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        name = f"{self.prefix}c{len(self.initializer)}"
        self.initializer.append(numpy_helper.from_array(array.astype("f") if array.dtype.kind == "f" else array, name))
        return name


def _onnx_type(kind: type) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(kind))


def joined(inputs: Tensors, parts: Sequence[Graph | onnx.GraphProto], outputs: Tensors) -> onnx.ModelProto:
    """Each part reads what the earlier ones have named."""

    def declared(tensors: Tensors) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(name, _onnx_type(kind), shape) for name, (kind, shape) in tensors.items()]

    nodes = [node for part in parts for node in part.node]
    constants = [tensor for part in parts for tensor in part.initializer]
    graph = helper.make_graph(nodes, "maizescan", declared(inputs), declared(outputs), constants)
    return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)])


def described(model: onnx.ModelProto, info: FileInfo, seen: Iterable[str], more: Mapping[str, str] = {}) -> bytes:
    """The file's contents. Its version is a hash of the graph and the weights."""
    info = replace(info, version=hashlib.sha256(model.graph.SerializeToString()).hexdigest()[:8])
    model.producer_name, model.producer_version = "maizescan", __version__
    helper.set_model_props(model, {INFO_KEY: info.to_json(), SEEN_KEY: " ".join(sorted(seen)), **more})
    contents: bytes = model.SerializeToString()
    return contents
