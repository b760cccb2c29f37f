"""Small made-up photos, and a way to run the command line as a user does."""

import io
import json
import os
import subprocess
import sys
import tempfile
import warnings
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image, ImageDraw

from maizescan.cli import main
from maizescan.cli.common import INTERRUPTED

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


@contextmanager
def _standard_stream(name, text):
    """Swap it for a file that begins with `text`. Its descriptor too, since native libraries write there."""
    number = ["stdin", "stdout", "stderr"].index(name)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as file:
        file.write(text)
        file.seek(0, os.SEEK_END if number else os.SEEK_SET)
        original = os.dup(number)
        os.dup2(file.fileno(), number)
        # Never closed: a library that is imported meanwhile may keep it for its log.
        stream = open(number, "w" if number else "r", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
        try:
            with patch.object(sys, name, stream):
                yield file
        finally:
            stream.flush()
            os.dup2(original, number)
            os.close(original)


def _show_warning(message, category, filename, lineno, *_):
    sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))


def maizescan(*arguments, cwd=".", input=""):
    """Run the command line in this process, which saves importing PyTorch and the rest again."""
    command = ["maizescan", *map(str, arguments)]
    with (
        chdir(cwd),
        patch.object(sys, "argv", command),
        patch.dict(os.environ),
        warnings.catch_warnings(action="ignore", category=DeprecationWarning),
        _standard_stream("stdin", input),
        _standard_stream("stdout", "\n") as stdout,  # CSV in an empty file would get a byte order mark.
        _standard_stream("stderr", "\n") as stderr,
    ):
        warnings.showwarning = _show_warning  # pytest would hide what the user sees.
        with pytest.raises(SystemExit) as ended:
            main()
        if ended.value.code == INTERRUPTED:
            raise KeyboardInterrupt
        sys.stdout.flush()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(command, ended.value.code or 0, stdout.read()[1:], stderr.read()[1:])


def maizescan_process(*arguments, **options):
    """For tests of the process itself: its environment, its imports, its pipes."""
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
