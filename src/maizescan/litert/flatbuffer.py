"""Write LiteRT graphs as Python expressions."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from ai_edge_litert.tools.flatbuffer_utils import convert_object_to_bytearray
from numpy.typing import NDArray

Tensor = Any  # a schema.TensorT, or a constant
FAR = 2**30


class Graph:
    """`graph.ADD(x, 1.0)` adds an operator and gives its output, which has its first input's type unless told."""

    def __init__(self, name: str, example: NDArray[Any], shape: list[int], *, int8: bool) -> None:
        """The first three describe the one input. In `shape`, -1 is a length that may vary."""
        self._graph = schema.SubGraphT(tensors=[], operators=[], name="main")
        self._model = schema.ModelT(3, [], [self._graph], "maizescan", [schema.BufferT()])
        self._feed, self._int8 = {name: example}, int8
        self.input = self._tensor(type_of(example), example.shape)
        self.input.shapeSignature = shape

    def __getattr__(self, operator: str) -> Callable[..., Tensor]:
        def add(*inputs: Tensor, options: Any = None, type: int | None = None) -> Tensor:
            tensors = [each if isinstance(each, schema.TensorT) else self._constant(each) for each in inputs]
            output = self._tensor(tensors[0].type if type is None else type)
            kind = getattr(schema.BuiltinOptions, options.__class__.__name__.removesuffix("T"), 0)
            wiring = [int(each.name) for each in tensors], [int(output.name)]
            self._graph.operators.append(schema.OperatorT(self._code(operator), *wiring, kind, options))
            return output

        return add

    def kernel(self, weights: NDArray[np.float32]) -> Tensor:
        """A convolution's weights. In 8 bits, each output channel has a scale, and they are widened on loading."""
        if not self._int8:
            return weights
        scales = np.abs(weights).max((1, 2, 3), keepdims=True).clip(1e-20) / 127
        rounded = self._constant((weights / scales).round().astype(np.int8))
        rounded.quantization = schema.QuantizationParametersT(scale=scales.ravel(), zeroPoint=[0] * len(scales))
        return self.DEQUANTIZE(rounded, type=type_of(weights))

    def contents(self, outputs: Mapping[str, Tensor]) -> bytes:
        inputs: dict[str, Tensor] = dict.fromkeys(self._feed, self.input)
        ends = [[schema.TensorMapT(name, int(each.name)) for name, each in end.items()] for end in (inputs, outputs)]
        self._graph.inputs, self._graph.outputs = ([each.tensorIndex for each in end] for end in ends)
        self._model.signatureDefs = [schema.SignatureDefT(*ends, "serving_default")]
        for name, tensor in (*inputs.items(), *outputs.items()):
            tensor.name = name
        # LiteRT's fast kernels take only tensors whose shapes are in the file. One run with the plain ones finds those.
        plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        draft = Interpreter(model_content=self._serialised(), experimental_op_resolver_type=plain)
        draft.get_signature_runner()(**self._feed)
        for tensor, details in zip(self._graph.tensors, draft.get_tensor_details(), strict=False):
            tensor.shape = details["shape"]
        return self._serialised()

    def _serialised(self) -> bytes:
        return bytes(convert_object_to_bytearray(self._model))

    def _code(self, operator: str) -> int:
        code, known = getattr(schema.BuiltinOperator, operator), self._model.operatorCodes
        if all(each.builtinCode != code for each in known):
            known.append(schema.OperatorCodeT(min(code, 127), builtinCode=code))  # The first field is one byte.
        return [each.builtinCode for each in known].index(code)

    def _tensor(self, type: int, shape: tuple[int, ...] = (), buffer: int = 0) -> Tensor:
        """Its name is its number."""
        self._graph.tensors.append(schema.TensorT(list(shape), type, buffer, name=str(len(self._graph.tensors))))
        return self._graph.tensors[-1]

    def _constant(self, value: Any) -> Tensor:
        array = _narrowed(value)
        self._model.buffers.append(schema.BufferT(np.frombuffer(array.tobytes(), np.uint8)))
        return self._tensor(type_of(array), array.shape, len(self._model.buffers) - 1)


def type_of(value: Any) -> int:
    return int(getattr(schema.TensorType, _narrowed(value).dtype.name.upper()))


def _narrowed(value: Any) -> Any:
    """Phones compute in 32 bits. The only larger numbers are those that mean `to the end` in a slice."""
    array = np.asarray(value)
    if array.dtype == np.int64:
        return array.clip(-FAR, FAR).astype(np.int32)
    return array.astype(np.float32) if array.dtype.kind == "f" else array
