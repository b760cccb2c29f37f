"""Settle which of the user's names mean the same field, plot, plant or visit."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import Any

from maizescan.errors import MaizescanError, some_of
from maizescan.survey.inputs.observation import NAMES, FieldId, Observation
from maizescan.tables.read import name_key

# Each numbered thing, and what it is numbered within.
_NUMBERED = {
    "replicate": ("farm", "field"),
    "block": ("farm", "field", "replicate"),
    "plot": ("farm", "field", "block"),
    "stop": ("farm", "field", "block", "plot", "date", "visit", "source"),
    "plant": ("farm", "field", "block", "plot", "variety", "date", "visit", "source", "stop"),
}
# What holds for a whole plot, and what tells that plot from others.
_OF_A_PLOT = {
    "replicate": ("farm", "field", "plot"),
    "block": ("farm", "field", "replicate", "plot"),
    "variety": ("farm", "field", "replicate", "block", "plot"),
}


@lru_cache(maxsize=2**16)
def number_key(name: str) -> str:
    """What stays the same when a spreadsheet takes a name for a number: 01 and 1 match; 1.1 and 1.10 do not."""
    return re.sub(r"(?<![\d.])0+(?=\d)", "", name_key(name))


def spelled_alike(observations: Sequence[Observation]) -> list[Observation]:
    """`North` and `north` are one field, spelled as it first was."""
    respellings: dict[str, dict[str, str]] = {}
    for column in NAMES:
        first: dict[str, str] = {}
        for name in dict.fromkeys(map(attrgetter(column), observations)):
            if name != (usual := first.setdefault(name_key(name.rstrip(".")), unicodedata.normalize("NFC", name))):
                respellings.setdefault(column, {})[name] = usual

    def respelled(each: Observation) -> Observation:
        changes: dict[str, Any] = {
            column: usual[name] for column, usual in respellings.items() if (name := getattr(each, column)) in usual
        }
        return replace(each, **changes) if changes else each

    return list(map(respelled, observations))


def refuse_lookalike_numbers(observations: Sequence[Observation], distinct_plots: Collection[str]) -> None:
    """Plot 01 beside plot 1 may be one plot or two, and either guess could be wrong. A field book settles it."""
    for column, within in _NUMBERED.items():
        first: dict[object, Observation] = {}
        scope = attrgetter(*within)
        for each in observations:
            if not (name := getattr(each, column)):
                continue
            earlier = first.setdefault((scope(each), number_key(name)), each)
            other = getattr(earlier, column)
            if other != name and not (column == "plot" and name in distinct_plots and other in distinct_plots):
                raise MaizescanError(
                    f"{each.origin} has {column} '{name}', and {earlier.origin} has '{other}'. "
                    f"If they are one {column}, spell them alike; if not, rename one."
                )


def refuse_namesake_plots(observations: Sequence[Observation]) -> None:
    """Each of two trials' exports has a plot 101, and neither need name its field."""
    first: dict[object, Observation] = {}
    for each in observations:
        if each.plot and each.plot_codes:
            earlier = first.setdefault((each.field_id, each.block, each.plot), each)
            if earlier.source != each.source and set(earlier.plot_codes).isdisjoint(each.plot_codes):
                raise MaizescanError(
                    f"Plot '{each.plot}' has the id '{each.plot_codes[0]}' in {each.origin}, and "
                    f"'{earlier.plot_codes[0]}' in {earlier.origin}. If they are two trials, add a 'field' column, "
                    "or survey each on its own."
                )


def with_plots_completed(observations: Sequence[Observation], notices: list[str]) -> list[Observation]:
    """People write a plot's block and variety on its first row alone."""
    completed = list(observations)
    for column, within in _OF_A_PLOT.items():
        if not any(map(attrgetter(column), completed)):
            continue
        plot_of = attrgetter(*within)
        given = defaultdict(set)
        for each in completed:
            if each.plot and getattr(each, column):
                given[plot_of(each)].add(getattr(each, column))
        for index, each in enumerate(completed):
            if getattr(each, column):
                continue
            names = given.get(plot_of(each), set())
            if len(names) != 1 and index and _continues(completed[index - 1], each, within):
                names = {getattr(completed[index - 1], column)}
            if len(names) == 1:
                completed[index] = replace(each, **dict.fromkeys([column], *names))
        if column == "variety" and (mixed := [plot[-1] for plot, names in given.items() if len(names) > 1]):
            notices.append(f"These plots have more than one variety, and count once for each: {some_of(mixed)}.")
    return completed


def with_blocks_nested(observations: Sequence[Observation]) -> list[Observation]:
    """Block 1 of two replicates is two blocks, so such blocks are named `1_1` and `2_1`. With none, each is a block."""
    replicates = defaultdict(set)
    for each in observations:
        if each.replicate and each.block:
            replicates[each.field_id, each.block].add(each.replicate)
    renumbered = {field for (field, _), names in replicates.items() if len(names) > 1}

    def nested(each: Observation) -> Observation:
        if each.replicate and not each.block:
            return replace(each, block=each.replicate)
        if each.replicate and each.field_id in renumbered:
            return replace(each, block=f"{each.replicate}_{each.block}")  # A spreadsheet would make a date of 1/1.
        return each

    return list(map(nested, observations))


def _continues(above: Observation, each: Observation, within: Sequence[str]) -> bool:
    """Whether two rows of a sheet are of one plot or, where there are no plots, of one plant."""
    unit = attrgetter("source", *within, "plot" if each.plot else "plant")
    return bool(each.line and (each.plot or each.plant)) and unit(above) == unit(each)


def in_rounds(observations: Sequence[Observation], visit_days: int, notices: list[str]) -> list[Observation]:
    """Date a visit that took several days by its first, in each field.

    A day that goes on with other plots than the day before is the same visit, whatever `visit_days` is.
    """
    plots: defaultdict[FieldId, defaultdict[date, set[tuple[str, str]]]] = defaultdict(lambda: defaultdict(set))
    for each in observations:
        if each.date:
            plots[each.field_id][each.date].add((each.block, each.plot))
    starts: dict[tuple[FieldId, date | None], date] = {}
    continued = []
    for field, by_day in plots.items():
        start = min(by_day)
        rated = set(by_day[start])
        for before, day in pairwise(sorted(by_day)):
            if (day - start).days >= visit_days:
                are_others = rated.isdisjoint(by_day[day]) and all(plot for _, plot in rated | by_day[day])
                if (day - before).days > 1 or not are_others:
                    start, rated = day, set(by_day[day])
                    continue
                continued.append(f"{day} ({field})")
            starts[field, day] = start
            rated |= by_day[day]
    if continued:
        notices.append(
            f"These days have other plots than the day before, and count as its visit: {some_of(continued)}."
        )
    return [
        replace(each, date=first) if (first := starts.get((each.field_id, each.date))) else each
        for each in observations
    ]
