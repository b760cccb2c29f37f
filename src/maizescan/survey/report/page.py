"""The survey as one page that opens offline and prints. Long lists are cut; the CSV files hold everything."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path, PureWindowsPath

import jinja2

from maizescan import __version__
from maizescan.diagnosis import diagnose
from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.notes import Note, headings
from maizescan.diagnosis.pictures import thumbnail_url
from maizescan.diagnosis.result import Diagnosis, as_percent, ranked, severity_text
from maizescan.files import write_text
from maizescan.photos.decode import PhotoError
from maizescan.survey.formatting import counted, day_text, label_text, percent_text
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.report import charts, maps, summary, trials
from maizescan.survey.report.figures import label_looks
from maizescan.survey.result import Survey

MOST = {"fields": 12, "visits": 200, "comparisons": 6, "tables": 12, "rows": 200, "photos": 48, "examples": 4}
THUMBNAIL_SIDE = 360
MOST_DOUBT = 0.01  # that a photo which is shown is of something else than a maize leaf


def write_report(path: Path, survey: Survey, title: str, notes: Mapping[str, Note]) -> None:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    looks = label_looks(survey.info)
    pages.filters |= {
        **{"counted": counted, "day": day_text, "label": label_text, "percent": percent_text, "chance": as_percent},
        **{"severity": severity_text, "thumbnail": _thumbnail, "short_name": _short_name, "doubt": _doubt},
    }
    pages.tests["surely_a_leaf"] = partial(_is_surely_a_leaf, survey.info)
    pages.globals |= {"survey": survey, "looks": looks, "most": MOST, "note_for": notes.get, "headings": headings()}

    fields = summary.visits_by_field(survey)
    by_urgency = sorted(fields, key=lambda visits: visits[-1].urgency, reverse=True)
    latest = [visits[-1] for visits in by_urgency]
    followed = [dated for visits in by_urgency if len(dated := [visit for visit in visits if visit.date]) > 1]
    placed = [last for visits in by_urgency if (last := next(filter(maps.positions, reversed(visits)), None))]
    page = pages.get_template("report.html").render(
        title=title,
        version=__version__,
        dates=sorted({row.date for row in survey.incidence if row.date}),
        latest=latest,
        overall=list(summary.overall(latest)) if len(latest) > 1 else [],
        visits=list(chain.from_iterable(fields)),
        followed=followed,
        field_curves=charts.field_curves(followed[: MOST["fields"]], looks),
        field_courses=[
            course
            for course in survey.plots
            if course.areas and not (course.plot.plot or course.plot.variety) and course.areas["incidence"].audpc
        ],
        comparisons=list(trials.comparisons(survey)),
        variety_curves=charts.variety_curves,
        plot_tables=list(trials.plot_tables(survey).items()),
        placed=placed,
        overview_map=maps.overview_map(placed, looks) if len(placed) > 1 else [],
        field_maps=maps.field_maps(placed[: MOST["fields"]], looks),
        examples={condition: _examples(survey, condition) for condition in survey.conditions_found},
        doubtful=list(_in_turns(survey.needing_a_look)),
        answers=Counter(photo.by_model.status for photo in survey.photos),
    )
    write_text(path, page)


def _examples(survey: Survey, condition: str) -> list[SurveyPhoto]:
    """Spread evenly over the survey, not the most convincing: the reader should see what was really counted."""
    shown = [
        photo
        for plant in survey.plants
        if plant.has(condition)
        for photo in plant.photos
        if not photo.is_unreadable and any(found.label == condition for found in photo.finding.conditions)
    ]
    count = min(len(shown), MOST["examples"])
    return [shown[(2 * place + 1) * len(shown) // (2 * count)] for place in range(count)]


def _in_turns(photos: list[SurveyPhoto]) -> Iterator[SurveyPhoto]:
    """One from each field in turn, latest date first, so that the first field does not fill the page."""
    by_field: dict[object, list[SurveyPhoto]] = {}
    for photo in sorted(photos, key=lambda photo: photo.observation.date or date.min, reverse=True):
        by_field.setdefault(photo.observation.field_id, []).append(photo)
    return filter(None, chain.from_iterable(zip_longest(*by_field.values())))


def _doubt(finding: Diagnosis) -> str:
    if finding.conditions:
        return f"{' and '.join(label_text(found.label) for found in finding.conditions)}? Too little to confirm it."
    if finding.reason_code == "low_confidence":
        first, second, *_ = map(label_text, ranked(finding.probabilities))
        return f"{first} or {second.lower()}?"
    return (finding.reason or "").partition(". ")[0]  # The rest tells how to take it again.


def _is_surely_a_leaf(info: ModelInfo, photo: SurveyPhoto) -> bool:
    """A camera's folder also holds faces and papers, and a report gets sent on."""
    if photo.correction and photo.finding.status != "unsure":
        return photo.finding.status == "diagnosed"
    seen, not_maize = photo.by_model, info.not_maize_label
    if not_maize is None:  # This model takes everything for a leaf, so the bundled one is asked.
        seen, not_maize = diagnose(photo.observation.path or ""), "not_maize"
    # Of a dark or blurred photo, the probabilities say nothing.
    return seen.reason_code in (None, "low_confidence") and seen.probabilities[not_maize] < MOST_DOUBT


def _thumbnail(photo: SurveyPhoto) -> str:
    try:
        return thumbnail_url(photo.observation.path or "", THUMBNAIL_SIDE)
    except PhotoError:  # It went away after it was diagnosed.
        return ""


def _short_name(photo: SurveyPhoto) -> str:
    """Enough to find it in photos.csv. A whole path would tell the reader about the sender's computer."""
    written = PureWindowsPath(photo.observation.name)
    if photo.observation.record_id:
        return photo.observation.record_id
    return written.name if written.anchor else "/".join(written.parts[-3:])
