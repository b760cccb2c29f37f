"""What `adapt` gains from a few photos, what it loses, and how long it takes.

Every model made here is thrown away. Photos of `test` are never taught. With `--split val`, half of each label's leaves
are set aside to be scored; with `--split test`, all of `test` is scored.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from maizescan import Model, adapt
from maizescan.datasets.load import load_samples
from maizescan.datasets.manifest import write_manifest
from maizescan.datasets.sample import in_split
from maizescan.diagnosis.result import ranked

DRAWS = 10
BLIGHT = "northern_leaf_blight"
TIMED_PHOTOS, TIMED_SIZE = 50, (4000, 3000)


def drawn(samples, count, split, chance):
    """The photos to teach, spread over as many leaves as there are, and those to score."""
    taught, scored = [], []
    for label in sorted({sample.label for sample in samples}):
        own = [sample for sample in samples if sample.label == label]
        pool = [sample for sample in own if sample.split != "test"]
        leaves = sorted({sample.unit for sample in pool})
        held = chance.sample(leaves, len(leaves) // 2) if split == "val" else []
        scored += [sample for sample in own if sample.unit in held or sample.split == split == "test"]
        pool = chance.sample(pool, len(pool))
        shots = [
            (sum(s.unit == each.unit for s in pool[:n]), n) for n, each in enumerate(pool) if each.unit not in held
        ]
        taught += [pool[n] for _, n in sorted(shots)[:count]]
    return taught, scored


def mean_recall(model, samples):
    """By the likeliest label. The blighted leaves on paper have round spots too, so there a condition counts."""
    hits = {}
    for sample, result in zip(samples, model.diagnose_many(sample.path for sample in samples), strict=True):
        found = [each.label for each in result.conditions if (sample.source, each.label) == ("on_paper", BLIGHT)]
        hits.setdefault(sample.label, []).append(sample.label in (ranked(result.probabilities)[0], *found))
    return 100 * np.mean([np.mean(each) for each in hits.values()])


def accuracy(model, samples):
    results = model.diagnose_many(sample.path for sample in samples)
    return 100 * np.mean([ranked(r.probabilities)[0] == s.label for r, s in zip(results, samples, strict=True)])


def trial(title, model, samples, count, known, split, folder):
    before = Model(model)
    known = [sample for sample in known if sample.label in before.labels and sample.source != samples[0].source]
    rows = []
    for draw in range(DRAWS):
        taught, scored = drawn(samples, count, split, random.Random(draw))
        after = Model(adapt(taught, folder / "local.onnx", model=model, overwrite=True).path)
        rows.append((mean_recall(before, scored), mean_recall(after, scored), accuracy(after, known)))
    (was, now, kept), spread = np.mean(rows, 0), np.std(rows, 0)[1]
    print(
        f"{title}, {count} photos a class, on {split}: mean recall {was:.1f} before and {now:.1f} after "
        f"(sd {spread:.1f}); on {len(known)} photos of val, "
        f"accuracy {accuracy(before, known):.1f} before and {kept:.1f} after",
        flush=True,
    )


def seconds_for(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "maizescan", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def timing(samples, folder):
    """Enlarged photos, with grain so that they are as slow to decode as a camera's."""
    grain = np.random.default_rng(0).integers(0, 12, (*TIMED_SIZE[::-1], 3), np.uint8)
    for number, sample in enumerate(random.Random(0).sample(samples, TIMED_PHOTOS)):
        file = folder / "large" / sample.label / f"{number}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.asarray(Image.open(sample.path).resize(TIMED_SIZE)).clip(0, 243) + grain).save(
            file, quality=90
        )
    adapting = seconds_for("adapt", folder / "large", "--output", folder / "timed.onnx")
    training = seconds_for("train", folder / "large", "--output", folder / "timed")
    print(
        f"{TIMED_PHOTOS} photos of 12 MP: adapt {adapting:.1f} s, train {training:.0f} s ({training / adapting:.0f}x)"
    )


def in_todays_format(weights, samples, folder):
    """An earlier release's encoder, taught a few photos of labels that it had, so that it comes out as a new file."""
    write_manifest(folder / "few.csv", [s for s in in_split(samples, "train") if s.label == "healthy"][:6])
    options = ["--recipe", "add-to-maize", "--set", f"network.weights={weights}"]
    seconds_for("train", folder / "few.csv", "--output", folder / "earlier", *options)
    return shutil.copy(folder / "earlier" / "model.onnx", folder / "earlier.onnx")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv and elsewhere.csv")
    parser.add_argument("--split", choices=["val", "test"], default="val")
    parser.add_argument("--earlier", type=Path, help="weights.safetensors of a model that never trained on idadp")
    parser.add_argument("--time", action="store_true")
    arguments = parser.parse_args()
    corpus = load_samples(arguments.corpus / "photos.csv")
    on_paper = [sample for sample in load_samples(arguments.corpus / "elsewhere.csv") if sample.source == "on_paper"]
    val = in_split(corpus, "val")[::2]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trial("Leaves on paper", None, on_paper, 5, val, arguments.split, folder)
        if arguments.earlier:
            model, china = (
                in_todays_format(arguments.earlier, corpus, folder),
                [s for s in corpus if s.source == "idadp"],
            )
            trial("Southern leaf blight as a new label", model, china, 10, val, arguments.split, folder)
        if arguments.time:
            timing(on_paper, folder)


if __name__ == "__main__":
    main()
