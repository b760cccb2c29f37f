"""The model alone, beside the two papers' networks in the same runtime."""

from functools import partial

import onnx
import torch

from benchmarks.speed.peers import worker
from benchmarks.speed.timing import print_table, rates
from maizescan.diagnosis.model_file import BUNDLED_MODEL

PAPERS = {"SqueezeNet 1.1": "squeezenet", "ML-CNN": "ml-cnn"}


def paper_files(folder):
    """Untrained, which is as fast, and with none of the turning, heat map and rule that the bundled file has."""
    from maizescan.training.export.graphs import front_graph, joined, traced
    from maizescan.training.export.shrink import with_int8_compute
    from maizescan.training.export.stages import IMAGES, Planes, Stage
    from maizescan.training.network import Classifier
    from maizescan.training.recipe import load_recipe

    class Logits(Stage):
        def __init__(self, classifier):
            super().__init__()
            self.classifier = classifier

        def forward(self, given):
            head = self.classifier.head
            return {"logits": head(head.pool(self.classifier.features(given[IMAGES])))}

    files = {}
    for name, recipe in PAPERS.items():
        files |= {f"{name}, {compute}": folder / f"{recipe}-{compute}.onnx" for compute in ("float32", "int8")}
        if not files[f"{name}, int8"].exists():
            design = load_recipe(recipe, ["network.size=224", "network.denoise=false"]).network
            classifier, images = Classifier(design, list("abcdefgh")).eval(), torch.randn(2, 3, 224, 224)
            network = traced(Logits(classifier), {IMAGES: images})
            onnx.save(network, files[f"{name}, float32"])
            int8 = with_int8_compute(network, classifier, [images.numpy()])
            onnx.save(joined(front_graph(Planes(), classifier.backbone, 224), int8, "n/"), files[f"{name}, int8"])
    return files


def the_model_alone(bench):
    files = {"The bundled model": BUNDLED_MODEL} | paper_files(bench.work)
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
