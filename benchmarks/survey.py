"""How often a survey's intervals cover the truth. Prints Markdown.

python benchmarks/survey.py CORPUS [--split test]
"""

import argparse
import csv
import random
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean

from maizescan import Model
from maizescan.survey.inputs.observation import Observation
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.plants import group_plants
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.incidence import field_incidence

CONDITIONS = ("northern_leaf_blight", "gray_leaf_spot", "rust", "maize_streak", "fall_armyworm")
INCIDENCES = (0, 5, 20, 50)
FIELD_SIZES = (50, 200)
# Photos of each plant, and how many of a sick plant's show its disease. The others are of healthy leaves.
DESIGNS = {"1": (1, 1), "6, all sick": (6, 6), "6, one sick": (6, 1)}
PLANTS_IN_POOL = 3000


def field_photos(corpus, split):
    by_label = defaultdict(list)
    with (corpus / "photos.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["split"] == split and row["setting"] == "field" and row["label"] in ("healthy", *CONDITIONS):
                by_label[row["label"]].append((corpus / row["path"]).resolve())
    return by_label


def print_rows(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def coverage(options):
    model = Model(options.model)
    error = ModelError(model.info)
    photos = field_photos(options.corpus, options.split)
    results = {label: list(model.diagnose_many(paths)) for label, paths in photos.items()}
    chance = random.Random(0)
    numbered = [Observation(name="", path=None, source="", plant=str(number)) for number in range(PLANTS_IN_POOL)]

    def plants_with(label, count, showing):
        shots = [
            SurveyPhoto(observation=plant, by_model=result, finding=result)
            for plant in numbered
            for result in chance.choices(results[label], k=showing)
            + chance.choices(results["healthy"], k=count - showing)
        ]
        return group_plants(shots, model.info)

    outcomes = {}
    for design, (count, showing) in DESIGNS.items():
        clean = plants_with("healthy", count, showing)
        for condition in CONDITIONS:
            sick = plants_with(condition, count, showing)
            for size, truth in product(FIELD_SIZES, INCIDENCES):
                fields = (
                    [chance.choice(sick if chance.random() < truth / 100 else clean) for _ in range(size)]
                    for _ in range(options.surveys)
                )
                rows = [field_incidence(field, {condition: False}, error, {})[0] for field in fields]
                outcomes[design, size, condition, truth] = rows

    counts = ", ".join(f"{len(photos[label])} {label}" for label in ("healthy", *CONDITIONS))
    print(f"{model.name} on the field photos of `{options.split}`: {counts}.")
    print(f"{options.surveys} surveys for each condition, incidence and row.")
    print("The model's file records " + ("its errors." if error.answers else "NO errors, so none are allowed for."))
    print_coverage(outcomes)


def print_coverage(outcomes):
    def covered(key, limits=lambda row: (row.low, row.high)):
        return 100 * fmean(low <= key[-1] <= high for low, high in map(limits, outcomes[key]))

    def plain(row):
        return (row.tally.wilson_low, row.tally.wilson_high) if row.tally.decided else (0, 100)

    def mean_limits(key):
        return "-".join(f"{fmean(getattr(row, end) for row in outcomes[key]):.0f}" for end in ("low", "high"))

    def over_conditions(design, size, truth):
        each = [covered((design, size, condition, truth)) for condition in CONDITIONS]
        wilson = fmean(covered((design, size, condition, truth), plain) for condition in CONDITIONS)
        return f"{fmean(each):.1f} ({min(each):.0f}); {wilson:.0f}"

    truths = [f"{truth}%" for truth in INCIDENCES]
    print("\nCoverage of `low` to `high` in percent: mean of the conditions (the worst); then plain Wilson's mean.\n")
    print_rows(
        ["Photos a plant", "Plants", *truths],
        [[*row, *(over_conditions(*row, truth) for truth in INCIDENCES)] for row in product(DESIGNS, FIELD_SIZES)],
    )
    print(f"Mean `low` to `high`, with one photo each of {FIELD_SIZES[0]} plants; then of {FIELD_SIZES[1]}.\n")
    print_rows(
        ["Condition", *truths],
        [
            [name, *("; ".join(mean_limits(("1", size, name, truth)) for size in FIELD_SIZES) for truth in INCIDENCES)]
            for name in CONDITIONS
        ],
    )
    for design in list(DESIGNS)[:2]:
        clean = [outcomes[design, FIELD_SIZES[1], condition, 0] for condition in CONDITIONS]
        sick = sum(fmean(row.tally.affected / row.tally.plants for row in rows) for rows in clean)
        unsure = fmean(row.tally.unsure / row.tally.plants for rows in clean for row in rows)
        print(f"Clean field, {DESIGNS[design][0]} photos a plant: {sick:.1%} of plants affected, {unsure:.1%} unsure.")
    worst = min(outcomes, key=covered)
    print(f"Lowest coverage: {covered(worst):.1f}% for {worst}. Overall: {fmean(map(covered, outcomes)):.1f}%.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="val", help="whose photos to draw. Errors are measured on val.")
    parser.add_argument("--surveys", type=int, default=200, help="surveys simulated for each figure")
    parser.add_argument("--model")
    coverage(parser.parse_args())
