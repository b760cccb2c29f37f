"""In Chromium, with its fake camera: the live picture, its hints, and the photo that it takes."""

import pytest
from playwright.sync_api import expect
from server.app.marked import photo, picture
from server.camera import write_scene

SIZE = (320, 240)
KEEP_TRACKS = """
    const open = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
    window.tracks = [];
    if (open) navigator.mediaDevices.getUserMedia = (wish) =>
        open(wish).then((got) => (tracks.push(...got.getTracks()), got));"""
HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
NOTE_MARKS = """() => {
    window.marks = [];
    addEventListener("frame", () => marks.push(document.querySelector(".finder-mark")?.innerText), { capture: true });
}"""
TRACK_STATES = "tracks.map((track) => track.readyState)"


@pytest.fixture(scope="module")
def browser_program(chromium):
    """The headless shell opens no camera."""
    return chromium


@pytest.fixture
def point_at(camera_file):
    def point_at(answer):
        write_scene(camera_file, picture(answer, size=SIZE), frames_a_second=10)

    point_at("rust")
    return point_at


@pytest.fixture
def phone(device_url, new_phone, point_at):
    phone = new_phone(device_url, permissions=["camera"], before_loading=KEEP_TRACKS)
    phone.viewfinder = phone.page.locator(".viewfinder")
    phone.wait_until_ready_offline()
    return phone


def test_it_marks_symptoms_and_takes_a_whole_frame_when_the_picture_is_good(phone):
    phone.page.evaluate(NOTE_MARKS)
    phone.tap("Take photo")
    expect(phone.finding).to_have_text("Rust")
    marks = phone.page.evaluate("marks")
    assert len(marks) >= 3
    assert set(marks) == {"Rust"}
    expect(phone.page.locator("#how-bad")).to_contain_text("% of the leaf")
    size = "(image) => image.decode().then(() => [image.naturalWidth, image.naturalHeight])"
    assert phone.page.locator(".photo img").first.evaluate(size) == list(SIZE)
    assert phone.page.evaluate(TRACK_STATES) == ["ended"]


def test_it_gives_the_models_reason_stops_when_hidden_and_the_shutter_always_works(phone, point_at):
    point_at("too_far")
    phone.tap("Take photo")
    expect(phone.viewfinder.get_by_role("status")).to_have_text("Move closer")
    for answer, hint in (("blurred", "Hold still"), ("too_dark", "More light")):
        phone.page.evaluate(HIDE, True)
        assert set(phone.page.evaluate(TRACK_STATES)) == {"ended"}
        point_at(answer)
        phone.page.evaluate(HIDE, False)
        expect(phone.viewfinder.get_by_role("status")).to_have_text(hint)
    assert phone.results() == []
    phone.viewfinder.get_by_role("button", name="Take photo").click()
    expect(phone.card).to_contain_text("too dark")
    expect(phone.viewfinder).to_have_count(0)


@pytest.mark.parametrize("host", ["127.0.0.1", "laptop.test"], ids=["no permission", "no https"])
def test_without_a_live_camera_the_picker_opens(device_url, new_phone, point_at, host):
    phone = new_phone(device_url.replace("127.0.0.1", host))
    phone.choose("Take photo", photo("gray_leaf_spot"))
    expect(phone.finding).to_have_text("Gray leaf spot")
    expect(phone.page.locator(".viewfinder")).to_have_count(0)


def test_the_photo_is_due_only_after_a_steady_hold_which_is_longer_for_a_healthy_leaf(url, new_phone):
    phone = new_phone(url)

    def due_at(frames):
        """Each frame is a label, or None for no diagnosis, and a shade. There are five a second."""
        return phone.page.evaluate(
            """async (frames) => {
                let { FIRST_AIM: aim, nextAim } = await import("./viewfinder/aim.js");
                return frames.findIndex(([label, shade], index) => {
                    const [status, conditions] = [label ? "diagnosed" : "unsure", label === "rust" ? [{ label }] : []];
                    aim = nextAim(aim, { status, label, conditions, thumbnail: [shade] }, 200 * index);
                    return aim.progress === 1;
                });
            }""",
            frames,
        )

    assert due_at([["rust", 0]] * 20) == 6
    assert due_at([["healthy", 0]] * 20) == 15
    assert due_at([["healthy", 0]] * 10 + [["rust", 0]] * 10) == 16
    assert due_at([["rust", 5 * frame] for frame in range(40)]) == -1  # The phone keeps moving.
    assert due_at(([["rust", 0]] * 5 + [[None, 0]]) * 5) == -1
