import base64
import io
import struct
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient
from helpers import EXAMPLE, ROOT, encoded
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from stand_ins import classifier_file, spotted_leaf

from maizescan import Model
from maizescan.diagnosis.notes import Notes, note_for
from maizescan.diagnosis.plant import combine_photos
from maizescan.server.api import create_app
from maizescan.server.limits import Limits

LEAF = encoded(spotted_leaf(0.25), "PNG")
MULTIPART = {"Content-Type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.png"\r\n\r\n'


@pytest.fixture(scope="module")
def model(severity_file):
    return Model(severity_model=severity_file)


@pytest.fixture(scope="module")
def client(model):
    with TestClient(create_app(model)) as client:
        yield client


@pytest.fixture
def new_client(tmp_path, severity_file):
    rust = Model(classifier_file(tmp_path / "model.onnx", "rust"), severity_model=severity_file)
    with ExitStack() as stack:
        yield lambda model=rust, **options: stack.enter_context(TestClient(create_app(model, **options)))


def post(client, *photos, **options):
    files = [("files", (f"{number}.jpg", photo)) for number, photo in enumerate(photos)]
    return client.post("/v1/diagnose", files=files, **options)


def assert_problem(response, status, *words):
    assert response.status_code == status, response.text
    assert all(word in response.json()["detail"] for word in words), response.text


def test_records_are_pythons_and_in_order(client, model):
    photos = [path.read_bytes() for path in sorted(ROOT.glob("examples/*.jpg"))] * 8 + [b"", b"text", LEAF[:200]]
    expected = [model.diagnose(photo).to_dict() | {"path": f"{number}.jpg"} for number, photo in enumerate(photos)]
    assert post(client, *photos).json() == expected
    assert [record["reason_code"] for record in expected[-3:]] == ["empty", "not_an_image", "corrupt"]


@pytest.mark.filterwarnings("ignore:::PIL.*")
@given(st.sampled_from(["JPEG", "PNG", "WEBP", "TIFF", "BMP"]), st.integers(0, 400), st.binary(max_size=40))
def test_a_damaged_file_never_breaks_the_server(client, kind, place, junk):
    whole = encoded(spotted_leaf(), kind)
    response = post(client, whole[:place] + junk + whole[place + len(junk) : len(whole) // 2], LEAF)
    if response.status_code == 413:  # The junk made it claim a huge size.
        assert "megapixels" in response.text
    else:
        assert [record["path"] for record in response.json()] == ["0.jpg", "1.jpg"]


@pytest.mark.parametrize("sent_as", ["params", "data"])
def test_severity_and_pictures_come_when_asked_for(new_client, sent_as):
    client = new_client()
    (plain,) = post(client, LEAF).json()
    assert plain["severity_percent"] is plain["overlay"] is plain["mask"] is None
    (measured,) = post(client, LEAF, **{sent_as: {"severity": "true"}}).json()
    assert measured["severity_percent"] == pytest.approx(25, abs=1)
    assert measured["overlay"] is None
    (drawn,) = post(client, LEAF, **{sent_as: {"overlay": "true", "mask": "true"}}).json()
    for field, kind in (("overlay", "JPEG"), ("mask", "PNG")):
        assert Image.open(io.BytesIO(base64.b64decode(drawn[field].split(",")[1]))).format == kind


def test_photos_of_a_plant_get_one_finding(client, model):
    photos = [EXAMPLE.read_bytes(), LEAF, b"text"]
    plant = combine_photos(list(model.diagnose_many(photos)), model.info).to_dict()
    assert [record["plant"] for record in post(client, *photos, params={"combine": True}).json()] == [plant] * 3


@pytest.mark.parametrize(
    ("request_parts", "status", "word"),
    [
        ({"content": LEAF}, 415, "multipart"),
        ({"files": {"photo": ("a.png", LEAF)}}, 422, "'photo'"),
        ({"files": {"files": (None, "a.png")}}, 422, "file name"),
        ({"files": {"severity": (None, "true")}}, 422, "no photo"),
        ({"files": {"files": ("a.png", LEAF)}, "params": {"severty": "true"}}, 422, "severty"),
        ({"files": {"files": ("a.png", LEAF)}, "data": {"severity": "much"}}, 422, "severity"),
        ({"content": b"junk", "headers": MULTIPART}, 400, "multipart"),
        ({"content": PART + LEAF + b"\r\n" + PART + LEAF[:99], "headers": MULTIPART}, 400, "closing boundary"),
    ],
)
def test_a_wrong_request_is_told_why(client, request_parts, status, word):
    assert_problem(client.post("/v1/diagnose", **request_parts), status, word)


def test_limits_refuse_and_then_free_their_room(new_client):
    client = new_client(limits=Limits(file_bytes=10_000, files=3, queued_photos=4, queued_bytes=25_000))
    assert_problem(post(client, LEAF, bytes(10_001)), 413, "File 2", "0.01 MB")
    assert_problem(post(client, *[LEAF] * 4), 413, "3 files")
    assert_problem(post(client, *[bytes(9_000)] * 3), 413, "0.025 MB")
    of_unstated_length = iter([(PART + bytes(9_000) + b"\r\n") * 3])
    assert_problem(client.post("/v1/diagnose", content=of_unstated_length, headers=MULTIPART), 413, "0.025 MB")
    assert len(post(client, bytes(10_000), bytes(10_000), LEAF).json()) == 3


@pytest.mark.filterwarnings("ignore:::PIL.*")
def test_too_many_pixels_are_refused_from_the_header(client):
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + LEAF[24:29]
    huge = LEAF[:12] + header + struct.pack(">I", zlib.crc32(header)) + LEAF[33:]
    assert_problem(post(client, LEAF, huge), 413, "File 2", "210 megapixels")


@pytest.mark.parametrize("limits", [Limits(queued_photos=2), Limits(queued_bytes=2 * len(LEAF) + 600)])
def test_a_full_queue_says_so_and_health_still_answers(new_client, severity_file, limits):
    started, may_finish = threading.Event(), threading.Event()

    class Slow(Model):
        def diagnose(self, photo, **options):
            started.set()
            may_finish.wait()
            return super().diagnose(photo, **options)

    client = new_client(Slow(severity_model=severity_file), threads=1, limits=limits)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(post, client, LEAF, LEAF)
        try:
            assert started.wait(60)
            refused = post(client, LEAF)
            assert client.get("/health").json() == {"status": "ok"}
        finally:
            may_finish.set()
    assert_problem(refused, 503, "Try again")
    assert refused.headers["Retry-After"]
    assert first.result().status_code == post(client, LEAF).status_code == 200


def test_a_token_guards_all_of_v1(new_client):
    client = new_client(token="s3cret")
    for method, path in (("POST", "diagnose"), ("GET", "model"), ("GET", "notes"), ("GET", "notes/rust")):
        for headers in ({}, {"Authorization": "Bearer s3cre"}, {"Authorization": "Bearer sécret".encode()}):
            assert_problem(client.request(method, f"/v1/{path}", headers=headers), 401, "Bearer")
    assert post(client, LEAF, headers={"Authorization": "Bearer s3cret"}).status_code == 200
    assert client.get("/health").status_code == client.get("/").status_code == 200


def test_notes_come_in_each_language(client):
    assert client.get("/v1/notes/rust?language=sw").json()["name"] == note_for("rust", "sw").name
    assert client.get("/v1/notes").json()["rust"]["what_to_do"] == list(note_for("rust").what_to_do)
    assert_problem(client.get("/v1/notes/smut"), 404, "smut")
    assert_problem(client.get("/v1/notes?language=de"), 422, "en, sw, fr, es")


def test_the_model_and_the_api_describe_themselves(client, model):
    described = client.get("/v1/model").json()
    assert described["labels"] == model.labels
    assert described["limits"]["files"] >= 32
    specification = client.get("/openapi.json").json()
    route = specification["paths"]["/v1/diagnose"]["post"]
    assert "multipart/form-data" in route["requestBody"]["content"]
    assert [option["name"] for option in route["parameters"]] == ["severity", "overlay", "mask", "combine"]
    (record,) = post(client, LEAF, params={"combine": True}).json()
    assert specification["components"]["schemas"]["Record"]["properties"].keys() == record.keys()


def test_an_unchanged_file_of_the_app_is_not_sent_again(client):
    first = client.get("/main.js")
    assert first.headers["Content-Type"].startswith("text/javascript")
    assert client.get("/main.js", headers={"If-None-Match": first.headers["ETag"]}).status_code == 304


def test_the_api_and_the_app_show_a_users_notes_and_no_maize_advice_for_another_crop(model, tmp_path):
    (tmp_path / "notes.toml").write_text('crop = "wheat"\n[notes.rust.en]\nwhat_to_do = ["Call us."]')
    with TestClient(create_app(model, notes=Notes(model.labels, tmp_path / "notes.toml"))) as client:
        assert client.get("/v1/notes/rust").json()["what_to_do"] == ["Call us."]
        assert client.get("/v1/notes/healthy").status_code == 404
        assert client.get("/site.json").json()["languages"]["en"]["notes"] == client.get("/v1/notes").json()
