"""Make the pictures of the survey's report, from drawn leaves: `python docs/pictures/survey.py`. It needs Chromium."""

import io
import runpy
import shutil
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from maizescan.survey import run_survey
from maizescan.tables.write import write_csv

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
DRAWING = runpy.run_path(str(EXAMPLES / "draw.py"))
DATES = ("2026-06-14", "2026-06-28")
LESIONS = {"Entry 1": 5, "Entry 2": 1, "Entry 3": 7, "Entry 4": 3, "Entry 5": 2, "Entry 6": 4}  # on the first date


def field(folder, random):
    """Rust that spreads from the east. Each plant is an example drawing, cut a little differently."""
    for (visit, date), stop, plant in product(enumerate(DATES), range(5), range(8)):
        is_sick = random.random() < (0.04 + 0.15 * visit) * stop
        photo, (left, top) = Image.open(EXAMPLES / f"drawing-{'rust' if is_sick else 'healthy'}.jpg"), (plant, 3 * stop)
        name = f"{date}-{stop}-{plant}.jpg"
        photo.crop((left, top, left + 350, top + 464)).save(folder / name, quality=92)
        place = {"latitude": -0.31 + stop % 2 * 4e-4 + plant * 4e-5, "longitude": 36.08 + stop * 3e-4 + plant * 1e-5}
        yield {"photo": name, "field": "North", "date": date, "stop": stop + 1, "plant": plant + 1, **place}


def blight(count, leaf, random):
    for _ in range(count):
        lesion = DRAWING["oval"](random, random.uniform(50, 90), random.uniform(0.07, 0.11))
        DRAWING["paint"](leaf, (110, 100, 62), 7 * (1.1 - lesion))
        DRAWING["paint"](leaf, (186, 166, 128), 5 * (0.92 - lesion))


def trial(folder, random):
    for row in range(1, 4):
        for (column, entry), (visit, date) in product(enumerate(random.permutation([*LESIONS]), 1), enumerate(DATES)):
            name = f"{date}-{row}0{column}.jpg"
            DRAWING["draw"](partial(blight, LESIONS[entry] * (1 + visit)), random).save(folder / name, quality=92)
            plot = {"plot": f"{row}0{column}", "block": row, "row": column, "column": row}
            # With a label, the report shows a drawing even where the model doubts that it is a leaf.
            yield {"photo": name, "variety": entry, "date": date, "correction": "northern_leaf_blight", **plot}


def save_top(page, last, path):
    """The page down to the end of that element."""
    box = page.locator(last).first.bounding_box()
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": 1100, "height": box["y"] + box["height"] + 8})
    Image.open(io.BytesIO(shot)).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(path, optimize=True)


def main():
    scenes = {
        "survey": (field, ".field .together", {"thresholds": {"rust": 20}}),
        "trial": (trial, ".ends", {"target": "northern_leaf_blight", "title": "Blight trial"}),
    }
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 800})
        for name, (draw, last, options) in scenes.items():
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                rows = list(draw(folder, np.random.default_rng(1)))
                write_csv(folder / "sheet.csv", list(rows[0]), rows)
                run_survey(folder / "sheet.csv", folder / "report", **options)
                page.goto((folder / "report/report.html").as_uri())
                save_top(page, last, HERE / f"{name}-report.png")


if __name__ == "__main__":
    main()
