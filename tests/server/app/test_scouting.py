"""In Chromium: a walk through a field, its counts, and where each photo is filed."""

import os
import re
from datetime import UTC, datetime, timedelta

import pytest
from helpers import ROOT, save
from PIL import ExifTags, Image
from playwright.sync_api import expect
from server.app.marked import photo, picture
from server.phone import IN_THE_FIELD, sheet_in

from maizescan.diagnosis.notes import languages


def test_every_figure_adds_up_on_the_page_in_shared_text_and_in_the_list_of_fields(url, new_phone):
    phone = new_phone(url, before_loading="navigator.share = async ({ text }) => { window.shared = text }")
    phone.start_visit()
    phone.scout(*map(photo, ["rust", "healthy", "doubt", "blurred", "not_maize"]))
    kinds = ["Sick: 1 of 4 (25%)", "Not sure: 2 of 4 (50%)", "Healthy: 1 of 4 (25%)"]
    rust = "Rust: 1 of 4 (25%). Others that may have it: 1"
    expect(phone.counts.locator(".figure")).to_have_text([re.sub(r"[:.](?= \d of| O)", "", x) for x in (*kinds, rust)])
    phone.tap("Share")
    place, heading, *lines = phone.page.evaluate("window.shared").splitlines()
    assert (place, heading.endswith("Plants: 4")) == ("North · Hill farm", True)
    assert lines[:7] == [*kinds, "", rust, "", "Besides these, not maize: 1"]
    phone.go_back()
    expect(phone.page.locator(".place .signs")).to_have_text("Sick 1 Not sure 2 Healthy 1")


def test_visits_to_a_field_are_grouped_however_it_is_spelled_and_can_be_renamed_and_finished(url, new_phone):
    phone = new_phone(url)
    phone.start_visit(field="North")
    phone.choose("Take photo", photo("healthy"))
    expect(phone.page.locator("#running-count")).to_have_text("Sick 0 Not sure 0 Healthy 1")
    phone.go_back()
    phone.tap("Finish visit")
    expect(phone.page.get_by_text("This visit is finished")).to_be_visible()
    phone.go_back()
    phone.start_visit(field="Nrth")
    phone.scout(photo("rust"), photo("doubt"))
    phone.tap("Change the names")
    phone.page.get_by_label("Field", exact=True).fill("north.")
    phone.tap("Save")
    expect(phone.title).to_have_text("north. · Hill farm")
    phone.go_back()
    expect(phone.page.locator(".place h2")).to_have_text(["North · Hill farm"])
    expect(phone.page.locator(".trend b")).to_have_text(["0%", "50\N{EN DASH}100%"])
    expect(phone.page.locator(".place img.thumbnail")).to_have_count(2)


def test_a_correction_is_on_the_first_screen_and_takes_two_conditions_doubt_or_another_plant(url, new_phone, tmp_path):
    phone = new_phone(url)
    phone.start_visit()
    for number, names in enumerate([["Gray leaf spot", "Maize streak"], ["Not sure"], ["Not a maize leaf"]]):
        if number:
            phone.tap("Next plant")
        phone.choose("Take photo", photo("rust"))
        assert phone.is_on_the_first_screen(phone.page.get_by_role("button", name="Wrong?"))
        phone.tap("Wrong?")
        for name in names:
            phone.dialog.get_by_label(name).check()
        phone.tap("Save")
        expect(phone.card).to_contain_text("The app said: Rust")
    phone.go_back()
    expect(phone.counts).to_contain_text("Sick 1 of 2")
    export = phone.export(tmp_path / "export.zip")
    assert [row["correction"] for row in sheet_in(export)] == ["gray_leaf_spot|maize_streak", "unsure", "not_maize"]


def test_a_later_leaf_that_contradicts_a_correction_is_put_to_the_scout(url, new_phone):
    phone = new_phone(url)
    phone.choose("Take photo", photo("doubt"))
    phone.correct("Healthy")
    for choice, finding in (("My choice", "Healthy"), ("The app's finding", "Rust")):
        phone.choose("Add leaf", photo("rust"))
        expect(phone.card).to_contain_text("You chose “Healthy”, but a later photo disagrees")
        expect(phone.finding).to_have_text("Rust")  # Until there is an answer, no sick leaf passes for healthy.
        phone.tap(choice)
        expect(phone.card).not_to_contain_text("disagrees")
        expect(phone.finding).to_have_text(finding)


def test_old_labels_outlive_their_model(url, new_phone):
    conditions = [{"label": "smut", "score": 0.99, "box": None}]
    result = {"status": "diagnosed", "label": "smut", "conditions": conditions, "probabilities": {"smut": 0.99}}
    record = {"plant": 1, "plantId": "a", "updated": "2026-01-01T00:00Z", "correction": None, "result": result}
    phone = new_phone(url)
    (counts,) = phone.call("scouting/tally.js", "tally", [phone.call("scouting/tally.js", "plantsOf", [[[record]]])])
    assert (counts["sick"], counts["conditions"]) == (1, [{"label": "smut", "have": 1, "mayHave": 0}])


def test_a_scout_is_where_they_left_off_after_a_reload_or_a_restart(url, new_phone):
    phone = new_phone(url)
    phone.start_visit()
    phone.scout(photo("healthy"))
    phone.tap("Check plant 2")
    expect(phone.title).to_have_text("Plant 2")
    phone.page.reload()
    phone.choose("Take photo", photo("rust"))
    phone.page.close()
    phone.open()
    expect(phone.title).to_have_text("Plant 2")
    expect(phone.finding).to_have_text("Rust")
    phone.go_back()
    expect(phone.counts).to_contain_text("Rust 1 of 2")


def test_a_week_later_the_app_asks_before_it_files_a_plant_under_the_old_visit(url, new_phone, tmp_path):
    phone = new_phone(url)
    phone.start_visit()
    phone.choose("Take photo", photo("rust"))
    phone.page.close()
    phone.context.clock.set_system_time(datetime.now(UTC) + timedelta(days=7))
    phone.open()
    expect(phone.page.get_by_text("For today's plants, start a new one")).to_be_visible()
    phone.tap("Check plant 2")
    phone.choose("Take photo", photo("healthy"))
    expect(phone.dialog).to_contain_text("Which visit is this photo for?")
    phone.dialog.get_by_role("button", name="Another visit").click()
    expect(phone.finding).to_have_text("Healthy")
    expect(phone.title).to_have_text("Plant 1")
    phone.go_back()
    phone.go_back()
    rows = sheet_in(phone.export(tmp_path / "export.zip", "Export all visits"))
    assert len({row["visit"] for row in rows}) == len({row["app_visit_started"][:10] for row in rows}) == 2


def test_a_quick_check_asks_before_it_adds_a_leaf_to_an_old_plant(url, new_phone):
    phone = new_phone(url)
    phone.choose("Take photo", photo("rust"))
    for hours, answer, leaves, finding in ((1, "The same plant", 2, "Rust"), (2, "Another plant", 0, "Healthy")):
        phone.context.clock.set_system_time(datetime.now(UTC) + timedelta(hours=hours))
        phone.choose("Add leaf", photo("healthy"))
        expect(phone.dialog.locator("img")).to_have_count(2)
        phone.page.keyboard.press("Escape")
        expect(phone.page.locator("#queue h2")).to_be_in_viewport()  # Or the old finding would pass for the new one.
        phone.tap("Try again")
        phone.tap(answer)
        expect(phone.finding).to_have_text(finding)
        expect(phone.page.locator(".thumbnails button")).to_have_count(leaves)
        phone.wait_until_idle()


def test_a_gallery_photo_has_its_own_date_and_position(url, new_phone, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update(
        {ExifTags.Base.DateTimeOriginal: "2025:06:14 09:30:00", ExifTags.Base.OffsetTimeOriginal: "+03:00"}
    )
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "S", 2: (2.0, 30.0, 0.0), 3: "E", 4: (30.0, 15.0, 0.0)})
    save(picture("rust"), tmp_path / "tagged.jpg", exif=exif)
    save(picture("rust"), tmp_path / "bare.png")
    os.utime(tmp_path / "bare.png", (datetime(2025, 6, 14, 12, tzinfo=UTC).timestamp(),) * 2)
    phone = new_phone(url, **IN_THE_FIELD)
    phone.start_visit(position=True)
    phone.choose("Gallery", tmp_path / "tagged.jpg", tmp_path / "bare.png")
    phone.go_back()
    expect(phone.counts).to_contain_text("Jun 14, 2025")
    rows = sheet_in(phone.export(tmp_path / "export.zip"))
    assert [(row["date"][:16], row["latitude"], row["longitude"]) for row in rows] == [
        ("2025-06-14T09:30", "-2.5", "30.25"),
        ("2025-06-14T09:30", "", ""),  # The file's time, in the phone's zone.
    ]
    phone.tap("New visit to this field")
    expect(phone.page.get_by_label("Record where I stand")).to_be_checked()


def test_an_export_waits_for_a_position_or_says_that_it_lacks_one(url, new_phone, tmp_path):
    slow_satellites = """
        const locate = navigator.geolocation.getCurrentPosition.bind(navigator.geolocation);
        navigator.geolocation.getCurrentPosition = (...given) => { window.fix = () => locate(...given) };"""
    phone = new_phone(url, before_loading=slow_satellites, **IN_THE_FIELD)
    phone.start_visit(position=True)
    phone.scout(photo("rust"))
    phone.tap("Export")
    assert sheet_in(phone.export(tmp_path / "early.zip", "Do not wait"))[0]["latitude"] == ""
    expect(phone.notices).to_contain_text("with no position: 1")
    with phone.page.expect_download() as download:
        phone.tap("Export")
        expect(phone.page.locator(".busy")).to_contain_text("Waiting for a position")
        phone.page.evaluate("window.fix()")
    assert sheet_in(download.value.path())[0]["latitude"] == "-1.25"


def test_no_position_is_taken_without_consent_or_precision(url, new_phone, tmp_path):
    phone = new_phone(url, **IN_THE_FIELD)
    phone.start_visit()
    phone.scout(photo("rust"))
    phone.context.set_geolocation({"latitude": 1, "longitude": 1, "accuracy": 2000})
    phone.page.get_by_label("Record where I stand").check()
    phone.tap("Check plant 2")
    phone.choose("Take photo", photo("rust"))
    expect(phone.notices).to_contain_text("saved with no position")
    phone.go_back()
    assert [row["latitude"] for row in sheet_in(phone.export(tmp_path / "export.zip"))] == [""] * 2


def test_with_storage_full_a_photo_is_still_shown_exported_and_saved_later(url, new_phone, tmp_path):
    full_on_demand = """
        const { put } = IDBObjectStore.prototype;
        IDBObjectStore.prototype.put = function (...given) {
            const request = put.apply(this, given);
            if (window.isFull) request.addEventListener("success", () => request.transaction.abort());
            return request;
        }"""
    phone = new_phone(url, before_loading=full_on_demand)
    phone.start_visit()
    phone.page.evaluate("window.isFull = true")
    phone.choose("Take photo", photo("rust"))
    expect(phone.finding).to_have_text("Rust")
    expect(phone.notices).to_contain_text("Photos not saved: 1")
    phone.correct("Healthy")
    phone.go_back()
    assert [row["correction"] for row in sheet_in(phone.export(tmp_path / "export.zip"))] == ["healthy"]

    phone.page.evaluate("window.isFull = false")
    phone.tap("Check plant 2")
    phone.choose("Take photo", photo("rust"))
    expect(phone.notices).not_to_contain_text("not saved")
    phone.open()
    phone.go_back()
    expect(phone.counts).to_contain_text("Healthy 1 of 2")


def test_it_asks_to_keep_the_records_and_says_when_they_may_be_cleared(url, new_phone):
    grants_when_asked = """
        if (navigator.storage) {
            navigator.storage.persisted = async () => window.asked === true;
            navigator.storage.persist = async () => (window.asked = true);
        }"""
    phone = new_phone(url, before_loading=grants_when_asked)
    phone.start_visit()
    phone.go_back()
    expect(phone.page.get_by_text("may clear these records")).to_have_count(0)
    phone.page.reload()
    expect(phone.page.get_by_text("may clear these records")).to_be_visible()


def test_a_keyboard_is_enough(url, new_phone):
    phone = new_phone(url)

    def press(name):
        for _ in range(20):
            phone.page.keyboard.press("Tab")
            if phone.page.evaluate("document.activeElement.innerText.trim()") == name:
                return phone.page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {name}.")

    for name, title in (("Fields", "Field visits"), ("New visit", "New visit")):
        press(name)
        expect(phone.title).to_have_text(title)
        expect(phone.title).to_be_focused()
    for keys in ("Tab", "Tab", "N", "Enter"):
        phone.page.keyboard.press(keys)
    expect(phone.title).to_have_text("Plant 1")
    with phone.page.expect_file_chooser() as chooser:
        press("Take photo")
    chooser.value.set_files(photo("rust"))
    expect(phone.page.locator("#finding")).to_be_focused()


def test_every_page_fits_a_small_phone_in_each_language_and_passes_axe(url, new_phone):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    if not axe.exists():
        pytest.skip("needs `npm install`")
    phone = new_phone(url, viewport={"width": 320, "height": 568})
    phone.start_visit()
    phone.scout(photo("two"), photo("doubt"))
    visit = phone.page.url.split("/")[-1]
    phone.page.evaluate(axe.read_text("utf-8"))
    overflowing = """async (languages) => {
        const [{ changeLanguage }, { show }] = await Promise.all([import("./text.js"), import("./state.js")]);
        const found = [];
        for (const language of languages) {
            await changeLanguage(language);
            const drawn = new Promise((done) => new MutationObserver(done).observe(
                document.querySelector("#language"), { attributeFilter: ["aria-label"] }));
            show();
            await drawn;
            found.push(...[...document.querySelectorAll("html, .button, .card, .notice, nav a")]
                .filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.innerText));
        }
        return found;
    }"""
    # The menu's name shows that the page was redrawn, so no two that call it alike follow each other.
    in_turn = ["es", "sw", "pt", "fr", "id", "en"]
    assert set(in_turn) == set(languages())
    of_the_visit = [f"plant/{visit}/1", f"visit/{visit}", f"plant/{visit}/2", f"rename/{visit}"]
    for route in ("check", "visits", "new", *of_the_visit, "guide", "guide/rust", "guide/rust/healthy", "about"):
        before = phone.title.inner_text()
        phone.page.evaluate("(route) => { location.hash = `/${route}` }", route)
        expect(phone.title).not_to_have_text(before)
        assert phone.page.evaluate(overflowing, in_turn) == [], route
        violations = phone.page.evaluate("axe.run({ preload: false }).then(({ violations }) => violations)")
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == [], route
