"""The severity file: from uint8 photos to a mask and its figures, with every decision in the graph."""

from pathlib import Path

import onnx
import torch
from onnx import compose
from torch import Tensor, nn

from maizescan.datasets.masks import load_masked_samples
from maizescan.datasets.sample import in_split
from maizescan.diagnosis import model_file
from maizescan.diagnosis.severity_file import SeverityInfo, SeverityModel
from maizescan.errors import MaizescanError
from maizescan.files import replacing
from maizescan.photos.decode import PhotoError, Pixels, load_square
from maizescan.progress import say
from maizescan.training.export.describe import describe, graph_version, provenance_of
from maizescan.training.export.graphs import IMAGES, parse_graph, traced
from maizescan.training.export.shrink import with_float16_weights
from maizescan.training.run import Run
from maizescan.training.severity.network import Segmenter, restored
from maizescan.training.weights import load_weights

LEAST_LEAF = 0.05  # of the frame; a smaller leaf has too few pixels to measure
CLASS_ENDS = (0, 3, 6, 12, 25, 50, 75, 88, 94, 97, 99.9999)  # Horsfall-Barratt: a class is the ends passed
MOST_DIFFERING = 0.01  # share of pixels that may differ from PyTorch's


class _Logits(nn.Module):
    def __init__(self, segmenter: Segmenter) -> None:
        super().__init__()
        self.segmenter = segmenter

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return self.segmenter.logits(images).unbind(1)


def export_severity(run: Run) -> None:
    """Write `weights.safetensors` and `model.onnx` from the run's best checkpoint."""
    best, recipe, record = load_weights(run.best_checkpoint()), run.read_recipe(), run.read_record()
    segmenter = restored(best.design, best.parts["segmenter"])
    try:
        photo = load_square(in_split(load_masked_samples(run.manifest), "val")[0].path, segmenter.design.size)
    except PhotoError as error:
        raise MaizescanError(f"Export needs the photos that {run.manifest} lists, and one fails: {error}") from None
    provenance, overlap = provenance_of(best, recipe, record), best.notes["history"][-1]["val_accuracy"]
    best.notes = {"network": best.notes["network"], "seen": record["seen"]}
    best.save(run.weights, half=True)

    size = segmenter.design.size
    network = with_float16_weights(traced(_Logits(segmenter), size, ["leaf_logits", "lesion_logits"]))
    model = compose.merge_models(_photo_input(segmenter), network, [("normalised", IMAGES)])
    links = [("leaf_logits", "rule_leaf"), ("lesion_logits", "rule_lesion")]
    model = compose.merge_models(model, measure_graph(size), links)
    name = recipe.export.name or run.folder.resolve().name
    info = SeverityInfo(name, graph_version(model), recipe.data.without_lesions, provenance)
    with replacing(run.model) as draft:
        draft.write_bytes(describe(model, info.to_json(), record["seen"]))
        if (differing := _share_differing(draft, segmenter, photo)) > MOST_DIFFERING:
            raise MaizescanError(f"{differing:.1%} of the exported model's mask differs from PyTorch's. Not written.")
    say(f"Wrote {run.model}: {run.model.stat().st_size / 1e6:.2f} MB, lesion IoU {overlap:.3f} on val.")


def measure_graph(size: int) -> onnx.ModelProto:
    return parse_graph(f"""
        measure (float[N, {size}, {size}] rule_leaf, float[N, {size}, {size}] rule_lesion)
            => (uint8[N, {size}, {size}] mask, float[N] severity_percent, int64[N] severity_class, int64[N] leaf_found)
        <float even_odds = {{0}}, float one_pixel = {{1}}, float hundred = {{100}},
         float least_leaf = {{{LEAST_LEAF * size**2:f}}}, int64[2] frame_axes = {{1, 2}}, int64[1] class_axis = {{1}},
         float[{len(CLASS_ENDS)}] class_ends = {{{", ".join(map(str, CLASS_ENDS))}}}>
        {{
            is_leaf = Greater (rule_leaf, even_odds)
            looks_sick = Greater (rule_lesion, even_odds)
            is_lesion = And (is_leaf, looks_sick)
            leaf_ones = Cast <to = 1> (is_leaf)
            lesion_ones = Cast <to = 1> (is_lesion)
            region_numbers = Add (leaf_ones, lesion_ones)
            mask = Cast <to = 2> (region_numbers)

            leaf_area = ReduceSum <keepdims = 0> (leaf_ones, frame_axes)
            lesion_area = ReduceSum <keepdims = 0> (lesion_ones, frame_axes)
            enough_leaf = GreaterOrEqual (leaf_area, least_leaf)
            leaf_found = Cast <to = 7> (enough_leaf)
            divisor = Max (leaf_area, one_pixel)
            lesion_share = Div (lesion_area, divisor)
            severity_percent = Mul (lesion_share, hundred)

            percent_column = Unsqueeze (severity_percent, class_axis)
            is_past = Greater (percent_column, class_ends)
            ends_passed = Cast <to = 7> (is_past)
            severity_class = ReduceSum <keepdims = 0> (ends_passed, class_axis)
        }}""")


def _photo_input(segmenter: Segmenter) -> onnx.ModelProto:
    size = segmenter.design.size
    return parse_graph(f"""
        front (uint8[N, {size}, {size}, 3] {model_file.INPUT}) => (float[N, 3, {size}, {size}] normalised)
        <float pixel_scale = {{{1 / segmenter.pixel_spread}}}, uint8 pixel_mean = {{{segmenter.pixel_mean}}}>
        {{
            planes = Transpose <perm = [0, 3, 1, 2]> ({model_file.INPUT})
            normalised = DequantizeLinear (planes, pixel_scale, pixel_mean)
        }}""")


@torch.no_grad()
def _share_differing(file: Path, segmenter: Segmenter, photo: Pixels) -> float:
    leaf, lesion = segmenter(torch.tensor(photo)[None])[0].numpy() > 0
    return float((SeverityModel(file).measure(photo).mask != leaf * (1 + lesion)).mean())
