import json
from pathlib import Path

import click

from maizescan.cli.common import models_option, needing


@click.command()
@models_option
@click.option("--format", type=click.Choice(["table", "jsonl"], case_sensitive=False), default="table")
def benchmark(models: tuple[Path, ...], format: str) -> None:
    """Measure model files: parameters, multiply-adds, size, latency on one thread, and memory."""
    with needing("report"):
        from maizescan.evaluation.footprint import measure, print_footprints

    footprints = [measure(path) for path in models or [None]]
    if format == "table":
        print_footprints(footprints)
    else:
        for footprint in footprints:
            print(json.dumps(footprint._asdict()))
