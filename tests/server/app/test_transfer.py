"""In Chromium: records out of the app, into another phone, and into a survey."""

import csv
import uuid
from datetime import datetime, timedelta

import pytest
from helpers import maizescan
from playwright.sync_api import expect
from server.app.marked import photo
from server.phone import IN_THE_FIELD, Phone, contents_of, file_of, sheet_in, zipped

from maizescan.photos.decode import load_preview
from maizescan.tables.write import unguarded

MARKUP = '=<img src=x onerror="throw 1">, "é"'


@pytest.fixture(scope="module")
def export(browser, server, tmp_path_factory):
    """Rust on two photos of plant 1, and plant 2 corrected to healthy."""
    phone = Phone(browser, server.url, **IN_THE_FIELD)
    phone.start_visit(farm="-2+3", field=MARKUP, position=True)
    phone.choose("Take photo", photo("rust") | {"name": MARKUP})
    phone.choose("Add leaf", photo("rust"))
    phone.tap("Next plant")
    phone.choose("Take photo", photo("rust"))
    expect(phone.page.get_by_text("Position saved (±8 m)")).to_be_visible()
    phone.correct("Healthy")
    phone.go_back()
    path = phone.export(tmp_path_factory.mktemp("export") / "export.zip")
    phone.context.close()
    assert phone.faults == []
    return path


@pytest.fixture
def in_the_visit(url, new_phone, export):
    """Gives another phone that has imported the export."""

    def in_the_visit():
        phone = new_phone(url, timezone_id=IN_THE_FIELD["timezone_id"])
        phone.restore(export)
        expect(phone.notices).to_contain_text("added or updated: 3. Already here: 0")
        phone.follow("Plants: 2")
        return phone

    return in_the_visit


@pytest.fixture
def surveyed(model, tmp_path):
    """Gives the plants and the affected plants that a survey of some exports has for each condition."""

    def surveyed(*exports):
        finished = maizescan("survey", *exports, "--output", tmp_path / "survey", "--model", model.path)
        assert finished.returncode == 0, finished.stderr
        with (tmp_path / "survey/incidence.csv").open(encoding="utf-8-sig") as sheet:
            return {row["condition"]: (int(row["affected"]), int(row["plants"])) for row in csv.DictReader(sheet)}

    return surveyed


def test_the_export_has_the_agreed_sheet(export):
    rows, contents = sheet_in(export), contents_of(export)
    assert [(row["plant"], row["correction"]) for row in rows] == [("1", ""), ("1", ""), ("2", "healthy")]
    distinct = [len({uuid.UUID(row[column]) for row in rows}) for column in ("record_id", "plant_id", "visit")]
    assert distinct == [3, 2, 1]
    for row in rows:
        assert (row["format_version"], row["farm"], row["field"]) == ("2", "'-2+3", f"'{MARKUP}")
        assert (row["latitude"], row["longitude"], row["app_label"]) == ("-1.25", "36.75", "rust")
        taken, updated = (datetime.fromisoformat(row[column]) for column in ("date", "updated"))
        assert taken.utcoffset() in (timedelta(hours=-3.5), timedelta(hours=-2.5))
        assert timedelta() <= updated - taken < timedelta(minutes=29)
        assert load_preview(contents[row["photo"]], 999).size == (192, 128)
    assert unguarded(rows[0]["app_file_name"]) == MARKUP


def test_a_backup_restores_everything_markup_stays_text_and_the_newest_change_wins(in_the_visit, export, tmp_path):
    phone = in_the_visit()
    expect(phone.title).to_have_text(f"{MARKUP} · -2+3")
    assert contents_of(phone.export(tmp_path / "again.zip")) == contents_of(export)
    phone.follow("Plant 1")
    expect(phone.page.locator(".leaf")).to_contain_text(MARKUP)
    expect(phone.page.locator("img[src=x]")).to_have_count(0)
    phone.correct("Gray leaf spot")
    phone.restore(export)
    expect(phone.notices).to_contain_text("added or updated: 0. Already here: 3")
    expect(phone.page.locator(".rows")).to_contain_text("Gray leaf spot (1)")


def test_two_phones_that_go_on_with_one_visit_keep_their_plants_apart(in_the_visit, surveyed, tmp_path):
    first, second = in_the_visit(), in_the_visit()
    for phone in (first, second):
        phone.tap("Check plant 3")
        phone.choose("Take photo", photo("rust"))
    second.correct("Gray leaf spot")
    for phone in (first, second):
        phone.go_back()
    exports = [first.export(tmp_path / "first.zip"), second.export(tmp_path / "second.zip")]
    first.restore(exports[1])
    first.follow("Plants: 4")
    expect(first.counts.locator(".conditions .figure")).to_contain_text(["Rust 2 of 4", "Gray leaf spot 1 of 4"])
    expect(first.page.locator("#plants li")).to_contain_text(["Plant 3b", "Plant 3a", "Plant 2", "Plant 1"])
    counts = surveyed(*exports)
    assert (counts["rust"], counts["gray_leaf_spot"]) == ((2, 4), (1, 4))
    assert "36.75" in (tmp_path / "survey/points.geojson").read_text("utf-8")


def test_a_deleted_photo_stays_deleted_here_on_other_phones_and_in_a_survey(in_the_visit, export, surveyed, tmp_path):
    first, second = in_the_visit(), in_the_visit()
    first.follow("Plant 2")
    first.tap("Delete this photo")
    first.tap("Delete")
    expect(first.card).to_have_count(0)
    first.go_back()
    later = first.export(tmp_path / "later.zip")
    for phone, file in ((first, export), (second, later)):
        phone.restore(file)
        expect(phone.notices).to_contain_text("because they were deleted: 1")
        expect(phone.page.locator(".rows")).to_contain_text("Plants: 1")
    assert surveyed(export, later)["rust"] == (1, 1)


@pytest.mark.parametrize(("choice", "restored"), [("Only from this phone", 3), ("Everywhere", 0)])
def test_a_visit_that_was_deleted_to_make_room_can_be_restored(in_the_visit, export, tmp_path, choice, restored):
    phone = in_the_visit()
    phone.export(tmp_path / "again.zip")
    phone.tap("Delete this visit")
    phone.dialog.get_by_role("button", name=choice).click()
    expect(phone.page.get_by_text("No visits yet")).to_be_visible()
    phone.restore(export)
    expect(phone.notices).to_contain_text(f"added or updated: {restored}.")


def test_making_room_is_offered_only_once_an_export_holds_every_photo(server, new_phone):
    def offers_after_exporting():
        phone.tap("Delete this visit")
        expect(phone.dialog.get_by_role("button")).to_contain_text(["Keep", "Export", "Everywhere"])
        with phone.page.expect_download():
            phone.dialog.get_by_role("button", name="Export").click()
        phone.wait_until_idle()
        phone.tap("Delete this visit")
        offer = phone.dialog.get_by_role("button").nth(1).inner_text()
        phone.tap("Keep")
        return offer

    phone = new_phone(server.url)
    phone.start_visit()
    phone.scout(photo("rust"))
    assert "to make room" in offers_after_exporting()
    phone.context.route("**/v1/diagnose*", lambda route: route.abort())
    phone.tap("Check plant 2")
    phone.scout(photo("rust"))
    assert offers_after_exporting() == "Export"  # No export holds a photo that waits.


def test_a_zip_packed_again_in_a_folder_with_a_damaged_photo_gives_the_right_counts(url, new_phone, export):
    damaged = sheet_in(export)[2]["photo"]
    contents = contents_of(export) | {damaged: b"\xff\xd8 cut short"}
    phone = new_phone(url)
    phone.restore(zipped({f"copy/{name}": content for name, content in contents.items()}))
    expect(phone.notices).to_contain_text("damaged or missing in the file: 1")
    phone.follow("Plants: 2")
    phone.follow("Plant 2")
    expect(phone.card).to_contain_text("This photo was damaged")
    phone.restore(export)
    phone.follow("Plants: 2")
    expect(phone.page.locator("#plants img")).to_have_count(2)


def test_two_farms_fields_of_one_name_export_under_different_names(url, new_phone):
    phone = new_phone(url)
    for farm in ("Hill", "Lake"):
        phone.start_visit(farm, "1")
        phone.scout(photo("rust"))
        with phone.page.expect_download() as download:
            phone.tap("Export")
        assert download.value.suggested_filename.startswith(f"maizescan-{farm}-1-")
        phone.go_back()


def test_a_bad_backup_names_its_fault_and_adds_nothing(url, new_phone, export):
    phone = new_phone(url)
    contents, (*rows, last) = contents_of(export), sheet_in(export)
    for file, words in (
        (file_of(export.read_bytes()[:-200], "cut.zip"), "not a whole zip file"),
        (zipped(contents, [*rows, last | {"format_version": "3"}]), "newer version"),
        (zipped({"sheet.csv": "photo,field\na.jpg,North"}), "not a whole zip file"),
        (zipped(contents, [*rows, last | {"date": "1/2/2027"}]), "Row 4 of sheet.csv has no valid date"),
        (zipped(contents, [*rows, last | {"app_result": "{}"}]), "no valid app_result"),
    ):
        phone.restore(file)
        expect(phone.notices).to_contain_text(words)
        expect(phone.page.get_by_text("No visits yet")).to_be_visible()
