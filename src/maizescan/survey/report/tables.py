"""The survey as tables and map points. docs/survey-reference.md describes each column."""

import datetime
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from maizescan.datasets.manifest import write_manifest
from maizescan.datasets.sample import Sample
from maizescan.datasets.store.sheet import path_check
from maizescan.files import write_text
from maizescan.survey import output
from maizescan.survey.inputs.observation import NAMES, FieldId, PlotId
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.plants import Plant
from maizescan.survey.result import Survey
from maizescan.survey.statistics.disease_progress import MEASURES
from maizescan.survey.statistics.incidence import Tally
from maizescan.survey.statistics.lesion_tally import LesionTally
from maizescan.survey.statistics.varieties import VarietyMean
from maizescan.tables.read import name_key
from maizescan.tables.write import write_csv

Cells = dict[str, Any]

_TALLY = [each.name for each in fields(Tally)]
_LESIONS = [each.name for each in fields(LesionTally)]
_MEAN = [each.name for each in fields(VarietyMean) if each.name != "field"]
_TRIAL = ["adjusted_for", "lsd", "cv_percent", "heritability", "p_value", "problem"]
_PLANT_NAMES = [name for name in NAMES if name != "leaf"]
_POSITION = ("latitude", "longitude")

PHOTO_COLUMNS = [
    *("photo", "correction", "needs_look", "status", "label", "conditions", "severity_percent"),
    *("model_answer", "model_confidence", "reason", "severity_reason", *NAMES, "date", *_POSITION),
    *("survey_plant", "photo_id", "saved_correction", "input_correction", "model"),
    *("lesion_percent", "flag"),
]
PLANT_COLUMNS = [
    *("survey_plant", *_PLANT_NAMES, "date", "status", "label", "conditions", "suspected", "severity_percent"),
    *("photos", "corrected", *_POSITION),
]
INCIDENCE_COLUMNS = [
    *("field", "date", "condition", "plants", "affected", "unsure", "percent", "low", "high"),
    *("wilson_low", "wilson_high", "severity", "severity_of_affected", "threshold", "verdict"),
    *("design_effect", "allows_for_model_error", "farm"),
]
PLOT_COLUMNS = [
    *(*PlotId._fields, "date", "condition", *_TALLY),
    *(f"{figure}_{measure}" for measure in MEASURES for figure in ("audpc", "audps", "days", "missed_dates")),
    *_LESIONS,
]
VARIETY_COLUMNS = [*FieldId._fields, *_MEAN, *_TRIAL]


def data_writers(survey: Survey) -> dict[str, Callable[[Path], None]]:
    """Each file's name, and what writes it to a path in the output folder."""
    plant_rows = list(map(_plant_row, survey.plants))
    carried = _carried(survey)
    plot_columns = [*PLOT_COLUMNS, *dict.fromkeys(name for cells in carried.values() for name in cells)]
    tables: dict[str, tuple[Sequence[str], Iterable[Cells]]] = {
        output.PHOTOS: (PHOTO_COLUMNS, _photo_rows(survey)),
        output.PLANTS: (PLANT_COLUMNS, plant_rows),
        output.INCIDENCE: (INCIDENCE_COLUMNS, _incidence_rows(survey)),
        output.PLOTS: (plot_columns, _plot_rows(survey, carried)),
    }
    if survey.trials:
        tables[output.VARIETIES] = (VARIETY_COLUMNS, _variety_rows(survey))
    writers: dict[str, Callable[[Path], None]] = {
        name: partial(write_csv, columns=columns, rows=rows) for name, (columns, rows) in tables.items()
    }
    writers[output.POINTS] = partial(_write_points, plant_rows=plant_rows)
    if samples := list(_training_samples(survey)):
        writers[output.TRAINING] = partial(write_manifest, samples=samples)
    return writers


def _photo_rows(survey: Survey) -> Iterator[Cells]:
    for plant in survey.plants:
        for photo in plant.photos:
            finding = photo.finding
            yield _photo_cells(photo) | {
                "needs_look": plant.doubts(photo),
                "status": finding.status,
                "label": finding.label,
                "conditions": "|".join(found.label for found in finding.conditions),
                "severity_percent": _rounded(finding.severity_percent),
                "severity_reason": finding.severity_reason,
                "survey_plant": plant.number,
                **_cells(photo, ("lesion_percent", "flag")),
            }
    for photo in survey.left_out:
        yield _photo_cells(photo) | {"needs_look": False}


def _photo_cells(photo: SurveyPhoto) -> Cells:
    by_model, observation = photo.by_model, photo.observation
    return {
        "photo": photo.link,
        "correction": "|".join(photo.correction),
        "model_answer": by_model.label or by_model.status,
        "model_confidence": by_model.confidence,
        "reason": by_model.reason,
        **observation.names,
        "date": observation.date,
        **dict(zip(_POSITION, observation.position or (), strict=False)),
        "photo_id": f"{photo.photo_id}.{path_check(photo.link)}",
        "saved_correction": "|".join(photo.correction),
        "input_correction": "|".join(photo.input_correction),
        "model": by_model.model,
    }


def _plant_row(plant: Plant) -> Cells:
    finding = plant.finding
    return {
        "survey_plant": plant.number,
        **{name: getattr(plant.first, name) for name in _PLANT_NAMES},
        "date": plant.first.date and plant.first.date.isoformat(),
        "status": finding.status,
        "label": finding.label,
        "conditions": "|".join(finding.conditions),
        "suspected": "|".join(finding.suspected),
        "severity_percent": _rounded(plant.severity(finding.conditions[0])) if finding.conditions else None,
        "photos": len(plant.photos),
        "corrected": any(photo.correction for photo in plant.photos),
        **dict(zip(_POSITION, plant.position or (), strict=False)),
    }


def _incidence_rows(survey: Survey) -> Iterator[Cells]:
    for row in survey.incidence:
        own = ("date", "condition", "low", "high", "threshold", "verdict", "design_effect", "allows_for_model_error")
        yield row.field._asdict() | _cells(row.tally, _TALLY) | _cells(row, own)


def _carried(survey: Survey) -> dict[PlotId, Cells]:
    """Each plot's replicate, and the input's other columns about it. Where two inputs differ, both are listed."""
    ours = {*PLOT_COLUMNS, "replicate"}
    spellings: dict[str, str] = {}
    values: defaultdict[PlotId, defaultdict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for each in (photo.observation for photo in survey.photos):
        if each.replicate:
            values[each.plot_id]["replicate"][each.replicate] = None
        for name, cell in each.carried:
            column = spellings.setdefault(name_key(name), f"input_{name}" if name_key(name) in ours else name)
            values[each.plot_id][column][cell] = None
    return {plot: {column: "|".join(cells) for column, cells in row.items()} for plot, row in values.items()}


def _plot_rows(survey: Survey, carried: Mapping[PlotId, Cells]) -> Iterator[Cells]:
    """An area is on its plot's last row alone, so that a model fitted to the column counts each plot once."""
    for course in survey.plots:
        about = course.plot._asdict() | carried.get(course.plot, {})
        lesions = {date: _cells(each, _LESIONS) for date, each in survey.lesions.get(course.plot, {}).items()}
        rows = [
            about | {"date": date, "condition": course.condition} | _cells(tally, _TALLY) | lesions.get(date, {})
            for date, tally in course.tallies.items()
        ]
        rows[-1]["missed_dates_incidence"] = _dates_cell(course.missed_dates)
        for measure, area in course.areas.items():
            figures = _cells(area, ("audpc", "audps", "days")) | {"missed_dates": _dates_cell(area.missed_dates)}
            rows[-1] |= {f"{figure}_{measure}": value for figure, value in figures.items()}
        yield from rows


def _variety_rows(survey: Survey) -> Iterator[Cells]:
    """The ranking comes first, since it is what the file is opened for."""
    main = set(map(id, survey.rankings))
    for trial in sorted(survey.trials, key=lambda trial: id(trial) not in main):
        about = (trial.field._asdict() if trial.field else {}) | _cells(trial, _TRIAL)
        if trial.p_value is not None:
            about["p_value"] = float(f"{trial.p_value:.3g}")
        for mean in trial.means:
            yield about | _cells(mean, _MEAN)


def _training_samples(survey: Survey) -> Iterator[Sample]:
    for plant in survey.plants:
        for photo in plant.photos:
            if photo.observation.path and not photo.is_unreadable and photo.shows_correction:
                # Named after a photo, so that it stays apart from the plants of other surveys.
                group = plant.photos[0].photo_id
                yield Sample(photo.observation.path, photo.correction, group=group, source="survey", setting="field")


def _write_points(path: Path, plant_rows: Iterable[Cells]) -> None:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]},
            "properties": {column: value for column, value in row.items() if column not in _POSITION},
        }
        for row in plant_rows
        if "latitude" in row
    ]
    collection = {"type": "FeatureCollection", "features": features}
    write_text(path, json.dumps(collection, ensure_ascii=False, allow_nan=False) + "\n")


def _cells(source: object, names: Iterable[str]) -> Cells:
    return {name: _rounded(getattr(source, name)) for name in names}


def _rounded(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else value


def _dates_cell(dates: Iterable[datetime.date]) -> str:
    return "|".join(date.isoformat() for date in dates)
