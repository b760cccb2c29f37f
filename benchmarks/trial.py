"""How well `survey --target` ranks the entries of simulated trials, whose leaves are composites of known lesion area.

python -m benchmarks.trial CORPUS [--split test]

A trial has 12 entries in 3 blocks, with 4 leaves a plot on each of 2 dates. The truth is the ranking that the leaves'
known areas give, so what is lost is the measuring's alone.
"""

import argparse
import math
import random
import tempfile
from collections import defaultdict
from datetime import date
from itertools import product
from pathlib import Path
from statistics import fmean

from scipy.stats import spearmanr

from benchmarks.composites import of_known_area
from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.masks import load_masked_samples
from maizescan.survey import run_survey
from maizescan.survey.statistics.disease_progress import audpc
from maizescan.tables.write import write_csv

ENTRIES, BLOCKS, LEAVES = 12, 3, 4
DATES = {date(2026, 7, 1): 0.5, date(2026, 7, 15): 1}  # each with its share of the final severity
LEAST, MOST = 2, 30  # percent: the range of the entries' final severity
BLOCK_SPREAD, PLOT_SPREAD, LEAF_SPREAD = 0.15, 0.2, 0.5  # standard deviations of the logarithm
NEAREST = 8  # A leaf takes the lesions of one of so many photos, those nearest to the severity that it should have.
TARGET = "northern_leaf_blight"


def make_trial(folder, healthy, drawn, chance):
    """Write the photos and their sheet, and give each entry's true area under the curve."""
    levels = [chance.uniform(LEAST, MOST) for _ in range(ENTRIES)]
    rows, truths = [], defaultdict(list)
    for block in range(1, BLOCKS + 1):
        in_block = chance.gauss(0, BLOCK_SPREAD)
        for column, entry in enumerate(chance.sample(range(ENTRIES), ENTRIES), 1):
            names = {"plot": 100 * block + column, "block": block, "variety": f"E{entry + 1:02}"}
            final = levels[entry] * math.exp(in_block + chance.gauss(0, PLOT_SPREAD))
            for (day, share), plant in product(DATES.items(), range(LEAVES)):
                wanted = final * share * math.exp(chance.gauss(0, LEAF_SPREAD))
                lesions, _ = chance.choice(sorted(drawn, key=lambda pair: abs(pair[1] - wanted))[:NEAREST])
                photo, true = of_known_area(chance.choice(healthy), lesions, chance)
                name = f"{len(rows)}.jpg"
                photo.save(folder / name, quality=90)
                rows.append({"photo": name, **names, "plant": plant, "date": day, "row": block, "column": column})
                truths[names["variety"], day].append(true)
    write_csv(folder / "sheet.csv", list(rows[0]), rows)
    days = [day.toordinal() for day in DATES]
    return {entry: audpc(days, [fmean(truths[entry, day]) for day in DATES]) for entry, _ in truths}


def scores(survey, truth):
    """The rank correlation, the share of the true area that was found, and the worst entry's place from the end."""
    (trial,) = (each for each in survey.trials if (each.condition, each.measure) == (TARGET, "audpc_severity"))
    found = {mean.variety: mean.adjusted_mean for mean in trial.means}
    measured, true = ([areas[entry] for entry in truth] for areas in (found, truth))
    worst = found[max(truth, key=truth.get)]
    return spearmanr(measured, true).statistic, sum(measured) / sum(true), sum(area >= worst for area in measured)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv and lesions.csv")
    parser.add_argument("--split", default="val")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--severity-model", type=Path)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the trials and their reports here")
    arguments = parser.parse_args()
    corpus, split, chance = arguments.corpus, arguments.split, random.Random(0)
    model = Model(arguments.model, severity_model=arguments.severity_model)
    kind = (split, "healthy", "field", "tom2024")
    healthy = [s for s in load_samples(corpus / "photos.csv") if (s.split, s.label, s.setting, s.source) == kind]
    drawn = [s for s in load_masked_samples(corpus / "lesions.csv") if (s.split, s.source) == (split, "maize")]
    with_areas = [(sample, of_known_area(healthy[0], sample, chance)[1]) for sample in drawn]

    print(f"{model.name} and {model.severity_model.info.full_name}, on composites of `{split}` photos.\n")
    print("| Trial | Rank correlation | Lesion area found | The worst entry's place from the end | Leaves unmeasured |")
    print("|---|---:|---:|---:|---:|")
    correlations = []
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(1, arguments.trials + 1):
            folder = (arguments.keep or Path(scratch)) / f"trial-{number}"
            folder.mkdir(parents=True, exist_ok=True)
            truth = make_trial(folder, healthy, with_areas, chance)
            survey = run_survey(folder / "sheet.csv", folder / "report", model=model, target=TARGET)
            correlation, share, place = scores(survey, truth)
            correlations.append(correlation)
            lost = sum(photo.lesion_percent is None for photo in survey.photos)
            print(
                f"| {number} | {correlation:.3f} | {share:.0%} | {place} | {lost} of {len(survey.photos)} |", flush=True
            )
    print(f"\nMean rank correlation {fmean(correlations):.3f}, lowest {min(correlations):.3f}.")


if __name__ == "__main__":
    main()
