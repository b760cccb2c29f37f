"""The cases that the web app's record.js passes too."""

import json

import numpy as np
import pytest
from helpers import ROOT

from maizescan.diagnosis.model_file import Measurement, ModelInfo, SeverityInfo
from maizescan.diagnosis.pipeline import decide, measure

REFERENCE = json.loads((ROOT / "tests/reference/record_cases.json").read_bytes())


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["name"])
def test_reference_case(case):
    info = ModelInfo(provenance={}, sizes=[], **REFERENCE["info"] | case.get("info", {}))
    gate = SeverityInfo(name="cases", version="1", provenance={}, sizes=[], **REFERENCE["gate"] | case.get("gate", {}))
    outputs = {name: np.array(values, np.float32) for name, values in case["classifier"].items()}
    percent, leaf_found = case["severity"]["severity_percent"], bool(case["severity"]["leaf_found"])
    result = measure(decide(None, outputs, info), Measurement(None, percent, 0, leaf_found), gate)
    record = result.to_dict() | {"severity_reason_code": result.severity_reason_code}
    assert {field: record[field] for field in case["expected"]} == case["expected"]
