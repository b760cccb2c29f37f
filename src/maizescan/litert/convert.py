"""From an ONNX graph to a LiteRT graph, node by node, for one photo of any size.

The converter libraries either start from PyTorch, which an adapted file has never seen, or need TensorFlow and NumPy 1.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from maizescan.diagnosis.model_file import INPUT, new_session
from maizescan.litert.flatbuffer import Graph, Tensor, type_of
from maizescan.litert.operators import ELEMENTWISE, TO_FIRST, TO_LAST, translated
from maizescan.photos.decode import Pixels

# LiteRT has these only with channels last. Their results stay so through the operators that take either order.
CHANNELS_LAST = {"Conv", "MaxPool", "AveragePool", "BatchNormalization", "Resize", "DepthToSpace"}
ALL_DATA = {*ELEMENTWISE, "Concat"}  # In the others, the inputs after the first are settings.
EITHER_ORDER = {*ALL_DATA, "HardSigmoid", "Clip", "QuantizeLinear", "DequantizeLinear", "ReduceMean"}


def converted(file: Path, photo: Pixels, *, int8: bool) -> bytes:
    """The result takes the size of `photo` until its user resizes the input."""
    model = _folded(file)
    tensors: dict[str, Tensor] = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    examples = tensors | _every_tensor(model, photo)
    lengths = [each.dim_value or -1 for each in model.graph.input[0].type.tensor_type.shape.dim]
    g = Graph(INPUT, photo[None], [1, *lengths[1:]], int8=int8)
    tensors[INPUT] = g.input
    turned: set[str] = set()  # those that have their channels last

    def ordered(name: str, *, last: bool) -> Tensor:
        if isinstance(tensor := tensors[name], np.ndarray):
            return np.array(tensor, ndmin=4).transpose(TO_LAST) if last and tensor.size > 1 else tensor
        return tensor if last == (name in turned) else g.TRANSPOSE(tensor, TO_LAST if last else TO_FIRST)

    for node in model.graph.node:
        kind, names, example = node.op_type, list(filter(None, node.input)), examples[node.output[0]]
        last = kind in CHANNELS_LAST or (kind in EITHER_ORDER and example.ndim == 4 and not turned.isdisjoint(names))
        inputs = [ordered(name, last=last and (place == 0 or kind in ALL_DATA)) for place, name in enumerate(names)]
        attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        axes = np.array(TO_FIRST) if last else np.arange(examples[names[0]].ndim)
        result = tensors[node.output[0]] = translated(g, kind, inputs, attributes, [examples[n] for n in names], axes)
        result.type, result.shape = type_of(example), (example.transpose(TO_LAST) if last else example).shape
        if last:
            turned.add(node.output[0])
    return g.contents({each.name: ordered(each.name, last=False) for each in model.graph.output})


def _folded(file: Path) -> onnx.ModelProto:
    """With its constants worked out, and so its weights as plain float32."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder, "folded.onnx"))
        onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


def _every_tensor(model: onnx.ModelProto, photo: Pixels) -> dict[str, Any]:
    """What each tensor holds for `photo`. That tells its type and its rank."""
    names, feed = [name for node in model.graph.node for name in node.output], {INPUT: photo[None]}
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.ClearField("output")
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return feed | dict(zip(names, new_session(probe.SerializeToString()).run(names, feed), strict=True))
