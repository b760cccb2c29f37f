import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from helpers import ROOT, leaf

from maizescan import MaizescanError, Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.sample import in_split
from maizescan.diagnosis.model_file import new_session
from maizescan.training.export import export
from maizescan.training.export.graphs import front_graph, joined, network_graph
from maizescan.training.export.scorer import Scorer
from maizescan.training.export.shrink import with_int8_compute
from maizescan.training.export.stages import Planes
from maizescan.training.network import Classifier
from maizescan.training.recipe import Network, load_recipe
from maizescan.training.run import Run
from maizescan.training.weights import load_weights

PHOTOS = np.stack([leaf(label, 7).resize((32, 32)) for label in ("healthy", "red spot", "yellow spot")])


def logits_of(network, classifier):
    session = new_session(
        joined(front_graph(Planes(), classifier.backbone, 32), network, "network/").SerializeToString()
    )
    return session.run(["logits"], {"photos": PHOTOS})[0]


def test_the_file_serves_plain_onnx_runtime_in_batches(trained):
    onnx.checker.check_model(trained / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(trained / "model.onnx")
    probabilities, status, reason, evidence = session.run(None, {"photos": PHOTOS})
    assert probabilities.argmax(1).tolist() == [0, 1, 2]
    assert status.tolist() == reason.tolist() == [0, 0, 0]
    assert evidence.shape[:2] == (3, 3)


def test_a_turned_photo_gets_the_same_answer_and_its_evidence_turns_with_it(trained):
    session = new_session(trained / "model.onnx")
    probabilities, _, _, evidence = session.run(None, {"photos": PHOTOS})
    for turns in (1, 2, 3):
        turned = session.run(None, {"photos": np.rot90(PHOTOS, turns, (1, 2))})
        assert turned[0] == pytest.approx(probabilities, abs=1e-6)
        assert turned[3] == pytest.approx(np.rot90(evidence, turns, (2, 3)), abs=1e-6)


def test_the_file_names_no_folder_of_this_computer(trained):
    for folder in (trained.parent, ROOT, "site-packages"):
        assert str(folder).encode() not in (trained / "model.onnx").read_bytes()


def test_int8_weights_are_within_seven_bits_and_the_answers_hold(trained):
    classifier = load_weights(trained / "best.safetensors").classifier()
    images = classifier.normalised(torch.tensor(PHOTOS))
    network = with_int8_compute(network_graph(Scorer(classifier), 32), classifier, [images.numpy()])
    arrays = [onnx.numpy_helper.to_array(tensor) for tensor in network.graph.initializer]
    assert 60 <= max(np.abs(array.astype(int)).max() for array in arrays if array.dtype == np.int8) <= 64
    assert logits_of(network, classifier).argmax(1).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "design",
    [
        Network(backbone="test_vit", size=32),
        Network(backbone="squeezenet1_1", size=32, denoise=True, pooling="flatten", hidden=[8, 4]),
    ],
)
def test_other_designs_export(design):
    classifier = Classifier(design, ["a", "b"]).eval()
    expected = classifier(torch.tensor(PHOTOS)).detach().numpy()
    assert logits_of(network_graph(Scorer(classifier), 32), classifier) == pytest.approx(expected, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize(
    ("accuracy", "seconds", "kept"), [(0.895, 0.5, True), (0.894, 0.5, False), (0.91, 1.1, False), (0.91, 0.9, True)]
)
def test_int8_is_kept_only_if_as_good_and_faster(accuracy, seconds, kept):
    full = export.Candidate("float32", None, None, accuracy=0.9, seconds=1)
    assert export.keeps_int8(full, replace(full, accuracy=accuracy, seconds=seconds)) is kept


def test_a_file_that_disagrees_with_pytorch_is_not_written(tmp_path, trained, monkeypatch):
    run = Run(shutil.copytree(trained, trained.with_name(tmp_path.name)))
    best = load_weights(run.best)
    untrained = Classifier(best.design, best.labels)
    monkeypatch.setattr(export, "network_graph", lambda _, size: network_graph(Scorer(untrained), size))
    with pytest.raises(MaizescanError, match="differ from PyTorch"):
        export.export_run(run)
    assert Model(run.model).info == Model(trained).info


def test_an_offset_moves_only_the_odds_of_its_label(tmp_path, trained):
    run = Run(shutil.copytree(trained, trained.with_name(tmp_path.name)))
    run.recipe.write_text(load_recipe(str(run.recipe), ["export.offsets.Red_Spot=-1"]).to_toml())
    export.export_run(run)
    before, after = (load_weights(each.weights).parts["network"]["head.output.bias"] for each in (Run(trained), run))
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
