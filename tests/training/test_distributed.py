"""Two real processes under `torchrun`, on loopback."""

import csv
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch
from helpers import TINY, as_options, leaf

from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.training.checkpoint import load_checkpoint
from maizescan.training.data.sampling import epoch_plans
from maizescan.training.device import Device
from maizescan.training.objectives.classification import Classification
from maizescan.training.recipe import Schedule, load_recipe

TORCHRUN = [
    *("-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"),
    *("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "-m", "maizescan"),
]
FORKED = [Path(__file__).with_name("forked_group.py")]


def started(launcher, data, *options):
    command = [sys.executable, *launcher, "train", data, *options, *as_options(TINY)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=data.parent)


def said_until_its_end(process):
    said = process.stderr.read()
    assert process.wait() == 0, said
    return said


@pytest.fixture(scope="module")
def data(tmp_path_factory, leaves):
    """33 val photos are three batches, which two processes cannot share evenly."""
    manifest = tmp_path_factory.mktemp("group") / "photos.csv"
    rows = [(path, path.parent.name, "val" if int(path.stem) < 11 else "train", path) for path in leaves.rglob("*.png")]
    with manifest.open("w", newline="") as file:
        csv.writer(file).writerows([("path", "label", "split", "group"), *rows])
    return manifest


@pytest.fixture(scope="module")
def resumed(data):
    """The run of a group that lost a process and was started again, and what it said then. Beside it is `whole`."""
    with started(FORKED, data) as process:
        next(line for line in process.stderr if line.startswith("Epoch 2/"))
        max(psutil.Process(process.pid).children(), key=psutil.Process.create_time).kill()
        said_until_its_end(process)
    with started(TORCHRUN, data, "--output", "stopped") as process:
        return data.parent / "stopped", said_until_its_end(process)


def test_two_processes_leave_one_run_and_speak_once(resumed, trained):
    run, said = resumed
    assert "2 processes" in said
    assert said.count("Epoch 6/6") == said.count("Wrote") == 1
    assert {path.name for path in run.iterdir()} == {path.name for path in trained.iterdir()}
    assert Model(run).diagnose(leaf("red spot", 1000)).label == "red spot"


def test_the_val_score_is_the_one_that_a_single_process_gives(resumed, tmp_path):
    last, recipe = load_checkpoint(resumed[0] / "last.safetensors"), load_recipe("default", TINY)
    objective = Classification(load_samples(resumed[0] / "photos.csv"), recipe, Device(recipe.machine), None, None)
    objective.network.eval().load_state_dict(last.tensors)
    objective.load_photos(tmp_path)
    loss, accuracy = objective.validate()
    epoch = last.notes["history"][-1]
    assert len(objective.val) == 33
    assert (epoch["val_loss"], epoch["val_accuracy"]) == pytest.approx((loss, accuracy), rel=1e-5)


def test_a_group_that_loses_a_process_resumes_to_the_same_weights(resumed):
    run, said = resumed
    assert "Resuming after epoch" in said
    found, expected = (load_checkpoint(each / "last.safetensors").parts for each in (run, run.with_name("whole")))
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


def test_a_group_shares_an_epoch_and_does_not_lengthen_it():
    plans = epoch_plans(torch.full((96,), 1 / 96).double().numpy(), Schedule(batch_size=8), 0, 1, processes=3)
    assert len(plans) % 3 == 0
    assert sorted(index for plan in plans for index in plan.indices) == list(range(96))
