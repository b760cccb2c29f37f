"""Make the network small: int8 compute, or float16 weights that compute in float32."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization.shape_inference import quant_pre_process

from maizescan.training.export.stages import IMAGES
from maizescan.training.network import Classifier

SMALLEST_SHRUNK = 256  # values; below this the Cast costs more bytes than it saves
WIDENED = "four_channel_images"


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
    def __init__(self, batches: Iterable[NDArray[np.float32]]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        batch = next(self._batches, None)
        return None if batch is None else {IMAGES: batch}


def with_int8_compute(
    network: onnx.ModelProto, classifier: Classifier, images: Iterable[NDArray[np.float32]]
) -> onnx.ModelProto:
    """Static, per channel, uint8 activations. The head stays in float: it is small and decides the answer."""
    as_pixels = {  # The same as the front's, so that ONNX Runtime hands the pixels on untouched.
        "scale": np.array(1 / classifier.backbone.pixel_spread, np.float32),
        "zero_point": np.array(classifier.backbone.pixel_mean, np.uint8),
    }
    network = _with_four_channels(network)
    first_input = WIDENED if any(WIDENED in node.input for node in network.graph.node) else IMAGES
    logging.disable(logging.WARNING)  # The quantiser logs advice to the root logger.
    try:
        with tempfile.TemporaryDirectory() as folder:
            plain, prepared, quantised = (Path(folder, f"{name}.onnx") for name in ("plain", "prepared", "quantised"))
            onnx.save(network, plain)
            quant_pre_process(plain, prepared, skip_symbolic_shape=True)
            quantization.quantize_static(
                prepared,
                quantised,
                _Reader(images),
                op_types_to_quantize=["Conv", "Relu", "Clip", "Add", "Concat", "MaxPool", "AveragePool"],
                per_channel=True,
                reduce_range=True,  # Weights in 7 bits: with 8, AVX2 without VNNI saturates.
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
                extra_options={"TensorQuantOverrides": {first_input: [as_pixels]}, "CalibMovingAverage": True},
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
    firsts = [node for node in graph.node if node.op_type == "Conv" and node.input[0] == IMAGES]
    for node in [node for node in firsts if tensors[node.input[1]].dims[1] == 3]:
        weights = tensors[node.input[1]]
        padded = np.pad(numpy_helper.to_array(weights), [(0, 0), (0, 1), (0, 0), (0, 0)])
        weights.CopyFrom(numpy_helper.from_array(padded, weights.name))
        node.input[0] = WIDENED
    if any(WIDENED in node.input for node in graph.node):
        graph.initializer.append(numpy_helper.from_array(np.array([0, 1, 2, 2]), "four_channels"))
        graph.node.insert(0, helper.make_node("Gather", [IMAGES, "four_channels"], [WIDENED], axis=1))
    return wide
