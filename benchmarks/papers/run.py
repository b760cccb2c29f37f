"""Repeat both papers with maizescan's own commands, and write the figures of docs/papers.md.

    python benchmarks/papers/run.py CORPUS/photos.csv [RUN_NAME ...]

It can be stopped at any time: finished runs are kept and a stopped one resumes.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from subsets import write_subsets

from maizescan import Model
from maizescan.evaluation.footprint import measure
from maizescan.tables.read import read_table
from maizescan.tables.write import write_csv

FOLDER = Path("runs/papers")
RESULTS = Path(__file__).parent / "results"

FROZEN = "--set augmentation.frozen_views=2"
DISTILLED = f"--recipe squeezenet-kd --teacher {FOLDER.as_posix()}/densenet121 --epochs 6"
RUNS = {
    "ml-cnn": ("three-classes", "--recipe ml-cnn --epochs 31"),
    "inception-v3": ("three-classes", f"--recipe inception-v3 {FROZEN}"),
    "vgg16": ("three-classes", f"--recipe vgg16 {FROZEN}"),
    "resnet50-head": ("three-classes", f"--recipe resnet50-head {FROZEN}"),
    "densenet121": ("six-classes", "--recipe densenet121 --epochs 3"),
    "resnet50": ("six-classes", "--recipe resnet50 --epochs 3"),
    "mobilenet-v2": ("six-classes", "--recipe mobilenet-v2 --epochs 6"),
    "squeezenet": ("six-classes", "--recipe squeezenet --epochs 6"),
    **{f"kd-{a}": ("six-classes", f"{DISTILLED} --set distillation.alpha={a}") for a in (0.3, 0.6, 0.9)},
}


def maizescan(*arguments):
    print("maizescan", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "maizescan", *map(str, arguments)], check=True)


def evaluate(subset, split, *names):
    output = FOLDER / "scores" / "+".join(names) / f"{subset}-{split}"
    if not (output / "report.html").exists():
        models = [f"--model={FOLDER / name}" for name in names]
        maizescan("evaluate", FOLDER / f"{subset}.csv", *models, "--split", split, "--output", output)
    return json.loads((output / "evaluation.json").read_text(encoding="utf-8"))


def training_of(name):
    """Training accuracy is that of the kept epoch, on its augmented views."""
    history = read_table(FOLDER / name / "history.csv", ["epoch"]).rows
    kept = Model(FOLDER / name).info.provenance["epoch"]
    accuracy = float(history[kept - 1].cells["train_accuracy"])
    return {"epochs": len(history), "kept_epoch": kept, "train_accuracy": accuracy}


def footprints():
    """A distilled student is the same network as SqueezeNet alone."""
    return [measure(FOLDER / name)._asdict() | {"model": name} for name in RUNS if not name.startswith("kd-")]


def rows_for(name, subset):
    training = training_of(name)
    tests = [(subset, "test")] + ([("healthy-elsewhere", "test")] if subset == "three-classes" else [(subset, "val")])
    for data, split in tests:
        for part, figures in evaluate(data, split, name)["models"][0]["slices"].items():
            yield {
                "data": data,
                "split": split,
                "part": part,
                "photos": figures["photos"],
                "accuracy": figures["accuracy"]["value"],
                "low": figures["accuracy"]["low"],
                "high": figures["accuracy"]["high"],
                "balanced_accuracy": figures["balanced_accuracy"]["value"],
                "macro_f1": figures["macro"]["f1"],
                "loss": figures["loss"],
                **training,
            }


def save(name, rows):
    rows = [{key: round(value, 4) if isinstance(value, float) else value for key, value in row.items()} for row in rows]
    write_csv(RESULTS / f"{name}.csv", list(rows[0]), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", default=list(RUNS))
    parser.add_argument("--squeezenet-weights", default="pretrained", help="a file to use in place of torchvision's")
    options = parser.parse_intermixed_args()
    write_subsets(options.corpus, FOLDER)
    for name in options.names:
        subset, arguments = RUNS[name][0], RUNS[name][1].split()
        if {"squeezenet", "squeezenet-kd"} & set(arguments):
            arguments += ["--set", f"network.weights={options.squeezenet_weights}"]
        if not (FOLDER / name / "model.onnx").exists():
            # One thread each: two runs side by side get more out of two cores than one run on both.
            maizescan("train", FOLDER / f"{subset}.csv", "--output", FOLDER / name, *arguments, "--threads", 1)
        save(name, rows_for(name, subset))
        if name.startswith("kd-") and (FOLDER / "squeezenet" / "model.onnx").exists():
            save(f"{name}-against-squeezenet", evaluate(subset, "test", "squeezenet", name)["comparisons"])
    if options.names == list(RUNS):
        save("footprints", footprints())


if __name__ == "__main__":
    main()
