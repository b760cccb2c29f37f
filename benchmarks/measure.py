"""How well `maizescan measure` finds leaves and lesions, against a colour threshold; and what an A4 scan costs.

python benchmarks/measure.py accuracy CORPUS [--splits val test] [--severity-model FILE]
python benchmarks/measure.py fit CORPUS [--severity-model FILE]
python benchmarks/measure.py speed CORPUS [--severity-model FILE]
"""

import argparse
import io
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import cv2
import made_scans
import numpy as np
from composites import composite
from PIL import Image
from sklearn.linear_model import LogisticRegression
from speed.timing import MAIZESCAN, print_table, whole_process

from maizescan import measure
from maizescan.datasets.load import load_samples
from maizescan.datasets.masks import load_masked_samples
from maizescan.diagnosis.model_file import LESION, SeverityModel
from maizescan.lesions.leaves import find_leaves
from maizescan.lesions.mask import WEIGHTS, Clues
from maizescan.lesions.regions import resized, resized_region, size_of
from maizescan.photos.decode import load_pixels, load_preview

COMPOSITES, PAGES, HEALTHY = 100, 5, 50  # for each split
TIMED_SCANS = 11
SCORED_SIDE = 512

# The indices that pliman and ImageJ's Color Threshold offer, signed so that a lesion is high, from about 0 to 255.
INDICES = {
    "a*": lambda pixels: cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)[..., 1],
    "hue": lambda pixels: 128 - cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL)[..., 0],
    "NGRDI": lambda pixels: _ratio(pixels, [1, -1, 0]),
    "GLI": lambda pixels: _ratio(pixels, [1, -2, 1]),
}


class Case(NamedTuple):
    pixels: np.ndarray
    lesions: np.ndarray
    leaf: np.ndarray | None = None  # Nobody outlined the leaves in real photos.


def _ratio(pixels, weights):
    return (128 + 127 * (pixels @ np.float32(weights)) / (1 + pixels @ np.abs(np.float32(weights)))).astype(np.uint8)


class Corpus:
    def __init__(self, folder):
        self._healthy = [sample for sample in load_samples(folder / "photos.csv") if sample.label == "healthy"]
        self._drawn = [sample for sample in load_masked_samples(folder / "lesions.csv") if sample.source == "maize"]

    def _of(self, split, healthy_source=None):
        healthy = [sample for sample in self._healthy if (sample.split, sample.source) == (split, healthy_source)]
        return healthy, [sample for sample in self._drawn if sample.split == split]

    def photos(self, split):
        for sample in self._of(split)[1]:
            photo = load_preview(sample.path, SCORED_SIDE)
            yield Case(np.asarray(photo), np.asarray(Image.open(sample.mask).convert("L").resize(photo.size)) > 127)

    def healthy(self, split):
        for sample in random.Random(0).sample([sample for sample in self._healthy if sample.split == split], HEALTHY):
            pixels = np.asarray(load_preview(sample.path, SCORED_SIDE))
            yield Case(pixels, np.zeros(pixels.shape[:2], bool))

    def composites(self, split, count=COMPOSITES):
        (healthy, drawn), chance = self._of(split, "tom2024"), random.Random(0)
        for _ in range(count):
            photo, blade, lesions = composite(chance.choice(healthy), chance.choice(drawn), chance)
            yield Case(np.asarray(photo), blade & (lesions > 127), blade)

    def pages(self, split, make, count=PAGES):
        (healthy, drawn), chance = self._of(split, "plantvillage"), np.random.default_rng(0)
        materials = made_scans.tissues(healthy[:90]), made_scans.cut_outs(drawn)
        return (make(*materials, chance) for _ in range(count))


def measured_mask(case, model):
    """A photo that is refused counts as one in which nothing was found."""
    mask = measure(case.pixels, mask=True, severity_model=model).mask
    return np.zeros(case.lesions.shape, np.uint8) if mask is None else mask


def severity_mask(case, model):
    mask = model.measure(load_pixels(case.pixels, model.info.sizes)).mask
    return cv2.resize(mask, size_of(case.pixels), interpolation=cv2.INTER_NEAREST_EXACT)


def counts(mask, case):
    """Pixels of lesion that are shared with the truth, and in either; and the error of the severity, in points."""
    marked = mask == LESION
    true = 100 * case.lesions.sum() / max(1, np.count_nonzero(mask if case.leaf is None else case.leaf))
    error = 100 * marked.sum() / max(1, np.count_nonzero(mask)) - true
    return (marked & case.lesions).sum(), (marked | case.lesions).sum(), error


def tuned_threshold(cases, model):
    """The index and level with the best IoU on real photos, or the least error of severity on made ones.

    The threshold is not asked to find the leaf: it is given the true one, or else the one that `measure` found.
    """

    def leaf_of(case):
        return measured_mask(case, model) > 0 if case.leaf is None else case.leaf

    def from_each_level(values):
        return np.bincount(values, minlength=256)[::-1].cumsum()[::-1]

    shared, either, errors = np.zeros((3, len(INDICES), 256))
    for case in cases:
        leaf, true = leaf_of(case), case.lesions.sum()
        for row, index in enumerate(INDICES.values()):
            values = index(case.pixels)
            marked, right = from_each_level(values[leaf]), from_each_level(values[leaf & case.lesions])
            shared[row] += right
            either[row] += marked + true - right
            errors[row] += np.abs(marked - true) / max(1, leaf.sum())
    row, level = np.unravel_index(np.argmax(shared / either if case.leaf is None else -errors), errors.shape)
    name = list(INDICES)[row]

    def threshold_mask(case, _):
        return leaf_of(case) * (1 + (INDICES[name](case.pixels) >= level).view(np.uint8))

    return name, threshold_mask


def compare_masks(title, cases_of, splits, model):
    name, threshold_mask = tuned_threshold(cases_of("train"), model)
    methods = {"measure": measured_mask, "diagnose --severity": severity_mask, f"threshold on {name}": threshold_mask}
    cases = [(split, case) for split in splits for case in cases_of(split)]
    rows, of_split = [], np.array([split for split, _ in cases])
    for name, method in methods.items():
        shared, either, errors = np.transpose([counts(method(case, model), case) for _, case in cases])
        overlaps = [shared[kept].sum() / either[kept].sum() for kept in (..., *(of_split == each for each in splits))]
        severity = [f"{np.abs(errors).mean():.1f}", f"{np.median(np.abs(errors)):.1f}", f"{errors.mean():+.1f}"]
        rows.append([name, *(f"{overlap:.2f}" for overlap in overlaps), *severity])
    header = ["", "lesion IoU", *splits, "mean error, points", "median", "bias"]
    print_table(f"{title}: {len(cases)}", header, rows)


def leaves_of_page(page):
    """Each leaf of a made scan, at 100 dpi, which is enough for a threshold's severity."""
    size = np.floor_divide(size_of(page.mask), 3).tolist()
    pixels, mask = resized(np.asarray(load_preview(page.jpeg, max(size))), size), page.mask[1::3, 1::3]
    mask = mask[: size[1], : size[0]]
    count, numbers = cv2.connectedComponents(mask)
    for leaf in (numbers == number for number in range(1, count)):
        if leaf.mean() > 0.01:
            yield Case(pixels, leaf & (mask == LESION), leaf)


def page_row(title, pages, model):
    pairs = []
    for page in pages:
        found = measure(page.jpeg, severity_model=model)
        if found.scale and len(found.leaves) == len(page.leaves):
            pairs += zip(found.leaves, page.leaves, strict=True)
    areas = np.abs([leaf.leaf_cm2 / true.leaf_cm2 - 1 for leaf, true in pairs])
    lesions = np.array([len(leaf.lesions) / len(true.lesion_areas_mm2) - 1 for leaf, true in pairs])
    errors = np.abs([leaf.severity_percent - true.severity_percent for leaf, true in pairs])
    return [
        title,
        f"{len(pairs)} of {sum(len(page.leaves) for page in pages)}",
        f"{areas.mean():.1%}",
        f"{areas.max():.1%}",
        f"{np.abs(lesions).mean():.0%}",
        f"{lesions.mean():+.0%}",
        f"{(np.abs(lesions) <= 0.1).sum()}",
        f"{errors.mean():.1f}",
    ]


def compare_pages(corpus, splits, model):
    kinds = {"scans": made_scans.scan, "tilted sheets": made_scans.tilted_sheet}
    pages = {title: [page for split in splits for page in corpus.pages(split, make)] for title, make in kinds.items()}
    header = ["", "leaves found", "leaf area, mean error", "worst", "lesion count, mean error", "bias"]
    header += ["leaves within 10%", "severity, mean error, points"]
    print_table("Made pages", header, (page_row(title, each, model) for title, each in pages.items()))
    training = (case for page in corpus.pages("train", made_scans.scan) for case in leaves_of_page(page))
    name, method = tuned_threshold(training, model)
    errors = [counts(method(case, model), case)[2] for page in pages["scans"] for case in leaves_of_page(page)]
    print(f"A threshold on {name} has a mean error of {np.abs(errors).mean():.1f} points on those scans.")


def accuracy(corpus, options):
    model = SeverityModel(options.severity_model)
    print(f"{model.info.full_name}\n")
    compare_masks("Maize photos with masks drawn by people", corpus.photos, options.splits, model)
    compare_masks("Composites of known area", corpus.composites, options.splits, model)
    compare_pages(corpus, options.splits, model)
    healthy = [case for split in options.splits for case in corpus.healthy(split)]
    percents = [measure(case.pixels, severity_model=model).severity_percent for case in healthy]
    under = sum(percent is not None and percent < 1 for percent in percents)
    print(f"Healthy leaves under 1%: {under} of {len(percents)}; not measured: {percents.count(None)}")


def fit(corpus, options):
    """The weights in lesions/mask.py, from `train` alone."""
    model, chance, leaves = SeverityModel(options.severity_model), np.random.default_rng(0), []
    pages = corpus.pages("train", made_scans.scan)
    scans = (Case(np.asarray(Image.open(io.BytesIO(page.jpeg))), page.mask == LESION) for page in pages)
    kinds = [(corpus.photos("train"), 500), (corpus.composites("train"), 500), (corpus.healthy("train"), 500)]
    for cases, pixels_a_leaf in [*kinds, (scans, 3000)]:
        for case in cases:
            for box, region, width, _ in find_leaves(case.pixels, model)[0]:
                clues = Clues(case.pixels[box], region, width, model)
                places = chance.choice(np.flatnonzero(clues.leaf), pixels_a_leaf)
                leaves.append((clues, places, resized_region(case.lesions[box], size_of(clues.leaf)).flat[places]))
    rounds, truth = [], np.concatenate([true for *_, true in leaves])
    for _ in WEIGHTS:
        rows = [[clue.flat[places] for clue in clues.given(clues.odds(rounds))] for clues, places, _ in leaves]
        fitted = LogisticRegression().fit(np.hstack(rows).T, truth)
        rounds.append(tuple(np.append(fitted.coef_, fitted.intercept_).astype(float).round(2).tolist()))
    print(f"WEIGHTS = {tuple(rounds)}")


def speed(corpus, options):
    with tempfile.TemporaryDirectory() as scratch:
        scans = [Path(scratch, f"{number}.jpg") for number in range(TIMED_SCANS)]
        for path, page in zip(scans, corpus.pages("val", made_scans.scan, TIMED_SCANS), strict=True):
            path.write_bytes(page.jpeg)
        command = [*MAIZESCAN, "measure", "--threads", "1", "--output", Path(scratch, "out")]
        command += ["--severity-model", options.severity_model] if options.severity_model else []
        one, many = (whole_process([*command, *paths], repeats) for paths, repeats in ((scans[:1], 3), (scans, 1)))
    rows = [["the whole command, one scan", *one]]
    rows += [["each further scan", (many.seconds - one.seconds) / (TIMED_SCANS - 1), many.megabytes]]
    print_table("Made A4 scans at 300 dpi, with overlays, on one thread", ["", "seconds", "peak MB"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["accuracy", "fit", "speed"])
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv and lesions.csv")
    parser.add_argument("--splits", nargs="+", default=["val", "test"])
    parser.add_argument("--severity-model", type=Path)
    options = parser.parse_args()
    {"accuracy": accuracy, "fit": fit, "speed": speed}[options.part](Corpus(options.corpus), options)


if __name__ == "__main__":
    main()
