"""The colour and shape that stand for each finding, on every chart and map of the page."""

from itertools import cycle
from typing import NamedTuple

from maizescan.diagnosis.model_file import ModelInfo


class Look(NamedTuple):
    """Shapes differ too, for colour-blind readers and black-and-white printers."""

    colour: str
    shape: str  # an SVG path about 10 wide, from its own middle


_CIRCLE = "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"
HEALTHY = Look("#9cc58d", _CIRCLE)
UNSURE = Look("#787f74", "m0-1.8l3-3 1.8 1.8-3 3 3 3-1.8 1.8-3-3-3 3-1.8-1.8 3-3-3-3 1.8-1.8z")
_SICK = (  # None is green, which would pass for healthy.
    Look("#0068a5", "m-4-4h8v8h-8z"),
    Look("#8a2257", "m0-5.4l5.4 5.4-5.4 5.4-5.4-5.4z"),
    Look("#c8500a", "m0-5l5.4 9.5h-10.8z"),
    Look("#a07800", "m0 5l5.4-9.5h-10.8z"),
    Look("#5238a8", "m-1.8-5h3.6v3.2h3.2v3.6h-3.2v3.2h-3.6v-3.2h-3.2v-3.6h3.2z"),
    Look("#c41e1e", "m0-5l5 3.7-1.9 5.9h-6.2l-1.9-5.9z"),
    Look("#c04f8f", "m-5 0l9.5-5.4v10.8z"),
    Look("#6b4a2b", "m5 0l-9.5-5.4v10.8z"),
    Look("#333333", "m-4.5-4.5h9l-9 9h9z"),
)


ENTRIES = {"first": Look("#2f7d32", _CIRCLE), "last": Look("#a8400f", _SICK[0].shape)}


def label_looks(info: ModelInfo) -> dict[str | None, Look]:
    """For each finding of a plant; None is unsure. They follow the model's labels, so two reports agree."""
    sick = zip(filter(info.is_sick, info.labels), cycle(_SICK))
    return dict([*sick, (info.healthy_label, HEALTHY), (None, UNSURE)])
