"""What the order of `maizescan review` gains over a random one, and how soon its page opens.

python benchmarks/review.py order CORPUS [--split test] [--model FILE]
python benchmarks/review.py speed [--photos 20000] [--model FILE] [--folder DIR]
"""

import argparse
import os
import re
import runpy
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from scipy import stats

from maizescan import Model, adapt
from maizescan.datasets.load import load_samples
from maizescan.decision.adapt import FEWEST_PHOTOS
from maizescan.server.review.answers import Answers, answer_again, look_at
from maizescan.server.review.check import check
from maizescan.server.review.order import teaching_order
from maizescan.tables.show import print_table

LABELS, DRAWS, OPENINGS = 30, 10, 5
REVIEWED = 2 / 3  # of a pool's leaves. The others are scored.
DRAWING = Path(__file__).parents[1] / "examples" / "draw.py"
SCROLL = """async () => {
  const scroller = document.getElementById("scroller"), times = [];
  for (let frame = 0; frame <= 300; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    scroller.scrollTop += 50;
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def teachable(samples, model):
    """A person would find more photos of a new label, or leave it out. Here it is left out."""
    counts = Counter(sample.label for sample in samples)
    return [s for s in samples if s.label in (*model.labels, "damaged") or counts[s.label] >= FEWEST_PHOTOS]


def compare_orders(samples, model, output):
    """For each draw: no teaching, a random order and the page's; each as percent right and percent wrong."""
    seen, looks = zip(*look_at(model.file, [str(sample.path) for sample in samples], None), strict=True)
    leaves = np.array([sample.unit for sample in samples])

    def answers_of(rows):
        return Answers([seen[row] for row in rows], np.stack([looks[row] for row in rows]))

    def scored(taught, rows):
        answers, judge = answers_of(rows), model
        if len(taught):
            adapt(teachable([samples[row] for row in taught], model), output, model=model.path, overwrite=True)
            judge = Model(output)
            answers = answer_again(answers, judge.file, [str(samples[row].path) for row in rows], None)
        tally = check(
            [(each.answer, samples[row].labels) for each, row in zip(answers.seen, rows, strict=True)], judge.info
        )
        return 100 * tally.right / len(rows), 100 * tally.wrong / len(rows)

    for seed in range(DRAWS):
        random, names = np.random.default_rng(seed), np.unique(leaves)
        is_reviewed = np.isin(leaves, random.permutation(names)[: round(REVIEWED * len(names))])
        pool, others = np.flatnonzero(is_reviewed), np.flatnonzero(~is_reviewed)
        draw = random.permutation(len(pool))
        page = teaching_order(answers_of(pool), np.zeros(len(pool), bool), draw).rows
        yield [scored(taught, others) for taught in ([], pool[draw[:LABELS]], pool[page[:LABELS]])]


def order(options):
    def of_split(name):
        # `adapt` leaves photos of `test` alone. These models are thrown away.
        samples = load_samples(options.corpus / name)
        return [replace(sample, split="") for sample in samples if sample.split == options.split and sample.labels]

    new, known = of_split("elsewhere.csv"), [sample for sample in of_split("photos.csv") if sample.setting == "field"]
    model, rows = Model(options.model), []
    with tempfile.TemporaryDirectory() as scratch:
        for name, samples in {"new sources": new, "new among known ones": new + known}.items():
            scores = np.array(list(compare_orders(samples, model, Path(scratch, "taught.onnx"))))
            gains = scores[:, 2, 0] - scores[:, 1, 0]
            means = [f"{right:.1f} ({wrong:.1f})" for right, wrong in scores.mean(0)]
            gain = f"{gains.mean():+.1f} ± {stats.sem(gains):.1f}"
            rows.append([name, len(samples), *means, gain, f"{(gains > 0).sum()}, {(gains < 0).sum()}"])
    title = f"{model.name} on {options.split}: percent right (and wrong) after {LABELS} labels, means of {DRAWS} draws"
    print_table(title, ["pool", "photos", "untaught", "random", "page", "gain ± s.e.", "won, lost"], rows)


def draw_photos(folder, count):
    """Small crops of drawings. Once it is diagnosed, a photo's size counts only for the first screen of thumbnails."""
    drawing, random = runpy.run_path(str(DRAWING)), np.random.default_rng(0)
    leaves = [drawing["draw"](drawing.get(name), random) for name in ("healthy", "rust", "blight", "streak") * 5]
    for number in range(count):
        left, top = number // 20 % 100, number // 2000
        path = folder / f"field {number // 1000}" / f"IMG_{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        leaves[number % 20].crop((left, top, left + 256, top + 256)).save(path)


@contextmanager
def reviewing(folder, model):
    command = [sys.executable, "-m", "maizescan", "review", folder, "--no-browser", "--model", model or "maize"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
        finally:
            process.send_signal(signal.SIGTERM)


def speed(options):
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = options.folder or Path(scratch, "photos")
        if not folder.exists():
            draw_photos(folder, options.photos)
        with reviewing(folder, options.model):
            pass  # They are diagnosed now.
        program = shutil.which(os.environ.get("MAIZESCAN_CHROMIUM", "chromium"))
        browser, runs = playwright.chromium.launch(executable_path=program), []
        for _ in range(OPENINGS):
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            started = time.perf_counter()
            with reviewing(folder, options.model) as (process, url):
                listening = time.perf_counter()
                page.goto(url)
                page.wait_for_function(
                    "() => document.querySelector('.tile') && [...document.images].every((i) => i.complete)"
                )
                shown, computed = time.perf_counter(), sum(process.cpu_times()[:2])
                photos, frames = page.locator("#heading h2").inner_text(), page.evaluate(SCROLL)
            page.close()
            runs.append([shown - started, shown - listening, computed, *np.percentile(frames, [50, 95])])
    names = ["command to first screen, s", "of that, the page, s", "the server's CPU time, s"]
    names += ["frame while scrolling, median, ms", "frame while scrolling, 95th percentile, ms"]
    rows = [[name, f"{statistics.median(values):.2f}"] for name, values in zip(names, np.transpose(runs), strict=True)]
    print_table(f"{photos}, diagnosed before: medians of {OPENINGS} openings", ["", ""], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    of_order, of_speed = commands.add_parser("order"), commands.add_parser("speed")
    of_order.add_argument("corpus", type=Path, help="the folder with photos.csv and elsewhere.csv")
    of_order.add_argument("--split", default="test")
    of_speed.add_argument("--photos", type=int, default=20_000)
    of_speed.add_argument("--folder", type=Path, help="use the photos there, or draw them there and keep them")
    for command, run in ((of_order, order), (of_speed, speed)):
        command.add_argument("--model")
        command.set_defaults(run=run)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
