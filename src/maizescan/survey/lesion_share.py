"""The share of each leaf that lesions cover, whatever the classifier calls them, and which leaves need a look."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from maizescan.diagnosis.model_file import Measurement, ModelInfo, SeverityInfo
from maizescan.diagnosis.pipeline import measure
from maizescan.survey.measurements import LeafSums
from maizescan.survey.photos import SurveyPhoto

LEAST_PERCENT = 1  # Under it, the marks on an unsure leaf may be no more than a healthy one gets.

FLAGS = {
    "other_condition": "It shows something other than the target. Check that its lesions should count.",
    "not_maize": "It does not look like maize, so it is not counted. If it is a leaf, give it a label.",
    "lesions_on_healthy": "It was called healthy, yet it has lesions.",
    "not_measured": "It looks sick, but its lesions could not be measured.",
}


def with_leaves(photo: SurveyPhoto, leaves: LeafSums, info: SeverityInfo) -> SurveyPhoto:
    """The closer measurement takes the place of the record's, and passes the same checks against the diagnosis."""
    record = replace(photo.by_model, severity_percent=None, severity_reason=leaves.reason)
    if leaves.percent is not None:
        record = measure(record, Measurement(np.empty(0, np.uint8), leaves.percent, 0, leaf_found=True), info)
    record = replace(record, severity_class=None)
    return replace(photo, leaves=leaves, by_model=record, finding=record)


def assessed(
    photo: SurveyPhoto, info: ModelInfo, measurer: SeverityInfo | None, unmeasured: Collection[str], target: str | None
) -> SurveyPhoto:
    """With its lesion share and its flag. `unmeasured` are the conditions that have no severity."""
    if measurer:
        overruled = target and target not in unmeasured and may_be(photo, target)
        photo = replace(photo, lesion_percent=_lesion_percent(photo, measurer, () if overruled else unmeasured))
    flag = _flag(photo, info, target, unmeasured)
    return replace(photo, flag=flag) if flag else photo


def _lesion_percent(photo: SurveyPhoto, info: SeverityInfo, unmeasured: Collection[str]) -> float | None:
    finding, leaves = photo.finding, photo.leaves
    if not photo.is_leaf:
        return None
    if photo.severity_by_hand is not None:
        return photo.severity_by_hand
    if photo.correction and finding.label and not finding.conditions:
        return 0.0
    flaws = {*info.unmeasured_reasons} - {"not_maize"}
    if leaves and leaves.plain_ground:  # Leaves side by side are each small in the frame, and are measured one by one.
        flaws.discard("too_far")
    if photo.by_model.reason_code in flaws or any(found.label in unmeasured for found in finding.conditions):
        return None
    percent = leaves.percent if leaves else photo.by_model.severity_percent
    lesions_not_found = finding.conditions and (not percent or percent < info.least_sick_percent)
    return None if lesions_not_found else percent


def has_unnamed_lesions(photo: SurveyPhoto) -> bool:
    """The leaf is marked, and neither the classifier nor a person has said by what."""
    if photo.finding.status == "unsure":
        return (photo.lesion_percent or 0) >= LEAST_PERCENT
    return not photo.correction and photo.by_model.severity_reason_code == "not_healthy"


def looks_sick(photo: SurveyPhoto) -> bool:
    return bool(photo.finding.conditions) or has_unnamed_lesions(photo)


def may_be(photo: SurveyPhoto, target: str) -> bool:
    """Only a person can say that a leaf's lesions are not the target's."""
    return not (photo.correction and photo.finding.label) or target in photo.correction


def mean_share(plants: Sequence[Sequence[SurveyPhoto]], target: str | None = None) -> float | None:
    """The mean over plants of the mean over their leaves: of all lesions, or of those that may be the target's.

    A sick leaf that could not be measured counts as the mean of the sick that could, since leaving it out would keep
    every zero and drop only what is not. If none could, the mean is unknown.
    """

    def share(photo: SurveyPhoto) -> float | None:
        is_ruled_out = target and not may_be(photo, target)
        return 0.0 if is_ruled_out else photo.lesion_percent

    sick = [share(photo) for plant in plants for photo in plant if looks_sick(photo)]
    known = list(filter(None, sick))
    if None in sick and not known:
        return None
    stand_in = fmean(known) if known else None
    shares = (
        [stand_in if share(each) is None and looks_sick(each) else share(each) for each in plant] for plant in plants
    )
    measured = ([each for each in plant if each is not None] for plant in shares)
    means = [fmean(plant) for plant in measured if plant]
    return fmean(means) if means else None


def _flag(photo: SurveyPhoto, info: ModelInfo, target: str | None, unmeasured: Collection[str]) -> str | None:
    """A key of `FLAGS`. `info` is the model's own: one that lacks the target calls every lesion something else."""
    finding = photo.finding
    if photo.correction or photo.is_unreadable or photo.severity_by_hand is not None:
        return None
    if target and finding.status == "not_maize":
        return "not_maize"
    if target in info.labels and any(found.label != target for found in finding.conditions):
        return "other_condition"
    if finding.label and has_unnamed_lesions(photo):
        return "lesions_on_healthy"
    is_measurable = finding.conditions and not any(found.label in unmeasured for found in finding.conditions)
    # Where only the diagnosis was asked of a field, a missing number is not worth a person's time.
    return "not_measured" if photo.leaves and is_measurable and photo.lesion_percent is None else None
