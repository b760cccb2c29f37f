"""Training a severity model, and a classifier that reports several conditions, as a user does."""

import copy
import csv

import numpy as np
import pytest
from helpers import SPOT_COLOURS, TINY, as_options, assert_refused, leaf, maizescan, save, texture
from PIL import Image, ImageDraw

from maizescan import Model
from maizescan.decision.graph import Graph, joined
from maizescan.diagnosis.model_file import LEAF, LESION, new_session
from maizescan.diagnosis.pipeline import Pipeline
from maizescan.diagnosis.severity_file import SeverityModel
from maizescan.photos.decode import load_pixels
from maizescan.training.export import export
from maizescan.training.export.graphs import SEVERITY_OUTPUTS, around_segmenter, traced

SMALL = ["network.size=64", "schedule.epochs=3", "schedule.min_steps=25", "schedule.batch_size=8", "machine.threads=1"]


def spotted(seed):
    """A band of leaf on grey with one brown lesion, and its mask of 0, 1 and 2."""
    left, top, width = np.random.default_rng(seed).integers((22, 8, 12), (44, 50, 30)).tolist()
    mask = Image.new("L", (96, 96))
    ImageDraw.Draw(mask).rectangle((16, 0, 79, 95), 1)
    ImageDraw.Draw(mask).ellipse((left, top, left + width, top + 36), 2)
    regions = np.asarray(mask)[..., None]
    pixels = np.select([regions == 0, regions == 2], [150, np.array((150, 90, 50))], np.asarray(texture(seed)))
    return Image.fromarray(pixels.astype(np.uint8)), mask


def traced_once():
    """The second export is of the same network, and tracing is most of its time."""
    graphs = []

    def traced_or_copied(network):
        graphs[:] = graphs or [traced(network)]
        return copy.deepcopy(graphs[0])

    return traced_or_copied


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(scope="module")
def masks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("masks")
    for seed in range(20):
        for image, kind in zip(spotted(seed), ("photo", "mask"), strict=True):
            save(image, folder / f"{kind}{seed}.png")
    return write_rows(folder / "masks.csv", [("path", "mask"), *((f"photo{n}.png", f"mask{n}.png") for n in range(20))])


def test_a_users_masks_make_a_severity_file_that_measures_new_photos(tmp_path, masks, monkeypatch):
    monkeypatch.setattr(export, "traced", traced_once())
    run = tmp_path / "mine"
    finished = maizescan("train", masks, "--recipe", "severity", "--output", run, *as_options(SMALL))
    assert finished.returncode == 0, finished.stderr
    model = SeverityModel(run)
    assert (model.info.name, model.input_side) == ("mine", 64)
    assert model.seen_photos > SeverityModel().seen_photos
    for seed in range(100, 105):
        photo, mask = spotted(seed)
        truth = 100 * np.sum(np.asarray(mask) == 2) / np.count_nonzero(mask)
        assert model.measure(np.asarray(photo.resize((64, 64)))).percent == pytest.approx(truth, abs=3)

    wide = Image.new("RGB", (192, 96), (150, 150, 150))
    wide.paste(photo)
    found = model.measure(load_pixels(wide, model.info.sizes)).mask
    drawn = np.asarray(mask.crop((0, 0, 192, 96)).resize((96, 48), Image.Resampling.NEAREST))
    assert found.shape == drawn.shape
    for region in (LEAF, LESION):
        assert np.sum(np.minimum(found, drawn) >= region) > 0.5 * np.sum(np.maximum(found, drawn) >= region)

    written = (run / "model.onnx").read_bytes()
    assert maizescan("export", run).returncode == 0
    assert (run / "model.onnx").read_bytes() == written


def test_what_does_not_apply_to_severity_is_refused(tmp_path, masks, leaves):
    train = ["train", "--output", tmp_path / "run", "--recipe"]
    assert_refused(maizescan(*train, "severity", leaves), "CSV", "mask")
    assert_refused(maizescan(*train, "severity", masks, "--folds", 2), "--folds")
    assert_refused(maizescan(*train, "default", leaves, "--set", "network.weights=severity"), "severity model")


@pytest.mark.parametrize(
    ("lesion_pixels", "grade"), [(0, 0), (1, 1), (12, 1), (13, 2), (200, 5), (201, 6), (399, 10), (400, 11)]
)
def test_the_graph_gives_the_horsfall_barratt_class(lesion_pixels, grade):
    lesion = np.where(np.arange(400) < lesion_pixels, 1.0, -1.0).reshape(1, 20, 20)
    logits = {"region_logits": (np.float32, ["N", 2, 20, 20])}
    outputs = {name: kind for name, kind in SEVERITY_OUTPUTS.items() if name not in logits}
    session = new_session(joined(logits, around_segmenter(Graph("none"))[2:], outputs).SerializeToString())

    def measured(leaf):
        return session.run(None, {"region_logits": np.float32(np.stack([leaf, lesion], 1))})

    mask, percent, found_grade, found = measured(np.ones_like(lesion))
    assert (np.sum(mask == 2), found_grade[0], found[0]) == (lesion_pixels, grade, 1)
    assert percent[0] == pytest.approx(lesion_pixels / 4)
    mask, percent, _, found = measured(-np.ones_like(lesion))
    assert (mask.max(), percent[0], found[0]) == (0, 0, 0)


def with_both(seed):
    image = leaf("healthy", seed)
    for label, left in (("red spot", 8), ("yellow spot", 56)):
        for top in np.random.default_rng(seed).integers(4, 64, 2).tolist():
            ImageDraw.Draw(image).ellipse((left, top, left + 26, top + 26), SPOT_COLOURS[label])
    return image


def test_photos_with_several_labels_teach_it_to_report_both_and_only_healthy_gets_a_second_look(tmp_path):
    rows = [("path", "label")]
    for kind, label in enumerate(["healthy", "red spot", "yellow spot", "red spot|yellow spot"]):
        for number in range(20):
            image = with_both((kind, number)) if "|" in label else leaf(label, (kind, number))
            rows.append((save(image, tmp_path / f"{kind}-{number}.png").name, label))
    options = as_options(
        [*TINY, "schedule.epochs=10", "schedule.keep=last", "network.pooling=avgmax", "network.second_look=48"]
    )
    finished = maizescan("train", write_rows(tmp_path / "photos.csv", rows), "--output", tmp_path / "run", *options)
    assert finished.returncode == 0, finished.stderr
    pipeline = Pipeline(Model(tmp_path / "run").file)
    outcomes = [
        pipeline.run(pipeline.hold(photo)) for photo in (with_both(99), leaf("red spot", 99), leaf("healthy", 99))
    ]
    found = [{condition.label for condition in outcome.result.conditions} for outcome in outcomes]
    assert found == [{"red spot", "yellow spot"}, {"red spot"}, set()]
    assert [[look["look_again"] for look in outcome.looks] for outcome in outcomes] == [[0], [0], [1, 0]]
