"""A publisher's own language, from the template to the app's files."""

import json
import re

import pytest
from helpers import assert_refused, maizescan

from maizescan import MaizescanError
from maizescan.diagnosis.notes import Notes, all_notes, languages
from maizescan.server.site import served_files


@pytest.mark.parametrize("language", languages())
def test_a_template_left_as_it_is_changes_nothing(tmp_path, language):
    maizescan("notes", "--language", language, "--template", tmp_path / "all.toml")
    assert served_files(Notes(file=tmp_path / "all.toml")) == served_files(Notes())


def test_a_translated_template_leaves_no_english_in_the_app(tmp_path):
    file = tmp_path / "ur.toml"
    maizescan("notes", "--language", "ur", "--template", file)
    assert_refused(maizescan("notes", "--notes", file), "needs its name")
    translated = re.sub(r'(?m)(= |^ {4})"', r'\1"ب', file.read_text("utf-8")).replace("left = false", "left = true")
    file.write_text(translated, encoding="utf-8")
    assert_refused(maizescan("notes", "--language", "ur", "--template", file), "there already")

    files = served_files(Notes(file=file))
    urdu = json.loads(files["site.json"])["languages"]["ur"]
    texts = [*json.loads(files["text/ur.json"]).values(), *urdu["headings"].values()]
    for note in urdu["notes"].values():
        texts += [note[key] for key in ("name", "telltale", "look_for", "look_alikes", "caveat")]
        texts += note["what_to_do"] + note["by_severity"]
    assert [text for text in texts if not text.startswith("ب")] == []
    assert (urdu["direction"], urdu["notes"].keys()) == ("rtl", all_notes().keys())


@pytest.mark.parametrize(
    ("line", "message"),
    [("takePhotto = 'x'", "The nearest is 'takePhoto'"), ("tooManyBytes = '{iyaka} MB'", "same words in braces")],
)
def test_a_faulty_text_of_the_app_is_refused(tmp_path, line, message):
    (tmp_path / "sw.toml").write_text(f"[languages.sw.app]\n{line}")
    with pytest.raises(MaizescanError, match=message):
        served_files(Notes(file=tmp_path / "sw.toml"))
