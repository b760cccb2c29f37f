"""What each visit found, how sure that is, and how it compares with the visit before."""

import dataclasses
import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle, islice
from typing import Literal

from maizescan.photos.exif import Position
from maizescan.survey.inputs.observation import FieldId
from maizescan.survey.plants import Plant
from maizescan.survey.report.loose_photos import ByDate, is_collection
from maizescan.survey.result import Survey
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.incidence import Incidence, by_place_and_date, visit_incidence
from maizescan.survey.statistics.intervals import Visit
from maizescan.survey.statistics.proportions import Proportion, differ

Trend = Literal["up", "down", "unclear"]

WIDEST_RANGE = 50  # points; a wider one tells a reader nothing
USEFUL_RANGE = 40
SAMPLE_SIZES = (50, 100, 200)


def is_confirmed(row: Incidence) -> bool:
    """Whether more plants have it than the model's false alarms could explain. Else it is only possible."""
    return row.low > 0


def is_vague(row: Incidence) -> bool:
    return row.high - row.low > WIDEST_RANGE


def trend(before: Proportion, after: Proportion) -> Trend:
    """The model's errors are much the same on both dates, so only sampling can explain a change away."""
    return "unclear" if not differ(before, after) else "up" if after > before else "down"


@dataclasses.dataclass(frozen=True, eq=False)
class VisitSummary:
    """One field on one date; or a collection, which is loose photos of any dates and places, counted together."""

    field: FieldId
    date: datetime.date | None  # a collection's last
    plants: list[Plant]
    rows: dict[str, Incidence]  # by condition
    earlier: "VisitSummary | None" = None
    collected: ByDate = dataclasses.field(default_factory=dict)  # a collection's plants

    @property
    def noun(self) -> str:
        return "photo" if self.collected else "plant"

    @property
    def first_date(self) -> datetime.date | None:
        return min(filter(None, self.collected), default=self.date)

    @cached_property
    def found(self) -> list[Incidence]:
        """The conditions on any plant: the confirmed first, and the commonest of those."""
        rows = (row for row in self.rows.values() if row.tally.affected)
        return sorted(rows, key=lambda row: (not is_confirmed(row), -row.tally.affected))

    @property
    def not_found(self) -> list[Incidence]:
        return [row for row in self.rows.values() if not row.tally.affected]

    @cached_property
    def gone(self) -> list[Incidence]:
        """What is not found now, as it was last seen: at the visit before, or confirmed at any earlier one."""
        last_seen: dict[str, Incidence] = {}
        for visit in self._earlier_visits():
            for row in visit.found:
                now = self.rows[row.condition].tally
                if now.decided and not now.affected and (visit is self.earlier or is_confirmed(row)):
                    last_seen.setdefault(row.condition, row)
        return list(last_seen.values())

    @cached_property
    def main_findings(self) -> Counter[str | None]:
        """Plants by their main finding; the unsure are under None."""
        return Counter(plant.finding.label for plant in self.plants)

    @property
    def judged(self) -> int:
        return len(self.plants) - self.main_findings[None]

    @cached_property
    def positions(self) -> list[Position]:
        return [position for plant in self.plants if (position := plant.position)]

    @property
    def urgency(self) -> tuple[bool, float, float]:
        return max(
            ((row.verdict == "above", row.low, row.tally.percent or 0) for row in self.found), default=(False, 0, 0)
        )

    @property
    def vague(self) -> list[Incidence]:
        """The findings whose range is too wide to give. With no finding, everything if nothing can be ruled out."""
        if self.collected or not self.judged:
            return []
        if self.found:
            return list(filter(is_vague, self.found))
        return self.not_found if all(map(is_vague, self.not_found)) else []

    def before(self, condition: str) -> Incidence | None:
        """At the latest earlier visit on which any plant could be judged."""
        return next((row for visit in self._earlier_visits() if (row := visit.rows[condition]).tally.decided), None)

    def trend(self, condition: str) -> Trend | None:
        row, before = self.rows[condition], self.before(condition)
        if before is None:
            return None
        return trend(before.sampled, row.sampled) if is_confirmed(row) else "unclear"

    def plants_needed(self, error: ModelError) -> int | None:
        """How many plants like these would narrow the vague ranges. None if doubt, not their number, is the cause."""
        for size in (size for size in SAMPLE_SIZES if size > 1.25 * len(self.plants)):
            larger = Visit(list(islice(cycle(self.plants), size)), error)
            narrow = [
                100
                * (larger.highest(row.condition, row.design_effect) - larger.lowest(row.condition, row.design_effect))
                <= USEFUL_RANGE
                for row in self.vague
            ]
            if all(narrow) if self.found else any(narrow):
                return size
        return None

    def _earlier_visits(self) -> Iterator["VisitSummary"]:
        visit = self.earlier
        while visit:
            yield visit
            visit = visit.earlier


def visits_by_field(survey: Survey) -> list[list[VisitSummary]]:
    """Each field's visits, from the first to the latest. A collection is one visit."""
    rows: defaultdict[object, dict[str, Incidence]] = defaultdict(dict)
    for row in survey.incidence:
        rows[row.field, row.date][row.condition] = row
    fields = []
    for name, dates in by_place_and_date(survey.plants, lambda plant: plant.first.field_id):
        if is_collection(dates):
            fields.append([_collection(name, dates, [rows[name, date] for date in dates], survey.error)])
            continue
        visits: list[VisitSummary] = []
        for date, plants in dates.items():
            earlier = visits[-1] if visits and visits[-1].date else None
            visits.append(VisitSummary(name, date, plants, rows[name, date], earlier))
        fields.append(visits)
    return fields


def _collection(name: FieldId, dates: ByDate, days: Sequence[dict[str, Incidence]], error: ModelError) -> VisitSummary:
    """A threshold is for one field on one day, so none applies."""
    plants = [plant for visited in dates.values() for plant in visited]
    last = max(filter(None, dates), default=None)
    measured = {condition: any(day[condition].tally.severity is not None for day in days) for condition in days[0]}
    rows = visit_incidence(name, last, plants, measured, error, {})
    return VisitSummary(name, last, plants, {row.condition: row for row in rows}, collected=dates)
