"""Weights of format 1 hold features of some training photos, and a rule. That is enough to go on teaching them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maizescan.decision.calibrate import Rule
from maizescan.decision.decision import Decision
from maizescan.decision.examples import Examples
from maizescan.decision.head import Head
from maizescan.decision.task import Labels
from maizescan.diagnosis.model_file import HIDING_FLAWS, ClassifierFile


def from_format_1(
    labels: Labels,
    head: Head,
    stored: dict[str, Any],
    features: NDArray[np.float32],
    kinds: NDArray[np.int64],
    model: Path,
) -> Decision:
    """They have no `val` photos, so the rule stays, and the error rates come from the `model` beside them."""
    limits = stored.get("flaw_limits", [])
    rule = Rule(
        **{name: value for name, value in stored.items() if not name.startswith("condition")},
        healthy_threshold=stored["threshold"],
        strict_brightness=stored["min_brightness"],
        flaws=HIDING_FLAWS[: len(limits)],
        strict_flaw_limits=limits,
    )
    count, answers = len(kinds), np.eye(len(labels.names), dtype=bool)[kinds]
    quality, untaught = np.zeros((count, 2 + len(limits)), np.float32), np.full(count, "")
    present, weights = answers & labels.mask(labels.sick), np.full(count, 1 / count)
    train = Examples(features, features, quality, answers, present, ~present, weights, weights < 0, untaught, untaught)
    info = ClassifierFile(model).info if model.exists() else None
    measured = info.measured_answers if info and info.labels == labels.names else {}
    return Decision(labels, head, rule, measured, 0.9, head, train, train[:0])
