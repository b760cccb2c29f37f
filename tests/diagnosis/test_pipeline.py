"""Which pixels a model file is shown."""

import numpy as np
import pillow_heif
import pytest
from helpers import EXAMPLE, leaf, maizescan, records, save
from PIL import Image
from stand_ins import GREEN, model_info, saved_graph

from maizescan import Model
from maizescan.diagnosis.bundled import BUNDLED
from maizescan.diagnosis.model_file import INFO_KEY, MEMORY_KEY, SEEN_KEY, new_session
from maizescan.diagnosis.pipeline import Pipeline
from maizescan.photos.sizes import sizes_around


@pytest.fixture(scope="module")
def looks_twice(tmp_path_factory):
    """It sees a healthy leaf at a few pixels and rust at more. Its features are the shape that it was given."""
    graph = """
        classifier (uint8[N, H, W, 3] photos) =>
            (float[1, 2] probabilities, int64[1] status, int64[1] reason_code, int64[1] look_again,
             int64[1, 2] features)
        <float[1, 2] healthy = {0.9, 0.1}, float[1, 2] rust = {0.2, 0.8}, int64[1] few = {20000}, int64[1] zero = {0}>
        {
            values = Size (photos)
            is_first = Less (values, few)
            probabilities = Where (is_first, healthy, rust)
            look_again = Cast <to = 7> (is_first)
            status = Identity (zero)
            reason_code = Identity (zero)
            shape = Shape <start = 1, end = 3> (photos)
            features = Unsqueeze (shape, zero)
        }"""
    info = model_info(["healthy", "rust"], sizes=sizes_around(64), second_look_sizes=sizes_around(128))
    return Model(saved_graph(graph, {INFO_KEY: info.to_json()}, tmp_path_factory.mktemp("twice") / "model.onnx"))


@pytest.mark.parametrize(
    ("size", "seen_at", "label"),
    [
        ((90, 90), [(64, 64)], "healthy"),
        ((91, 91), [(64, 64), (128, 128)], "rust"),
        ((900, 100), [(240, 24), (392, 48)], "rust"),
        ((300, 400), [(56, 72), (112, 152)], "rust"),
    ],
)
def test_a_photo_with_more_to_show_gets_a_second_look_in_its_proportions(looks_twice, tmp_path, size, seen_at, label):
    pipeline, image = Pipeline(looks_twice.file), Image.new("RGB", size, GREEN)
    for photo in (image, save(image, tmp_path / "leaf.jpg")):
        outcome = pipeline.run(pipeline.hold(photo))
        assert [tuple(look["features"][::-1]) for look in outcome.looks] == seen_at
        assert outcome.result.label == label
    assert tuple(looks_twice.features(image)[::-1]) == seen_at[0]


@pytest.mark.parametrize(
    ("name", "size", "options", "widths"),
    [
        ("leaf.jpg", (4000, 1000), {}, [500]),
        ("leaf.jpg", (640, 640), {}, [80, 160]),
        ("leaf.heic", (320, 320), {"thumbnails": [160]}, [160]),
        ("leaf.heic", (320, 320), {"thumbnails": [80]}, [80, 320]),
    ],
)
def test_a_photo_is_decoded_again_only_for_more_pixels(looks_twice, tmp_path, monkeypatch, name, size, options, widths):
    pillow_heif.register_heif_opener()
    Image.new("RGB", size, GREEN).save(tmp_path / name, **options)
    decoded, reduce = [], Image.Image.reduce
    monkeypatch.setattr(Image.Image, "reduce", lambda image, by: decoded.append(image.width) or reduce(image, by))
    frame = Pipeline(looks_twice.file).decode(str(tmp_path / name))
    assert len(Pipeline(looks_twice.file).look(frame)) == 2
    assert 120 <= frame.preview(120, 300).width <= 300
    assert decoded == widths


def test_the_download_leaves_out_the_memory_and_answers_alike(trained):
    sessions = [new_session(each) for each in (trained / "model.onnx", Model(trained).file.for_download())]
    assert [set(each.get_modelmeta().custom_metadata_map) for each in sessions] == [
        {INFO_KEY, SEEN_KEY, MEMORY_KEY},
        {INFO_KEY},
    ]
    np.testing.assert_equal(*(each.run(None, {"photos": np.asarray(leaf("red spot", 1))[None]}) for each in sessions))


def test_maize_names_the_bundled_model_unless_the_user_has_one_of_that_name(tmp_path, looks_twice):
    def model_used():
        return records(maizescan("diagnose", EXAMPLE, "--model", "maize", "--format", "jsonl", cwd=tmp_path))[0][
            "model"
        ]

    save(leaf("healthy", 1), tmp_path / "maize" / "healthy" / "photo.png")
    assert model_used() == Model(BUNDLED["maize"].model).name
    for command in (["evaluate", "maize"], ["survey", "maize", "--output", "report"], ["explain", EXAMPLE]):
        finished = maizescan(*command, "--model", "maize", cwd=tmp_path)
        assert finished.returncode == 0, finished.stderr
    (tmp_path / "maize" / "model.onnx").write_bytes(looks_twice.path.read_bytes())
    assert model_used() == looks_twice.name
