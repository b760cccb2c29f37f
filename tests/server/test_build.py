import json
import os
import re

import pytest
from helpers import assert_refused, maizescan, maizescan_process

from maizescan import MaizescanError, Model
from maizescan.diagnosis.notes import languages
from maizescan.server import runtime
from maizescan.server.site import APP_FOLDER


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.usefixtures("publish")  # For its runtime, which is fetched already.
def test_the_bundled_models_make_a_site_under_8_mb_on_any_host(tmp_path):
    finished = maizescan("app", "build", tmp_path)
    assert finished.returncode == 0, finished.stderr
    files = files_in(tmp_path)
    assert sum(map(len, files.values())) < 8e6
    described = json.loads(files["model.json"])
    assert described["labels"] == Model().labels
    assert files[described["file"]] == Model().file.for_download()


def test_a_rebuild_drops_the_old_model_and_keeps_the_users_files(publish, tmp_path):
    publish("rust", under="site")
    first = files_in(tmp_path / "www/site")
    (tmp_path / "www/site/CNAME").write_text("maize.example.org")
    publish("healthy", under="site")
    assert len(list((tmp_path / "www/site/models").iterdir())) == 2
    publish("rust", under="site")
    assert files_in(tmp_path / "www/site") == first | {"CNAME": b"maize.example.org"}


def test_a_folder_of_other_things_is_refused(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    for target in (tmp_path, tmp_path / "index.html"):
        assert_refused(maizescan("app", "build", target), "neither an empty folder")
    assert files_in(tmp_path) == {"index.html": b"mine"}


def test_without_npm_it_says_what_to_install(tmp_path):
    assert_refused(
        maizescan_process("app", "build", tmp_path / "site", env={**os.environ, "PATH": ""}), "npm", "Node.js"
    )
    assert not (tmp_path / "site").exists()


@pytest.mark.usefixtures("runtime_files")
def test_a_runtime_with_another_hash_is_refused(monkeypatch):
    monkeypatch.setattr(runtime, "INTEGRITY", "sha512-other")
    with pytest.raises(MaizescanError, match="hash differs"):
        runtime.runtime_files()


@pytest.mark.parametrize("language", languages())
def test_each_language_has_every_text_with_the_same_blanks(language):
    def blanks(code):
        texts = json.loads((APP_FOLDER / f"text/{code}.json").read_bytes())
        return {key: sorted(re.findall(r"\{\w+\}", text)) for key, text in texts.items() if text}

    assert blanks(language) == blanks("en")
