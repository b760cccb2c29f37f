"""The review page in Chromium, used as a person does: by its keys and the words on its buttons."""

import re
import threading
from contextlib import contextmanager
from urllib.parse import urljoin

import pytest
import uvicorn
from helpers import ROOT, class_folders
from playwright.sync_api import expect
from server.hosting import serving, static_host

from maizescan import Model
from maizescan.datasets.store import LabelStore
from maizescan.diagnosis.notes import Notes
from maizescan.server.listen import open_port, url_of
from maizescan.server.review.address import at_secret_path
from maizescan.server.review.review import Review
from maizescan.server.review.routes import create_app

LAPTOP = {"viewport": {"width": 1280, "height": 720}}


@contextmanager
def hosted(review):
    hidden = at_secret_path(create_app(review, Notes(review.info.labels)))
    config = uvicorn.Config(hidden.app, log_level="warning", ws="none")
    with open_port("127.0.0.1", 0) as listener:
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url_of(listener) + hidden.single_use_path
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def folder(tmp_path):
    return class_folders(tmp_path / "photos", labels=["healthy", "red spot", "white spot"], count=12, seed=3)


@pytest.fixture
def page(folder, trained, severity_file, new_phone):
    with hosted(Review(folder, Model(trained, severity_model=severity_file), threads=1)) as url:
        yield new_phone(url, **LAPTOP).page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def stored(page, folder, labelled):
    """Once the page counts that many labels and is saving no more."""
    expect(page.locator(".progress")).to_have_text(f"{labelled} of 36 labelled")
    expect(page.locator(".saving")).to_have_count(0)
    return [entry.wording for entry in LabelStore(folder).entries().values()]


def test_labelling_by_keys(page, folder):
    press(page, "1", "Shift+Digit2", "Shift+Digit3", "s")
    page.keyboard.type("7,5 %\n")
    expect(page.locator(".tile.current")).to_contain_text("7.5%")
    press(page, "ArrowRight", "c", "x")
    guess = page.locator(".tile.current b").inner_text().lower().removesuffix("?")
    press(page, "Enter")
    *typed, accepted = stored(page, folder, 5)
    assert typed == ["healthy", "red spot|yellow spot / severity: 7.5", "unsure", "leave_out"]
    assert accepted == guess
    press(page, "z", "z")
    assert stored(page, folder, 3) == typed[:3]
    press(page, "Control+a", "Enter")
    assert stored(page, folder, 36)[:3] == typed[:3]  # Accepting replaces nobody's label.
    expect(page.locator(".accuracy")).to_contain_text(re.compile(r"of 35 drawn at random.*95% interval", re.S))
    assert page.locator(".tile").count() < 36


def test_a_label_shows_as_saved_only_when_it_is(page, folder):
    held = []
    page.route("**/api/labels", lambda route: held.append(route))
    with page.expect_request("**/api/labels"):
        press(page, "1")
    expect(page.locator(".saving")).to_have_count(1)
    expect(page.locator(".tile.labelled")).to_have_count(0)
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert stored(page, folder, 0) == []


def test_teaching_a_new_label_from_photos_that_are_alike(page, folder):
    page.get_by_label("Field").select_option("white spot")
    expect(page.locator("#heading h2")).to_have_text("12 photos")
    press(page, "m")
    expect(page.locator("#heading h2")).to_contain_text("Most like white spot/")
    press(page, "Escape", *["Shift+ArrowRight"] * 7, "l")
    page.keyboard.type("<b>mildew\n")
    page.get_by_role("button", name="Add it as a new label").click()
    assert stored(page, folder, 8) == ["<b>mildew"] * 8
    page.get_by_role("button", name="Adapt").click()
    expect(page.locator(".change")).to_contain_text(re.compile(r"Before\s*0 of 8 right\s*After\s*[5-8] of 8"))
    page.get_by_role("button", name="Go on labelling").click()
    expect(page.locator(".tile.current:not(.labelled) b")).to_contain_text("<b>mildew")


def test_one_photo_zooms_and_shows_its_overlay_and_the_page_passes_axe(page):
    def width():
        return page.locator("#stage img").first.bounding_box()["width"]

    def assert_accessible():
        violations = page.evaluate("axe.run({ preload: false }).then(({ violations }) => violations)")
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []

    press(page, "1", "Space")
    expect(page.locator(".chances li")).to_have_count(3)
    fitted = width()
    with page.expect_response("**/full"):
        press(page, "+")
    assert width() == pytest.approx(2 * fitted)
    with page.expect_response("**/overlay?*") as overlay:
        press(page, "o")
    assert overlay.value.ok
    if not (axe := ROOT / "node_modules/axe-core/axe.min.js").exists():
        pytest.skip("needs `npm install`")
    page.evaluate(axe.read_text("utf-8"))
    for key in ("Escape", "l", "Escape"):
        assert_accessible()
        press(page, key)


def test_the_command_serves_on_loopback_and_another_sites_page_gets_nothing(folder, trained, tmp_path, browser):
    photo_id = Review(folder, Model(trained), threads=1).ids[0]
    asking = """async ([url, id]) => {
        const body = JSON.stringify({ texts: { [id]: "healthy" } });
        await fetch(`${url}api/labels`, { method: "POST", body: new Blob([body]), mode: "no-cors" }).catch(() => {});
        return Object.assign(new Image(), { src: `${url}photos/${id}/small` }).decode().then(() => true, () => false);
    }"""
    with (
        serving(folder, "--model", trained, "--no-browser", command="review") as review,
        static_host(tmp_path) as other,
        browser.new_context() as context,
    ):
        assert review.url.startswith("http://127.0.0.1:")
        assert context.request.get(urljoin(review.url, "/api/review")).status == 403
        page = context.new_page()
        page.goto(other.url)
        assert not page.evaluate(asking, [review.url, photo_id])
        assert not LabelStore(folder).entries()
        page.goto(review.url)
        assert page.evaluate(asking, [review.url, photo_id])
