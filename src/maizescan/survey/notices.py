"""Gaps in a survey that change what its figures mean."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta

from maizescan.errors import some_of
from maizescan.survey.formatting import counted, day_text, label_text
from maizescan.survey.plants import Plant
from maizescan.survey.report.loose_photos import is_collection
from maizescan.survey.result import Survey
from maizescan.survey.statistics.disease_progress import Course
from maizescan.survey.statistics.incidence import Incidence, by_place_and_date
from maizescan.survey.statistics.lesion_tally import ALL_LESIONS


def gaps(plants: Sequence[Plant], incidence: Sequence[Incidence], courses: Sequence[Course]) -> Iterator[str]:
    included = [plant.first for plant in plants if plant.is_counted]
    if unnumbered := sum(not each.plant for each in included):
        yield f"Each photo without a plant number counts as one plant ({counted(unnumbered, 'photo')})."
    if 0 < (fieldless := sum(not each.field for each in included)) < len(included):
        yield f"Plants with no field are shown as an unnamed field ({counted(fieldless, 'plant')})."
    for column in ("block", "plot", "variety"):
        fields = {each.field_id for each in included if getattr(each, column)}
        if lacking := sum(not getattr(each, column) and each.field_id in fields for each in included):
            how_many = counted(lacking, "plant")
            yield f"Plants with no {column}, in a field where others have one, are shown apart ({how_many})."
    by_field = by_place_and_date(plants, lambda plant: plant.first.field_id)
    loose = {field for field, dates in by_field if is_collection(dates)}  # The report counts all their days together.
    if undated := sum(not each.date and each.field_id not in loose for each in included):
        yield f"Plants with no date are shown apart, and are in no progress curve ({counted(undated, 'plant')})."
    if strangers := sum(plant.finding.status == "not_maize" for plant in plants):
        yield f"Plants with no photo that looks like maize are not counted ({counted(strangers, 'plant')})."
    if copies := _copies(plants):
        yield f"These look like copies of another plant's photo, and were counted: {some_of(copies, limit=4)}."

    counted_fields = {each.field_id for each in included}
    if lost := dict.fromkeys(
        str(plant.first.field_id) for plant in plants if plant.first.path and plant.first.field_id not in counted_fields
    ):
        yield f"No plant could be counted in: {some_of(lost)}."
    if odd := dict.fromkeys(f"{row.field} ({day_text(row.date)})" for row in incidence if row.unusually_unsure):
        yield (
            f"More plants are unsure than the model's own tests would suggest in: {some_of(odd, limit=4)}. "
            "There, the upper limits count every unsure plant as affected. Checking those photos narrows them."
        )
    days = dict.fromkeys((row.field, row.date) for row in incidence if row.date and row.field not in loose)
    if split := dict.fromkeys(str(field) for field, day in days if (field, day + timedelta(days=1)) in days):
        yield (
            f"Photos of consecutive days count as separate visits in: {some_of(split, limit=4)}. "
            "If one visit took several days, say so with --visit-days."
        )
    if loose:
        names = some_of(sorted(map(str, loose)), limit=4)
        yield (
            f"The report counts all photos together, and the tables each day apart, in: {names}. "
            "If they are of one visit that took several days, say so with --visit-days."
        )
    revisited = {field for field, count in Counter(field for field, _ in days).items() if count > 1}
    missing = {course.plot for course in courses if course.missed_dates}
    if gappy := [plot for plot in missing if plot.field_id in revisited and (plot.plot or plot.variety or plot.block)]:
        yield (
            f"{counted(len(gappy), 'plot')} missed a date of their field, or had only unsure plants on it. "
            "If one visit took several days, say so with --visit-days."
        )


def about_trials(survey: Survey) -> Iterator[str]:
    flags = Counter(photo.flag for photo in survey.flagged)
    if survey.target and (count := flags["other_condition"]):
        name = label_text(survey.target).lower()
        counts = " Their lesions count toward it until you correct them." if survey.plants[0].target else ""
        yield f"Something other than {name} was seen on {counted(count, 'photo')}.{counts}"
    if count := flags["lesions_on_healthy"]:
        yield f"Lesions were found on {counted(count, 'photo')} that the model called healthy."
    if count := sum(bool(each.leaves and each.is_leaf and each.lesion_percent is None) for each in survey.photos):
        yield f"Lesions could not be measured on {counted(count, 'photo')}. None of those counts as 0."
    rankings = survey.rankings
    if any(trial.condition == ALL_LESIONS for trial in rankings):
        yield "Varieties are ranked by all lesions, whatever their cause. If you know the disease, give it as --target."
    grown = dict.fromkeys((plant.first.field_id, plant.first.variety) for plant in survey.plants if plant.first.variety)
    for trial in rankings:
        listed = {mean.variety for mean in trial.means}
        if lacking := {name: None for field, name in grown if trial.field in (None, field) and name not in listed}:
            yield (
                f"These varieties{f' of {trial.field}' if trial.field else ''} are not in the ranking, since their "
                f"plants are unsure, not measured, or missing on a date: {some_of(lacking)}."
            )


def _copies(plants: Sequence[Plant]) -> list[str]:
    """Within one visit. The same size and the same probabilities tell a copy without reading the files again."""
    first_plants: dict[object, int] = {}
    copies = []
    for plant in plants:
        for photo in plant.photos:
            picture = (plant.first.field_id, plant.first.date, photo.size, *photo.by_model.probabilities.values())
            if not photo.is_unreadable and first_plants.setdefault(picture, plant.number) != plant.number:
                copies.append(photo.observation.name)
    return copies
