"""In Chromium: what the released app stored and exported opens in this one."""

import zipfile

import pytest
from helpers import RELEASED
from playwright.sync_api import expect
from server.hosting import static_host
from server.phone import sheet_in

EXPORT = RELEASED / "app-export.zip"

# Requests to open a database take turns, so the app's own finds this one filled.
RESTORE = """(stored) => {
    if (location.protocol !== "http:") return; // A new tab is blank at first.
    const unspelled = (_, value) =>
        value?.base64 ? Uint8Array.from(atob(value.base64), (letter) => letter.charCodeAt(0)).buffer : value;
    const dump = JSON.parse(JSON.stringify(stored), unspelled);
    const request = indexedDB.open(dump.name, dump.version);
    request.onsuccess = () => request.result.close();
    request.onupgradeneeded = () => {
        for (const { name, keyPath, autoIncrement, indexes, keys, values } of dump.stores) {
            const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
            for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
            values.forEach((value, place) => store.put(value, keyPath ? undefined : keys[place]));
        }
    };
    Object.assign(localStorage, dump.localStorage);
}"""


@pytest.fixture
def old_address(publish, tmp_path):
    publish("healthy")  # So any other finding comes from the old records.
    with static_host(tmp_path / "www") as host:
        yield f"{host.url}/maize/app/"


def assert_shows_the_visit(phone, tmp_path):
    expect(phone.title).to_have_text("North · Hill farm")
    for count in ("Rust 1 of 2", "Gray leaf spot 1 of 2"):
        expect(phone.page.locator("#incidence")).to_contain_text(count)
    again = phone.export(tmp_path / "again.zip")
    kept = ("record_id", "visit", "plant", "date", "updated", "latitude", "longitude", "correction", "app_label")
    with zipfile.ZipFile(EXPORT) as old, zipfile.ZipFile(again) as new:
        for before, after in zip(sheet_in(EXPORT), sheet_in(again), strict=True):
            assert [after[column] for column in kept] == [before[column] for column in kept]
            assert new.read(after["photo"]) == old.read(before["photo"])
    phone.follow("Plant 1")
    expect(phone.finding).to_have_text("Rust")
    phone.page.wait_for_function("() => document.querySelector('.photo img')?.naturalWidth === 320")


def test_the_old_records_show_where_the_scout_left_off(old_address, new_phone, tmp_path):
    phone = new_phone(old_address, before_loading=f"({RESTORE})({(RELEASED / 'app-storage.json').read_text('utf-8')})")
    assert_shows_the_visit(phone, tmp_path)
    phone.restore(EXPORT)
    expect(phone.notices).to_contain_text("added or updated: 0. Already here: 3")
    phone.page.goto(f"{old_address}#/check")
    expect(phone.finding).to_have_text("Rust")


def test_the_old_export_imports(url, new_phone, tmp_path):
    phone = new_phone(url)
    phone.restore(EXPORT)
    expect(phone.notices).to_contain_text("added or updated: 3. Already here: 0")
    phone.follow("Plants: 2")
    assert_shows_the_visit(phone, tmp_path)
