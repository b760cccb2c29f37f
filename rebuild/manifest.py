"""The manifest that the bundled classifier trains on: the corpus, with some photos labelled anew.

The CSV files here are model-labelled, by looking at the photos; no plant pathologist checked them. An empty label
leaves a photo out. In `val`, only photos that were `damaged` are given a cause, and `test` is never touched.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from maizescan.datasets.load import load_samples
from maizescan.datasets.manifest import write_manifest
from maizescan.datasets.masks import load_masked_samples
from maizescan.datasets.sample import Sample
from maizescan.tables.read import read_table

MODEL_LABELS = Path(__file__).parent / "model_labels.csv"
VAL_LABELS = Path(__file__).parent / "model_labels_val.csv"
BLIGHT_WITH_RUST = Path(__file__).parent / "blight_with_rust.csv"


def relabelled_corpus(corpus: Path) -> list[Sample]:
    changes, causes = (
        {corpus / row.cells["path"]: row.cells["label"] for row in read_table(file, ["path"], []).rows}
        for file in (MODEL_LABELS, VAL_LABELS)
    )
    drawn = [sample for sample in load_masked_samples(corpus / "lesions.csv") if sample.path in changes]
    samples = load_samples(corpus / "photos.csv")
    samples += [replace(sample, source="lesions", setting="field", mask=None) for sample in drawn]
    if strays := changes.keys() - {sample.path for sample in samples if sample.split == "train"}:
        raise SystemExit(f"{MODEL_LABELS.name} may only name photos of train, not {min(strays)}.")
    if strays := causes.keys() - {s.path for s in samples if (s.split, s.label) == ("val", "damaged")}:
        raise SystemExit(f"{VAL_LABELS.name} may only name damaged photos of val, not {min(strays)}.")
    changes |= causes
    return [
        replace(sample, labels=tuple(changes[sample.path].split("|"))) if sample.path in changes else sample
        for sample in samples
        if changes.get(sample.path) != ""
    ]


def with_rust_named(samples: list[Sample], corpus: Path) -> list[Sample]:
    """The lab photos that were looked over for rust become a source of their own, whose labels are complete."""
    rust = {corpus / row.cells["path"]: row.cells["rust"] for row in read_table(BLIGHT_WITH_RUST, ["path"], []).rows}
    return [
        replace(
            s, source="plantvillage, looked over", labels=(*s.labels, "rust") if rust[s.path] == "yes" else s.labels
        )
        if s.path in rust and s.split == "train"
        else s
        for s in samples
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv and lesions.csv")
    parser.add_argument("manifest", type=Path, help="the file to write")
    arguments = parser.parse_args()
    write_manifest(arguments.manifest, with_rust_named(relabelled_corpus(arguments.corpus), arguments.corpus))
