import itertools
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from helpers import EXAMPLE, texture
from PIL import Image

import maizescan
from maizescan import MaizescanError, Model
from maizescan.diagnosis.bundled import BUNDLED
from maizescan.diagnosis.model_file import INFO_KEY

FIELDS = [
    *("path", "status", "label", "confidence", "probabilities", "reason_code", "reason", "conditions"),
    *("severity_percent", "severity_class", "severity_reason", "overlay", "mask", "model"),
]


@pytest.fixture(scope="module")
def model():
    return Model()


def test_the_record(model):
    record = maizescan.diagnose(EXAMPLE).to_dict()
    assert list(record) == FIELDS
    assert record["path"] == str(EXAMPLE)
    assert list(record["probabilities"]) == model.labels
    assert sum(record["probabilities"].values()) == pytest.approx(1, abs=1e-4)
    assert record["confidence"] == max(record["probabilities"].values())
    assert json.loads(json.dumps(record)) == record


def test_a_photo_in_memory_has_no_path(model):
    from_file = model.diagnose(EXAMPLE)
    with EXAMPLE.open("rb") as file, Image.open(EXAMPLE) as image:
        results = [model.diagnose(photo) for photo in (EXAMPLE.read_bytes(), file, image, np.asarray(image))]
    assert [(result.path, result.probabilities) for result in results] == [(None, from_file.probabilities)] * 4


def test_an_unreadable_photo_is_a_result(model):
    result = model.diagnose("no/such/leaf.jpg")
    assert (result.path, result.status, result.reason_code) == ("no/such/leaf.jpg", "error", "not_found")
    assert (result.label, result.confidence, result.probabilities, result.conditions) == (None, None, {}, [])


@pytest.mark.parametrize(
    ("pixels", "code"),
    [
        (np.zeros((300, 400, 3), np.uint8), "too_dark"),
        (np.asarray(texture(0)) // 12, "too_dark"),
        (np.full((300, 400, 3), 255, np.uint8), "no_detail"),
        (np.full((300, 400, 3), (60, 140, 50), np.uint8), "no_detail"),
        *((np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8), "no_detail") for side in (224, 1500)),
    ],
)
def test_a_photo_that_shows_nothing_gets_no_diagnosis(model, pixels, code):
    result = model.diagnose(pixels)
    assert (result.status, result.label, result.reason_code, result.conditions) == ("unsure", None, code, [])


def test_many_is_lazy_and_in_order(model):
    taken = []

    def endless():
        for number in itertools.count():
            taken.append(number)
            yield EXAMPLE if number % 2 else f"{number}.jpg"

    results = model.diagnose_many(endless(), threads=3)
    assert not taken
    paths = [result.path for result in itertools.islice(results, 6)]
    assert paths == ["0.jpg", str(EXAMPLE), "2.jpg", str(EXAMPLE), "4.jpg", str(EXAMPLE)]
    assert len(taken) < 40


def test_many_copes_with_a_camera_that_reuses_its_buffer(model):
    def frames():
        frame = np.empty((224, 224, 3), np.uint8)
        for seed in range(12):
            frame[:] = texture(seed, (224, 224))
            yield frame

    assert list(model.diagnose_many(frames(), threads=4)) == [model.diagnose(frame) for frame in frames()]


def test_results_before_a_failure_of_the_source_are_not_lost(model):
    results = model.diagnose_many([EXAMPLE] * 5 + [None], threads=2)
    assert len(list(itertools.islice(results, 5))) == 5
    with pytest.raises(TypeError):
        next(results)


def test_a_wrong_call_is_an_exception(model):
    with pytest.raises(TypeError, match="For one photo"):
        model.diagnose_many("leaf.jpg")
    with pytest.raises(TypeError, match="not NoneType"):
        model.diagnose(None)


def test_a_model_can_be_shared_between_threads_and_sent_to_a_process(model):
    photos = [texture(seed) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.diagnose, photos)) == list(map(pickle.loads(pickle.dumps(model)).diagnose, photos))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda info: None, "not a maizescan model: it lacks"),
        (lambda info: info | {"labels": ["a", "b"]}, "differ from its description"),
        (lambda info: info | {"format_version": 99}, "Upgrade maizescan"),
    ],
)
def test_a_file_that_is_not_ours_is_refused(tmp_path, model, change, message):
    graph = onnx.load(BUNDLED["maize"].model)
    info = change(json.loads(model.info.to_json()))
    onnx.helper.set_model_props(graph, {INFO_KEY: json.dumps(info)} if info else {})
    onnx.save(graph, tmp_path / "other.onnx")
    with pytest.raises(MaizescanError, match=message):
        Model(tmp_path / "other.onnx")
