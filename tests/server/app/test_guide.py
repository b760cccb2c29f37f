"""In Chromium: the guide's drawings, advice read aloud, and a language that a publisher adds."""

from playwright.sync_api import expect
from server.app.marked import photo
from server.app.proxy import behind_a_proxy
from stand_ins import LABELS

from maizescan.diagnosis.notes import Notes, note_for

# Chromium has no voices of its own. English is on this phone, and French would need a signal.
VOICES = """
    window.spoken = [];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text } };
    Object.assign(speechSynthesis, {
        getVoices: () => [{ lang: "en_KE", localService: true }, { lang: "fr-FR", localService: false }],
        speak: ({ text }) => spoken.push(text),
        cancel: () => spoken.push("cancelled"),
    });"""
HAUSA = """
[languages.ha]
name = "Hausa"
app.takePhoto = "Ɗauki hoto"

[languages.ur]
name = "اردو"
right_to_left = true

[notes.rust.ha]
name = "Tsatsa"
"""


def test_the_guide_draws_each_of_the_models_labels_and_compares_look_alikes(url, new_phone):
    phone = new_phone(url)
    phone.tap("Guide")
    drawings = phone.page.locator(".guide img")
    expect(drawings).to_have_count(len(LABELS))
    assert drawings.evaluate_all("(images) => Promise.all(images.map((image) => image.decode().then(() => image.src)))")
    note = note_for("gray_leaf_spot")
    phone.follow(note.name)
    expect(phone.page.get_by_text(note.look_for)).to_be_visible()
    other = note_for(note.similar[0])
    phone.follow(other.name)
    expect(phone.page.locator(".side-by-side p")).to_have_text([note.telltale, other.telltale])


def test_a_doubtful_photo_gets_its_two_likeliest_side_by_side_and_a_blurred_one_none(url, new_phone):
    phone = new_phone(url)
    phone.choose("Take photo", photo("blurred"))
    expect(phone.finding).to_have_text("Not sure")
    expect(phone.page.locator(".likeliest")).to_have_count(0)
    phone.choose("New photo", photo("doubt"))
    telltales = [note_for(label).telltale for label in ("rust", "gray_leaf_spot")]
    expect(phone.page.locator(".likeliest p")).to_have_text(telltales)
    left, right = (drawing.bounding_box() for drawing in phone.page.locator(".likeliest img").all())
    assert left["y"] == right["y"]


def test_advice_is_read_aloud_only_by_a_voice_on_the_phone(url, new_phone):
    phone = new_phone(url, before_loading=VOICES)
    phone.choose("Take photo", photo("rust"))
    phone.tap("Read aloud")
    phone.tap("Stop reading")
    note = note_for("rust")
    steps = [note.by_severity[1], *note.what_to_do]
    assert phone.page.evaluate("spoken") == [note.name, *steps, note.look_for, note.caveat, "cancelled"]
    phone.page.get_by_label("Language").select_option("fr")
    expect(phone.finding).to_have_text("Rouille")
    expect(phone.page.locator(".read-aloud")).to_have_count(0)


def test_a_publishers_language_is_chosen_for_a_phone_that_speaks_it(model, new_phone, tmp_path):
    (tmp_path / "notes.toml").write_text(HAUSA, encoding="utf-8")
    with behind_a_proxy(model, notes=Notes(model.labels, tmp_path / "notes.toml")) as server:
        phone = new_phone(server.url, locale="ha-NG")
        phone.choose("Ɗauki hoto", photo("rust"))
        expect(phone.finding).to_have_text("Tsatsa")
        expect(phone.page.get_by_text(note_for("rust").what_to_do[0])).to_be_visible()  # Untranslated, so in English.
        phone.page.get_by_label("Language").select_option(label="اردو")
        expect(phone.page.locator("html")).to_have_attribute("dir", "rtl")
