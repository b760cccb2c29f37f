"""What someone with a few hundred photos gets from `maizescan train`, and how long it takes.

python benchmarks/own_folder.py CORPUS/photos.csv [--split test] [TRAIN OPTIONS]
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.sample import in_split
from maizescan.evaluation.evaluate import evaluate_models
from maizescan.evaluation.summary import print_summary

SIX = ["healthy", "northern_leaf_blight", "gray_leaf_spot", "rust", "maize_streak", "fall_armyworm"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="test")
    options, train_options = parser.parse_known_args()

    samples = load_samples(options.corpus)
    with tempfile.TemporaryDirectory() as root:
        for label in SIX:
            (folder := Path(root, "leaves", label)).mkdir(parents=True)
            photos = [sample.path for sample in in_split(samples, "train") if sample.label == label]
            for number, photo in enumerate(random.Random(0).sample(photos, 50)):
                shutil.copyfile(photo, folder / f"{number}.jpg")
        started = time.perf_counter()
        command = ["maizescan", "train", "leaves", "--output", "run", *train_options]
        subprocess.run([sys.executable, "-m", *command], cwd=root, check=True)
        print(f"Trained in {time.perf_counter() - started:.0f} s.")
        scored = [replace(s, source="", setting="") for s in samples if s.label in SIX]
        print_summary(evaluate_models([Model(Path(root, "run"))], scored, options.split).figures)


if __name__ == "__main__":
    main()
