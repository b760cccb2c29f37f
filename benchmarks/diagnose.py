"""The speed and memory of `maizescan diagnose`, beside the usual script and the cost of decoding alone.

    python benchmarks/diagnose.py CORPUS
    python benchmarks/diagnose.py CORPUS --severity [--severity-model FILE]

Needs the `train` extra (for the usual script), Linux or macOS, and an idle machine. With --severity it times instead
what severity, masks and overlays add to a photo on one thread.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from operator import sub
from pathlib import Path

MAIZESCAN = [sys.executable, "-m", "maizescan", "diagnose", "--format", "jsonl"]

USUAL_SCRIPT = """
import sys, torch, torchvision
from pathlib import Path
from PIL import Image
from torchvision import transforms as T
network = torchvision.models.squeezenet1_1(num_classes=8).eval()
prepare = T.Compose([T.Resize((224, 224)), T.ToTensor(), T.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])])
with torch.inference_mode():
    for path in sorted(Path(sys.argv[1]).iterdir()):
        print(path, network(prepare(Image.open(path).convert("RGB"))[None]).argmax().item())
"""

DECODING_ALONE = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from PIL import Image
def decode(path):
    with Image.open(path) as image:
        image.draft("RGB", (224, 224))
        image.load()
list(ThreadPoolExecutor(os.cpu_count()).map(decode, Path(sys.argv[1]).iterdir()))
"""

PROGRAMS = {
    "maizescan diagnose": MAIZESCAN,
    "usual script": [sys.executable, "-c", USUAL_SCRIPT],
    "decoding alone": [sys.executable, "-c", DECODING_ALONE],
}


def measure(command, repeats):
    """Median seconds from start to exit, and the peak memory in MB."""
    times, peaks = [], []
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - started)
        peaks.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
        if status:
            sys.exit(f"{command} failed")
    return statistics.median(times), max(peaks)


def folder_of(photos, count, root):
    folder = Path(tempfile.mkdtemp(dir=root))
    for number in range(count):
        (folder / f"{number}.jpg").symlink_to(photos[number % len(photos)].resolve())
    return folder


def large_medium_and_small(corpus):
    return [sorted(corpus.glob(pattern)) for pattern in ("camera/*.jpg", "plantdoc/*/*.jpg", "plantvillage/*/*.jpg")]


def time_severity(corpus, severity_model, count=100):
    # Not at the top: the programs that `measure` starts would count this process's memory as theirs.
    from PIL import Image

    from maizescan import Model

    model = Model(severity_model=severity_model)
    large, medium, small = large_medium_and_small(corpus)
    frames = [Image.open(path).convert("RGB") for path in large]  # What a HEIC or PNG is once decoded.
    kinds = {"12 MP JPEG": large, "12 MP in memory": frames, "web photos": medium, "256 px": small}
    for name, photos in kinds.items():
        with tempfile.TemporaryDirectory() as folder:
            ways = {
                "plain": {},
                "--severity": {"severity": True},
                "--masks": {"masks": folder},
                "--overlays": {"overlays": folder},
            }
            # The ways take turns, so that a change in the machine's pace falls on all alike.
            runs = {way: model.diagnose_many(cycle(photos), threads=1, **options) for way, options in ways.items()}
            times = {way: [] for way in ways}
            for _ in range(count):
                for way, results in runs.items():
                    started = time.perf_counter()
                    next(results)
                    times[way].append(1000 * (time.perf_counter() - started))
        plain = times.pop("plain")
        added = ", ".join(f"{way} {statistics.median(map(sub, each, plain)):+.1f} ms" for way, each in times.items())
        print(f"{name:15} median {statistics.median(plain):.1f} ms a photo; {added}")


def time_diagnosis(corpus):
    large, medium, small = large_medium_and_small(corpus)
    with tempfile.TemporaryDirectory() as root:
        for name, photos, count in (("12 MP", large, 200), ("web photos", medium, 1000), ("256 px", small, 2000)):
            one, many = (folder_of(photos, size, root) for size in (1, count + 1))
            for program, command in PROGRAMS.items():
                start, memory = measure([*command, one], repeats=5 if photos is large else 2)
                rate = count / (measure([*command, many], repeats=1)[0] - start)
                print(f"{name:10} {program:19} one: {start:.2f} s, {memory:.0f} MB; then {rate:.1f} a second")
        for count in (1_000, 100_000):
            seconds, memory = measure([*MAIZESCAN, folder_of(small, count, root)], repeats=1)
            print(f"{count} photos of 256 px: {seconds:.1f} s, {memory:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--severity", action="store_true")
    parser.add_argument("--severity-model", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    if arguments.severity or arguments.severity_model:
        time_severity(arguments.corpus, arguments.severity_model)
    else:
        time_diagnosis(arguments.corpus)
