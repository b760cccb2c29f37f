import shutil
from collections import Counter

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from helpers import ROOT, leaf

from maizescan import MaizescanError, Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.sample import in_split
from maizescan.decision.encoder import Encoder
from maizescan.decision.head import scores
from maizescan.diagnosis.model_file import STATUSES, new_session
from maizescan.training.checkpoint import Checkpoint, load_checkpoint
from maizescan.training.export import classifier as exporting
from maizescan.training.export import export
from maizescan.training.export.graphs import around_classifier, traced
from maizescan.training.networks.classifier import Classifier
from maizescan.training.recipe import NetworkConfig, load_recipe
from maizescan.training.run import Run

PHOTOS = np.stack([leaf(label, 7).resize((32, 32)) for label in ("healthy", "red spot", "yellow spot")])


@pytest.fixture
def run(tmp_path, trained):
    """A copy of `trained` to change. It lies beside it, since its manifest's paths are relative."""
    return Run(shutil.copytree(trained, trained.with_name(f"{tmp_path.name}-run")))


def logits_of(network, classifier, photos):
    encoder = Encoder(around_classifier(network.graph, classifier, turning=False), classifier.sizes, [], 1)
    return scores(Checkpoint.of(classifier).head().labels, np.stack([encoder.encode(photo)[0] for photo in photos]))


def test_the_file_serves_plain_onnx_runtime_in_batches(trained):
    onnx.checker.check_model(trained / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(trained / "model.onnx")
    probabilities, status, reason, evidence, features = session.run(None, {"photos": PHOTOS})
    assert probabilities.argmax(1).tolist() == [0, 1, 2]
    assert status[1:].tolist() == reason[1:].tolist() == [0, 0]
    assert STATUSES[status[0]] == Model(trained).diagnose(PHOTOS[0]).status  # It lies near the bar for healthy.
    assert evidence.shape[:2] == (3, 3)
    assert features[1] == pytest.approx(Model(trained).features(PHOTOS[1]), abs=1e-5)


@pytest.mark.parametrize("size", [(96, 96), (160, 64), (64, 96)])
def test_a_turned_photo_gets_the_same_answer_and_its_evidence_turns_with_it(trained, size):
    session, photos = (
        new_session(trained / "model.onnx"),
        np.stack([leaf("red spot", n).resize(size) for n in range(6)]),
    )
    probabilities, evidence = session.run(["probabilities", "evidence"], {"photos": photos})
    assert evidence.shape[2:] == (size[1] // 32, size[0] // 32)
    for turns in (1, 2, 3):
        turned = session.run(["probabilities", "evidence"], {"photos": np.rot90(photos, turns, (1, 2))})
        assert turned[0] == pytest.approx(probabilities, abs=1e-6)
        assert turned[1] == pytest.approx(np.rot90(evidence, turns, (2, 3)), abs=1e-5)


def test_exposure_is_levelled_in_the_file(trained):
    model, even = Model(trained), PHOTOS[1] // 2 * 2
    assert model.features(even // 2) == pytest.approx(model.features(even), abs=1e-4)


def test_the_file_names_no_folder_of_this_computer(trained):
    for folder in (trained.parent, ROOT, "site-packages"):
        assert str(folder).encode() not in (trained / "model.onnx").read_bytes()


def test_int8_weights_are_within_seven_bits_and_the_answers_hold(run, reused_trace, monkeypatch):
    monkeypatch.setattr(exporting, "INT8_MIN_VAL_PHOTOS", 1)
    export.export_run(run)
    model = Model(run.model)
    arrays = [onnx.numpy_helper.to_array(tensor) for tensor in onnx.load(run.model).graph.initializer]
    assert model.info.provenance["compute"] == "int8"
    assert 60 <= max(np.abs(array.astype(int)).max() for array in arrays if array.dtype == np.int8) <= 64
    assert [model.diagnose(photo).label for photo in PHOTOS] == model.labels


@pytest.mark.parametrize(
    "design",
    [
        NetworkConfig(backbone="test_vit", size=32, keep_proportions=True),
        NetworkConfig(backbone="squeezenet1_1", size=32, keep_proportions=True, pooling="avgmax", hidden=[8]),
        NetworkConfig(backbone="squeezenet1_1", size=32, denoise=True, pooling="flatten", hidden=[8, 4]),
    ],
)
def test_other_designs_export(design):
    classifier = Classifier(design, ["a", "b"]).eval()
    photos = np.stack([leaf("red spot", seed).resize(classifier.sizes[-1]) for seed in range(2)])
    expected = classifier(torch.tensor(photos)).detach().numpy()
    assert logits_of(traced(classifier), classifier, photos) == pytest.approx(expected, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize(("right", "compute"), [(895, "int8"), (894, "float32"), (910, "int8")])
def test_int8_is_kept_only_if_it_is_as_good(right, compute):
    assert exporting.choose_compute({"float32": 900, "int8": right}, 1000) == compute


def test_a_file_that_disagrees_with_pytorch_is_not_written(run, trained, reused_trace):
    best = load_checkpoint(run.best)
    best.tensors["backbone.net.conv1.0.weight"].neg_()  # The trace is still of the network as it was.
    best.save(run.best)
    with pytest.raises(MaizescanError, match="differ from PyTorch"):
        export.export_run(run)
    assert Model(run.model).info == Model(trained).info


def test_an_offset_moves_only_the_odds_of_its_label(run, trained, reused_trace):
    run.recipe.write_text(load_recipe(str(run.recipe), ["export.offsets.Red_Spot=-1"]).to_toml())
    export.export_run(run)
    before, after = (load_checkpoint(each.weights).parts["network"]["head.output.bias"] for each in (Run(trained), run))
    assert (after - before).tolist() == pytest.approx([0, -1, 0], abs=0.01)


def test_the_file_counts_its_answers_on_val(trained):
    model = Model(trained)
    val = in_split(load_samples(trained / "photos.csv"), "val")
    answers = Counter(
        (s.label, r.label or r.status) for s, r in zip(val, model.diagnose_many(s.path for s in val), strict=True)
    )
    assert {
        (label, answer): count for label, row in model.info.measured_answers.items() for answer, count in row.items()
    } == answers
