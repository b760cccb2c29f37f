"""In Chromium: from a photo to its finding, on the device and through the server, and always as in Python."""

import json
from contextlib import ExitStack

import numpy as np
import pytest
from helpers import ROOT, encoded, texture
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from playwright.sync_api import expect
from server.hosting import serving, static_host
from server.phone import Phone, file_of, sheet_in
from stand_ins import classifier_file, spotted_leaf

from maizescan import Model
from maizescan.diagnosis.notes import note_for
from maizescan.photos.decode import load_square
from maizescan.server.build import build_site
from maizescan.tables.write import guarded, unguarded

KEPT_FIELDS = ["status", "label", "confidence", "probabilities", "reason_code", "conditions", "model"]
STORE_AS_QUICK_CHECK = """async (results) => {
    const [store, { show }] = await Promise.all([import("./store.js"), import("./state.js")]);
    for (const [index, result] of results.entries()) {
        const date = new Date(index).toISOString();
        const record = { id: date, visit: store.QUICK_CHECK, plant: 1, date, updated: date, correction: null, result };
        await store.putPhoto(record, { photo: new ArrayBuffer(0), overlay: null });
    }
    show();
}"""


@pytest.fixture(params=["device", "server"])
def open_app(request, publish, tmp_path, new_phone):
    """Gives a phone with the app open, and the model that the app has."""
    with ExitStack() as stack:

        def open_app(*answer, bundled=False, **options):
            model = Model() if bundled else publish(*answer, **options)
            if request.param == "server":
                server = serving("--model", model.path, "--severity-model", model.severity_model.path)
                return new_phone(stack.enter_context(server).url), model
            if bundled:
                build_site(tmp_path / "www/maize/app", model)
            host = stack.enter_context(static_host(tmp_path / "www"))
            return new_phone(f"{host.url}/maize/app/"), model

        yield open_app


@pytest.fixture(scope="module")
def any_phone(browser, severity_file):
    with serving("--severity-model", severity_file) as server:
        yield Phone(browser, server.url)


def test_a_photo_gets_its_finding_severity_overlay_and_advice(open_app):
    phone, model = open_app("rust", conditions={"northern_leaf_blight": 0.95, "rust": 0.9})
    phone.choose("Take photo")
    expect(phone.finding).to_have_text("Rust + Northern leaf blight")
    expect(phone.page.locator("#finding")).to_be_focused()
    expect(phone.page.locator("#finding .gauge")).to_have_text(["Rust 90%", "Northern leaf blight 95%"])
    expect(phone.page.locator(".leaf .gauge")).to_contain_text("25%")
    expect(phone.page.locator("svg.marks text")).to_have_text(["1", "2"])
    expect(phone.page.locator(".leaf")).to_contain_text("1 Rust · 2 Northern leaf blight")
    assert phone.page.locator("img.marks").evaluate("(image) => image.decode().then(() => image.naturalWidth)") > 0
    for text in (note_for("rust").what_to_do[0], note_for("northern_leaf_blight").look_for, note_for("rust").caveat):
        expect(phone.page.get_by_text(text)).to_be_visible()
    (result,), expected = phone.results(), model.diagnose(spotted_leaf()).to_dict()
    assert {field: result[field] for field in KEPT_FIELDS} == {field: expected[field] for field in KEPT_FIELDS}


def test_the_bundled_models_answer_as_in_python(open_app):
    phone, model = open_app(bundled=True)
    examples = sorted(ROOT.glob("examples/*.jpg"))
    phone.choose("Gallery", *examples)
    for result, expected in zip(phone.results(), model.diagnose_many(examples, severity=True), strict=True):
        # Not the status: a drawing may lie on the very threshold, and integer arithmetic differs between runtimes.
        assert result["probabilities"] == pytest.approx(expected.probabilities, abs=0.15)
        if None not in (result["severity_percent"], expected.severity_percent):
            assert result["severity_percent"] == pytest.approx(expected.severity_percent, abs=3)


@pytest.mark.parametrize("open_app", ["device"], indirect=True)
@pytest.mark.parametrize(
    ("likeliest", "reason_code", "finding", "words"),
    [
        ("healthy", None, "Healthy", "Walk the field again"),
        ("maize_streak", None, "Maize streak", "not measured for this kind of damage"),
        ("rust", "low_confidence", "Not sure", "It could be: Rust"),
        ("rust", "too_dark", "Not sure", "too dark"),
        ("rust", "no_detail", "Not sure", "Check the lens"),
        ("rust", "blurred", "Not sure", "blurred"),
        ("rust", "too_far", "Not sure", "too far away"),
        ("not_maize", "not_maize", "Not a maize leaf", "Fill the frame with one maize leaf"),
    ],
)
def test_each_answer_has_its_words_and_pythons_severity(open_app, likeliest, reason_code, finding, words):
    phone, model = open_app(likeliest, reason_code=reason_code)
    phone.choose("Take photo")
    expect(phone.finding).to_have_text(finding)
    expect(phone.page.get_by_text(words)).to_be_visible()
    if reason_code:
        expect(phone.page.locator(".leaf .gauge, img.marks")).to_have_count(0)
    no_leaf = encoded(Image.new("RGB", (64, 64), "blue"), "PNG")
    phone.choose("Add leaves from the gallery", file_of(no_leaf))
    expected = model.diagnose_many([spotted_leaf(), no_leaf], severity=True)
    measured = [result["severity_percent"] for result in phone.results()]
    assert measured == pytest.approx([record.severity_percent for record in expected], abs=0.01)


@pytest.mark.parametrize("open_app", ["device"], indirect=True)
@pytest.mark.parametrize("without_reduced_decoding", [False, True])
def test_a_large_photo_is_kept_small_upright_and_without_its_metadata(open_app, without_reduced_decoding):
    phone, _ = open_app("rust")
    if without_reduced_decoding:  # As in Safari.
        phone.worker().evaluate("delete self.ImageDecoder")
    for orientation in (3, 6, 8):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        exif[ExifTags.Base.Artist] = "private"
        photo = encoded(spotted_leaf(size=(4000, 3000)), "JPEG", exif=exif)
        phone.choose("Take photo", file_of(photo, "leaf.jpg", "image/jpeg"))
        kept = phone.page.evaluate(
            """async () => {
                const store = await import("./store.js");
                const [{ id }] = await store.photosOf(store.QUICK_CHECK);
                return [...new Uint8Array((await store.picturesOf(id)).photo)];
            }"""
        )
        width, height = phone.page.locator(".photo img").first.evaluate(
            "(image) => image.decode().then(() => [image.naturalWidth, image.naturalHeight])"
        )
        assert 900 < max(width, height) <= 1280
        assert (height > width) == (orientation != 3)
        assert np.abs(load_square(bytes(kept), 16).astype(int) - load_square(photo, 16)).max() < 20
        assert b"private" not in bytes(kept)
        phone.tap("Next plant")


def test_a_small_photo_goes_to_the_server_whole_but_without_its_metadata(any_phone, new_phone):
    phone = new_phone(any_phone.url)
    phone.worker().evaluate(
        "() => { const { fetch } = self; self.fetch = (url, init) => fetch(url, (self.sent = init)) }"
    )
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "private"
    photo = encoded(texture(0, (96, 96)), "JPEG", exif=exif)
    phone.choose("Take photo", file_of(photo, "leaf.jpg", "image/jpeg"))
    sent = bytes(phone.worker().evaluate("async () => [...new Uint8Array(await sent.body.get('files').arrayBuffer())]"))
    assert b"private" not in sent
    assert np.abs(load_square(sent, 96).astype(int) - load_square(photo, 96)).max() <= 2


def test_of_several_photos_the_page_shows_the_one_that_explains_the_finding(any_phone, new_phone):
    phone = new_phone(any_phone.url)

    def show(*answers):
        """Store a photo for each answer: the scores of its conditions, or the reason for having none."""
        results = []
        for answer in answers:
            reason, scores = (answer, {}) if isinstance(answer, str) else (None, answer)
            results.append(
                {
                    "status": "unsure" if reason else "diagnosed",
                    "label": None if reason else next(iter(scores), "healthy"),
                    "confidence": 0.6,
                    "probabilities": dict.fromkeys(["healthy", "rust", "gray_leaf_spot"], 0),
                    "reason_code": reason,
                    "conditions": [{"label": label, "score": score, "box": None} for label, score in scores.items()],
                    "severity_percent": None,
                    "healthy_label": "healthy",
                }
            )
        phone.page.evaluate(STORE_AS_QUICK_CHECK, results)

    show({}, {"gray_leaf_spot": 0.75, "rust": 0.99}, {})
    expect(phone.finding).to_have_text("Rust")
    expect(phone.page.locator(".leaf")).to_contain_text("Leaf 2: Gray leaf spot. 75% sure. Rust. 99% sure.")
    show("blurred", {}, {"rust": 0.75})
    expect(phone.page.locator("#finding")).to_contain_text("The leaves do not agree")


def test_files_that_cannot_be_read_are_named_and_stop_no_other(open_app):
    phone, _ = open_app("rust")
    whole = encoded(texture(0, (800, 600)), "JPEG")
    bad = {"a.tif": encoded(spotted_leaf(), "TIFF"), "b.heic": b"\0\0\0\x18ftypheic", "c.jpg": whole[:9000], "d": b""}
    phone.choose("Gallery", *(file_of(content, name, "image/jpeg") for name, content in bad.items()), file_of())
    expect(phone.notices.locator(".warning strong")).to_have_text(list(bad))
    expect(phone.notices).to_contain_text("HEIC or TIFF")
    assert len(phone.results()) == 1
    phone.choose("Add leaves from the gallery", *[file_of()] * 32)
    expect(phone.notices).to_contain_text("at most 32 photos")


def test_a_server_with_a_token_asks_for_it_once_and_a_failed_upload_can_be_repeated(new_phone, tmp_path, severity_file):
    model = classifier_file(tmp_path / "model.onnx", "rust")
    with serving("--model", model, "--severity-model", severity_file, "--token", "s3cret") as server:
        phone = new_phone(server.url)
        for token, outcome in (("guess", "access code is wrong"), ("s3cret", "Check a maize leaf")):
            phone.page.get_by_label("Access code").fill(token)
            phone.tap("Sign in")
            expect(phone.page.locator("main")).to_contain_text(outcome)
        phone.open()
        phone.context.route("**/v1/diagnose*", lambda route: route.abort(), times=1)
        phone.choose("Take photo")
        expect(phone.notices).to_contain_text("The server does not answer")
        phone.tap("Try again")
        expect(phone.finding).to_have_text("Rust")


def test_plain_http_on_a_local_network_lacks_only_positions(any_phone, new_phone, tmp_path):
    phone = new_phone(any_phone.url.replace("127.0.0.1", "laptop.test"))
    phone.start_visit()
    phone.choose("Take photo")
    phone.go_back()
    expect(phone.page.get_by_label("only to an https address")).to_be_disabled()
    assert len(sheet_in(phone.export(tmp_path / "export.zip"))) == 1
    phone.tap("Share")
    assert phone.page.get_by_role("textbox", name="Summary").input_value().startswith("North")


def test_the_plant_rule_passes_pythons_reference_cases(any_phone):
    reference = json.loads((ROOT / "tests/reference/plant_cases.json").read_bytes())
    calls = [[case["photos"], case.get("info", reference["info"])] for case in reference["cases"]]
    assert any_phone.call("plant.js", "combinePhotos", calls) == [case["expected"] for case in reference["cases"]]


@given(st.lists(st.text(" \t\r\n\x1c\x85\xa0\ufeff'=+-@a", max_size=5), min_size=20))
def test_formulas_are_guarded_as_in_python(any_phone, cells):
    for function in (guarded, unguarded):
        assert any_phone.call("sheet.js", function.__name__, [[cell] for cell in cells]) == list(map(function, cells))


@given(width=st.integers(1, 60), height=st.integers(1, 60), side=st.integers(16, 32), seed=st.integers(0, 99))
def test_the_resize_is_pillows(any_phone, width, height, side, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), dtype=np.uint8)
    resized = any_phone.page.evaluate(
        "async ([image, side]) => [...(await import('./worker/resize.js')).squeezed(image, side)].join()",
        [{"data": pixels.ravel().tolist(), "width": width, "height": height}, side],
    )
    assert np.abs(np.array(resized.split(","), int) - load_square(pixels[..., :3], side).ravel()).max() <= 2
