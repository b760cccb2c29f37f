"""What a finding means to a grower, in each language. The words are in notes.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from maizescan.errors import MaizescanError, some_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    label: str
    language: str
    name: str
    cause: str | None  # the organism's scientific name
    look_for: str
    what_to_do: tuple[str, ...]
    look_alikes: str
    further_reading: tuple[str, ...]
    caveat: str  # who has not checked this note; show it with the advice


def languages() -> dict[str, str]:
    """Each language's code, to its name for itself."""
    return {code: language["name"] for code, language in _book()["languages"].items()}


def note_for(label: str, language: str = "en") -> Note | None:
    """None for a label that the bundled model does not have."""
    return all_notes(language).get(label)


def all_notes(language: str = "en") -> dict[str, Note]:
    caveat = _language(language)["caveat"]
    return {
        label: Note(
            label=label,
            language=language,
            name=entry[language]["name"],
            cause=entry.get("cause"),
            look_for=entry[language]["look_for"],
            what_to_do=tuple(entry[language]["what_to_do"]),
            look_alikes=entry[language]["look_alikes"],
            further_reading=tuple(entry.get("further_reading", ())),
            caveat=caveat,
        )
        for label, entry in _book()["notes"].items()
    }


def headings(language: str = "en") -> dict[str, str]:
    """What to print above `look_for`, `what_to_do`, `look_alikes` and `further_reading`."""
    return dict(_language(language)["headings"])


def _language(code: str) -> Any:
    if code not in languages():
        raise MaizescanError(f"There are no notes in {code!r}. The languages are {some_of(languages())}.")
    return _book()["languages"][code]


@cache
def _book() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
