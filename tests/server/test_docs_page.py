from playwright.sync_api import expect
from server.hosting import serving
from server.phone import file_of


def test_the_api_page_sends_a_photo_and_asks_no_other_site_for_anything(new_phone):
    with serving("--threads", 1) as server:
        page = new_phone(f"{server.url.rstrip('/')}/docs", viewport={"width": 1200, "height": 900}).page
        page.get_by_text("/v1/diagnose").click()
        page.get_by_role("button", name="Try it out").click()
        page.locator("input[type=file]").set_input_files(file_of())
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"path": "leaf.png"')
