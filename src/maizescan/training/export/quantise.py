"""Make the network small: int8 compute, or float16 weights that compute in float32."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization.shape_inference import quant_pre_process

from maizescan.photos.decode import Pixels
from maizescan.training.export.graphs import PLANES

SMALLEST_SHRUNK = 256  # values; below this the Cast costs more bytes than it saves
WIDENED = "four_channel_images"
# ONNX Runtime computes these in float. Converting to and fro for each would be slower than not quantising.
FLOAT_ONLY = {"HardSwish", "HardSigmoid", "Sigmoid", "Erf", "Gelu", "Softmax", "LayerNormalization"}


def with_float16_weights(network: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX Runtime folds the casts when it loads the file, so this runs exactly as fast as float32."""
    small = onnx.ModelProto()
    small.CopyFrom(network)
    for tensor in small.graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype != np.float32 or values.ndim < 2 or values.size < SMALLEST_SHRUNK:
            continue
        if np.abs(values).max() < np.finfo(np.float16).max:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            small.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT))
    return small


class _Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: Iterable[Pixels]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> dict[str, Pixels] | None:
        batch = next(self._batches, None)
        return None if batch is None else {PLANES: batch}


def gains_from_int8(network: onnx.ModelProto) -> bool:
    return FLOAT_ONLY.isdisjoint(node.op_type for node in network.graph.node)


def with_int8_compute(network: onnx.ModelProto, planes: Iterable[Pixels]) -> onnx.ModelProto:
    """Static, per channel, uint8 activations. The head stays in float: it is small and decides the answer."""
    network = _with_four_channels(network)
    logging.disable(logging.WARNING)  # The quantiser logs advice to the root logger.
    try:
        with tempfile.TemporaryDirectory() as folder:
            plain, prepared, quantised = (Path(folder, f"{name}.onnx") for name in ("plain", "prepared", "quantised"))
            onnx.save(network, plain)
            quant_pre_process(plain, prepared, skip_symbolic_shape=True)
            quantization.quantize_static(
                prepared,
                quantised,
                _Reader(planes),
                op_types_to_quantize=["Conv", "Relu", "Clip", "Add", "Concat", "MaxPool", "AveragePool"],
                per_channel=True,
                reduce_range=True,  # Weights in 7 bits: with 8, AVX2 without VNNI saturates.
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
                extra_options={"CalibMovingAverage": True},
            )
            model = onnx.load(quantised)
    finally:
        logging.disable(logging.NOTSET)
    return with_float16_weights(model)


def _with_four_channels(network: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX Runtime's fast int8 convolution needs its channels in fours, so blue is repeated, with no weight."""
    wide = onnx.ModelProto()
    wide.CopyFrom(network)
    graph = wide.graph
    graph.ClearField("value_info")  # It has the weights' old shape.
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    place, first = next(((n, node) for n, node in enumerate(graph.node) if node.op_type == "Conv"), (0, None))
    if first and (weights := tensors[first.input[1]]).dims[1] == 3:
        padded = np.pad(numpy_helper.to_array(weights), [(0, 0), (0, 1), (0, 0), (0, 0)])
        weights.CopyFrom(numpy_helper.from_array(padded, weights.name))
        images, first.input[0] = first.input[0], WIDENED
        graph.initializer.append(numpy_helper.from_array(np.array([0, 1, 2, 2]), "four_channels"))
        graph.node.insert(place, helper.make_node("Gather", [images, "four_channels"], [WIDENED], axis=1))
    return wide
