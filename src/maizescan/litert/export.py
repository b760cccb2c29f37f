"""Write a model file as LiteRT, if the two give the same answers."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from PIL import Image, ImageDraw

from maizescan.diagnosis.model_file import INPUT, ModelFile, Outputs, open_file
from maizescan.errors import MaizescanError, first_line
from maizescan.files import replacing, write_json
from maizescan.litert.convert import converted
from maizescan.photos.decode import Pixels, load_pixels
from maizescan.progress import say

CHECKED_PHOTOS = 64
# The mean gap in probability, or the share of a mask, that still counts as the same model.
TOLERANCE, INT8_TOLERANCE = 0.01, 0.1
LEAST_SAME = 0.75  # of the answers. With int8 some always differ: those of photos at the very threshold.


def export_litert(source: Path, output: Path, *, int8: bool) -> None:
    """Write `output`, and beside it the model's description as JSON."""
    model = open_file(source)
    photos = list(_drawn_leaves(model))
    try:
        content = converted(model.path, photos[0], int8=int8)
        run = Interpreter(model_content=content).get_signature_runner()
        theirs = [{name: batch[0] for name, batch in run(**{INPUT: photo[None]}).items()} for photo in photos]
    except (RuntimeError, ValueError) as error:
        raise MaizescanError(f"LiteRT cannot take this network: {first_line(error)[:300]}") from None
    gaps, agreed = zip(*map(_compared, theirs, map(model.run, photos)), strict=True)
    gap, same = np.mean(gaps), sum(agreed)
    found = f"its outputs differ from the ONNX file's by {gap:.4f}, and {same} of {len(photos)} answers are the same"
    rounded = int8 or model.info.provenance.get("compute") == "int8"
    if not gap <= (INT8_TOLERANCE if rounded else TOLERANCE) or same < LEAST_SAME * len(photos):
        raise MaizescanError(f"The LiteRT model is not written: {found}.")
    description = output.with_name(f"{output.name}.json")
    with replacing(output) as draft:
        draft.write_bytes(content)
    write_json(description, asdict(model.info) | {"input_side": model.input_side})
    say(f"Wrote {output} ({len(content) / 1e6:.2f} MB) and {description.name}. On drawn leaves, {found}.")


def _compared(one: Outputs, other: Outputs) -> tuple[float, bool]:
    """The largest gap in probability, or the share of a mask that differs; and whether the answer is the same."""
    if "mask" in one:
        return (one["mask"] != other["mask"]).mean(), bool(one["severity_class"] == other["severity_class"])
    same_label = one["probabilities"].argmax() == other["probabilities"].argmax()
    same = one["reason_code"] == other["reason_code"] and (same_label or one["reason_code"] > 0)
    return np.abs(one["probabilities"] - other["probabilities"]).max(), bool(same)


def _drawn_leaves(model: ModelFile[Any]) -> Iterator[Pixels]:
    """At each size that the model takes, the square first. Unlike noise, these get many different answers."""
    random = np.random.default_rng(0)
    sizes = [*model.info.sizes, *getattr(model.info, "second_look_sizes", [])]
    for size in islice(cycle(sizes), CHECKED_PHOTOS):
        green = random.normal((70, 130, 50), 20)
        levels = green + random.normal(0, 12, (256, 1)) + random.normal(0, 5, (256, 256, 1))
        leaf = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
        colour, spot = tuple(random.integers((110, 60, 20), (230, 210, 140)).tolist()), random.uniform(2, (10, 90))
        for corner in random.uniform(0, 240, (random.integers(1, 2 + 4000 // spot.prod()), 2)):
            ImageDraw.Draw(leaf).ellipse([*corner, *(corner + spot)], colour)
        yield load_pixels(leaf.rotate(random.uniform(0, 360), Image.Resampling.BILINEAR, fillcolor="tan"), [size])
