"""The severity file: from uint8 photos to a mask and its figures, with every decision in the graph."""

from pathlib import Path

import torch

from maizescan.datasets.masks import load_masked_samples
from maizescan.datasets.sample import in_split
from maizescan.diagnosis.severity_file import SeverityInfo, SeverityModel
from maizescan.errors import MaizescanError
from maizescan.files import replacing
from maizescan.photos.decode import Pixels, load_square
from maizescan.progress import say
from maizescan.training.export.describe import describe, graph_version, provenance_of
from maizescan.training.export.export import needing_photos_of
from maizescan.training.export.graphs import front_graph, joined, network_graph, traced
from maizescan.training.export.shrink import with_float16_weights
from maizescan.training.run import Run
from maizescan.training.severity.measure import severity_chain
from maizescan.training.severity.network import Segmenter, restored
from maizescan.training.weights import load_weights

MOST_DIFFERING = 0.01  # share of pixels that may differ from PyTorch's


def export_severity(run: Run) -> None:
    """Write `weights.safetensors` and `model.onnx` from the run's best checkpoint."""
    best, recipe, record = load_weights(run.best_checkpoint()), run.read_recipe(), run.read_record()
    segmenter = restored(best.design, best.parts["segmenter"])
    with needing_photos_of(run):
        photo = load_square(in_split(load_masked_samples(run.manifest), "val")[0].path, segmenter.design.size)
    provenance, overlap = provenance_of(best, recipe, record), best.notes["history"][-1]["val_accuracy"]
    best.notes = {"network": best.notes["network"], "seen": record["seen"]}
    best.save(run.weights, half=True)

    size, chain = segmenter.design.size, severity_chain(segmenter)
    network = with_float16_weights(network_graph(chain.network, size))
    logits = {tensor.name: torch.zeros(2, size, size) for tensor in network.graph.output}
    model = joined(front_graph(chain.front, segmenter, size), network, "network/")
    model = joined(model, traced(chain.decision, logits), "measure/")
    name = recipe.export.name or run.folder.resolve().name
    info = SeverityInfo(name, graph_version(model), recipe.data.without_lesions, provenance)
    with replacing(run.model) as draft:
        draft.write_bytes(describe(model, info.to_json(), record["seen"]))
        if (differing := _share_differing(draft, segmenter, photo)) > MOST_DIFFERING:
            raise MaizescanError(f"{differing:.1%} of the exported model's mask differs from PyTorch's. Not written.")
    say(f"Wrote {run.model}: {run.model.stat().st_size / 1e6:.2f} MB, lesion IoU {overlap:.3f} on val.")


@torch.no_grad()
def _share_differing(file: Path, segmenter: Segmenter, photo: Pixels) -> float:
    leaf, lesion = segmenter(torch.tensor(photo)[None])[0].numpy() > 0
    return float((SeverityModel(file).measure(photo).mask != leaf * (1 + lesion)).mean())
