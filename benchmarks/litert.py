"""The bundled model's LiteRT files beside its ONNX file, on real photos. Needs the `litert` extra.

maizescan export --format litert && maizescan export --format litert --int8 --output int8.tflite
python benchmarks/litert.py CORPUS maize.tflite int8.tflite
"""

import argparse
import statistics
import time
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.photos.decode import load_square

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("corpus", type=Path)
parser.add_argument("files", type=Path, nargs="+")
options = parser.parse_args()
model = Model()
samples = [sample for sample in load_samples(options.corpus / "photos.csv") if sample.split == "val"]
photos = [load_square(sample.path, model.input_side) for sample in samples]
expected = list(model.diagnose_many(photos))
for file in options.files:
    run = Interpreter(str(file), num_threads=1).get_signature_runner()
    same, other_label, times = 0, 0, []
    for photo, result in zip(photos, expected, strict=True):
        started = time.perf_counter()
        outputs = run(photos=photo[None])
        times.append(time.perf_counter() - started)
        reason = model.info.reason_codes[outputs["reason_code"][0]]
        label = None if reason else model.labels[outputs["probabilities"].argmax()]
        same += (label, reason) == (result.label, result.reason_code)
        other_label += bool(label and result.label and label != result.label)
    print(
        f"{file}: {file.stat().st_size / 1e6:.2f} MB, {1000 * statistics.median(times):.1f} ms; the same answer on "
        f"{same / len(photos):.1%} of {len(photos)} val photos, and another diagnosis on {other_label}"
    )
