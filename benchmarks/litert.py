"""A model's LiteRT files beside its ONNX file, on real photos. Needs the `litert` and `report` extras.

maizescan export --format litert && maizescan export --format litert --int8 --output int8.tflite
python benchmarks/litert.py CORPUS maize.tflite int8.tflite
"""

import argparse
import statistics
import time
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from maizescan.datasets.load import load_samples
from maizescan.diagnosis.model_file import ClassifierFile
from maizescan.diagnosis.pipeline import Pipeline


class LiteRTFile:
    """Takes the ONNX file's place in the pipeline, so it gets the same sizes and the same second look."""

    def __init__(self, path, info):
        self.path, self.info, self.times = path, info, []
        self._run = Interpreter(str(path), num_threads=1).get_signature_runner()

    def run(self, pixels):
        started = time.perf_counter()
        outputs = self._run(photos=pixels[None])
        self.times.append(time.perf_counter() - started)
        return {name: batch[0] for name, batch in outputs.items()}


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("corpus", type=Path)
parser.add_argument("files", type=Path, nargs="+")
parser.add_argument("--model", default="maize", help="the model file that they were made from")
parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth val photo")
options = parser.parse_args()
onnx = ClassifierFile(options.model)
samples = [sample for sample in load_samples(options.corpus / "photos.csv") if sample.split == "val"][:: options.every]


def answers(file):
    pipeline = Pipeline(file)
    return [pipeline.run(str(sample.path)).result for sample in samples]


expected = answers(onnx)
for file in (LiteRTFile(path, onnx.info) for path in options.files):
    pairs = list(zip(answers(file), expected, strict=True))
    same = sum((one.label, one.reason_code) == (other.label, other.reason_code) for one, other in pairs)
    other_label = sum(bool(one.label and other.label and one.label != other.label) for one, other in pairs)
    print(
        f"{file.path}: {file.path.stat().st_size / 1e6:.2f} MB, {1000 * statistics.median(file.times):.1f} ms a look; "
        f"the same answer on {same / len(pairs):.1%} of {len(pairs)} val photos, and another diagnosis on {other_label}"
    )
