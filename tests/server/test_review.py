"""`maizescan review`, through the routes that its page uses. test_review_page.py drives the page."""

import io
import shutil

import numpy as np
import pytest
from fastapi.testclient import TestClient
from helpers import assert_refused, class_folders, maizescan, save, texture
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from stand_ins import severity_file
from surveys import INFO, model_file, photo, sheet, table

from maizescan import Model
from maizescan.datasets.store import STORE_NAME, LabelStore, content_id
from maizescan.diagnosis.notes import Notes
from maizescan.diagnosis.pipeline import Pipeline
from maizescan.server.review.address import at_secret_path
from maizescan.server.review.answers import Answer, Answers, Seen
from maizescan.server.review.check import check
from maizescan.server.review.order import RANDOM_EVERY, most_alike, teaching_order
from maizescan.server.review.review import Review
from maizescan.server.review.routes import create_app
from maizescan.survey import run_survey

KINDS = ["rust"] * 8 + ["unsure"] * 3 + ["healthy"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """It has no features, like a file of format 1."""
    folder = tmp_path_factory.mktemp("models")
    return Model(model_file(folder / "model.onnx"), severity_model=severity_file(folder / "severity.onnx"))


@pytest.fixture
def farm(tmp_path):
    for number, kind in enumerate(KINDS):
        photo(tmp_path / "farm" / ("North", "South")[number % 2] / f"{number}.png", kind, (number + 1) / 20)
    return tmp_path / "farm"


@pytest.fixture
def looked_at(monkeypatch):
    paths, run = [], Pipeline.run
    monkeypatch.setattr(Pipeline, "run", lambda self, path: paths.append(path) or run(self, path))
    return paths


def opened(folder, model, **options):
    review = Review(folder, model, threads=1, **options)
    return review, TestClient(create_app(review, Notes(model.labels)), base_url="http://127.0.0.1:8123")


def say(client, texts, status=200, **more):
    response = client.post("/api/labels", json={"texts": texts, **more})
    assert response.status_code == status, response.text
    return response.json()


def stored(folder):
    return {entry.path.name: entry.wording for entry in LabelStore(folder).entries().values()}


def test_labels_are_on_disk_when_the_answer_comes_and_can_be_undone(farm, model):
    review, client = opened(farm, model)
    first, second, *_ = review.ids
    say(client, {first: "MSV + Common_Rust", second: "can't tell"})
    client.post("/api/severity", json={"photos": [first], "percent": 12.5})
    rated = {"0.png": "maize_streak|rust / severity: 12.5", "2.png": "unsure"}
    assert stored(farm) == rated
    say(client, {first: "healthy", second: ""})
    assert stored(farm) == {"0.png": "healthy"}
    assert client.post("/api/undo").json()["said"][first]["severity"] == 12.5
    assert stored(farm) == rated
    client.post("/api/redo")
    assert stored(farm) == {"0.png": "healthy"}
    assert LabelStore(farm).entries()[first].model_answer == "rust"


def test_what_is_unclear_is_refused_and_a_new_label_must_be_meant(farm, model):
    review, client = opened(farm, model)
    first, second, *_ = review.ids
    assert say(client, {first: "rust", second: "tar spot"}, 422)["isUnknown"]
    assert "Did you mean healthy" in say(client, {first: "helthy"}, 422, allow_new=True)["detail"]
    assert "contradicts" in say(client, {first: "healthy + rust"}, 422)["detail"]
    assert "no label" in say(client, {first: "+"}, 422)["detail"]
    say(client, {first: "rust", "c000000000000": "rust"}, 404)
    assert client.post("/api/severity", json={"photos": [first], "percent": 120}).status_code == 422
    assert not (farm / STORE_NAME).exists()
    assert say(client, {first: "Tar spot"}, allow_new=True)["labels"] == [*model.labels, "tar_spot"]
    say(client, {second: "tar-spot"})
    assert set(stored(farm).values()) == {"tar_spot"}


def test_only_an_unbroken_run_of_the_random_draw_judges_the_model(farm, model):
    review, client = opened(farm, model)
    draw = sorted(review.ids)
    everything = client.get("/api/review").json()
    assert [review.ids[row] for row in everything["drawn"]] == draw[:3]
    assert everything["order"][RANDOM_EVERY - 1 :: RANDOM_EVERY] == everything["drawn"]

    def judged():
        (found,) = client.get("/api/checks").json()
        return found["right"] + found["wrong"] + found["unsure"]

    say(client, dict.fromkeys([draw[0], draw[2], draw[3], draw[9]], "rust"))
    assert judged() == 1
    say(client, {draw[1]: "leave out"})
    assert judged() == 3
    assert sorted(key for key, entry in LabelStore(farm).entries().items() if entry.random_sample) == draw[:4]


def test_the_check_counts_unsure_as_not_right_and_names_the_worst_fault():
    def answer(label, status="diagnosed"):
        return Answer(status, [label], 0.9, 0.8)

    sample = [(answer("rust"), ("maize_streak", "rust"))] * 6 + [(answer("rust"), ("damaged",))]
    sample += [(answer("rust", "unsure"), ("rust",)), (answer("rust"), ("unsure",))]
    sample += [(answer("healthy"), ("rust",)), (answer("healthy"), ("not_maize",))]
    assert check(sample, INFO) == (7, 2, 1, 1, pytest.approx((0.3968, 0.8922), abs=1e-4))


def test_a_survey_gives_fields_and_plants_and_counts_the_labels(tmp_path, model):
    rows = [
        {"kind": "rust", "lesions": number / 10, "field": "North", "plot": "07", "plant": plant}
        for number, plant in enumerate("112", 1)
    ]
    inputs, out = sheet(tmp_path, rows), tmp_path / "out"
    run_survey(inputs, out, model=model, threads=1)
    review, client = opened(out, model)
    assert client.get("/api/review").json()["photos"][0][1:4] == ["photos/sheet-0.png", "North", "07"]
    say(client, dict(zip(review.ids, ["MSV", "healthy", "rust"], strict=True)))
    groups = [entry.group for entry in LabelStore(out).entries().values()]
    assert groups[0] == groups[1] != groups[2]
    run_survey(inputs, out, model=model, threads=1)
    assert [row["label"] for row in table(out / "photos.csv")] == ["maize_streak", "healthy", "rust"]


def test_it_serves_only_its_photos_and_only_to_its_own_page(farm, model):
    review, client = opened(farm, model)
    small = f"/photos/{review.ids[0]}/small"
    assert client.get(small).headers["cross-origin-resource-policy"] == "same-origin"
    assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]
    for headers in ({"Host": "site.test:8123"}, {"Origin": "http://127.0.0.1:9"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.get(small, headers=headers).status_code == 403
        assert client.post("/api/labels", json={"texts": {review.ids[0]: "rust"}}, headers=headers).status_code == 403
    assert not stored(farm)
    other = content_id(photo(farm / "late.png", "maize_streak"))
    for address in (f"/photos/{other}/small", "/North/0.png", "/review/page/..%2Froutes.py", "/app/main.js"):
        assert client.get(address).status_code == 404
    shutil.copy(farm / "late.png", review.photos[0].path)
    assert "has changed" in client.get(small).json()["detail"]


def test_another_account_gets_nothing_from_the_port_or_from_the_browsers_command_line(farm, model):
    hidden = at_secret_path(opened(farm, model)[1].app)
    client = TestClient(hidden.app, base_url="http://127.0.0.1:8123")
    assert client.get(hidden.single_use_path).url.path == hidden.path
    for address in ("/", "/api/review", hidden.single_use_path, f"{hidden.single_use_path}api/review"):
        assert client.get(address).status_code == 403
    assert client.get(hidden.path.rstrip("/")).url.path == hidden.path
    assert len(client.get(f"{hidden.path}api/review").json()["photos"]) == len(KINDS)


def test_a_photo_is_shown_upright_and_whole_whatever_its_format(tmp_path, model):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    save(texture(1, (900, 600)), tmp_path / "a.tiff", exif=tags)
    review, client = opened(tmp_path, model)
    pictures = [client.get(f"/photos/{review.ids[0]}/{size}").content for size in ("small", "full")]
    assert [Image.open(io.BytesIO(each)).size for each in pictures] == [(320, 480), (600, 900)]


def test_photos_are_diagnosed_once_whatever_befalls_the_cache(tmp_path, trained, looked_at):
    folder, model = class_folders(tmp_path / "photos", count=2), Model(trained)
    shutil.copy(folder / "healthy/0.png", folder / "same.png")

    def looks_needed():
        looked_at.clear()
        review = Review(folder, model, threads=1)
        count, features = len(looked_at), [model.features(each.path) for each in review.photos]
        assert (len(review.photos), review.copies) == (6, 1)
        assert np.allclose(review.current.answers.features, features, rtol=1e-3, atol=1e-4)
        return count

    assert [looks_needed(), looks_needed()] == [7, 0]
    save(texture(9), folder / "healthy/1.png")
    assert looks_needed() == 1
    for name in ("answers.jsonl", "features.f16"):
        cut = folder / ".maizescan-review" / name
        cut.write_bytes(cut.read_bytes()[:-9])
        assert [looks_needed(), looks_needed()] == [1, 0]
    folder = folder.rename(tmp_path / "moved")
    assert looks_needed() == 0


def test_adapting_answers_as_the_new_file_does_and_is_not_judged_on_what_it_was_taught(tmp_path, trained, looked_at):
    folder = class_folders(tmp_path, labels=["healthy", "red spot", "white spot"], count=7, seed=3)
    (folder / "adapted.onnx").write_text("a person's own")
    review, client = opened(folder, Model(trained))
    assert "Label some photos" in client.post("/api/adapt").json()["detail"]
    truth = {key: each.field for key, each in zip(review.ids, review.photos, strict=True)}
    say(client, {key: truth[key] for key in sorted(truth)[:16]}, allow_new=True)
    looked_at.clear()
    done = client.post("/api/adapt").json()
    assert len(looked_at) <= 7  # Only a healthy leaf may need a second look.
    assert (done["added"], done["path"]) == (["white_spot"], str(folder / "adapted-2.onnx"))
    assert done["report"]["overall"]["after"]["right"] > done["report"]["overall"]["before"]["right"]
    assert (folder / "adapted.onnx").read_text() == "a person's own"
    for each, seen in zip(review.photos, review.current.answers.seen, strict=True):
        wanted = Answer.of(Model(done["path"]).diagnose(each.path))
        assert seen.answer == (*wanted[:2], *(pytest.approx(value, abs=0.005) for value in wanted[2:]))

    def judged():
        return [each["right"] + each["wrong"] + each["unsure"] for each in client.get("/api/checks").json()]

    assert judged() == [16, 0]
    say(client, truth)
    assert judged() == [21, 5]


def test_a_model_of_an_earlier_release_says_why_it_cannot_adapt(farm, model):
    review, client = opened(farm, model)
    for response in (client.post("/api/adapt"), client.get(f"/api/photos/{review.ids[0]}/alike")):
        assert "earlier release" in response.json()["detail"]


def test_a_wrong_call_is_refused(tmp_path, farm):
    assert_refused(maizescan("review", tmp_path / "none"), "does not exist")
    assert_refused(maizescan("review", farm / "North/0.png"), "is a file")
    (tmp_path / "empty").mkdir()
    assert_refused(maizescan("review", tmp_path / "empty"), "no photos")
    (tmp_path / "empty/a.jpg").write_text("not a photo")
    assert_refused(maizescan("review", tmp_path / "empty"), "No photo can be read", "a.jpg")
    assert_refused(maizescan("review", farm, "--labels", tmp_path / "empty/a.jpg"), "a.jpg")


def answers_with(features, margins):
    seen = [Seen("", Answer("diagnosed", ["rust"], 0.9, margin), [], False) for margin in margins]
    return Answers(seen, np.stack([features, features], 1).astype(np.float16))


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.sampled_from([0, 5]), st.integers(0, 9))
def test_the_order_has_each_photo_once_with_the_labelled_last(labelled, width, seed):
    random, count = np.random.default_rng(seed), len(labelled)
    answers, draw = answers_with(random.integers(0, 2, (count, width)), random.random(count)), random.permutation(count)
    rows, drawn = teaching_order(answers, np.array(labelled), draw)
    assert sorted(rows) == list(range(count))
    assert [labelled[row] for row in rows] == sorted(labelled)
    assert drawn == draw[: len(drawn)].tolist()
    assert all(labelled) or not all(labelled[row] for row in drawn)


def test_the_first_photos_are_doubtful_and_unlike_each_other_and_the_labelled():
    kinds = np.repeat(np.arange(5), 12)
    features = np.eye(5)[kinds] + np.random.default_rng(0).normal(0, 0.01, (60, 5))
    answers = answers_with(features, np.array([0.1, 0.2, 0.3, 0.4, 0.99])[kinds])
    rows = teaching_order(answers, np.arange(60) == 0, np.random.default_rng(0).permutation(60)).rows
    assert sorted(kinds[rows[:3]]) == [1, 2, 3]
    alike = most_alike(answers.features, 30)
    assert (alike[0], set(kinds[alike[:12]])) == (30, {2})
