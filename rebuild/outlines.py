"""Model-labelled leaf outlines, and the manifest that the bundled severity model trains on.

Nobody drew outlines for the corpus. Colour settles some patches of each photo, a linear probe on DINOv2 carries
that to the rest, and each photo's own colours sharpen the edge.
"""

import argparse
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression

from maizescan.datasets.load import load_samples, sort_out_unreadable
from maizescan.datasets.manifest import write_manifest
from maizescan.datasets.masks import load_masked_samples, load_regions
from maizescan.datasets.sample import Sample, fingerprint
from maizescan.photos.decode import load_square
from maizescan.progress import track
from maizescan.training import recipe
from maizescan.training.device import Device
from maizescan.training.networks.backbones import build_backbone
from maizescan.training.networks.pixels import normalised, planes_of

BACKBONE, SIDE, GRID = "vit_base_patch14_dinov2.lvd142m", 224, 16
PHOTOS = {"train": 100, "val": 12}  # of each source and label
HEALTHY_TIMES = 2  # They are also the only examples of glare, midribs and soil that are no lesion.
PROBE_PHOTOS, PROBE_PATCHES = 40, 25  # of each source and label; of each photo and kind
CENTRE = np.pad(np.ones((6, 6), bool), 5)


class Patches:
    """DINOv2's features of each patch of a photo, kept on disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / f"{BACKBONE}-{SIDE}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.backbone = build_backbone(BACKBONE, SIDE, pretrained=True).eval()
        self.device = Device(recipe.MachineConfig())
        self.device.place(self.backbone)

    def __call__(self, sample: Sample) -> np.ndarray:
        file = self.folder / f"{fingerprint(sample.path)}.npy"
        if not file.exists():
            photo = torch.tensor(load_square(sample.path, SIDE), device=self.device.target)[None]
            with torch.no_grad(), self.device.autocast():
                image = normalised(
                    planes_of(photo), self.backbone.pixel_mean, self.backbone.pixel_spread, level_exposure=False
                )
                np.save(file, self.backbone(image)[0].half().cpu().numpy())
        return torch.from_numpy(np.load(file)).float().flatten(1).T.numpy()


def shares(region: np.ndarray) -> np.ndarray:
    return cv2.resize(region.astype(np.float32), (GRID, GRID), interpolation=cv2.INTER_AREA)


def lab_colours(sample: Sample) -> np.ndarray:
    return cv2.cvtColor(load_square(sample.path, SIDE), cv2.COLOR_RGB2LAB).astype(np.int32)


def sure_patches(sample: Sample, centred_features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The patches that are surely leaf, and those that are surely not."""
    nothing = np.zeros((GRID, GRID), bool)
    if sample.source == "objects":
        return nothing, ~nothing
    colours = lab_colours(sample)
    green, neutral = shares(colours[..., 1] < 122), shares(colours[..., 2] < 131)
    if sample.setting == "lab":  # The healthy ones fill the frame, glare and all.
        return (neutral < 0.05) | (green > 0.9), (neutral > 0.98) & (green < 0.02) & (sample.label != "healthy")
    leaf = CENTRE & (green > 0.9)
    if sample.mask:
        leaf |= shares(load_regions(sample, (SIDE, SIDE))[1]) > 0.6
    if leaf.sum() < 12:
        return nothing, nothing
    directions = centred_features / np.linalg.norm(centred_features, axis=1, keepdims=True)
    likeness = (directions @ directions[leaf.ravel()].T).max(1).reshape(GRID, GRID)
    return leaf | (likeness > 0.72), (likeness < 0.3) & ~CENTRE


def fit_probe(samples: list[Sample], patches: Patches) -> LogisticRegression:
    generator = np.random.default_rng(0)
    typical = np.mean([patches(sample).mean(0) for sample in samples], axis=0)
    rows, is_leaf = [], []
    for sample in track(samples, "Probe", len(samples)):
        features = patches(sample)
        for sure, kind in zip(sure_patches(sample, features - typical), (True, False), strict=True):
            chosen = generator.permutation(np.flatnonzero(sure))[:PROBE_PATCHES]
            rows.append(features[chosen])
            is_leaf += [kind] * len(chosen)
    return LogisticRegression(C=0.002, max_iter=300).fit(np.concatenate(rows), is_leaf)


def outline(sample: Sample, features: np.ndarray, probe: LogisticRegression) -> np.ndarray:
    odds = cv2.resize(probe.decision_function(features).reshape(GRID, GRID).clip(-4, 4), (SIDE, SIDE))
    bins = (lab_colours(sample) >> [5, 2, 2]) @ [4096, 64, 1]
    inside, outside = (np.bincount(bins[sure], minlength=32768) + 1 for sure in (odds > 1, odds < -1))
    odds += 0.8 * cv2.GaussianBlur(np.log(inside / outside).clip(-3, 3)[bins], (0, 0), 1.5)
    return cv2.medianBlur((odds > 0).astype(np.uint8), 7) > 0


def first_of_each_kind(samples: list[Sample], count: int, healthy_count: int) -> list[Sample]:
    kinds = defaultdict(list)
    for sample in samples:
        kinds[sample.source, sample.label].append(sample)
    return [s for (_, label), kind in kinds.items() for s in kind[: healthy_count if label == "healthy" else count]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv and lesions.csv")
    parser.add_argument("output", type=Path)
    corpus, output = vars(parser.parse_args()).values()

    drawn = [sample for sample in load_masked_samples(corpus / "lesions.csv") if sample.split != "test"]
    others = [sample for sample in load_samples(corpus / "photos.csv") if sample.split != "test"]
    random.Random(0).shuffle(others)
    chosen = list(drawn)
    for split, count in PHOTOS.items():
        labelled = [sample for sample in others if sample.split == split and sample.labels]
        chosen += sort_out_unreadable(first_of_each_kind(labelled, count, HEALTHY_TIMES * count))[0]

    patches = Patches(output / "features")
    in_train = [sample for sample in chosen if sample.split == "train"]
    probe = fit_probe(first_of_each_kind(in_train, PROBE_PHOTOS, PROBE_PHOTOS), patches)
    (output / "outlines").mkdir(exist_ok=True)
    outlined = []
    for sample in track(chosen, "Outlines", len(chosen)):
        file = output / "outlines" / f"{fingerprint(sample.path)}.png"
        Image.fromarray(outline(sample, patches(sample), probe)).save(file)
        outlined.append(replace(sample, leaf_mask=file))
    write_manifest(output / "masks.csv", outlined)


if __name__ == "__main__":
    main()
