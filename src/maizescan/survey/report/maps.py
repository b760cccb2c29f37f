"""Maps of plants and of fields, to scale and with north up. They need no tiles."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maizescan.photos.exif import Position
from maizescan.survey.report import ground
from maizescan.survey.report.summary import VisitSummary

WIDTH, HEIGHT, MARGIN = 320, 210, 22  # in units of which a mark takes 10
SMALLEST_SPAN = 20  # metres; a phone knows its place no better
CROWD = 100  # marks; more are drawn smaller
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

Spot = tuple[float, float]


class Frame(NamedTuple):
    width: float
    height: float
    bar: float  # the scale bar, in percent of the width
    bar_text: str
    around: str


class PlantMap(NamedTuple):
    frame: Frame
    marks: dict[str | None, list[Spot]]  # by finding, in the order of drawing; None is unsure
    unplaced: int


class FieldMap(NamedTuple):
    frame: Frame
    spots: list[tuple[VisitSummary, Spot]]


def plant_map(visit: VisitSummary, healthy: str | None) -> PlantMap:
    """A plant has a mark for each of its conditions."""
    marked = [
        (label, position)
        for plant in visit.plants
        if (position := plant.position)
        for label in list[str | None](plant.finding.conditions) or [plant.finding.label]
    ]
    zoom = min(3, max(1, (len(marked) / CROWD) ** 0.35))
    frame, spots = _projected([position for _, position in marked], zoom)
    marks: dict[str | None, list[Spot]] = {healthy: [], None: []}  # The sick must not be hidden, so they come last.
    for (label, _), spot in zip(marked, spots, strict=True):
        marks.setdefault(label, []).append(spot)
    drawn = {label: list(dict.fromkeys(spots)) for label, spots in marks.items() if spots}
    return PlantMap(frame, drawn, len(visit.plants) - len(visit.positions))


def field_map(visits: Sequence[VisitSummary]) -> FieldMap:
    frame, spots = _projected([ground.middle(visit.positions) for visit in visits], zoom=1)
    return FieldMap(frame, list(zip(visits, spots, strict=True)))


def _projected(places: Sequence[Position], zoom: float) -> tuple[Frame, list[Spot]]:
    width, height = round(WIDTH * zoom), round(HEIGHT * zoom)
    points = ground.metres(places)
    room = np.array([width, height]) - 2 * MARGIN * zoom
    scale = float(np.min(room / np.maximum(SMALLEST_SPAN, np.ptp(points, axis=1))))
    centred = points - (points.min(axis=1, keepdims=True) + points.max(axis=1, keepdims=True)) / 2
    across, up = _fanned_out(centred * scale, reach=MARGIN * zoom - 5)
    spots = zip((width / 2 + across).round().tolist(), (height / 2 - up).round().tolist(), strict=True)

    longest = width / scale / 4
    power = 10 ** math.floor(math.log10(longest))
    bar = max(step * power for step in (1, 2, 5) if step * power <= longest)
    latitude, longitude = ground.middle(places)
    around = f"{abs(latitude):.4f}° {'NS'[latitude < 0]}, {abs(longitude):.4f}° {'EW'[longitude < 0]}"
    return Frame(width, height, round(100 * bar * scale / width, 1), ground.distance_text(bar), around), list(spots)


def _fanned_out(points: NDArray[np.float64], reach: float) -> NDArray[np.float64]:
    """Marks that share a position go on a spiral round it. Else one sick plant would hide a healthy plot."""
    sharing = defaultdict(list)
    for index, point in enumerate(zip(*points.tolist(), strict=True)):
        sharing[point].append(index)
    turns, steps = np.zeros((2, points.shape[1]))
    for indices in sharing.values():
        if len(indices) > 1:
            turns[indices] = np.arange(len(indices)) + 0.5
            steps[indices] = 6 if len(sharing) == 1 and len(indices) < 200 else min(6, reach / math.sqrt(len(indices)))
    directions = [np.cos(turns * GOLDEN_ANGLE), np.sin(turns * GOLDEN_ANGLE)]
    return np.asarray(points + steps * np.sqrt(turns) * directions, np.float64)
