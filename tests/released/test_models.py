"""Model files of format 1 give the answers that they gave."""

import json
from pathlib import Path

import pytest
from helpers import maizescan, records

from maizescan import Model


def stored(name):
    return json.loads(Path("answers.json").read_text("utf-8"))[name]


def assert_as_stored(found, expected):
    """A record may gain fields, and advice may be reworded.

    Processors differ in the last digits, which may move a pixel of a mask.
    """
    assert len(found) == len(expected)
    for record, before in zip(found, expected, strict=True):
        for field in before.keys() - {"conditions", "reason"}:
            tolerance = 0.1 if field == "severity_percent" else 1e-3
            assert record[field] == pytest.approx(before[field], abs=tolerance), (before["path"], field)
        for condition, earlier in zip(record["conditions"], before["conditions"], strict=True):
            assert (condition["label"], condition["box"]) == (earlier["label"], earlier["box"])
            assert condition["score"] == pytest.approx(earlier["score"], abs=1e-3)


@pytest.mark.parametrize(("name", "severity"), [("plain", False), ("with_severity", True)])
def test_in_python(name, severity):
    model = Model("finished/model.onnx", severity_model="severity.onnx")
    expected = stored(name)
    assert_as_stored([model.diagnose(record["path"], severity=severity).to_dict() for record in expected], expected)


def test_on_the_command_line():
    expected = stored("with_severity")
    options = ["--model", "finished", "--severity-model", "severity.onnx", "--format", "jsonl"]
    assert_as_stored(records(maizescan("diagnose", *(record["path"] for record in expected), *options)), expected)
