"""The first screen: what is wrong, where, how bad, and whether it grows. Each field counts at its latest visit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from maizescan.survey.formatting import counted, day_text, label_text, percent_text
from maizescan.survey.plants import Plant
from maizescan.survey.report import ground, loose_photos
from maizescan.survey.report.summary import Trend, VisitSummary, is_confirmed, trend
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.incidence import Incidence
from maizescan.survey.statistics.proportions import Proportion, differ, wilson

MOST_NAMED = 3
MOST_FINDINGS = 3
SMALLEST_PATTERN = 30  # metres; within less, a phone's positions say nothing of where in the field


@dataclass(frozen=True)
class Finding:
    """One condition, and the visits that found it: the confirmed first, and the most affected of those."""

    condition: str
    visits: list[VisitSummary]

    @property
    def worst(self) -> VisitSummary:
        return self.visits[0]

    @property
    def row(self) -> Incidence:
        return self.worst.rows[self.condition]

    @cached_property
    def confirmed(self) -> list[VisitSummary]:
        return [visit for visit in self.visits if is_confirmed(visit.rows[self.condition])]

    @property
    def possible(self) -> list[VisitSummary]:
        return self.visits[len(self.confirmed) :]

    @property
    def plants(self) -> Iterator[Plant]:
        return (plant for visit in self.visits for plant in visit.plants)

    @property
    def above_threshold(self) -> list[VisitSummary]:
        return [visit for visit in self.visits if visit.rows[self.condition].verdict == "above"]

    def going(self, way: Trend) -> list[VisitSummary]:
        return [visit for visit in self.visits if visit.trend(self.condition) == way]

    def shares(self, visits: Sequence[VisitSummary]) -> str:
        percents = (percent_text(visit.rows[self.condition].tally.percent or 0) for visit in visits)
        return listed([f"{visit.field} ({percent})" for visit, percent in zip(visits, percents, strict=True)])

    @property
    def within_the_field(self) -> str:
        """Where in its worst field it is."""
        visit = self.worst
        judged = [plant for plant in visit.plants if not plant.is_unsure_of(self.condition)]
        if visit.collected:
            return _among_places(judged, self.condition)
        return " ".join(filter(None, (_among_stops(judged, self.condition), _worse_half(judged, self.condition))))

    @property
    def among_later_photos(self) -> tuple[Trend, str] | None:
        """In a collection, the second half of the period against the first."""
        halves = loose_photos.in_periods(self.worst.collected, 2)
        shares = [share for plants in halves.values() if (share := share_with(self.condition, plants))]
        if len(shares) < 2:
            return None
        before, after = (percent_text(100 * share.value) for share in shares)
        return trend(*shares), f"{before} of the photos before {day_text(max(halves))}, and {after} from then on."


def share_with(condition: str, plants: Iterable[Plant]) -> Proportion | None:
    answers = [plant.has(condition) for plant in plants if not plant.is_unsure_of(condition)]
    return wilson(sum(answers), len(answers)) if answers else None


def findings(latest: Sequence[VisitSummary]) -> list[Finding]:
    """The most pressing first."""
    finders = defaultdict(list)
    for visit in latest:
        for row in visit.found:
            finders[row.condition].append(visit)

    def finding(condition: str) -> Finding:
        def badness(visit: VisitSummary) -> tuple[bool, float]:
            return is_confirmed(row := visit.rows[condition]), row.tally.percent or 0

        return Finding(condition, sorted(finders[condition], key=badness, reverse=True))

    def urgency(each: Finding) -> tuple[bool, bool, float]:
        percents = (visit.rows[each.condition].tally.percent or 0 for visit in each.confirmed or each.visits)
        return bool(each.above_threshold), bool(each.confirmed), sum(percents)

    return sorted(map(finding, finders), key=urgency, reverse=True)


def in_full(found: Sequence[Finding]) -> Sequence[Finding]:
    """Those that get a card on the first screen. The others get a line."""
    return found[: min(MOST_FINDINGS, max(2, sum(bool(each.confirmed) for each in found)))]


def gone(latest: Sequence[VisitSummary]) -> dict[str, list[Incidence]]:
    """By condition, the last sighting in each field where it is no longer found.

    Among several fields, the false alarms of each would crowd the first screen, so only what was confirmed is kept.
    """
    sightings = defaultdict(list)
    for visit in latest:
        for row in visit.gone:
            if is_confirmed(row) or len(latest) == 1:
                sightings[row.condition].append(row)
    return sightings


def plants_needed(visits: Sequence[VisitSummary], error: ModelError) -> int | None:
    return max(filter(None, (visit.plants_needed(error) for visit in visits)), default=None)


def sick_first(plants: Iterable[Plant]) -> list[Plant]:
    """Then the unsure, and the healthy last."""
    return sorted(
        plants,
        key=lambda plant: (
            not plant.finding.conditions,
            plant.finding.label is not None and not plant.finding.conditions,
        ),
    )


def headline(latest: Sequence[VisitSummary], found: Sequence[Finding]) -> Iterator[str]:
    """A sentence for the worst finding, and one for the others."""
    judged = sum(visit.judged for visit in latest)
    if not latest:
        yield "No photo shows a maize plant that could be counted."
    elif not judged:
        yield "No plant could be judged, so nothing is known yet."
    elif not found:
        yield f"No disease or damage was found on the {counted(judged, latest[0].noun)} judged."
    else:
        yield _about_the_worst(found[0], len(latest))
        if others := [label_text(each.condition).lower() for each in found[1:] if each.confirmed]:
            yield f"Also confirmed: {listed(others)}."


def listed(names: Sequence[object], most: int = MOST_NAMED) -> str:
    """Such as `A, B and C`, or `A, B and 5 more`."""
    *first, last = map(str, names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"])
    return f"{', '.join(first)} and {last}" if first else last


def _about_the_worst(finding: Finding, fields: int) -> str:
    def places(visits: Sequence[VisitSummary]) -> str:
        return listed([visit.field for visit in visits]) if len(visits) < 3 else f"{len(visits):,} of {fields:,} fields"

    name, tally, visit = label_text(finding.condition), finding.row.tally, finding.worst
    if fields > 1:
        parts = {"confirmed": finding.confirmed, "possible": finding.possible}
        where = ", and ".join(f"{word} in {places(visits)}" for word, visits in parts.items() if visits)
        return f"{name} is {where}." + ("" if finding.confirmed else " Nothing is confirmed.")
    how_many = f"{tally.affected:,} of {counted(tally.decided, visit.noun)}"
    if not finding.confirmed:
        return f"{name} is possible on {how_many}. Nothing is confirmed."
    way = {"up": ", and is spreading", "down": ", and is falling"}.get(visit.trend(finding.condition) or "", "")
    return f"{name} is confirmed on {how_many}{way}."


def _among_stops(plants: Sequence[Plant], condition: str) -> str:
    for noun, preposition in (("plot", "In"), ("stop", "At")):
        named = [plant for plant in plants if getattr(plant.first, noun)]
        places = [(plant.first.plot_id, plant.first.stop if noun == "stop" else "") for plant in named]
        if len(set(places)) > 1:
            affected = {place for place, plant in zip(places, named, strict=True) if plant.has(condition)}
            return f"{preposition} {len(affected):,} of {counted(len(set(places)), noun)}."
    return ""


def _worse_half(plants: Sequence[Plant], condition: str) -> str:
    placed = [plant for plant in plants if plant.position]
    positions = [position for plant in placed if (position := plant.position)]
    if ground.breadth(positions) < SMALLEST_PATTERN:
        return ""
    contrasts = []
    for offsets, names in zip(ground.metres(positions), (("west", "east"), ("south", "north")), strict=True):
        halves = [[plant for plant, far in zip(placed, offsets > 0, strict=True) if far == side] for side in (0, 1)]
        one, other = (share_with(condition, half) for half in halves)
        if one and other and differ(one, other):
            (less, _), (more, side) = sorted(zip((one.value, other.value), names, strict=True))
            words = f"Most in the {side}: {percent_text(100 * more)}, against {percent_text(100 * less)} elsewhere."
            contrasts.append((more - less, words))
    return max(contrasts)[1] if contrasts else "No part of the field stands out."


def _among_places(plants: Sequence[Plant], condition: str) -> str:
    positions = [position for plant in plants if plant.has(condition) and (position := plant.position)]
    if not positions:
        return "Not known: its photos have no position."
    spread = ground.distance_text(max(SMALLEST_PATTERN, ground.breadth(positions)))
    return f"Most of its photos lie within {spread} of each other." if len(positions) > 1 else "At one known place."
