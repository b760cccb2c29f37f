import pytest
from stand_ins import severity_file
from surveys import model_file

from maizescan import Model
from maizescan.survey import run_survey


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey-models")
    return Model(model_file(folder / "model.onnx"), severity_model=severity_file(folder / "severity.onnx"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def survey(model, out):
    return lambda inputs, **options: run_survey(inputs, out, **{"model": model, "threads": 1, **options})
