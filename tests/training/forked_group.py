"""`maizescan` in two processes, as `torchrun` starts them, but forked and with no export. That takes half the time."""

from torch.distributed.launcher.api import LaunchConfig, elastic_launch

from maizescan.cli import main
from maizescan.training import train


def work():
    try:
        main()
    except SystemExit as ended:  # The launcher expects a function that returns.
        if ended.code:
            raise


if __name__ == "__main__":
    train.export_run = lambda run: None
    loopback = {"rdzv_backend": "c10d", "rdzv_endpoint": "127.0.0.1:0", "local_addr": "127.0.0.1"}
    elastic_launch(LaunchConfig(1, 1, 2, run_id="test", max_restarts=0, start_method="fork", **loopback), work)()
