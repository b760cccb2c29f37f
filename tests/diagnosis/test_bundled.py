from dataclasses import replace

import pytest
from helpers import EXAMPLE
from PIL import Image, ImageOps

from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.sample import fingerprint, in_split
from maizescan.diagnosis.bundled import BUNDLED, FOLDER
from maizescan.diagnosis.severity_file import SeverityModel
from maizescan.evaluation.evaluate import evaluate_models
from maizescan.training.recipe import Recipe, load_recipe

SIX = ["healthy", "northern_leaf_blight", "gray_leaf_spot", "rust", "maize_streak", "fall_armyworm"]
RARER = ["southern_leaf_blight", "round_leaf_spot", "other_insect"]


def test_labels_and_size():
    info = Model().info
    assert set(info.labels) == {*SIX, *RARER, "other_damage", "not_maize"}
    assert (info.healthy_label, info.not_maize_label) == ("healthy", "not_maize")
    assert BUNDLED["maize"].model.stat().st_size <= 3_500_000


def test_the_recipes_are_those_that_made_the_models():
    makers = {"maize-finish": Model(), str(FOLDER / "recipe.toml"): Model(), "maize-severity": SeverityModel()}
    for recipe, model in makers.items():
        values = model.info.provenance["recipe"]
        made_by = Recipe.model_validate(values)
        assert load_recipe(recipe).model_dump(exclude={"machine"}) == made_by.model_dump(exclude={"machine"})


def test_it_has_seen_neither_test_nor_the_new_places_nor_the_drawings(corpus):
    seen = Model().seen_photos
    samples = load_samples(corpus / "photos.csv")
    samples += [replace(sample, split="test") for sample in load_samples(corpus / "elsewhere.csv")]
    unseen = [*(sample.path for sample in in_split(samples, "test")), *EXAMPLE.parent.glob("*.jpg")]
    assert fingerprint(in_split(samples, "train")[0].path) in seen
    assert seen.isdisjoint(map(fingerprint, unseen))


def test_field_balanced_accuracy(corpus):
    figures = evaluate_models([Model()], load_samples(corpus / "photos.csv", SIX), "val").figures
    assert figures["models"][0]["slices"]["setting: field"]["balanced_accuracy"]["value"] >= 0.83


def test_each_status_keeps_its_promises_on_real_photos(corpus):
    model = Model()
    results = list(model.diagnose_many(s.path for s in in_split(load_samples(corpus / "photos.csv"), "val")[::3]))
    assert {result.status for result in results} == {"diagnosed", "unsure", "not_maize"}
    rule = model.info.provenance["rule"]
    for result in results:
        assert (result.status == "diagnosed") == (result.label is not None) == (result.reason is None)
        assert result.label != "not_maize"
        labels = [found.label for found in result.conditions]
        assert labels[:1] == [result.label] * (result.label not in (None, "healthy"))
        assert all(found.score >= rule["condition_threshold"] - 1e-6 for found in result.conditions[1:])
        share = max(result.confidence, sum(result.probabilities[label] for label in labels))
        assert result.status == "unsure" or share >= (0.6 if result.label == "healthy" else rule["threshold"]) - 1e-6


def test_a_camera_photo_is_judged_as_if_it_were_decoded_in_full(corpus):
    for path in (corpus / "camera").iterdir():
        with Image.open(path) as image:
            in_full = Model().diagnose(ImageOps.exif_transpose(image))
        assert Model().diagnose(path).probabilities == pytest.approx(in_full.probabilities, abs=0.1)
