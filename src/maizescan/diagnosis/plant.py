"""One finding for a plant from its photos. The web app has a twin; both pass tests/reference/plant_cases.json."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.result import Diagnosis, Status

# Each photo is another chance of a false alarm, so the photos of a plant share this much doubt between them.
DOUBT_TO_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class PlantFinding:
    status: Status
    label: str | None = None  # null unless `diagnosed`
    confidence: float | None = None  # the best score of a photo for `label`
    conditions: list[str] = field(default_factory=list)  # confirmed, the main one first
    suspected: list[str] = field(default_factory=list)  # seen, but too faintly to count

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def photos_needed(diagnosed: int) -> int:
    """How many of a plant's diagnosed photos must agree on a condition, if none of them is sure enough alone."""
    return 1 if diagnosed == 1 else max(2, (diagnosed + 2) // 3)


def combine_photos(photos: Sequence[Diagnosis], info: ModelInfo) -> PlantFinding:
    """A sign of disease that is too faint to confirm makes the plant `unsure`, never healthy."""
    diagnosed = [photo for photo in photos if photo.status == "diagnosed"]
    scores: dict[str, list[float]] = defaultdict(list)
    for photo in diagnosed:
        for condition in photo.conditions:
            scores[condition.label].append(condition.score)

    def is_confirmed(label: str) -> bool:
        sure_alone = (1 - max(scores[label])) * len(diagnosed) <= DOUBT_TO_SHARE
        return sure_alone or len(scores[label]) >= photos_needed(len(diagnosed))

    confirmed = [label for label in info.labels if label in scores and is_confirmed(label)]
    times_main = Counter(photo.label for photo in diagnosed)
    confirmed.sort(key=lambda label: (-len(scores[label]), -times_main[label], -max(scores[label])))
    seen = {*scores, *(_leaning(photo, info) for photo in photos)}
    suspected = [label for label in info.labels if label in seen and label not in confirmed]

    if confirmed:
        return PlantFinding("diagnosed", confirmed[0], max(scores[confirmed[0]]), confirmed, suspected)
    if diagnosed and not suspected:
        return PlantFinding("diagnosed", info.healthy_label, max(photo.confidence or 0 for photo in diagnosed))
    statuses = {photo.status for photo in photos}
    if suspected or "unsure" in statuses:
        return PlantFinding("unsure", suspected=suspected)
    return PlantFinding("not_maize" if "not_maize" in statuses else "error")


def _leaning(photo: Diagnosis, info: ModelInfo) -> str | None:
    """The likeliest condition of an unsure photo that is more likely sick than not. A dark or blank one has none."""
    sick = {label: photo.probabilities.get(label, 0) for label in info.labels if info.is_sick(label)}
    if photo.reason_code == "low_confidence" and sum(sick.values()) > 0.5:
        return max(sick, key=sick.__getitem__)
    return None
