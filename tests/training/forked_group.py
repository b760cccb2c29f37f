"""`maizescan train` in two processes, as `torchrun` starts them, but forked and with no export.

It trains the run `stopped`, of which the test kills a process, and then `whole`. They share the import of PyTorch.
"""

import sys

import pytest
from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
from torch.distributed.launcher.api import LaunchConfig, elastic_launch

from maizescan.cli import main
from maizescan.training import train


def work(run):
    sys.argv += ["--output", run]
    try:
        main()
    except SystemExit as ended:  # The launcher expects a function that returns.
        if ended.code:
            raise


def launch(run):
    loopback = {"rdzv_backend": "c10d", "rdzv_endpoint": "127.0.0.1:0", "local_addr": "127.0.0.1"}
    elastic_launch(LaunchConfig(1, 1, 2, run_id=run, max_restarts=0, start_method="fork", **loopback), work)(run)


if __name__ == "__main__":
    train.export_run = lambda run: None
    with pytest.raises(ChildFailedError):
        launch("stopped")
    launch("whole")
