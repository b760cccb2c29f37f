"""Maps of the plants, to scale and with north up. They need no tiles."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from maizescan.photos.exif import Position
from maizescan.survey.formatting import day_text
from maizescan.survey.report.figures import HEALTHY_LOOK, MUTED, Look, Margins, panel_rows, short
from maizescan.survey.report.summary import VisitSummary

METRES_A_DEGREE = 111_195
SMALLEST_SPAN = 20  # metres; a phone knows its place no better
MOST_SHAPES = 400  # beyond that, the points are drawn as pixels, which keeps the page small
MOST_NAMES = 30
MARK_SHARE = 0.03  # about how much of the span one mark covers
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
MARGINS = Margins(left=0.03, right=0.03, bottom=0.22)


def positions(visit: VisitSummary) -> list[Position]:
    return [position for plant in visit.plants if (position := plant.position)]


def field_maps(visits: Sequence[VisitSummary], look_of: Mapping[str | None, Look]) -> list[str]:
    def draw(axes: Axes, visit: VisitSummary) -> None:
        everyone = positions(visit)
        points = _fanned_out(_metres(everyone, _frame(axes, everyone)))
        by_finding = defaultdict(list)
        for plant, point in zip((plant for plant in visit.plants if plant.position), points.T, strict=True):
            by_finding[plant.finding.label].append(point)
        crowded = len(everyone) > MOST_SHAPES
        for label, places in by_finding.items():
            colour, marker = look = look_of[label]
            layer = 1 if look == HEALTHY_LOOK else 2 if label is None else 3  # The sick must not be hidden.
            size = (8 if crowded else 22) * (1.7 if layer == 3 else 1)
            east, north = np.transpose(places)
            axes.scatter(east, north, s=size, color=colour, marker=marker, zorder=layer, rasterized=crowded)
        axes.set_title(f"{short(visit.field)}, {day_text(visit.date)}")

    return panel_rows(visits, draw, height=3.2 if len(visits) > 1 else 4, margins=MARGINS)


def overview_map(visits: Sequence[VisitSummary], look_of: Mapping[str | None, Look]) -> list[str]:
    """One mark a field, for the commonest condition that is surely there."""

    def draw(axes: Axes, visits: Sequence[VisitSummary]) -> None:
        middles = [_middle(positions(visit)) for visit in visits]
        points = _metres(middles, _frame(axes, middles)).T
        for visit, (east, north) in zip(visits, points, strict=True):
            worst = next((row for row in visit.found if row.low > 0), None)
            colour, marker = look_of[worst.condition] if worst else ("white", "o")
            size = 6 + 1.2 * math.sqrt(worst.tally.percent or 0) if worst else 6
            axes.plot(east, north, marker=marker, ms=size, color=colour, markeredgecolor=MUTED, markeredgewidth=0.6)
            if len(visits) <= MOST_NAMES:
                name = short(visit.field, 24)
                axes.annotate(name, (east, north), (0, size / 2 + 3), textcoords="offset points", ha="center")
        axes.set_title("All fields")

    return panel_rows([visits], draw, height=3.4, margins=MARGINS)


def _middle(places: Sequence[Position]) -> Position:
    """The place with the median latitude gives the longitudes a start that works across the 180th meridian."""
    latitude, start = sorted(places)[len(places) // 2]
    return latitude, _wrapped(start + float(np.median([_wrapped(longitude - start) for _, longitude in places])))


def _wrapped(degrees: float) -> float:
    return (degrees + 180) % 360 - 180


def _metres(places: Sequence[Position], centre: Position) -> NDArray[np.float64]:
    """Two rows: east and north of the centre."""
    east = [_wrapped(longitude - centre[1]) * math.cos(math.radians(centre[0])) for _, longitude in places]
    return np.multiply([east, [latitude - centre[0] for latitude, _ in places]], METRES_A_DEGREE, dtype=np.float64)


def _span(points: NDArray[np.float64]) -> float:
    return max(SMALLEST_SPAN, float(np.ptp(points, axis=1).max()))


def _fanned_out(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Plants that share a position go on a spiral round it. Else one sick plant would hide a healthy plot."""
    sharing = defaultdict(list)
    for index, point in enumerate(points.T):
        sharing[tuple(point)].append(index)
    reach = min(0.1, 0.4 / math.sqrt(len(sharing)))  # of the span: short of the frame, and of the next plot in a grid
    step = _span(points) * min(MARK_SHARE, reach / math.sqrt(max(map(len, sharing.values()))))
    turns = np.zeros(points.shape[1])
    for indices in sharing.values():
        turns[indices] = range(len(indices))
    directions = [np.cos(turns * GOLDEN_ANGLE), np.sin(turns * GOLDEN_ANGLE)]
    return np.asarray(points + step * np.sqrt(turns) * directions, np.float64)


def _frame(axes: Axes, places: Sequence[Position]) -> Position:
    """Fit the axes round the places, with a scale bar and a north arrow. Gives the place that is at (0, 0)."""
    centre = _middle(places)
    points = _metres(places, centre)
    low, high = points.min(axis=1), points.max(axis=1)
    span = _span(points)
    left, bottom = low - 0.14 * span
    axes.update_datalim([(left, bottom), high + 0.14 * span])
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xticks=[], yticks=[], facecolor="#f8faf6")
    axes.spines[:].set(visible=True, color="#dde3d8")
    latitude, longitude = centre
    around = f"Around {abs(latitude):.4f}° {'NS'[latitude < 0]}, {abs(longitude):.4f}° {'EW'[longitude < 0]}"
    axes.set_xlabel(around, color=MUTED, loc="left")
    axes.text(0.97, 0.97, "N ↑", transform=axes.transAxes, ha="right", va="top", color=MUTED)

    power = 10 ** math.floor(math.log10(span / 3))
    length = max(step * power for step in (1, 2, 5) if step * power <= span / 3)
    axes.plot([left, left + length], [bottom, bottom], color=MUTED, linewidth=2, solid_capstyle="butt")
    text = f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
    axes.annotate(text, (left + length / 2, bottom), (0, 3), textcoords="offset points", ha="center", color=MUTED)
    return centre
