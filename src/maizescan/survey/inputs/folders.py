"""Photos in a folder, described by where they lie in it."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from maizescan.errors import MaizescanError, some_of
from maizescan.survey.formatting import counted
from maizescan.survey.inputs.columns import SHEET
from maizescan.survey.inputs.observation import NAMES, Observation
from maizescan.tables.columns import column_key
from maizescan.tables.dates import DateOrder, read_dates

PLACEHOLDERS = ("date", *NAMES)

_SPELLINGS = {column_key(name): ours for ours in PLACEHOLDERS for name in (ours, *SHEET[ours])}
_WILDCARDS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*"}
_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/|\*\*|\*)")


def by_subfolder(folder: Path, photos: Sequence[Path], notices: list[str]) -> list[Observation]:
    """Each subfolder is a field. Photos in the folder itself are a field of its name."""
    own_name = folder.resolve().name
    observations = []
    for photo in photos:
        name = _name_in(folder, photo)
        field = name.partition("/")[0].strip() if "/" in name else own_name
        observations.append(Observation(name=name, path=photo, source=str(folder), field=field))
    if deeper := [each.name for each in observations if each.name.count("/") > 1]:
        notices.append(
            f"Only the first folder names the field of {counted(len(deeper), 'photo')}, such as {deeper[0]}. "
            "If the others name a date, plot or plant, say so with --pattern."
        )
    return observations


def by_pattern(folder: Path, photos: Sequence[Path], pattern: str, date_order: DateOrder | None) -> list[Observation]:
    expression = _compiled(pattern)
    names = [_name_in(folder, photo) for photo in photos]
    # Without the suffix first, so that `{plot}/{plant}` makes 7.jpg plant 7.
    matches = [
        expression.fullmatch(name.removesuffix(PurePosixPath(name).suffix)) or expression.fullmatch(name)
        for name in names
    ]
    if not any(matches):
        raise MaizescanError(f"No photo in {folder} fits the pattern '{pattern}'. One of them is {names[0]}.")
    parts = [{key: text.strip() for key, text in match.groupdict().items()} if match else None for match in matches]
    dated = {each["date"]: name for name, each in zip(names, parts, strict=True) if each and "date" in each}
    dates = read_dates(dated, date_order)

    def observation(photo: Path, name: str, texts: dict[str, Any] | None) -> Observation:
        if texts is None:
            problem = f"Its path does not fit the pattern {pattern}."
            return Observation(name=name, path=None, source=str(folder), problem=problem)
        day = dates.get(texts.pop("date", ""))
        return Observation(name=name, path=photo, source=str(folder), date=day, **texts)

    return list(map(observation, photos, names, parts))


def _name_in(folder: Path, photo: Path) -> str:
    return "/".join(photo.parts[len(folder.parts) :])


def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = pattern.replace("\\", "/").removeprefix("./")
    if re.search(r"\}[{*]|\*\{", pattern):  # `{plant}*` could cut 12.jpg after either digit.
        raise MaizescanError(
            f"The pattern '{pattern}' does not say where each name ends. "
            "Put the / or other character that separates them, as in '{plot}/{plant}_*'."
        )
    pieces: list[str] = []
    for token in _TOKEN.split(pattern):
        if token.startswith("{") and token.endswith("}"):
            column = _SPELLINGS.get(column_key(token[1:-1]), "")
            if column not in PLACEHOLDERS:
                raise MaizescanError(f"A pattern has no {token}. It may use {some_of(PLACEHOLDERS, limit=20)}.")
            if (group := f"(?P<{column}>[^/]+?)") in pieces:
                raise MaizescanError(f"The pattern '{pattern}' has {token} more than once.")
            pieces.append(group)
        else:
            pieces.append(_WILDCARDS.get(token) or re.escape(token))
    return re.compile("".join(pieces), re.IGNORECASE | re.DOTALL)
