"""The app in Chromium: how often it agrees with Python, and the size of its download.

    python -m benchmarks.browser CORPUS [--mode server]

Needs the `test` extra, npm, and Chromium (on the PATH, or named by MAIZESCAN_CHROMIUM).
"""

import argparse
import csv
import gzip
import os
import random
import shutil
import statistics
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PIL import ExifTags, Image
from playwright.sync_api import sync_playwright

from benchmarks.speed.inputs import enlarged
from maizescan import Model
from maizescan.parallel import ordered_map
from maizescan.server.build import build_site

sys.path.extend(str(Path(__file__).parent.parent / folder) for folder in ("tests", "tests/server"))
from camera import camera_options, write_scene
from hosting import serving, static_host

# How to store an upright picture so that each EXIF orientation turns it back.
STORED_AS = {6: Image.Transpose.ROTATE_90, 8: Image.Transpose.ROTATE_270, 3: Image.Transpose.ROTATE_180}

EXAMINE_ALL = """async (input) => {
    const { examine } = await import("./examine.js");
    return Promise.all([...input.files].map(async (file) => (await examine(file)).result));
}"""


def as_from_a_camera(photos, folder):
    """The corpus has no large maize photos: enlarge to 12 MP, add a sensor's grain, and store each on its side."""

    def enlarge(numbered):
        number, photo = numbered
        orientation = list(STORED_AS)[number % len(STORED_AS)]
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        large = enlarged(photo, (3000, 4000))
        large.transpose(STORED_AS[orientation]).save(folder / f"{number}.jpg", quality=90, exif=exif)
        return folder / f"{number}.jpg"

    return list(ordered_map(enlarge, enumerate(photos)))


@contextmanager
def open_app(model, mode, folder, scene=None):
    """`scene` is a picture for the camera to see."""
    camera = folder / "scene.y4m"
    if scene:
        write_scene(camera, scene)
    with ExitStack() as stack:
        if mode == "server":
            host = stack.enter_context(serving("--model", model.path, "--severity-model", model.severity_model.path))
        else:
            build_site(folder / "site", model)
            host = stack.enter_context(static_host(folder / "site"))
        program = os.environ.get("MAIZESCAN_CHROMIUM") or shutil.which("chromium")
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=program, args=camera_options(camera))
        page = browser.new_page(viewport={"width": 360, "height": 640}, locale="en", permissions=["camera"])
        page.goto(host.url)
        page.wait_for_selector("h1")
        page.evaluate("import('./examine.js').then(({ warmUp }) => warmUp())")
        print(f"Chromium {browser.version}, model {model.name}, on the {mode}")
        if mode == "device":
            fetched = [(folder / "site" / (path[1:] or "index.html")).read_bytes() for path in host.requests]
            plain, packed = (sum(len(form(file)) for file in fetched) / 1e6 for form in (bytes, gzip.compress))
            print(f"First download: {packed:.1f} MB from a host that compresses, {plain:.1f} MB from one that does not")
        yield page


def agreement(page, model, name, photos):
    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<input type=file multiple hidden>')")
    files = page.locator("input").last
    files.set_input_files(photos)
    pairs = list(zip(files.evaluate(EXAMINE_ALL), model.diagnose_many(photos, severity=True), strict=True))
    differing = [(app, ours) for app, ours in pairs if (app["status"], app["label"]) != (ours.status, ours.label)]
    same, other_label = len(pairs) - len(differing), sum(bool(app["label"] and ours.label) for app, ours in differing)
    print(f"{name}: same status and label on {same} of {len(pairs)} ({same / len(pairs):.1%}); ", end="")
    print(f"another diagnosis on {other_label}")
    severities = [(app["severity_percent"], ours.severity_percent) for app, ours in pairs]
    if gaps := [abs(both[0] - both[1]) for both in severities if None not in both]:
        print(f"  severity differs by {statistics.mean(gaps):.2f} points on average, {max(gaps):.1f} at most")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--mode", choices=["device", "server"], default="device")
    parser.add_argument("--split", default="val")
    parser.add_argument("--photos", type=int, default=300)
    parser.add_argument("--large", type=int, default=50, help="12 MP photos")
    parser.add_argument("--model")
    parser.add_argument("--severity-model")
    options = parser.parse_args()

    with (options.corpus / "photos.csv").open(encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest) if row["split"] == options.split]
    random.Random(0).shuffle(rows)
    everything = [options.corpus / row["path"] for row in rows]
    in_the_field = [photo for photo, row in zip(everything, rows, strict=True) if row["setting"] == "field"]
    model = Model(options.model, severity_model=options.severity_model)
    with tempfile.TemporaryDirectory() as name, open_app(model, options.mode, folder := Path(name)) as page:
        agreement(page, model, f"{options.split} photos", everything[: options.photos])
        agreement(page, model, "rotated 12 MP", as_from_a_camera(in_the_field[: options.large], folder))


if __name__ == "__main__":
    main()
