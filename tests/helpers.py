"""Small made-up photos, and a way to run the command line as a user does."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "drawing-rust.jpg"
RELEASED = ROOT / "tests" / "released" / "0.1.0"
CORPUS = Path(os.environ.get("MAIZESCAN_CORPUS", ROOT.parent / "shared" / "data"))
COMMAND = [sys.executable, "-m", "maizescan"]

SPOT_COLOURS = {
    "healthy": None,
    "red spot": (220, 40, 30),
    "yellow spot": (240, 230, 60),
    "white spot": (255, 255, 255),
}

# A recipe that learns those classes in a second or two, with nothing to download.
TINY = [
    *("network.backbone=test_resnet", "network.weights=none", "network.size=32"),
    *("schedule.epochs=6", "schedule.min_steps=12", "schedule.batch_size=16"),
    *("optimiser.learning_rate=0.01", "augmentation.crop=[0.9,1]", "machine.threads=1"),
]


def texture(seed, size=(96, 96)):
    """A greenish picture unlike any other seed's."""
    random = np.random.default_rng(seed)
    layers = [
        np.asarray(Image.fromarray(random.uniform(-1, 1, (cells, cells)).astype(np.float32)).resize(size))
        for cells in (4, 9, 24)
    ]
    return Image.fromarray((sum(layers)[..., None] * 20 + (70, 130, 60)).clip(0, 255).astype(np.uint8))


def leaf(label, seed):
    image = texture(seed)
    if colour := SPOT_COLOURS[label]:
        for x, y in np.random.default_rng(seed).integers(12, 64, (4, 2)).tolist():
            ImageDraw.Draw(image).ellipse((x, y, x + 20, y + 20), colour)
    return image


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return path


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def class_folders(root, labels=("healthy", "red spot", "yellow spot"), count=20, seed=0):
    for offset, label in enumerate(labels):
        for number in range(count):
            save(leaf(label, (seed, offset, number)), root / label / f"{number}.png")
    return root


def as_options(overrides):
    return [f"--set={override}" for override in overrides]


def maizescan(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=600, check=False, **options
    )


def records(finished):
    return [json.loads(line) for line in finished.stdout.splitlines()]


def assert_refused(finished, *words):
    assert finished.returncode == 2, finished.stderr
    (line,) = finished.stderr.splitlines()
    for word in words:
        assert word in line
