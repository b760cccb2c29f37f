"""The survey as one page that opens offline and prints. Long lists are cut; the CSV files hold everything."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date
from pathlib import Path

import jinja2

from maizescan import __version__
from maizescan.diagnosis import Model
from maizescan.diagnosis.notes import Note, headings
from maizescan.diagnosis.result import as_percent, severity_text
from maizescan.files import write_text
from maizescan.survey.formatting import counted, day_text, label_text, percent_text
from maizescan.survey.inputs.observation import FieldId
from maizescan.survey.report import charts, gallery, maps, overview, plot_map, summary, trials
from maizescan.survey.report.looks import ENTRIES, label_looks
from maizescan.survey.result import Survey
from maizescan.survey.statistics.disease_progress import Course

MOST = {"fields": 12, "columns": 4, "rows": 100, "plants": 200, "photos": 24, "examples": 4, "rankings": 6}


def write_report(
    path: Path, survey: Survey, title: str, notes: Mapping[str, Note], model: Model, picture_cache: Path
) -> None:
    pictures = gallery.Gallery(model, picture_cache)
    pages = _environment()
    pages.globals |= {"survey": survey, "looks": label_looks(survey.info), "gallery": pictures, "note_for": notes.get}

    fields = sorted(summary.visits_by_field(survey), key=lambda visits: visits[-1].urgency, reverse=True)
    latest = [visits[-1] for visits in fields]
    found = overview.findings(latest)
    rankings = [trials.Ranking(survey, trial) for trial in survey.rankings]
    page = pages.get_template("report.html").render(
        title=title,
        dates=sorted({row.date for row in survey.incidence if row.date}),
        fields=fields,
        latest=latest,
        found=found,
        areas=_field_areas(survey),
        rankings=rankings,
        trial_leads=bool(rankings) and rankings[0].is_planned,
        doubtful=list(gallery.in_turns(survey.needing_a_look)),
        unreadable=survey.unreadable,
        answers=Counter(photo.by_model.status for photo in survey.photos),
        corrected=sum(bool(photo.correction) for photo in survey.photos),
    )
    write_text(path, page)
    pictures.save()


def _environment() -> jinja2.Environment:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,  # Not trim_blocks, which would take the space between two sentences.
        auto_reload=False,
    )
    pages.filters |= {
        **{"counted": counted, "day": day_text, "period": _period_text, "label": label_text, "listed": overview.listed},
        **{"percent": percent_text, "chance": as_percent, "severity": severity_text, "doubt": gallery.doubt},
        **{"file_name": gallery.file_name, "place_name": gallery.place_name, "shade": plot_map.shade},
    }
    pages.tests |= {"confirmed": summary.is_confirmed, "vague": summary.is_vague}
    pages.globals |= {"most": MOST, "headings": headings(), "version": __version__, "entry_looks": ENTRIES}
    pages.globals |= {"overview": overview, "charts": charts, "maps": maps, "trials": trials, "plot_map": plot_map}
    return pages


def _field_areas(survey: Survey) -> dict[FieldId, list[Course]]:
    """The curves of fields that have no plots."""
    areas = defaultdict(list)
    for course in survey.plots:
        if not (course.plot.plot or course.plot.variety) and course.areas and course.areas["incidence"].audpc:
            areas[course.plot.field_id].append(course)
    return areas


def _period_text(first: date | None, last: date | None) -> str:
    if not (first and last) or first == last:
        return day_text(last)
    return f"{day_text(first).removesuffix(f' {last.year}')} to {day_text(last)}"
