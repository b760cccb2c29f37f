import os

import pytest
from helpers import CORPUS, TINY, as_options, class_folders, maizescan
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run side by side, one on each core.

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    if not (CORPUS / "photos.csv").exists():
        reason = f"needs the corpus of real photos, which is not at {CORPUS} (set MAIZESCAN_CORPUS)"
        if "MAIZESCAN_CORPUS" in os.environ:
            pytest.fail(reason)
        pytest.skip(reason)
    return CORPUS


@pytest.fixture(scope="session")
def leaves(tmp_path_factory):
    return class_folders(tmp_path_factory.mktemp("leaves"))


@pytest.fixture(scope="session")
def trained(tmp_path_factory, leaves):
    """A finished run on `leaves`. Tests must not change it."""
    run = tmp_path_factory.mktemp("runs") / "spots"
    finished = maizescan("train", leaves, "--output", run, *as_options(TINY))
    assert finished.returncode == 0, finished.stderr
    return run
