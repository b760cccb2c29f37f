"""In Chromium: a server that is down, hangs or changes its token loses no photo."""

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from server.app.marked import photo
from server.app.proxy import behind_a_proxy

from maizescan.server.api import create_app


@pytest.fixture(autouse=True)
def mended_afterwards(server):
    yield
    server.fault = None
    server.may_answer.set()


def test_photos_wait_through_the_next_plant_and_a_reload(server, new_phone):
    phone = new_phone(server.url)
    phone.start_visit()
    server.fault = "down"
    phone.choose("Take photo", photo("rust"))
    phone.tap("Next plant")
    phone.choose("Take photo", photo("healthy"))
    queue = phone.page.locator("#queue li")
    expect(queue).to_contain_text(["Plant 1", "Plant 2"])

    server.fault = None
    phone.context.route("**/v1/diagnose*", lambda route: route.abort())
    phone.page.reload()
    expect(phone.notices).to_contain_text("The server does not answer")
    expect(queue).to_have_count(2)
    phone.context.unroute_all()
    phone.tap("Try again")
    expect(phone.finding).to_have_text("Healthy")
    phone.go_back()
    expect(phone.page.locator("#plants b")).to_have_text(["Healthy", "Rust"])
    expect(queue).to_have_count(0)


def test_a_quick_check_that_had_to_wait_is_not_dropped_by_the_next_plant(server, new_phone):
    phone = new_phone(server.url)
    server.fault = "down"
    phone.choose("Take photo", photo("rust"))
    phone.tap("Next plant")
    server.fault = None
    phone.tap("Try again")
    phone.follow("Plant 1 ·")
    expect(phone.finding).to_have_text("Rust")


def test_a_token_is_asked_for_once_and_a_photo_waits_for_a_new_one(model, new_phone):
    def sign_in(token):
        phone.page.get_by_label("Access code").fill(token)
        phone.tap("Sign in")

    with behind_a_proxy(model, token="first") as server, TestClient(create_app(model, token="second")) as restarted:
        phone = new_phone(server.url)
        phone.page.get_by_label("Show the code").check()
        expect(phone.page.get_by_label("Access code")).to_have_attribute("type", "text")
        for guess in ("10 €", "guess"):
            sign_in(guess)
            phone.wait_until_idle()
            expect(phone.notices).to_contain_text("access code is wrong")
        sign_in("first")
        expect(phone.title).to_have_text("Check a maize leaf")
        phone.open()
        server.api = restarted
        phone.choose("Take photo", photo("rust"))
        expect(phone.notices).to_contain_text("new access code")
        phone.tap("Sign in")
        sign_in("second")
        expect(phone.finding).to_have_text("Rust")


def test_every_failure_is_told_in_the_users_language_and_the_menu_follows_the_page(server, new_phone):
    phone = new_phone(server.url, locale="es")
    menu = phone.page.locator("#language")
    for fault in ("down", "502", "login page", "cut"):
        server.fault = fault
        phone.page.set_input_files("#camera", photo("rust"))
        phone.wait_until_idle()
        expect(phone.notices.locator("p")).to_contain_text(["El servidor no responde"])
        expect(phone.notices.locator("p")).to_have_count(1)
        with phone.page.expect_request("**/text/fr.json"):
            menu.select_option("fr")
        expect(menu).to_have_value("es")
        expect(menu).to_have_accessible_name("Idioma")
    server.fault = None
    menu.select_option("en")
    phone.tap("Try again")
    expect(phone.card).to_contain_text("Photos used: 4 of 4")


def test_a_server_that_hangs_holds_up_no_button_and_can_be_cancelled(server, new_phone):
    phone = new_phone(server.url)
    phone.choose("Take photo", photo("healthy"))
    server.may_answer.clear()
    phone.page.set_input_files("#camera", photo("rust"))
    phone.tap("Fields")
    expect(phone.title).to_have_text("Field visits")
    phone.tap("Cancel")
    expect(phone.page.locator("#queue")).to_contain_text("waiting to be checked: 1")
    server.may_answer.set()
    phone.tap("Try again")
    phone.tap("Check")
    expect(phone.finding).to_have_text("Rust")
