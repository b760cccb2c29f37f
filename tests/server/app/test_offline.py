"""In Chromium: flight mode, and updates that go well and badly."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect
from server.hosting import static_host
from server.phone import Phone

LOOK_FOR_UPDATE = """async () => {
    const registration = await navigator.serviceWorker.getRegistration();
    await registration.update();
    while (registration.installing) await new Promise((done) => setTimeout(done, 20));
}"""
CACHED = """async () => {
    const opened = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    return (await Promise.all(opened.map((cache) => cache.keys()))).flat().map(({ url }) => url);
}"""


@pytest.fixture
def host(publish, tmp_path):
    publish("rust")
    with static_host(tmp_path / "www") as host:
        yield host


@pytest.fixture
def phone(host, new_phone):
    phone = new_phone(f"{host.url}/maize/app/")
    phone.wait_until_ready_offline()
    return phone


def test_after_one_visit_everything_works_in_flight_mode(host, phone, tmp_path):
    host.is_down = True
    phone.context.set_offline(True)
    phone.page.reload()
    phone.wait_until_ready_offline()
    phone.start_visit()
    phone.choose("Take photo")
    expect(phone.finding).to_have_text("Rust")
    phone.go_back()
    assert phone.export(tmp_path / "export.zip").stat().st_size
    phone.page.get_by_label("Language").select_option("sw")
    expect(phone.counts).to_contain_text("Kutu ya majani")
    phone.page.goto(f"{phone.url}#/guide/rust/")
    assert phone.page.locator(".note > .drawing").evaluate("(image) => image.decode().then(() => image.complete)")


def test_the_first_visit_fetches_each_large_file_once_and_then_a_weak_signal_holds_nothing_up(host, phone):
    phone.choose("Take photo")
    large = [path for path in host.requests if path.endswith((".bin", ".onnx"))]
    assert len(large) == len(set(large)) == 3
    assert all(path.startswith("/maize/app/") for path in host.requests)

    host.may_answer.clear()
    phone.page.evaluate(
        "navigator.serviceWorker.getRegistration().then((found) => void found.update().catch(() => {}))"
    )
    phone.page.reload()
    phone.choose("Add leaf")
    expect(phone.card).to_contain_text("Photos used: 2 of 2")


def test_chromium_finds_it_installable(host, browser, chromium):
    """The headless shell installs nothing, and so would find no fault."""
    with closing(browser.browser_type.launch(executable_path=chromium)) as whole_browser:
        phone = Phone(whole_browser, f"{host.url}/maize/app/")
        phone.wait_until_ready_offline()
        session = phone.context.new_cdp_session(phone.page)
        assert session.send("Page.getAppManifest")["errors"] == []
        faults = session.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {fault["errorId"] for fault in faults} <= {"in-incognito"}


def test_an_update_waits_for_a_tap_keeps_the_records_and_fetches_only_what_changed(host, phone, publish):
    phone.start_visit()
    phone.choose("Take photo")
    cached_before = phone.page.evaluate(CACHED)
    publish("healthy")
    host.requests.clear()
    phone.page.evaluate(LOOK_FOR_UPDATE)
    assert len(set(host.requests)) == 3  # The service worker, model.json and the classifier.
    host.is_down = True

    phone.page.reload()
    phone.tap("Next plant")
    phone.choose("Take photo")
    expect(phone.finding).to_have_text("Rust")
    with phone.page.expect_event("load"):
        phone.tap("Update now")
    phone.tap("Next plant")
    phone.choose("Take photo")
    expect(phone.finding).to_have_text("Healthy")
    phone.go_back()
    expect(phone.counts.locator(".figure")).to_contain_text(["Healthy 1 of 3", "Rust 2 of 3"])
    assert len(phone.page.evaluate(CACHED)) == len(cached_before)


def test_a_half_published_update_is_not_taken_until_it_is_whole(host, phone, publish, tmp_path):
    publish("healthy")
    site = tmp_path / "www/maize/app"
    classifier = site / json.loads((site / "model.json").read_bytes())["file"]
    classifier.write_bytes(classifier.read_bytes()[:100])
    phone.page.evaluate(LOOK_FOR_UPDATE)
    classifier.unlink()
    phone.page.evaluate(LOOK_FOR_UPDATE)
    host.is_down = True
    phone.page.close()
    phone.open()
    phone.choose("Take photo")
    expect(phone.finding).to_have_text("Rust")
    expect(phone.notices).to_be_empty()

    host.is_down = False
    publish("healthy")
    phone.page.evaluate(LOOK_FOR_UPDATE)
    expect(phone.notices).to_contain_text("A new version is ready")


def test_a_first_download_that_stops_says_so_and_can_be_repeated(host, new_phone, publish, tmp_path):
    (tmp_path / "www/maize/app/runtime/ort.wasm.bin").unlink()
    phone = new_phone(f"{host.url}/maize/app/")
    expect(phone.notices).to_contain_text("not ready for use with no signal")
    phone.choose("Take photo")
    expect(phone.notices).to_contain_text("could not start")
    publish("rust")
    phone.notices.get_by_role("button", name="Try again").click()
    phone.wait_until_ready_offline()
    phone.tap("Try again")
    expect(phone.finding).to_have_text("Rust")


def test_two_apps_on_one_origin_leave_each_other_alone(host, phone, publish):
    phone.choose("Take photo")
    publish("healthy", under="other")
    first, phone.url = phone.url, f"{host.url}/other/"
    phone.open()
    phone.wait_until_ready_offline()
    assert phone.results() == []
    host.is_down, phone.url = True, first
    phone.open()
    phone.choose("Add leaf")
    assert [result["label"] for result in phone.results()] == ["rust", "rust"]
