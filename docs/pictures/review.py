"""The pictures of "Make it right for your region", from drawn leaves: `python docs/pictures/review.py`."""

import io
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from playwright.sync_api import expect, sync_playwright

HERE = Path(__file__).parent
DRAWING = runpy.run_path(str(HERE.parents[1] / "examples/draw.py"))
KINDS = {"healthy": 12, "northern leaf blight": 12, "tar spot": 12}


def draw_leaf(kind, random):
    leaf = DRAWING["draw"](DRAWING["blight"] if "blight" in kind else None, random)
    for x, y, size in random.uniform((75, 0, 3), (285, 480, 9), (90 * (kind == "tar spot"), 3)):
        ImageDraw.Draw(leaf).ellipse((x, y, x + size, y + 1.4 * size), (28, 24, 20))
    return leaf.rotate(random.uniform(60, 120), Image.Resampling.BICUBIC, expand=True)


def draw_photos(folder):
    """Gives each photo's true label."""
    random, truth = np.random.default_rng(0), {}
    for number, kind in enumerate(random.permutation([kind for kind, count in KINDS.items() for _ in range(count)])):
        name, leaf = f"{('North', 'River')[number % 2]}/IMG_{4100 + number}.jpg", draw_leaf(kind, random)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        x, y = leaf.width // 2, leaf.height // 2
        leaf.crop((x - 170, y - 128, x + 170, y + 128)).save(folder / name, quality=90)
        truth[name] = str(kind)
    return truth


def shoot(page, name):
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    Image.open(io.BytesIO(page.screenshot())).convert("RGB").save(HERE / f"review-{name}.webp", quality=80)


def label_some(page, truth, count):
    page.keyboard.press("Space")
    for done in range(1, count + 1):
        kind = truth[page.locator("#details .name").inner_text()]
        is_new = kind == "tar spot" and not page.locator(".chip", has_text="Tar spot").count()
        if is_new:
            page.locator(".chances").wait_for()
            shoot(page, "photo")
            page.keyboard.press("l")
            page.keyboard.type(f"{kind}\n")
            page.get_by_role("button", name="Add it as a new label").click()
        else:
            page.locator(".chip", has_text=re.compile(kind.split()[0], re.I)).first.dispatch_event("click")
        expect(page.locator(".progress b")).to_have_text(str(done), timeout=60_000)
    page.keyboard.press("Escape")


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        truth = draw_photos(folder := Path(scratch, "my-photos"))
        command = [sys.executable, "-m", "maizescan", "review", folder, "--no-browser"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as review:
            try:
                url = next(found[0] for line in review.stderr if (found := re.search(r"http://\S+", line)))
                program = shutil.which(os.environ.get("MAIZESCAN_CHROMIUM", "chromium"))
                page = playwright.chromium.launch(executable_path=program).new_page()
                page.set_default_timeout(180_000)
                page.goto(url)
                page.locator(".tile").first.wait_for()
                label_some(page, truth, 20)
                page.locator(".estimate").wait_for()
                shoot(page, "grid")
                page.get_by_role("button", name="Adapt").click()
                page.locator(".command code").evaluate(
                    "(code) => { code.innerText = '--model my-photos/adapted.onnx' }"  # Not this computer's folders.
                )
                shoot(page, "adapted")
            finally:
                review.terminate()


if __name__ == "__main__":
    main()
