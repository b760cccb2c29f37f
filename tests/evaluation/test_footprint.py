import numpy as np
from onnx import numpy_helper, parser

from maizescan.evaluation.footprint import count_work


def test_a_dense_layer_on_flattened_cells_is_counted():
    """Export writes it as an Einsum, and it holds most of ML-CNN's weights."""
    model = parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 18]>
        dense (float[1, 3, 4] cells) => (float[1, 5, 4] scores) <int64[3] shape = {5, 3, 4}> {
            by_cell = Reshape(weight, shape)
            scores = Einsum<equation = "ncp,fcp->nfp">(cells, by_cell)
        }""")
    model.graph.initializer.append(numpy_helper.from_array(np.ones((5, 12), np.float32), "weight"))
    assert count_work(model, {"cells": np.ones((1, 3, 4), np.float32)}) == (60, 60)
