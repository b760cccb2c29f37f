"""maizescan as it is used from a notebook."""

import json
import shutil
import sys
from dataclasses import replace

import nbclient
import nbformat
import pandas as pd
import pytest
from helpers import EXAMPLE, ROOT, TINY, leaf, save

import maizescan
from maizescan import DATA_URL, Condition, MaizescanError, Model


@pytest.fixture(scope="module")
def drawn():
    return maizescan.diagnose(EXAMPLE, overlays=True, masks=False)


def test_true_puts_the_picture_in_the_record_and_not_in_its_repr(drawn):
    assert drawn == maizescan.diagnose(EXAMPLE, overlays=DATA_URL)
    assert drawn.overlay.startswith("data:image/jpeg") and drawn.mask is None
    assert f"status={drawn.status!r}" in repr(drawn)
    assert len(repr(drawn)) < 150 + len(drawn.path)


def test_a_result_shows_its_overlay_wherever_that_is_kept(tmp_path, drawn):
    saved = maizescan.diagnose(EXAMPLE, overlays=tmp_path / "overlays")
    assert saved._repr_html_() == drawn._repr_html_()
    assert drawn.overlay in drawn._repr_html_()
    shutil.rmtree(tmp_path / "overlays")
    assert "<img" not in saved._repr_html_()


def test_a_result_shows_every_condition_and_reason_as_text(drawn):
    both = [Condition("<i>", 0.9), Condition("rust", 0.6)]
    shown = replace(drawn, path="<u>.jpg", label="<i>", confidence=1.0, conditions=both)._repr_html_()
    assert "&lt;i&gt;, 99% sure" in shown and "Also rust, 60% sure" in shown and "&lt;u&gt;.jpg" in shown
    failed = maizescan.diagnose(b"")
    assert failed.reason in failed._repr_html_()


def test_a_folder_goes_into_pandas_in_one_line(tmp_path):
    with pytest.raises(MaizescanError, match="no photos"):
        maizescan.diagnose_many(tmp_path)
    paths = [str(save(leaf("healthy", 0), tmp_path / name)) for name in ("2.png", "10.png", "plot/1.jpg")]
    (tmp_path / "notes.txt").write_text("no photo")
    table = pd.DataFrame(maizescan.diagnose_many(str(tmp_path)))
    assert table["path"].tolist() == paths
    assert list(table) == list(maizescan.diagnose(paths[0]).to_dict())


def test_train_gives_a_model_that_evaluate_scores(tmp_path, leaves, trained, reused_trace):
    file = maizescan.train(str(leaves), str(tmp_path / "run"), overrides=TINY)
    assert Model(file).info.version == Model(trained).info.version  # The command made that one.
    figures = maizescan.evaluate(str(leaves), str(tmp_path / "report"), model=file)
    assert figures["models"][0]["slices"]["all"]["accuracy"]["value"] > 0.8
    assert figures == json.loads((tmp_path / "report/evaluation.json").read_text())


def test_a_missing_extra_is_named_and_does_not_stop_the_rest(monkeypatch):
    monkeypatch.setitem(sys.modules, "maizescan.training.api", None)
    exec("from maizescan import *", {})
    with pytest.raises(AttributeError, match=r"\.\[train\]"):
        maizescan.train("leaves", "run")


def test_the_example_notebook_runs(tmp_path):
    folder = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    notebook = nbclient.execute(nbformat.read(folder / "notebook.ipynb", 4), cwd=folder)
    one, table, score = (cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code")
    assert "data:image/jpeg" in one["text/html"]
    assert table["text/html"].count("drawing-") >= 4
    assert "'low'" in score["text/plain"]
