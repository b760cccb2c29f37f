"""The app's own words in any language, and the file in which a publisher translates them and the notes."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from maizescan.diagnosis.notes import FORMAT_VERSION, LANGUAGE_CODE, Language, Notes
from maizescan.errors import MaizescanError
from maizescan.files import replacing

TEXT_FOLDER = Path(__file__).parent / "app" / "text"


def app_words(code: str, language: Language) -> dict[str, str]:
    """The publisher's words, else ours in that language, else English."""
    english = _our_words("en")
    for key, text in language.app.items():
        place = f"In the notes file, 'languages.{code}.app.{key}'"
        if key not in english:
            (nearest,) = get_close_matches(key, english, n=1, cutoff=0)
            raise MaizescanError(f"{place} is not one of the app's texts. The nearest is '{nearest}'.")
        if text and _blanks(text) != _blanks(english[key]):
            raise MaizescanError(f"{place} must have the same words in braces as the English: {english[key]!r}.")
    return english | _our_words(code) | {key: text for key, text in language.app.items() if text}


def write_template(path: Path, code: str, notes: Notes) -> None:
    """A notes file with every text of one language. Those of a new language start as English."""
    if not LANGUAGE_CODE.fullmatch(code):
        raise MaizescanError(f"'{code}' is not a language code such as ha, ceb or pt-MZ.")
    if path.exists():
        raise MaizescanError(f"{path} is there already, and may hold a translation. Name another file.")
    source = code if code in notes.languages else "en"
    language = notes.languages[source]
    about = {
        "name": language.name if source == code else "",
        "right_to_left": language.right_to_left,
        "caveat": language.caveat,
        "by_severity": language.by_severity,
    }
    tables = [
        "# Translate the texts in quotation marks, and leave each {word in braces} as it is.\n"
        "# The first `name` is what the language calls itself.\n"
        f"format_version = {FORMAT_VERSION}\n",
        _table(f"languages.{code}", about),
        _table(f"languages.{code}.headings", language.headings),
    ]
    for label, note in notes.in_language(source).items():
        texts = {key: getattr(note, key) for key in ("name", "telltale", "look_for", "what_to_do", "look_alikes")}
        if note.by_severity not in ((), language.by_severity):
            texts["by_severity"] = note.by_severity
        tables.append(_table(f"notes.{_toml(label)}.{code}", texts))
    tables.append(_table(f"languages.{code}.app", app_words(source, language)))
    with replacing(path) as draft:
        draft.write_text("\n".join(tables), encoding="utf-8")


def _our_words(code: str) -> dict[str, str]:
    file = TEXT_FOLDER / f"{code}.json"
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _blanks(text: str) -> set[str]:
    return set(re.findall(r"\{[^{}]*\}", text))


def _table(name: str, values: Mapping[str, object]) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in values.items())


def _toml(value: object) -> str:
    """TOML writes texts, lists of texts and truth values as JSON does."""
    return json.dumps(value, ensure_ascii=False, indent=4)
