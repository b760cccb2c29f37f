"""A finished model as a LiteRT file, from the same stages as its ONNX file and checked against that."""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ai_edge_litert.interpreter import Interpreter
from ai_edge_quantizer import Quantizer, qtyping

from maizescan.diagnosis import model_file
from maizescan.errors import MaizescanError, first_line
from maizescan.files import replacing, write_json
from maizescan.photos.decode import Pixels
from maizescan.progress import say
from maizescan.training.export.export import TOLERANCE
from maizescan.training.export.finished import Finished

LEAST_SAME = 0.75  # of the answers. Some always differ: those of photos at the very threshold.

Outputs = dict[str, Any]  # each for all the photos


def export_litert(model: Finished, output: Path, *, int8: bool) -> None:
    """Write `output`, and beside it the model's description as JSON."""
    photos = model.photos_to_check()
    say("Converting. This takes about half a minute.")
    try:
        with _silence():
            import litert_torch  # Even this is noisy.

            converted = litert_torch.convert(model.chain(), sample_kwargs={model_file.INPUT: torch.tensor(photos[0])})
            content = _with_int8_weights(converted.model_content()) if int8 else converted.model_content()
            ours = _run_litert(content, photos)
    except Exception as error:  # The converter passes on the errors of several compilers.
        raise MaizescanError(f"LiteRT cannot take this network: {first_line(error)[:300]}") from None
    gap, same = _agreement(ours, _run_onnx(model, photos))
    found = f"its outputs differ from the ONNX file's by {gap:.4f}, and {same} of {len(photos)} answers are the same"
    if not gap <= TOLERANCE["int8" if int8 else model.compute] or same < LEAST_SAME * len(photos):
        raise MaizescanError(f"The LiteRT model is not written: {found}.")
    with replacing(output) as draft:
        draft.write_bytes(content)
    write_json(description_beside(output), model.description | {"input_side": model.side})
    checked = "val photos" if model.run else "drawn leaves"
    say(f"Wrote {output} ({len(content) / 1e6:.2f} MB) and {description_beside(output).name}. On {checked}, {found}.")


def description_beside(output: Path) -> Path:
    return output.with_name(f"{output.name}.json")


def _with_int8_weights(content: bytes) -> bytes:
    """Activations are quantised as they come, which needs no photos to calibrate on."""
    quantiser = Quantizer(bytearray(content))
    quantiser.add_dynamic_config(".*", qtyping.TFLOperationName.CONV_2D, num_bits=8)
    return bytes(quantiser.quantize().quantized_model)


def _run_litert(content: bytes, photos: Sequence[Pixels]) -> Outputs:
    runner = Interpreter(model_content=content).get_signature_runner()
    rows = [runner(**{model_file.INPUT: photo}) for photo in photos]
    return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


def _run_onnx(model: Finished, photos: Sequence[Pixels]) -> Outputs:
    rows = [model.session.run(None, {model_file.INPUT: photo}) for photo in photos]
    return dict(zip(model_file.output_shapes(model.session), map(np.concatenate, zip(*rows, strict=True)), strict=True))


def _agreement(ours: Outputs, theirs: Outputs) -> tuple[float, int]:
    """The mean gap in probability, or the share of a mask that differs; and how many answers agree."""
    if "mask" in theirs:
        same = (ours["severity_class"] == theirs["severity_class"]).sum()
        return float((ours["mask"] != theirs["mask"]).mean()), int(same)
    gap = np.abs(ours["probabilities"] - theirs["probabilities"]).max(1).mean()
    same_label = ours["probabilities"].argmax(1) == theirs["probabilities"].argmax(1)
    same = (ours["reason_code"] == theirs["reason_code"]) & (same_label | (theirs["reason_code"] > 0))
    return float(gap), int(same.sum())


@contextmanager
def _silence() -> Iterator[None]:
    """The converter narrates each of its passes, and has no switch for that."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)
