"""The model alone, beside the two papers' networks in the same runtime."""

from functools import partial

import numpy as np
import onnx

from benchmarks.speed.peers import worker
from benchmarks.speed.timing import print_table, rates
from maizescan.diagnosis.bundled import BUNDLED
from maizescan.training.export.graphs import PLANES, traced
from maizescan.training.export.quantise import with_int8_compute
from maizescan.training.networks.classifier import Classifier
from maizescan.training.recipe import load_recipe

PAPERS = {"SqueezeNet 1.1": "squeezenet", "ML-CNN": "ml-cnn"}


def paper_files(folder):
    """Untrained, which is as fast, and with none of the turning, heat map and rule that the bundled file has."""
    files = {}
    for name, recipe in PAPERS.items():
        files |= {f"{name}, {compute}": folder / f"{recipe}-{compute}.onnx" for compute in ("float32", "int8")}
        if not files[f"{name}, int8"].exists():
            design = load_recipe(recipe, ["network.size=224", "network.denoise=false"]).network
            network = onnx.utils.Extractor(traced(Classifier(design, list("abcdefgh")).eval()))
            network = network.extract_model([PLANES], ["features"])
            planes = np.random.default_rng(0).integers(256, size=(2, 3, 224, 224), dtype=np.uint8)
            onnx.save(network, files[f"{name}, float32"])
            onnx.save(with_int8_compute(network, [planes]), files[f"{name}, int8"])
    return files


def the_model_alone(bench):
    files = {"The bundled model": BUNDLED["maize"].model} | paper_files(bench.work)
    with worker(bench.peers, "one_network") as ask:

        def seconds_for(file, runtime, count):
            return ask(file=file, runtime=runtime, count=count)["seconds"]

        columns = []
        for runtime in ("ONNX Runtime", "OpenVINO"):
            contenders = {name: partial(seconds_for, file, runtime) for name, file in files.items()}
            for run in contenders.values():
                run(1)  # This one loads the file.
            rate = rates(contenders, 0.3 * bench.seconds, rounds=7)
            columns += [[1000 / rate[name] for name in files]]
            columns += [[f"{rate['The bundled model'] / rate[name]:.1f}x" for name in files]]
    print_table(
        "Milliseconds for 224 x 224 on one thread.",
        ["Network", "ONNX Runtime", "Times ours", "OpenVINO", "Times ours"],
        zip(files, *columns, strict=True),
    )
