"""The first half of the graph: uint8 photos to logits, evidence and measures of quality."""

import onnx
from onnx import compose
from torch import Tensor, nn

from maizescan.diagnosis.model_file import EVIDENCE_OUTPUT, INPUT
from maizescan.training.export.graphs import IMAGES, parse_graph, traced
from maizescan.training.network import Classifier, strongest


class _Outputs(nn.Module):
    def __init__(self, classifier: Classifier) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        classifier, head = self.classifier, self.classifier.head
        features = classifier.features(images)
        pooled = head.pool(features)
        outputs = [head(pooled), head.evidence(features)]
        if classifier.flaws:
            outputs.append(classifier.flaws(pooled))
        if classifier.conditions:
            cells = classifier.condition_cells(features)
            outputs += [strongest(cells), cells]
        return tuple(outputs)


def network_graph(classifier: Classifier) -> onnx.ModelProto:
    """From normalised float images."""
    design = classifier.design
    names = ["logits", EVIDENCE_OUTPUT, *["flaws"] * design.flaws, *["presence", "presence_cells"] * design.conditions]
    return traced(_Outputs(classifier), design.size, names)


def with_photo_input(network: onnx.ModelProto, classifier: Classifier) -> onnx.ModelProto:
    """Put normalisation and the measures of photo quality in front.

    Normalising is a `DequantizeLinear`, which ONNX Runtime folds into an int8 first convolution.
    `quality` is the brightest of 7 x 7 blocks, and how much more the blocks differ than noise would make them.
    """
    size = classifier.design.size
    block = max(4, size // 28)  # samples along a block's side
    stride = max(1, size // (7 * block))
    front = parse_graph(f"""
        front (uint8[N, {size}, {size}, 3] {INPUT}) => (float[N, 3, {size}, {size}] normalised, float[N, 2] quality)
        <float pixel_scale = {{{1 / classifier.backbone.pixel_spread}}},
         uint8 pixel_mean = {{{classifier.backbone.pixel_mean}}},
         int64[2] corner = {{0, 0}}, int64[2] far_corner = {{{size}, {size}}}, int64[2] photo_axes = {{1, 2}},
         int64[2] strides = {{{stride}, {stride}}}, int64[2] grid_axes = {{2, 3}}, int64[1] colour_axis = {{1}},
         float noise_share = {{{2 / block**2}}}>
        {{
            planes = Transpose <perm = [0, 3, 1, 2]> ({INPUT})
            normalised = DequantizeLinear (planes, pixel_scale, pixel_mean)

            sparse = Slice ({INPUT}, corner, far_corner, photo_axes, strides)
            sparse_planes = Transpose <perm = [0, 3, 1, 2]> (sparse)
            levels = Cast <to = 1> (sparse_planes)
            blocks = AveragePool <kernel_shape = [{block}, {block}], strides = [{block}, {block}]> (levels)
            brightest = ReduceMax <keepdims = 0> (blocks, grid_axes)
            mean_level = ReduceMean (blocks, grid_axes)
            level_gaps = Sub (levels, mean_level)
            level_squares = Mul (level_gaps, level_gaps)
            level_variance = ReduceMean <keepdims = 0> (level_squares, grid_axes)
            block_gaps = Sub (blocks, mean_level)
            block_squares = Mul (block_gaps, block_gaps)
            block_variance = ReduceMean <keepdims = 0> (block_squares, grid_axes)
            noise_variance = Mul (level_variance, noise_share)
            true_variance = Sub (block_variance, noise_variance)
            brightness = ReduceMax (brightest, colour_axis)
            structure = ReduceMean (true_variance, colour_axis)
            quality = Concat <axis = 1> (brightness, structure)
        }}""")
    return compose.merge_models(front, network, [("normalised", IMAGES)], name="scorer")
