import gc
import os
from unittest.mock import patch

import onnx
import pytest
from filelock import FileLock
from helpers import CORPUS, TINY, as_options, class_folders, maizescan
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run side by side, one on each core.
gc.set_threshold(100_000)  # Or much of the time to import PyTorch and to trace a network goes on collecting.

TRACED = "maizescan.training.export.classifier.traced"

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slow folders go first, so that no worker is left with a long file while the others are idle."""
    items.sort(key=lambda item: item.path.parent.name not in ("cli", "released", "server", "training"))


@pytest.fixture(scope="session")
def corpus():
    if not (CORPUS / "photos.csv").exists():
        reason = f"needs the corpus of real photos, which is not at {CORPUS} (set MAIZESCAN_CORPUS)"
        if "MAIZESCAN_CORPUS" in os.environ:
            pytest.fail(reason)
        pytest.skip(reason)
    return CORPUS


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives a folder that all the workers share. The first to ask for it makes it, and the others wait."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def made_once(name, make):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / f"{name}.done").exists():
                make(shared / name)
                (shared / f"{name}.done").touch()
        return shared / name

    return made_once


@pytest.fixture(scope="session")
def leaves(made_once):
    return made_once("leaves", class_folders)


@pytest.fixture(scope="session")
def trained(made_once, leaves):
    """A finished run on `leaves`. Tests must not change it."""

    def train(run):
        from maizescan.training.export.graphs import traced

        def traced_and_kept(network):
            onnx.save(graph := traced(network), run.with_suffix(".onnx"))
            return graph

        with patch(TRACED, traced_and_kept):
            finished = maizescan("train", leaves, "--output", run, *as_options(TINY))
        assert finished.returncode == 0, finished.stderr

    return made_once("spots", train)


@pytest.fixture
def reused_trace(trained, monkeypatch):
    """For exports of the very encoder of `trained`: tracing it again would take most of their time."""
    monkeypatch.setattr(TRACED, lambda network: onnx.load(trained.with_suffix(".onnx")))


@pytest.fixture
def no_export(monkeypatch):
    """For tests of the loop alone: the export and the curves take longer than their training."""
    monkeypatch.setattr("maizescan.training.train.export_run", lambda run: None)
    monkeypatch.setattr("maizescan.training.loop.draw_curves", lambda *_: None)
