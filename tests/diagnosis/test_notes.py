import pytest
from helpers import assert_refused, maizescan

from maizescan import MaizescanError, Model
from maizescan.diagnosis.notes import headings, languages, note_for


@pytest.mark.parametrize("language", ["en", "sw", "fr", "es"])
def test_every_bundled_label_has_a_whole_note(language):
    assert headings(language).keys() == {"look_for", "what_to_do", "look_alikes", "further_reading"}
    for label in Model().labels:
        note, english = note_for(label, language), note_for(label)
        assert all([note.name, note.look_for, note.look_alikes, note.caveat, *note.what_to_do])
        assert len(note.what_to_do) == len(english.what_to_do) > 0
        assert (note.look_for == english.look_for) == (language == "en")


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
    assert_refused(maizescan("notes", "smut"), "smut", "rust")
