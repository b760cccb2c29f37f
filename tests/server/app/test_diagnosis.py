"""In Chromium: from a photo to its finding, on the device and through the server, and always as in Python."""

import json
import re
from contextlib import nullcontext

import numpy as np
import pytest
from helpers import ROOT, encoded, maizescan, save, texture
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from playwright.sync_api import expect
from server.app.marked import photo, picture
from server.app.speck_finder import speck_finder, speckled_leaf
from server.hosting import serving, static_host
from server.phone import Phone, file_of, sheet_in
from stand_ins import spotted_leaf

from maizescan import Model
from maizescan.diagnosis.notes import note_for
from maizescan.photos.decode import load_pixels, load_square
from maizescan.server import build
from maizescan.tables.read import name_key
from maizescan.tables.write import guarded, unguarded

KEPT_FIELDS = ["status", "label", "confidence", "probabilities", "reason_code", "conditions", "model"]


@pytest.fixture(params=["device_url", "url"])
def phone(request, new_phone):
    return new_phone(request.getfixturevalue(request.param))


@pytest.fixture(scope="module")
def any_phone(browser, server):
    return Phone(browser, server.url)


@pytest.fixture
def on_device(runtime_files, monkeypatch, tmp_path, new_phone):
    """Gives a phone whose app has that model."""
    monkeypatch.setattr(build, "runtime_files", lambda: runtime_files)
    with static_host(tmp_path / "site") as host:

        def on_device(model):
            build.build_site(tmp_path / "site", model)
            return new_phone(f"{host.url}/")

        yield on_device


def test_a_photo_gets_its_finding_severity_overlay_and_advice(phone, model):
    phone.choose("Take photo", photo("two"))
    expect(phone.finding).to_have_text("Rust + Northern leaf blight")
    expect(phone.card).to_be_focused()
    expect(phone.card).to_contain_text(re.compile(r"Moderate\s+25.0% of the leaf\s+Wrong\?\s+How sure: 60%"))
    expect(phone.page.locator("svg.marks text")).to_have_text(["1", "2"])
    expect(phone.page.locator(".leaf")).to_contain_text("1 Rust · 2 Northern leaf blight")
    assert phone.page.locator("img.marks").evaluate("(image) => image.decode().then(() => image.naturalWidth)") > 0
    assert phone.is_on_the_first_screen(phone.card)
    for text in (note_for("rust").what_to_do[0], note_for("northern_leaf_blight").look_for, note_for("rust").caveat):
        expect(phone.page.get_by_text(text)).to_be_visible()
    (result,), expected = phone.results(), model.diagnose(picture("two")).to_dict()
    assert {field: result[field] for field in KEPT_FIELDS} == {field: expected[field] for field in KEPT_FIELDS}


def test_how_sure_is_the_number_that_the_command_line_prints(url, new_phone, model, tmp_path):
    save(picture("faint_rust"), tmp_path / "leaf.png")
    printed = maizescan("diagnose", tmp_path / "leaf.png", "--model", model.path, "--format", "table").stdout
    (sure,) = re.findall(r"\d+%", printed)
    phone = new_phone(url)
    phone.choose("Gallery", tmp_path / "leaf.png", tmp_path / "leaf.png")
    expect(phone.page.locator("main").get_by_text("How sure")).to_contain_text([f"How sure: {sure}"] * 2)
    expect(phone.page.locator("main")).not_to_contain_text("39%")  # The condition's own score.


def test_how_bad_is_in_words_and_leads_the_advice(url, new_phone):
    phone = new_phone(url)
    levels = {"Slight": 2 / 64, "Moderate": 4 / 64, "Severe": 17 / 64}
    for (level, share), step in zip(levels.items(), note_for("rust").by_severity, strict=True):
        phone.choose("Take photo", photo("rust", share))
        expect(phone.page.locator("#how-bad b")).to_have_text(level)
        expect(phone.page.locator(".note li").first).to_have_text(step)
        phone.tap("Next plant")


@pytest.mark.parametrize("mode", ["device", "server"])
def test_the_bundled_models_answer_as_in_python(mode, on_device, new_phone):
    model, examples = Model(), sorted(ROOT.glob("examples/*.jpg"))
    with serving() if mode == "server" else nullcontext() as server:
        phone = new_phone(server.url) if server else on_device(model)
        phone.choose("Gallery", *examples)
    for result, expected in zip(phone.results(), model.diagnose_many(examples, severity=True), strict=True):
        # Not the status: a drawing may lie on the very threshold, and integer arithmetic differs between runtimes.
        assert result["probabilities"] == pytest.approx(expected.probabilities, abs=0.15)
        if None not in (result["severity_percent"], expected.severity_percent):
            assert result["severity_percent"] == pytest.approx(expected.severity_percent, abs=3)


def test_the_sizes_and_the_second_look_are_pythons(on_device, tmp_path):
    model = speck_finder(tmp_path)
    speck = (100, 100, 6)  # Too small for the first look.
    leaves = [speckled_leaf((480, 360), speck), speckled_leaf((200, 900), speck), speckled_leaf((480, 360))]
    phone = on_device(model)
    phone.choose("Gallery", *(file_of(encoded(leaf, "PNG")) for leaf in leaves))
    expected = list(model.diagnose_many(leaves, severity=True))
    assert [record.label for record in expected] == ["rust", "rust", "healthy"]
    for result, record in zip(phone.results(), expected, strict=True):
        assert result["probabilities"] == pytest.approx(record.probabilities, abs=0.01)
        assert result["severity_reason_code"] == record.severity_reason_code


def test_each_answer_has_its_words_and_pythons_severity(device_url, new_phone, model):
    phone = new_phone(device_url)
    for answer, finding, words in (
        ("healthy", "Healthy", "Walk the field again"),
        ("maize_streak", "Maize streak", "not measured for this kind of damage"),
        ("doubt", "Not sure", "It could be: Rust"),
        ("too_dark", "Not sure", "too dark"),
        ("no_detail", "Not sure", "Check the lens"),
        ("blurred", "Not sure", "is blurred"),
        ("too_far", "Not sure", "too far away"),
        ("not_maize", "Not a maize leaf", "Fill the frame with one maize leaf"),
    ):
        phone.choose("Gallery", photo(answer))
        expect(phone.finding).to_have_text(finding)
        expect(phone.page.get_by_text(words)).to_be_visible()
        expected = model.diagnose(picture(answer), severity=True)
        if expected.reason_code:
            expect(phone.page.locator("#how-bad, img.marks")).to_have_count(0)
        assert phone.results()[0]["severity_percent"] == pytest.approx(expected.severity_percent, abs=0.01)
        phone.tap("Next plant")


def test_photos_that_could_not_be_used_are_not_counted_and_are_named_for_retaking(url, new_phone):
    phone = new_phone(url)
    phone.choose("Gallery", *map(photo, ["blurred", "rust", "too_dark", "not_maize"]))
    expect(phone.finding).to_have_text("Rust")
    expect(phone.card).to_contain_text("Photos used: 1 of 4")
    retakes = ["Leaf 1. The photo is blurred", "Leaf 3. The photo is too dark", "Leaf 4. Fill the frame"]
    expect(phone.page.locator("#retakes li")).to_contain_text(retakes)
    expect(phone.page.locator(".leaf h2")).to_have_text("Leaf 2")  # The one that explains the finding.
    phone.tap("Next plant")
    phone.choose("Gallery", *map(photo, ["healthy", "faint_rust"]))
    expect(phone.card).to_contain_text("The leaves do not agree")


@pytest.mark.parametrize("without_reduced_decoding", [False, True])
def test_a_large_photo_is_kept_small_upright_and_without_its_metadata(url, new_phone, without_reduced_decoding):
    phone = new_phone(url)
    if without_reduced_decoding:  # As in Safari.
        phone.worker().evaluate("delete self.ImageDecoder")
    for orientation in (3, 6, 8):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        exif[ExifTags.Base.Artist] = "private"
        jpeg = encoded(spotted_leaf(size=(2400, 1800)), "JPEG", exif=exif)
        phone.choose("Take photo", file_of(jpeg, "leaf.jpg", "image/jpeg"))
        kept = phone.page.evaluate(
            """async () => {
                const store = await import("./store.js");
                const [{ id }] = await store.photosOf(store.QUICK_CHECK);
                return new Uint8Array((await store.picturesOf(id)).photo).join();
            }"""
        )
        kept = bytes(map(int, kept.split(",")))
        width, height = phone.page.locator(".photo img").first.evaluate(
            "(image) => image.decode().then(() => [image.naturalWidth, image.naturalHeight])"
        )
        assert 900 < max(width, height) <= 1280
        assert (height > width) == (orientation != 3)
        assert np.abs(load_square(kept, 16).astype(int) - load_square(jpeg, 16)).max() < 20
        assert b"private" not in kept
        phone.tap("Next plant")


def test_a_small_photo_goes_to_the_server_whole_but_without_its_metadata(url, new_phone):
    phone = new_phone(url)
    phone.worker().evaluate(
        "() => { const { fetch } = self; self.fetch = (url, init) => fetch(url, (self.sent = init)) }"
    )
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "private"
    jpeg = encoded(texture(0, (96, 96)), "JPEG", exif=exif)
    phone.choose("Take photo", file_of(jpeg, "leaf.jpg", "image/jpeg"))
    sent = bytes(phone.worker().evaluate("async () => [...new Uint8Array(await sent.body.get('files').arrayBuffer())]"))
    assert b"private" not in sent
    assert np.abs(load_square(sent, 96).astype(int) - load_square(jpeg, 96)).max() <= 2


def test_files_that_cannot_be_read_are_named_and_stop_no_other(phone):
    whole = encoded(texture(0, (800, 600)), "JPEG")
    bad = {"a.tif": encoded(spotted_leaf(), "TIFF"), "b.heic": b"\0\0\0\x18ftypheic", "c.jpg": whole[:9000], "d": b""}
    phone.choose("Gallery", *(file_of(content, name, "image/jpeg") for name, content in bad.items()), photo("rust"))
    expect(phone.notices.locator(".warning strong")).to_have_text(list(bad))
    expect(phone.notices).to_contain_text("HEIC or TIFF")
    assert len(phone.results()) == 1
    phone.choose("Add leaves from the gallery", *[file_of()] * 32)
    expect(phone.notices).to_contain_text("at most 32 photos")


def test_plain_http_on_a_local_network_lacks_only_positions(url, new_phone, tmp_path):
    phone = new_phone(url.replace("127.0.0.1", "laptop.test"))
    phone.start_visit()
    phone.choose("Take photo", photo("rust"))
    phone.go_back()
    expect(phone.page.get_by_label("only to an https address")).to_be_disabled()
    assert len(sheet_in(phone.export(tmp_path / "export.zip"))) == 1
    phone.tap("Share")
    assert phone.page.get_by_role("textbox", name="Summary").input_value().startswith("North")


def test_the_plant_rule_passes_pythons_reference_cases(any_phone):
    reference = json.loads((ROOT / "tests/reference/plant_cases.json").read_bytes())
    calls = [[case["photos"], case.get("info", reference["info"])] for case in reference["cases"]]
    assert any_phone.call("plant.js", "combinePhotos", calls) == [case["expected"] for case in reference["cases"]]


def test_records_pass_pythons_reference_cases(any_phone):
    reference = json.loads((ROOT / "tests/reference/record_cases.json").read_bytes())
    records = any_phone.page.evaluate(
        """async ({ info, gate, cases }) => {
            const { decide, measure } = await import("./worker/record.js");
            const tensors = (outputs) => Object.fromEntries(
                Object.entries(outputs).map(([name, values]) => [name, { data: Float32Array.from([values].flat(3)) }]));
            return cases.map((each) => measure(
                decide(tensors(each.classifier), { ...info, ...each.info }),
                tensors(each.severity),
                { ...gate, ...each.gate },
            ));
        }""",
        reference,
    )
    for record, case in zip(records, reference["cases"], strict=True):
        assert {field: record[field] for field in case["expected"]} == case["expected"], case["name"]


@given(st.lists(st.text(" \t\r\n\x1c\x85\xa0\ufeff'=+-@a", max_size=5), min_size=20))
def test_formulas_are_guarded_as_in_python(any_phone, cells):
    for function in (guarded, unguarded):
        in_the_app = any_phone.call("transfer/sheet.js", function.__name__, [[cell] for cell in cells])
        assert in_the_app == list(map(function, cells))


@given(st.lists(st.text(" \t\xa0._-aAßİé\u0301\uff211", max_size=6), min_size=20))
def test_names_match_as_in_a_survey(any_phone, names):
    keys = any_phone.call("scouting/fields.js", "nameKey", [[name] for name in names])
    assert keys == [name_key(name.rstrip(".")) for name in names]  # As `spelled_alike` does.


@given(
    width=st.integers(1, 30),
    height=st.integers(1, 30),
    size=st.tuples(*[st.integers(8, 16)] * 2),
    seed=st.integers(0, 99),
)
def test_the_resize_is_pillows(any_phone, width, height, size, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), dtype=np.uint8)
    resized = any_phone.page.evaluate(
        "async (json) => (await import('./worker/resize.js')).resized(...JSON.parse(json)).data.join()",
        json.dumps(
            [{"data": pixels.ravel().tolist(), "width": width, "height": height}, {"width": size[0], "height": size[1]}]
        ),
    )
    assert np.abs(np.array(resized.split(","), int) - load_pixels(pixels[..., :3], [size]).ravel()).max() <= 2
