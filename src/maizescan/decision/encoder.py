"""The part of a model file before its tail, which turns photos into examples."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import onnx
from numpy.typing import NDArray

from maizescan.datasets.sample import Sample, photo_weights
from maizescan.decision.examples import Examples
from maizescan.decision.graph import Graph, Tensors, joined
from maizescan.decision.task import Task
from maizescan.diagnosis.model_file import INPUT, new_session
from maizescan.diagnosis.pipeline import has_more_to_show, prepare
from maizescan.parallel import ordered_map
from maizescan.photos.decode import Pixels
from maizescan.photos.frame import Frame
from maizescan.photos.sizes import Size, nearest
from maizescan.progress import track

Look = tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]  # as an example's first three fields


def photo_input(sizes: Sequence[Size]) -> Tensors:
    width, height = sizes[0] if len(sizes) == 1 else ("width", "height")
    return {INPUT: (np.uint8, ["N", height, width, 3])}


class Encoder:
    """`graph` reads the photos, and names what `tail.INPUTS` lists."""

    def __init__(
        self,
        graph: Sequence[Graph | onnx.GraphProto],
        sizes: list[Size],
        second_look_sizes: list[Size],
        threads: int | None,
    ) -> None:
        self.graph, self.sizes, self.second_look_sizes, self.threads = graph, sizes, second_look_sizes, threads
        self.input = photo_input([*sizes, *second_look_sizes])
        outputs: Tensors = {"features": (np.float32, ["N", "F"]), "quality": (np.float32, ["N", "Q"])}
        self._session = new_session(joined(self.input, graph, outputs).SerializeToString())

    def encode(self, pixels: Pixels) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The features and the quality."""
        features, quality = self._session.run(None, {INPUT: pixels[None]})
        return features[0], quality[0]

    def frame(self, sample: Sample) -> Frame:
        return Frame(sample.path, partial(nearest, self.sizes))

    def look(self, frame: Frame, *, twice: bool) -> Look:
        features, quality = self.encode(prepare(frame, partial(nearest, self.sizes)))
        if twice and self.second_look_sizes and has_more_to_show(frame.size, nearest(self.sizes, frame.size)):
            return features, self.encode(prepare(frame, partial(nearest, self.second_look_sizes)))[0], quality
        return features, features, quality

    def examples(self, samples: Sequence[Sample], task: Task, title: str, *, twice: bool) -> Examples:
        looks = ordered_map(lambda sample: self.look(self.frame(sample), twice=twice), samples, self.threads)
        return examples_of(list(track(looks, title, len(samples))), samples, task)


def examples_of(looks: Sequence[Look], samples: Sequence[Sample], task: Task) -> Examples:
    features, second_look, quality = map(np.stack, zip(*looks, strict=True))
    present, absent = task.conditions(samples)
    in_field = np.array([sample.setting == "field" for sample in samples])
    like_use = in_field if in_field.any() else ~in_field
    weights, untaught = photo_weights(samples, task.labelling.balance), np.full(len(samples), "")
    answers = task.answers(samples)
    return Examples(features, second_look, quality, answers, present, absent, weights, like_use, untaught, untaught)
