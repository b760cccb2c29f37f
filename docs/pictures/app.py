"""Take the pictures of docs/app.md from the running app: `python -m docs.pictures.app`.

The leaves are the drawings in examples/, and the findings are the bundled models' own. Needs what
benchmarks/browser.py needs, and the Roboto font to look as on an Android phone.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import open_app
from maizescan import Model

FOLDER = Path(__file__).parent
EXAMPLES = FOLDER.parents[1] / "examples"
GAP = 16
VISITS = [["healthy", "healthy", "rust"], ["healthy", "blight", "rust", "rust"]]


def save_side_by_side(name, screens):
    width, height = screens[0].size
    row = Image.new("RGB", ((width + GAP) * len(screens) + GAP, height + 2 * GAP), "#c9d0c0")
    for place, screen in enumerate(screens):
        row.paste(screen, (GAP + (width + GAP) * place, GAP))
    row.quantize(256, Image.Quantize.FASTOCTREE).save(FOLDER / name, optimize=True)


def take_pictures(page):
    def tap(name):
        page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name)).last.click()

    def screen(selector):
        page.wait_for_selector(selector)
        page.evaluate("Promise.all([...document.images].map((image) => image.decode()))")
        return Image.open(io.BytesIO(page.screenshot()))

    page.evaluate("document.documentElement.style.fontFamily = 'Roboto, sans-serif'")
    page.evaluate("import('./settings.js').then(({ remember }) => remember('autoShutter', 'off'))")
    tap("Take photo")
    viewfinder = screen("[data-hint=aimGood]")
    tap("Take photo")
    finding = screen("#finding")
    page.evaluate("location.hash = '/guide/rust/round_leaf_spot'")
    save_side_by_side("app-check.png", [viewfinder, finding, screen(".side-by-side")])

    tap("Fields")
    for week, leaves in enumerate(VISITS):
        page.clock.set_system_time(f"2026-06-{7 + 7 * week:02}T09:00")
        tap("New visit")
        page.get_by_label("Farm").fill("Hill farm")
        page.get_by_label("Field", exact=True).fill("North")
        tap("Start")
        for number, leaf in enumerate(leaves, 1):
            expect(page.locator("h1")).to_have_text(f"Plant {number}")
            page.set_input_files("#camera", EXAMPLES / f"drawing-{leaf}.jpg")
            plant = screen("#finding")
            tap("Next plant")
        page.locator("header a").click()
        visit = screen("#incidence")
        page.locator("header a").click()
    save_side_by_side("app-scout.png", [plant, visit, screen(".trend")])


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        open_app(Model(), "device", Path(folder), scene=Image.open(EXAMPLES / "drawing-rust.jpg")) as page,
    ):
        take_pictures(page)
