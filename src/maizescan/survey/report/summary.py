"""What each visit found, in plain words."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from maizescan.survey.formatting import counted, day_text, label_text, percent_text
from maizescan.survey.inputs.observation import FieldId
from maizescan.survey.plants import Plant
from maizescan.survey.result import Survey
from maizescan.survey.statistics.incidence import Incidence, by_place_and_date
from maizescan.survey.statistics.proportions import differ

_VERDICTS = {
    "above": "Above your threshold of {:g}%.",
    "below": "Below your threshold of {:g}%.",
    "unclear": "It may be above or below your threshold of {:g}%.",
}


@dataclass(frozen=True, eq=False)
class VisitSummary:
    field: FieldId
    date: datetime.date | None
    plants: list[Plant]
    rows: dict[str, Incidence]  # by condition
    earlier: "VisitSummary | None"

    @property
    def found(self) -> list[Incidence]:
        """The conditions on any plant, the commonest first."""
        return sorted((row for row in self.rows.values() if row.tally.affected), key=lambda row: -row.tally.affected)

    @property
    def not_found(self) -> list[Incidence]:
        return [row for row in self.rows.values() if not row.tally.affected]

    @property
    def main_findings(self) -> Counter[str | None]:
        """Plants by their main finding; the unsure are under None."""
        return Counter(plant.finding.label for plant in self.plants)

    @property
    def urgency(self) -> tuple[bool, float, float]:
        return max(
            ((row.verdict == "above", row.low, row.tally.percent or 0) for row in self.found), default=(False, 0, 0)
        )

    def sentences(self) -> Iterator[str]:
        unsure = self.main_findings[None]
        if unsure == len(self.plants):
            yield "No plant could be judged, so nothing is known about this visit. Check the photos, or take new ones."
            return
        for row in self.found:
            yield " ".join(_about(row, self.earlier.rows[row.condition] if self.earlier else None))
        if not self.found:
            yield f"No disease or damage was found on the {counted(len(self.plants) - unsure, 'plant')} judged."
            yield "That does not prove the field clean: the incidence table says how much could have been missed."
        if open_cases := [label_text(row.condition).lower() for row in self.not_found if row.verdict == "unclear"]:
            yield f"Not found, but not shown to be below your threshold either: {', '.join(open_cases)}."
        if unsure:
            yield f"{counted(unsure, 'plant')} could not be judged, and may be sick."


def visits_by_field(survey: Survey) -> list[list[VisitSummary]]:
    """Each field's visits, from the first to the latest."""
    rows: defaultdict[object, dict[str, Incidence]] = defaultdict(dict)
    for row in survey.incidence:
        rows[row.field, row.date][row.condition] = row
    fields = []
    for field, dates in by_place_and_date(survey.plants, lambda plant: plant.first.field_id):
        visits: list[VisitSummary] = []
        for date, plants in dates.items():
            earlier = visits[-1] if visits and visits[-1].date else None
            visits.append(VisitSummary(field, date, plants, rows[field, date], earlier))
        fields.append(visits)
    return fields


def overall(latest: Sequence[VisitSummary]) -> Iterator[str]:
    """Across the fields, each at its latest visit."""
    clear = Counter(row.condition for visit in latest for row in visit.found if row.low > 0)
    above = Counter(row.condition for visit in latest for row in visit.found if row.verdict == "above")
    for condition, fields in clear.most_common():
        worst = max((visit.rows[condition] for visit in latest), key=lambda row: (row.low > 0, row.tally.percent or 0))
        yield (
            f"{label_text(condition)} is present in {fields} of {len(latest)} fields"
            f"{', most in' if fields > 1 else ':'} {worst.field} "
            f"({percent_text(worst.tally.percent or 0)} of plants)."
            + (f" It is above your threshold in {counted(above[condition], 'field')}." if above[condition] else "")
        )
    if not clear:
        yield "No field shows more disease or damage than the model's false alarms could explain."
    if unknown := sum(visit.main_findings[None] > len(visit.plants) / 2 for visit in latest):
        yield f"In {counted(unknown, 'field')}, most plants could not be judged."


def _about(row: Incidence, earlier: Incidence | None) -> Iterator[str]:
    tally = row.tally
    yield (
        f"{label_text(row.condition)} on {tally.affected:,} of {counted(tally.decided, 'plant')} judged: "
        f"{percent_text(tally.percent or 0)} (the true share is likely {row.low:.0f}\N{EN DASH}{row.high:.0f}%)."
    )
    if row.low == 0:
        yield "This could be a false alarm: check the photos."
    elif earlier and earlier.tally.percent is not None:
        before = f"{percent_text(earlier.tally.percent)} on {day_text(earlier.date)}"
        # The model's errors are much the same on both dates, so only sampling can explain a change away.
        if differ(row.sampled, earlier.sampled):
            yield f"{'Up' if row.sampled > earlier.sampled else 'Down'} from {before}."
        else:
            yield f"It was {before}; any change could be chance."
    if row.verdict:
        yield _VERDICTS[row.verdict].format(row.threshold)
