"""Each ONNX operator that a model file may hold, in LiteRT's operators."""

from functools import reduce
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from maizescan.errors import MaizescanError
from maizescan.litert.flatbuffer import FAR, Graph, Tensor, type_of

ELEMENTWISE = {
    **{name: name.upper() for name in ("Add", "Sub", "Mul", "Div", "Neg", "Sqrt", "Relu", "Equal", "Less", "Greater")},
    **{"Max": "MAXIMUM", "Min": "MINIMUM", "Mod": "FLOOR_MOD", "Sigmoid": "LOGISTIC", "HardSwish": "HARD_SWISH"},
    **{"And": "LOGICAL_AND", "Or": "LOGICAL_OR", "Not": "LOGICAL_NOT", "Where": "SELECT_V2", "Cast": "CAST"},
    **{"LessOrEqual": "LESS_EQUAL", "GreaterOrEqual": "GREATER_EQUAL"},
}
REDUCTIONS = {"ReduceSum": "SUM", "ReduceMean": "MEAN", "ReduceMax": "REDUCE_MAX", "ReduceMin": "REDUCE_MIN"}
TO_LAST, TO_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]  # of the channels


def translated(g: Graph, kind: str, inputs: list[Tensor], a: dict[str, Any], seen: list[Any], axes: Any) -> Tensor:
    """`a` is the attributes, `seen` an example of each input, and `axes` the place of each ONNX axis in the first."""
    (x, *rest), shape = inputs, seen[0].shape

    def shape_of(tensor: Tensor) -> Tensor:
        return g.SHAPE(tensor, options=schema.ShapeOptionsT(type_of(0)), type=type_of(0))

    match kind:
        case _ if kind in ELEMENTWISE:
            return getattr(g, ELEMENTWISE[kind])(*inputs)
        case _ if kind in REDUCTIONS:
            over = axes[rest[0]] if rest else axes
            return getattr(g, REDUCTIONS[kind])(x, over, options=schema.ReducerOptionsT(a.get("keepdims", 1)))
        case "ReduceLogSumExp":
            most = g.REDUCE_MAX(x, *rest, options=schema.ReducerOptionsT(True))
            total = g.ADD(g.LOG(g.SUM(g.EXP(g.SUB(x, most)), *rest, options=schema.ReducerOptionsT(True))), most)
            return g.SUM(total, *rest, options=schema.ReducerOptionsT(a.get("keepdims", 1)))
        case "AveragePool" if a.get("ceil_mode"):  # The mean is of the part of the window that is inside.
            return g.DIV(*(_windowed(g, kind, each, rest, a) for each in (x, g.ADD(g.MUL(x, 0.0), 1.0))))
        case "Conv" | "MaxPool" | "AveragePool":
            return _windowed(g, kind, x, rest, a)
        case "BatchNormalization":
            scale = rest[0] / np.sqrt(rest[3] + a.get("epsilon", 1e-5))
            return g.ADD(g.MUL(x, scale), rest[1] - rest[2] * scale)
        case "HardSigmoid":
            return g.MINIMUM(g.RELU(g.ADD(g.MUL(x, a["alpha"]), a["beta"])), 1.0)
        case "Clip":
            return g.MINIMUM(g.MAXIMUM(x, rest[0]), rest[1]) if rest[1:] else g.MAXIMUM(x, rest[0])
        case "QuantizeLinear":  # An int8 network is rounded as in ONNX, and computes in float between.
            return g.QUANTIZE(x)
        case "DequantizeLinear":
            x.quantization = schema.QuantizationParametersT(scale=[rest[0]], zeroPoint=rest[1:] or [0])
            return g.DEQUANTIZE(x)
        case "Erf":  # LiteRT has none. This is within 0.0004 of it.
            return g.TANH(g.MUL(x, g.ADD(g.MUL(g.MUL(x, x), 0.100909), 1.128379)))
        case "LayerNormalization":
            over, keeping = np.arange(len(shape))[a.get("axis", -1) :], schema.ReducerOptionsT(True)
            centred = g.SUB(x, g.MEAN(x, over, options=keeping))
            variance = g.ADD(g.MEAN(g.MUL(centred, centred), over, options=keeping), a.get("epsilon", 1e-5))
            return reduce(g.ADD, rest[1:], g.MUL(g.MUL(centred, g.RSQRT(variance)), rest[0]))
        case "Reciprocal":
            return g.DIV(1.0, x)
        case "Resize":
            size = g.MUL(g.GATHER(shape_of(x), [1, 2]), rest[0][2:].astype(int))
            if a["mode"] == b"nearest":
                return g.RESIZE_NEAREST_NEIGHBOR(x, size)
            return g.RESIZE_BILINEAR(x, size, options=schema.ResizeBilinearOptionsT(halfPixelCenters=True))
        case "DepthToSpace":
            order = np.arange(shape[1]).reshape(-1, a["blocksize"] ** 2).T.ravel()
            by_place = g.GATHER(x, order, options=schema.GatherOptionsT(3))
            return g.DEPTH_TO_SPACE(by_place, options=schema.DepthToSpaceOptionsT(a["blocksize"]))
        case "MatMul" if seen[1].ndim == 1:
            return g.SUM(g.MUL(*inputs), [-1], options=schema.ReducerOptionsT())
        case "Einsum" if a["equation"] == b"ncp,fcp->nfp":
            return g.TRANSPOSE(g.BATCH_MATMUL(rest[0].transpose(2, 0, 1), g.TRANSPOSE(x, [2, 1, 0])), [2, 1, 0])
        case "MatMul" | "Gemm":
            product = g.BATCH_MATMUL(x, rest[0], options=schema.BatchMatMulOptionsT(adjY=a.get("transB", 0)))
            return reduce(g.ADD, rest[1:], product)
        case "Softmax":
            return g.SOFTMAX(x, options=schema.SoftmaxOptionsT(1.0))
        case "ArgMax":
            index = g.ARG_MAX(x, a["axis"], options=schema.ArgMaxOptionsT(type_of(0)), type=type_of(0))
            return g.EXPAND_DIMS(index, a["axis"]) if a.get("keepdims", 1) else index
        case "Shape":
            return g.GATHER(shape_of(x), axes[a.get("start") : a.get("end")])
        case "Reshape":  # A 0 stands for the number of photos.
            return g.RESHAPE(x, g.ADD(rest[0], (seen[1] == 0).astype(int)) if 0 in seen[1] else rest[0])
        case "Flatten":
            return g.RESHAPE(x, [shape[0], -1] if a.get("axis", 1) == 1 else [-1, np.prod(shape[a["axis"] :])])
        case "Squeeze":
            return g.SQUEEZE(x, options=schema.SqueezeOptionsT(rest[0].tolist() if rest else None))
        case "Unsqueeze":
            return reduce(g.EXPAND_DIMS, rest[0], x)
        case "Expand":
            return g.ADD(x, g.FILL(*rest, seen[0].dtype.type(0), type=type_of(seen[0])))
        case "Slice":
            bounds = np.repeat([[0], [FAR], [1]], len(shape), axis=1)
            bounds[:, rest[2]] = rest[0], rest[1], rest[3] if rest[3:] else np.ones_like(rest[0])
            return g.STRIDED_SLICE(x, *bounds, options=schema.StridedSliceOptionsT())
        case "Transpose":
            return g.TRANSPOSE(x, a["perm"])
        case "Gather":
            return g.GATHER(x, *rest, options=schema.GatherOptionsT(a.get("axis", 0)))
        case "Concat":
            return g.CONCATENATION(*inputs, options=schema.ConcatenationOptionsT(axes[a["axis"]]))
        case "Range":
            return g.RANGE(*inputs)
    raise MaizescanError(f"The LiteRT export has no {kind}, which this network uses. Choose another backbone.")


def _windowed(g: Graph, kind: str, x: Tensor, weights: list[Any], a: dict[str, Any]) -> Tensor:
    strides, pads = np.array(a.get("strides", [1, 1])), np.reshape(a.get("pads", [0] * 4), (2, 2))
    pads[1] += a.get("ceil_mode", 0) * (strides - 1)
    if pads.any():  # LiteRT's own padding is lopsided.
        padding = np.pad(pads.T, [(1, 1), (0, 0)])
        x = g.PADV2(x, padding, -1e30) if kind == "MaxPool" else g.PAD(x, padding)
    steps = schema.Padding.VALID, *strides[::-1]
    if kind != "Conv":
        pool = g.MAX_POOL_2D if kind == "MaxPool" else g.AVERAGE_POOL_2D
        return pool(x, options=schema.Pool2DOptionsT(*steps, *a["kernel_shape"][::-1]))
    kernel, bias = weights[0], weights[1] if weights[1:] else np.zeros(len(weights[0]))
    dilations = dict(zip(("dilationHFactor", "dilationWFactor"), a.get("dilations", [1, 1]), strict=True))
    if a.get("group", 1) == len(kernel) and kernel.shape[1] == 1:
        options = schema.DepthwiseConv2DOptionsT(*steps, 1, **dilations)
        return g.DEPTHWISE_CONV_2D(x, kernel.transpose(1, 2, 3, 0), bias, options=options)
    return g.CONV_2D(x, g.kernel(kernel.transpose(TO_LAST)), bias, options=schema.Conv2DOptionsT(*steps, **dilations))
