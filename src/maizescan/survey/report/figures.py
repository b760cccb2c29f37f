"""What the report's charts and maps share: colours, panels, and the way to an image."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.pictures import data_url
from maizescan.progress import printable

Item = TypeVar("Item")

WIDTH = 7.4  # inches: the width of a printed page, so that text keeps its size
MUTED = "#56604f"

# Text stays text, so the browser's fonts draw names in any script, and `$` starts no formula.
_STYLE: Any = {
    **{"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "maizescan", "font.size": 8},
    **{"font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"], "axes.titlesize": 9, "legend.frameon": False},
    "axes.titley": 1,  # Fixed, for the same reason as the margins.
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": "#9aa394", "axes.titlelocation": "left"},
}


class Look(NamedTuple):
    """Shapes differ too, for colour-blind readers and black-and-white printers."""

    colour: str
    marker: str


UNSURE_LOOK = Look("#6b6b6b", "x")
HEALTHY_LOOK = Look("#a9cf9b", "o")


def looks() -> Iterator[Look]:
    colours = ("#0072b2", "#882255", "#d55e00", "#d9a400", "#3b2a8c", "#cc79a7", "#009e8e", "#222222")
    return map(Look, cycle(colours), cycle("sD^vP*<>p"))


def label_looks(info: ModelInfo) -> dict[str | None, Look]:
    """For each finding of a plant; None is unsure."""
    sick = zip(filter(info.is_sick, info.labels), looks(), strict=False)
    return dict([*sick, (info.healthy_label, HEALTHY_LOOK), (None, UNSURE_LOOK)])


def short(name: object, width: int = 40) -> str:
    return textwrap.fill(printable(str(name)), width, max_lines=2, placeholder="…")


class Margins(NamedTuple):
    """Inches round a panel. Matplotlib could work them out, in as long again as the drawing takes."""

    left: float = 0.5
    right: float = 0.2
    top: float = 0.38
    bottom: float = 0.42


def panel_rows(items: Sequence[Item], draw: Callable[[Axes, Item], None], height: float, margins: Margins) -> list[str]:
    """A panel for each item, two to an image, so that a page can break between them. Each is a data URL."""
    cell = WIDTH / 2 if len(items) > 1 else WIDTH
    size = ((cell - margins.left - margins.right) / WIDTH, (height - margins.top - margins.bottom) / height)
    images = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        for row in range(math.ceil(len(items) / 2)):
            figure = Figure(figsize=(WIDTH, height))
            for column, item in enumerate(items[2 * row : 2 * row + 2]):
                corner = ((column * cell + margins.left) / WIDTH, margins.bottom / height)
                draw(figure.add_axes((*corner, *size)), item)
            svg = io.BytesIO()
            figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
            images.append(data_url("image/svg+xml", svg.getvalue()))
    return images
