import pytest
from helpers import assert_refused, maizescan

from maizescan import MaizescanError, Model
from maizescan.diagnosis.notes import Notes, all_notes, headings, languages, note_for


@pytest.mark.parametrize("language", ["en", "sw", "fr", "es", "pt", "id"])
def test_every_bundled_label_has_a_whole_note(language):
    assert headings(language).keys() == {"look_for", "what_to_do", "by_severity", "look_alikes", "further_reading"}
    for label in {*Model().labels, *all_notes()}:
        note, english = note_for(label, language), note_for(label)
        assert all([note.name, note.telltale, note.look_for, note.look_alikes, note.caveat, *note.what_to_do])
        assert len(note.what_to_do) == len(english.what_to_do) > 0
        assert (note.look_for == english.look_for) == (language == "en")
        assert len(note.by_severity) == (3 if label.endswith(("blight", "spot", "rust", "damage")) else 0)
        assert set(note.similar) <= all_notes().keys() - {label}


def test_streak_sends_dying_leaves_to_a_clinic():
    assert "plant clinic" in note_for("maize_streak").what_to_do[0]


def test_a_users_own_label_has_no_note():
    assert note_for("red spot") is None


def test_an_unknown_language_names_the_known_ones():
    with pytest.raises(MaizescanError, match=", ".join(languages())):
        note_for("rust", "de")


def test_the_command_lists_and_shows_notes():
    assert "gray_leaf_spot" in maizescan("notes").stdout
    shown = " ".join(maizescan("notes", "Gray leaf spot", "--language", "fr").stdout.split())
    note = note_for("gray_leaf_spot", "fr")
    assert all(text in shown for text in [note.name, note.look_for, *note.what_to_do, note.caveat])
    assert f"6-25%: {note.by_severity[1]}" in shown
    assert_refused(maizescan("notes", "smut"), "smut", "rust")


OWN = """
[languages.en]
caveat = "Checked by our clinic."

[notes."Tar spot"]
cause = "Phyllachora maydis"
en = { name = "Tar spot", look_for = "Black dots.", what_to_do = "Bring a leaf." }
es.name = "Mancha de asfalto"

[notes.rust.en]
what_to_do = ["Call us."]
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "notes.toml").write_text(OWN, encoding="utf-8-sig")
    return tmp_path / "notes.toml"


def test_a_file_adds_notes_and_replaces_only_what_it_says(own):
    notes = Notes(["rust", "maize_streak", "tar spot"], own)
    english, spanish = notes.in_language("en"), notes.in_language("es")
    assert (english["tar spot"].what_to_do, english["tar spot"].caveat) == (
        ("Bring a leaf.",),
        "Checked by our clinic.",
    )
    assert (spanish["tar spot"].name, spanish["tar spot"].look_for) == ("Mancha de asfalto", "Black dots.")
    assert (english["rust"].what_to_do, english["rust"].look_for) == (("Call us.",), note_for("rust").look_for)
    assert english["rust"].by_severity == ()
    assert (spanish["rust"], english["maize_streak"]) == (note_for("rust", "es"), note_for("maize_streak"))
    assert (notes.unused, Notes(["rust", "maize_streak"], own).unused) == ([], ["tar_spot"])


def test_another_crops_rust_gets_no_maize_advice(own):
    wheat = ["healthy", "rust", "septoria"]
    assert (Notes(wheat).in_language(), Notes(wheat).withheld) == ({}, ["rust"])
    rust = Notes(wheat, own).in_language()["rust"]
    assert (rust.cause, rust.look_for, rust.what_to_do) == (None, "", ("Call us.",))
    own.write_text('crop = "Maize"')
    assert Notes(wheat, own).in_language()["rust"] == note_for("rust")
    own.write_text('crop = "sorghum"')
    assert Notes(["rust", "northern_leaf_blight"], own).in_language() == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[notes.rust.en]\nwhat_todo = 'x'", "'notes.rust.en.what_todo' is not known"),
        ("[notes.rust.de]\nname = 'Rost'", "'notes.rust.de' is not known. That place takes .* en, sw"),
        ("[notes.rust.en]\nwhat_to_do = [1]", "must be a list of texts"),
        ("[notes.rust.en]\nby_severity = ['a', 'b']", "must have three texts"),
        ("[languages.ha]\ncaveat = 'x'", "'languages.ha' is a new language, so it needs its name"),
        ("[languages.'../ha']\nname = 'Hausa'", "not a language code"),
        ("[languages.ha]\nname = 'Hausa'\nheadings.look = 'x'", "'languages.ha.headings.look' is not known"),
        ("notes = 1", "'notes' must be a table"),
        ("[notes.rust\n", "not TOML.*line 1"),
        ("format_version = 2", "has format 2"),
    ],
)
def test_a_faulty_file_is_refused(own, text, message):
    own.write_text(text)
    with pytest.raises(MaizescanError, match=message):
        Notes(file=own)


def test_the_command_takes_a_file_and_labels_as_people_type_them(own):
    assert "Bring a leaf." in maizescan("notes", "tar-spot", "--notes", own).stdout
    assert maizescan("notes", "FAW").stdout.startswith("Fall armyworm")
    assert_refused(maizescan("notes", "blight"), "northern_leaf_blight or southern_leaf_blight")


def test_a_new_language_falls_back_on_english(own):
    own.write_text(OWN + "[languages.ha]\nname = 'Hausa'\ncaveat = 'Gargadi'\n[notes.rust.ha]\nname = 'Tsatsa'")
    hausa = Notes(file=own).in_language("ha")
    rust, healthy = hausa["rust"], hausa["healthy"]
    assert (rust.name, rust.what_to_do, rust.language, rust.caveat) == ("Tsatsa", ("Call us.",), "ha", "Gargadi")
    assert (healthy.look_for, healthy.language) == (note_for("healthy").look_for, "en")
    assert maizescan("notes", "rust", "--language", "ha", "--notes", own).stdout.startswith("Tsatsa")
