import json

import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.plant import combine_photos
from maizescan.diagnosis.result import Condition, Diagnosis

REFERENCE = json.loads((ROOT / "tests/reference/plant_cases.json").read_text("utf-8"))
INFO = ModelInfo(name="cases", version="1", reason_codes=[], provenance={}, sizes=[], **REFERENCE["info"])


def diagnosis(record):
    conditions = [Condition(**condition) for condition in record["conditions"]]
    return Diagnosis(path=None, model="cases", **record | {"conditions": conditions})


PHOTOS = [diagnosis(record) for case in REFERENCE["cases"] for record in case["photos"]]


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["name"])
def test_reference_case(case):
    assert combine_photos(list(map(diagnosis, case["photos"])), INFO).to_dict() == case["expected"]


@given(st.lists(st.sampled_from(PHOTOS), max_size=9))
def test_order_does_not_matter_and_no_sick_photo_is_passed_over(photos):
    finding = combine_photos(photos, INFO)
    assert finding == combine_photos(photos[::-1], INFO)
    seen = {condition.label for photo in photos for condition in photo.conditions}
    assert seen <= {*finding.conditions, *finding.suspected}
    assert not (seen and finding.label == "healthy")
