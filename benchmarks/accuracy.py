"""The model card's figures: new places, field photos, the rarer labels, and what is not maize."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from maizescan import Model
from maizescan.diagnosis.result import ranked
from maizescan.tables.read import read_table

BLIGHT = "northern_leaf_blight"
SIX_CLASSES = ["healthy", BLIGHT, "gray_leaf_spot", "rust", "maize_streak", "fall_armyworm"]
ON_PAPER = ["healthy", BLIGHT, "round_leaf_spot"]
RARER = {"southern_leaf_blight": "idadp", "rust": "idadp", "other_insect": "ccmt", "round_leaf_spot": "on_paper"}
RESAMPLES = 2000


def diagnosed_rows(model, manifest, splits):
    rows = [row.cells for row in read_table(manifest, ["path"], []).rows if row.cells["split"] in splits]
    results = model.diagnose_many(manifest.parent / row["path"] for row in rows)
    return [row | {"result": result} for row, result in zip(rows, results, strict=True)]


def is_recalled(row):
    """By the likeliest label. The blighted leaves on paper have round spots too, so there a condition counts."""
    result = row["result"]
    conditions = (
        [each.label for each in result.conditions] if (row["source"], row["label"]) == ("on_paper", BLIGHT) else []
    )
    return row["label"] in (ranked(result.probabilities)[0], *conditions)


def mean_recall(title, rows):
    """The interval resamples each label's groups, since shots of one leaf are not independent."""
    groups = defaultdict(lambda: defaultdict(list))
    for row in rows:
        groups[row["label"]][row["group"]].append(is_recalled(row))
    counts = {label: np.array([(sum(hits), len(hits)) for hits in each.values()]) for label, each in groups.items()}
    random = np.random.default_rng(0)
    draws = [random.choice(each, (RESAMPLES, len(each))).sum(1) for each in counts.values()]
    low, high = np.quantile(np.mean([draw[:, 0] / draw[:, 1] for draw in draws], axis=0), [0.025, 0.975])
    totals = {label: each.sum(0) for label, each in sorted(counts.items())}
    mean = np.mean([hits / photos for hits, photos in totals.values()])
    parts = ", ".join(f"{label} {hits}/{photos}" for label, (hits, photos) in totals.items())
    print(f"{title}: mean recall {mean:.1%} ({low:.0%}-{high:.0%}); {parts}")


def share(title, hits):
    print(f"{title}: {np.mean(hits):.1%} ({sum(hits)}/{len(hits)})")


def outcomes(title, rows):
    print(f"{title}: {dict(Counter(row['result'].label or row['result'].reason_code for row in rows).most_common())}")


def answered(title, rows):
    given = [row for row in rows if row["result"].status == "diagnosed"]
    share(f"{title}, answered", [row["result"].status == "diagnosed" for row in rows])
    share(f"{title}, right when answered", [is_recalled(row) for row in given])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv and elsewhere.csv")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--split", nargs="+", default=["val"], help="several are pooled")
    arguments = parser.parse_args()
    model = Model(arguments.model)
    corpus, elsewhere = (
        diagnosed_rows(model, arguments.corpus / name, arguments.split) for name in ("photos.csv", "elsewhere.csv")
    )
    print(model.name, *arguments.split)
    mean_recall("New places", [row for row in elsewhere if row["label"] in ON_PAPER])
    answered("New places", [row for row in elsewhere if row["label"] not in ("damaged", "not_maize")])
    undisputed = [row for row in corpus if row["second_opinion"] in ("", row["label"])]
    field = [row for row in undisputed if row["setting"] == "field" and row["label"] in SIX_CLASSES]
    mean_recall("Field", field)
    answered("Field", field)
    mean_recall("Lab", [row for row in corpus if row["setting"] == "lab"])
    mean_recall("Rarer labels", [row for row in corpus + elsewhere if RARER.get(row["label"]) == row["source"]])

    for title, rows in (("Known sources", corpus), ("New places", elsewhere)):
        maize = [row for row in rows if row["label"] != "not_maize" and row["setting"] != "lab"]
        share(f"{title}, healthy cleared", [r["result"].label == "healthy" for r in maize if r["label"] == "healthy"])
        share(
            f"{title}, sick called healthy", [r["result"].label == "healthy" for r in maize if r["label"] != "healthy"]
        )
        share(f"{title}, maize turned away", [row["result"].status == "not_maize" for row in maize])
    strangers = [row for row in corpus + elsewhere if row["label"] == "not_maize"]
    for source in ("wheat", "cassava", "banana", ""):
        hits = [row["result"].status == "diagnosed" for row in strangers if source in ("", row["source"])]
        share(f"{source or 'All that is not maize'}, given a diagnosis", hits)
    outcomes("Downy mildew, which has no label", [row for row in elsewhere if row["label"] == "other_damage"])


if __name__ == "__main__":
    main()
