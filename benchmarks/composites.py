"""Severity on leaves of known lesion area, and pairs of conditions, from photos of one split.

The composites are drawn with Pillow alone, so that they share nothing with the views that training makes.
"""

import argparse
import random
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.masks import load_masked_samples
from maizescan.photos.decode import load_pixels, load_square
from maizescan.tables.read import read_table

SIDE = 384
SICK = ["northern_leaf_blight", "gray_leaf_spot", "rust", "maize_streak", "fall_armyworm"]
GROUNDS = [(240, 240, 238), (140, 135, 145), (5, 5, 5), (125, 90, 65)]
KNOWN_AREAS, PER_PAIR = 300, 40
BLIGHT_WITH_RUST = Path(__file__).parents[1] / "rebuild" / "blight_with_rust.csv"  # model-labelled, by looking


def picture(sample):
    return Image.fromarray(load_square(sample.path, SIDE))


def of_known_area(healthy, drawn, chance):
    """Drawn lesions on a blade cut from the middle of a healthy leaf. Gives the photo and its true severity."""
    photo, blade, lesions = composite(healthy, drawn, chance)
    return photo, 100 * float(lesions[blade].mean()) / 255


def composite(healthy, drawn, chance):
    blade = Image.new("L", (SIDE, SIDE))
    margin = SIDE * chance.uniform(0.05, 0.2)
    ImageDraw.Draw(blade).ellipse((margin, -SIDE * 0.4, SIDE - margin, SIDE * 1.4), fill=255)
    leaf = picture(healthy).crop((SIDE // 4, SIDE // 4, SIDE * 3 // 4, SIDE * 3 // 4)).resize((SIDE, SIDE))
    lesions = Image.open(drawn.mask).convert("L").resize((SIDE, SIDE), Image.Resampling.NEAREST)
    leaf.paste(picture(drawn), mask=lesions.filter(ImageFilter.GaussianBlur(1)))
    photo = Image.new("RGB", (SIDE, SIDE), chance.choice(GROUNDS))
    photo.paste(leaf, mask=blade)
    return photo, np.asarray(blade) > 0, np.asarray(lesions)


def halves(first, second):
    """The middle halves of two photos, side by side."""
    photo = Image.new("RGB", (SIDE, SIDE))
    for place, sample in enumerate((first, second)):
        photo.paste(picture(sample).crop((SIDE // 4, 0, SIDE * 3 // 4, SIDE)), (place * SIDE // 2, 0))
    return photo


def measure_severity(model, healthy, drawn, chance):
    close_ups = [sample for sample in healthy if sample.source == "tom2024"]
    made = [of_known_area(chance.choice(close_ups), chance.choice(drawn), chance) for _ in range(KNOWN_AREAS)]
    severity = model.severity_model
    errors = np.array(
        [severity.measure(load_pixels(photo, severity.info.sizes)).percent - true for photo, true in made]
    )
    print(
        f"{len(made)} composites, mean true severity {np.mean([true for _, true in made]):.1f}%: mean error "
        f"{np.abs(errors).mean():.2f} points, median {np.median(np.abs(errors)):.2f}, bias {errors.mean():+.2f}, "
        f"within 2 points {np.mean(np.abs(errors) <= 2):.1%}"
    )
    percents = [result.severity_percent for result in model.diagnose_many((s.path for s in healthy), severity=True)]
    under = sum(percent is not None and percent < 1 for percent in percents)
    print(f"Healthy field leaves under 1%: {under} of {len(percents)}; no severity for {percents.count(None)}")


def found(model, photos):
    return [{condition.label for condition in result.conditions} for result in model.diagnose_many(photos)]


def measure_conditions(model, samples, corpus, chance):
    by_label = defaultdict(list)
    for sample in samples:
        by_label[sample.label].append(sample)
    shares = []
    for pair in combinations(SICK, 2):
        photos = [
            halves(*(chance.choice(by_label[label]) for label in chance.sample(pair, 2))) for _ in range(PER_PAIR)
        ]
        shares.append(np.mean([labels >= set(pair) for labels in found(model, photos)]))
        print(f"{' + '.join(pair)}: both found in {shares[-1]:.0%}")
    print(f"All {len(shares) * PER_PAIR} pairs: both found in {np.mean(shares):.1%}")

    single = [s for s in samples if s.setting == "field" and s.label in ("healthy", "maize_streak", "fall_armyworm")]
    seconds = sum(len(labels) > 1 for labels in found(model, (sample.path for sample in single)))
    print(f"A second condition on healthy, streak and armyworm field photos: {seconds} of {len(single)}")

    in_split = {sample.path for sample in samples}
    rows = [row.cells for row in read_table(BLIGHT_WITH_RUST, ["path"], []).rows]
    for has_rust in ("yes", "no"):
        paths = [corpus / row["path"] for row in rows if row["rust"] == has_rust and corpus / row["path"] in in_split]
        both = sum(labels >= {"northern_leaf_blight", "rust"} for labels in found(model, paths))
        print(f"Lab blight leaves, rust seen: {has_rust}. Both reported on {both} of {len(paths)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv and lesions.csv")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--severity-model", type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--only", choices=["severity", "conditions"])
    arguments = parser.parse_args()
    corpus, split = arguments.corpus, arguments.split
    model = Model(arguments.model, severity_model=arguments.severity_model)
    samples = [sample for sample in load_samples(corpus / "photos.csv") if sample.split == split]
    if arguments.only != "conditions":
        healthy = [sample for sample in samples if (sample.label, sample.setting) == ("healthy", "field")]
        drawn = [s for s in load_masked_samples(corpus / "lesions.csv") if (s.split, s.source) == (split, "maize")]
        measure_severity(model, healthy, drawn, random.Random(0))
    if arguments.only != "severity":
        measure_conditions(model, samples, corpus, random.Random(0))


if __name__ == "__main__":
    main()
