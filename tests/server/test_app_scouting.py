"""In Chromium: a walk through a field, and its records out and in again."""

import csv
import io
import re
import uuid
import zipfile
from datetime import datetime, timedelta

import pytest
from helpers import ROOT, maizescan
from playwright.sync_api import expect
from server.hosting import static_host
from server.phone import file_of, sheet_in

from maizescan.photos.decode import load_preview
from maizescan.tables.write import unguarded

IN_THE_FIELD = {
    "geolocation": {"latitude": -1.25, "longitude": 36.75, "accuracy": 8},
    "permissions": ["geolocation"],
    "timezone_id": "America/St_Johns",
}
MARKUP = '=<img src=x onerror="throw 1">, "é"'


@pytest.fixture
def url(publish, tmp_path):
    publish("rust", conditions={"rust": 0.97})
    with static_host(tmp_path / "www") as host:
        yield f"{host.url}/maize/app/"


def walk(phone, **visit):
    """Rust on two photos of plant 1, and plant 2 corrected to healthy before its second photo."""
    phone.start_visit(**visit)
    phone.choose("Gallery", file_of(name=MARKUP), file_of())
    phone.tap("Next plant")
    phone.choose("Take photo")
    phone.correct("Healthy")
    phone.choose("Add leaf")
    if visit.get("position"):
        expect(phone.page.get_by_text("Position saved (±8 m)")).to_be_visible()
    phone.go_back()


def contents_of(export):
    with zipfile.ZipFile(export) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(contents, rows=None):
    if rows:
        sheet = io.StringIO(newline="")
        csv.writer(sheet).writerows([rows[0], *(row.values() for row in rows)])
        contents = contents | {"sheet.csv": sheet.getvalue()}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return file_of(file.getvalue(), "backup.zip", "application/zip")


def test_plants_count_once_corrections_win_and_the_summary_can_be_shared(url, new_phone):
    phone = new_phone(url, before_loading="navigator.share = async ({ text }) => { window.shared = text }")
    walk(phone)
    expect(phone.page.locator("#incidence .gauge")).to_have_text(["Rust 1 of 2 (50%)", "Healthy 1 of 2 (50%)"])
    phone.tap("Share")
    lines = phone.page.evaluate("window.shared").splitlines()
    assert [lines[0], *lines[2:4]] == ["North · Hill farm", "Rust: 1 of 2 (50%)", "Healthy: 1 of 2 (50%)"]

    phone.tap("New visit to this field")
    phone.tap("Start")
    expect(phone.title).to_have_text("Plant 1")
    phone.go_back()
    expect(phone.page.locator(".rows")).to_contain_text("Rust 50%")


def test_a_correction_made_while_a_photo_is_being_checked_stays(url, new_phone):
    holds_jobs_on_demand = """
        const { postMessage } = Worker.prototype;
        Worker.prototype.postMessage = function (...job) {
            const send = () => postMessage.apply(this, job);
            window.isSlow ? (window.release = send) : send();
        }"""
    phone = new_phone(url, before_loading=holds_jobs_on_demand)
    phone.start_visit()
    phone.choose("Take photo")
    phone.page.evaluate("window.isSlow = true")
    phone.page.set_input_files("#camera", file_of())
    phone.page.wait_for_function("() => 'release' in window")
    phone.correct("Healthy")
    phone.page.evaluate("window.release()")
    expect(phone.page.locator("#finding")).to_contain_text("From 2 photos")
    expect(phone.finding).to_have_text("Healthy")


def test_unsure_plants_are_counted_apart_and_old_labels_outlive_their_model(url, new_phone):
    def photo(plant, status, label=None):
        conditions = [{"label": label, "score": 0.99, "box": None}] if label else []
        result = {"status": status, "label": label, "conditions": conditions, "probabilities": {"smut": 0.99}}
        return {"plant": plant, "updated": "2026-01-01T00:00Z", "correction": None, "result": result}

    phone = new_phone(url)
    photos = [photo(1, "diagnosed", "smut"), photo(2, "unsure"), photo(3, "not_maize")]
    (counts,) = phone.call("tally.js", "tally", [phone.call("tally.js", "plantsOf", [[photos]])])
    assert counts == {
        "total": 2,
        "conditions": [{"label": "smut", "count": 1, "outOf": 1}],
        "healthy": {"count": 0, "outOf": 1},
        "unsure": 1,
        "leftOut": 1,
    }


def test_a_scout_is_where_they_left_off_after_a_reload_or_a_restart(url, new_phone):
    phone = new_phone(url)
    walk(phone)
    phone.tap("Check plant 3")
    expect(phone.title).to_have_text("Plant 3")
    phone.page.reload()
    phone.choose("Take photo")
    phone.page.close()
    phone.open()
    expect(phone.title).to_have_text("Plant 3")
    expect(phone.finding).to_have_text("Rust")
    phone.go_back()
    expect(phone.page.locator("#incidence")).to_contain_text("2 of 3")


def test_the_export_has_the_agreed_sheet_and_markup_stays_text(url, new_phone, tmp_path):
    phone = new_phone(url, **IN_THE_FIELD)
    walk(phone, farm="-2+3", field=MARKUP, position=True)
    expect(phone.title).to_have_text(f"{MARKUP} · -2+3")
    export = phone.export(tmp_path / "export.zip")
    phone.page.get_by_role("link", name="Plant 1").click()
    expect(phone.page.locator(".leaf")).to_contain_text(MARKUP)
    expect(phone.page.locator("img[src=x]")).to_have_count(0)

    rows, contents = sheet_in(export), contents_of(export)
    assert [(row["plant"], row["correction"]) for row in rows] == [("1", "")] * 2 + [("2", "healthy")] * 2
    assert len({uuid.UUID(row["record_id"]) for row in rows}) == 4
    assert len({uuid.UUID(row["visit"]) for row in rows}) == 1
    for row in rows:
        assert (row["format_version"], row["farm"], row["field"]) == ("1", "'-2+3", f"'{MARKUP}")
        assert (row["latitude"], row["longitude"], row["app_label"]) == ("-1.25", "36.75", "rust")
        taken, updated = (datetime.fromisoformat(row[column]) for column in ("date", "updated"))
        assert taken.utcoffset() in (timedelta(hours=-3.5), timedelta(hours=-2.5))
        assert timedelta() <= updated - taken < timedelta(minutes=29)
        assert load_preview(contents[row["photo"]], 999).size == (192, 128)
    assert unguarded(rows[0]["app_file_name"]) == MARKUP


def test_a_survey_of_the_export_counts_as_the_app_does(url, new_phone, tmp_path):
    phone = new_phone(url, **IN_THE_FIELD)
    walk(phone, position=True)
    exports = [phone.export(tmp_path / name) for name in ("first.zip", "again.zip")]
    finished = maizescan("survey", *exports, "--output", tmp_path / "survey", "--model", tmp_path / "model.onnx")
    assert finished.returncode == 0, finished.stderr
    with (tmp_path / "survey/incidence.csv").open(encoding="utf-8-sig") as sheet:
        (rust,) = (row for row in csv.DictReader(sheet) if row["condition"] == "rust")
    assert (rust["plants"], rust["affected"], rust["unsure"]) == ("2", "1", "0")
    assert "North" in rust["field"]
    assert "36.75" in (tmp_path / "survey/points.geojson").read_text("utf-8")


def test_no_position_is_taken_without_consent_or_precision(url, new_phone, tmp_path):
    phone = new_phone(url, **IN_THE_FIELD)
    walk(phone)
    phone.context.set_geolocation({"latitude": 1, "longitude": 1, "accuracy": 2000})
    phone.page.get_by_label("Record where I stand").check()
    phone.tap("Check plant 3")
    phone.choose("Take photo")
    expect(phone.notices).to_contain_text("saved with no position")
    phone.go_back()
    assert [row["latitude"] for row in sheet_in(phone.export(tmp_path / "export.zip"))] == [""] * 5


def test_a_backup_restores_everything_and_the_newest_change_wins(url, new_phone, tmp_path):
    first, second = new_phone(url, **IN_THE_FIELD), new_phone(url)
    walk(first, field=MARKUP, position=True)
    export = first.export(tmp_path / "first.zip")
    second.tap("Fields")
    second.choose("Import an exported file", export)
    expect(second.notices).to_contain_text("added or updated: 4. Already here: 0")
    assert contents_of(second.export(tmp_path / "second.zip", "Export all visits")) == contents_of(export)

    first.page.get_by_role("link", name="Plant 1").click()
    first.correct("Gray leaf spot")
    first.go_back()
    second.choose("Import an exported file", zipped(contents_of(first.export(tmp_path / "newer.zip"))))
    expect(second.notices).to_contain_text("added or updated: 2. Already here: 2")
    second.choose("Import an exported file", export)
    expect(second.notices).to_contain_text("added or updated: 0. Already here: 4")
    expect(second.page.locator(".rows")).to_contain_text("Gray leaf spot 50%")


def test_a_bad_backup_names_its_fault_and_adds_nothing(url, new_phone, tmp_path):
    phone = new_phone(url)
    walk(phone)
    export = phone.export(tmp_path / "export.zip")
    phone.tap("Delete this visit")
    phone.tap("Keep")
    phone.tap("Delete this visit")
    phone.tap("Delete")

    contents, rows = contents_of(export), sheet_in(export)
    for file, words in (
        (file_of(export.read_bytes()[:-200], "cut.zip"), "not a whole zip file"),
        (zipped({"sheet.csv": "photo,field\na.jpg,North"}), "not a whole zip file"),
        (zipped(contents, [*rows[:3], rows[3] | {"format_version": "2"}]), "newer version"),
        (zipped(contents, [*rows[:3], rows[3] | {"date": "1/2/2027"}]), "Row 5 of sheet.csv has no valid date"),
        (zipped(contents, [*rows[:3], rows[3] | {"app_result": "{}"}]), "no valid app_result"),
        (zipped(contents, [*rows[:3], rows[3] | {"photo": "gone.jpg"}]), "gone.jpg is missing"),
    ):
        phone.choose("Import an exported file", file)
        expect(phone.notices).to_contain_text(words)
        expect(phone.page.get_by_text("No visits yet")).to_be_visible()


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
    phone.choose("Take photo")
    expect(phone.finding).to_have_text("Rust")
    expect(phone.notices).to_contain_text("Photos not saved: 1")
    phone.correct("Healthy")
    phone.go_back()
    assert [row["correction"] for row in sheet_in(phone.export(tmp_path / "export.zip"))] == ["healthy"]

    phone.page.evaluate("window.isFull = false")
    phone.tap("Check plant 2")
    phone.choose("Take photo")
    expect(phone.notices).not_to_contain_text("not saved")
    phone.open()
    phone.go_back()
    expect(phone.page.locator("#incidence")).to_contain_text("Healthy 1 of 2")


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
    chooser.value.set_files(file_of())
    expect(phone.page.locator("#finding")).to_be_focused()


def test_every_page_fits_a_small_phone_in_each_language_and_passes_axe(url, new_phone):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    if not axe.exists():
        pytest.skip("needs `npm install`")
    phone = new_phone(url, viewport={"width": 320, "height": 568})
    walk(phone)
    visit = phone.page.url.split("/")[-1]
    phone.page.evaluate(axe.read_text("utf-8"))
    overflowing = """() => [...document.querySelectorAll("html, .button, .card, .notice")]
        .filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.innerText)"""
    for route in ("check", "visits", "new", f"plant/{visit}/1", f"visit/{visit}", f"plant/{visit}/2", "about"):
        before = phone.title.inner_text()
        phone.page.evaluate("(route) => { location.hash = `/${route}` }", route)
        expect(phone.title).not_to_have_text(before)
        for language, menu in (("sw", "Lugha"), ("fr", "Langue"), ("es", "Idioma"), ("en", "Language")):
            phone.page.locator("#language").select_option(language)
            expect(phone.page.locator("#language")).to_have_accessible_name(menu)
            assert bool(re.search("mzungumzaji|locuteur|hablante", phone.page.inner_text("main"))) == (language != "en")
            assert phone.page.evaluate(overflowing) == [], (route, language)
        violations = phone.page.evaluate("axe.run({ preload: false }).then(({ violations }) => violations)")
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == [], route
