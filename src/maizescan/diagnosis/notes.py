"""What a finding means to a grower, in each language. Our words are in notes.toml, and a user's in a file like it."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from maizescan.errors import MaizescanError, some_of
from maizescan.tables.read import name_key

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000
# The percent of a leaf up to which it is slightly, then moderately, sick. Both end a Horsfall-Barratt class.
SEVERITY_LIMITS = (6, 25)
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[A-Z][a-z]{3})?(-([A-Z]{2}|[0-9]{3}))?")  # as browsers take them
# Many crops have a `rust`, a `healthy` and a `gray_leaf_spot`. These labels show that a model is for maize.
_OF_MAIZE = re.compile(r"(?<![a-z])(maize|corn)(?![a-z])|(nor|sou)thern_leaf_blight")

_FILE_KEYS = {"format_version": int, "crop": str, "languages": dict, "notes": dict}
_LANGUAGE_KEYS = {"name": str, "right_to_left": bool, "caveat": str, "by_severity": list, "headings": dict, "app": dict}
_LABEL_KEYS = {"cause": str, "further_reading": list, "has_lesions": bool, "similar": list}
_TEXT_KEYS = {
    "name": str,
    "telltale": str,
    "look_for": str,
    "what_to_do": list,
    "by_severity": list,
    "look_alikes": str,
}
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    str: "text in quotation marks",
    list: "a list of texts",
    dict: "a table",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Language:
    name: str  # for itself
    right_to_left: bool
    headings: dict[str, str]  # by the field of a note that each stands above
    caveat: str
    by_severity: tuple[str, ...]  # for a note that has lesions and no such advice of its own
    app: dict[str, str]  # the app's words that a user's file gives


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    label: str
    language: str
    name: str
    cause: str | None  # the organism's scientific name
    telltale: str  # what tells it from the others at a glance
    look_for: str
    what_to_do: tuple[str, ...]
    by_severity: tuple[str, ...]  # the first step for a slight, a moderate and a severe case; or empty
    look_alikes: str
    similar: tuple[str, ...]  # the labels to compare it with
    further_reading: tuple[str, ...]
    caveat: str  # who has not checked this note; show it with the advice


class Notes:
    """The notes for one model: ours if it is for maize, with those of a user's file laid over them."""

    def __init__(self, labels: Collection[str] | None = None, file: str | os.PathLike[str] | None = None) -> None:
        """`labels` are the model's. Without them, the crop is maize unless the file names another."""
        self._theirs = {} if file is None else _read(Path(file))
        if crop := self._theirs.get("crop"):
            is_maize = name_key(crop) in ("maize", "corn")
        else:
            is_maize = labels is None or any(_OF_MAIZE.search(name_key(label)) for label in labels)
        self.is_maize = is_maize
        self.languages = _languages(self._theirs)
        self._ours = _book()["notes"] if is_maize else {}
        self._spellings = spellings = {name_key(label): label for label in (*self._ours, *(labels or ()))}
        theirs = self._theirs.get("notes", {})
        self._entries = {
            spellings.get(key, key): (self._ours.get(key, {}), theirs.get(key, {})) for key in (*self._ours, *theirs)
        }
        # Labels that would have had one of our notes, were the model known to be for maize.
        withheld = set() if is_maize or crop else _book()["notes"].keys() - theirs.keys() - {"healthy"}
        self.withheld = [label for label in labels or () if name_key(label) in withheld]
        # Perhaps misspelt, in which case the advice would never be shown.
        self.unused = [key for key in theirs if labels is not None and key not in map(name_key, labels)]

    def in_language(self, language: str = "en") -> dict[str, Note]:
        _check_known(language, self.languages)
        return {label: self._note(label, language, *entry) for label, entry in self._entries.items()}

    def _note(self, label: str, language: str, ours: dict[str, Any], theirs: dict[str, Any]) -> Note:
        """What the file does not say stays as ours. What neither says is in English, or the label's first language."""
        written = [code for code in theirs if code in self.languages]
        first = "en" if ours or "en" in written or not written else written[0]
        fallback = ours.get(language) or ours.get(first, {}) | theirs.get(first, {})
        text = fallback | theirs.get(language, {})
        shared = ours | theirs
        is_ours = language in ours and language not in written
        # Steps that replace ours must not be led by one of ours.
        their_language = self._theirs.get("languages", {}).get(language, {})
        has_own_steps = "what_to_do" in theirs.get(language, {}) and "by_severity" not in their_language
        general = self.languages[language].by_severity if shared.get("has_lesions") and not has_own_steps else ()
        return Note(
            label=label,
            language=language if language in ours or language in written else first,
            name=text.get("name") or label.replace("_", " ").capitalize(),
            cause=shared.get("cause"),
            telltale=text.get("telltale", ""),
            look_for=text.get("look_for", ""),
            what_to_do=tuple(text.get("what_to_do", ())),
            by_severity=tuple(text.get("by_severity", general)),
            look_alikes=text.get("look_alikes", ""),
            similar=tuple(self._spellings.get(name_key(other), name_key(other)) for other in shared.get("similar", ())),
            further_reading=tuple(shared.get("further_reading", ())),
            caveat=_book()["languages"][language]["caveat"] if is_ours else self.languages[language].caveat,
        )


def languages() -> dict[str, str]:
    """The code of each of our languages, to its name for itself."""
    return {code: language["name"] for code, language in _book()["languages"].items()}


def note_for(label: str, language: str = "en") -> Note | None:
    """Our note on maize. None for a label that the bundled model does not have."""
    return all_notes(language).get(label)


def all_notes(language: str = "en") -> dict[str, Note]:
    return Notes().in_language(language)


def headings(language: str = "en") -> dict[str, str]:
    """What to print above `look_for`, `what_to_do`, `by_severity`, `look_alikes` and `further_reading`."""
    _check_known(language, languages())
    return dict(_book()["languages"][language]["headings"])


def _check_known(code: str, known: Collection[str]) -> None:
    if code not in known:
        raise MaizescanError(f"There are no notes in {code!r}. The languages are {some_of(known, limit=20)}.")


def _languages(their_book: dict[str, Any]) -> dict[str, Language]:
    """Ours and theirs. What a new one leaves out is in English."""
    ours, theirs = _book()["languages"], their_book.get("languages", {})
    found = {}
    for code in ours | theirs:
        base = ours.get(code, ours["en"])
        merged = base | {key: value for key, value in theirs.get(code, {}).items() if value != ""}
        found[code] = Language(
            name=merged["name"],
            right_to_left=merged.get("right_to_left", False),
            headings=base["headings"] | merged["headings"],
            caveat=merged["caveat"],
            by_severity=tuple(merged["by_severity"]),
            app=merged.get("app", {}),
        )
    return found


@cache
def _book() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _read(path: Path) -> dict[str, Any]:
    """A user's file, with its labels as `name_key`s."""
    if not path.is_file():
        raise MaizescanError(f"There is no notes file at {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise MaizescanError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB for notes.")
    try:
        book = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise MaizescanError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise MaizescanError(f"{path} is not TOML: {error}. docs/notes.md has an example.") from None
    if isinstance(version := book.get("format_version"), int) and version > FORMAT_VERSION:
        raise MaizescanError(f"{path} has format {version}, and this maizescan reads up to {FORMAT_VERSION}.")

    def check(table: Any, kinds: Mapping[str, type], *place: str) -> None:
        for key, value in table.items():
            name = ".".join([*place, key])
            if key not in kinds:
                raise MaizescanError(f"{path}: '{name}' is not known. That place takes {some_of(kinds, limit=20)}.")
            if kinds[key] is list and isinstance(value, str):
                table[key] = value = [value]
            items = value if isinstance(value, list) else []
            if not isinstance(value, kinds[key]) or not all(isinstance(item, str) for item in items):
                raise MaizescanError(f"{path}: '{name}' must be {_KINDS[kinds[key]]}.")
            if key == "by_severity" and isinstance(value, list) and len(value) not in (0, 3):
                raise MaizescanError(f"{path}: '{name}' must have three texts: for slight, moderate and severe.")

    check(book, _FILE_KEYS)
    spoken = book.get("languages", {})
    check(spoken, dict.fromkeys(spoken, dict), "languages")
    for code, language in spoken.items():
        check(language, _LANGUAGE_KEYS, "languages", code)
        check(language.get("headings", {}), dict.fromkeys(headings(), str), "languages", code, "headings")
        check(words := language.get("app", {}), dict.fromkeys(words, str), "languages", code, "app")
        if not LANGUAGE_CODE.fullmatch(code):
            raise MaizescanError(f"{path}: '{code}' is not a language code such as ha, ceb or pt-MZ.")
        if code not in languages() and not language.get("name", "").strip():
            raise MaizescanError(f"{path}: 'languages.{code}' is a new language, so it needs its name for itself.")
    by_language: dict[str, type] = dict.fromkeys([*languages(), *spoken], dict)
    notes = book.get("notes", {})
    check(notes, dict.fromkeys(notes, dict), "notes")
    for label, entry in notes.items():
        check(entry, _LABEL_KEYS | by_language, "notes", label)
        for code in entry.keys() & by_language.keys():
            check(entry[code], _TEXT_KEYS, "notes", label, code)
    book["notes"] = {name_key(label): entry for label, entry in notes.items()}
    if len(book["notes"]) < len(notes):
        raise MaizescanError(f"{path} spells one label in two ways, among {some_of(notes, limit=20)}.")
    return book
