"""Time every feature through each interface, beside its peers and its floor. Prints Markdown.

    python -m benchmarks.speed CORPUS [--only SECTION...]

Run it from the checkout, with the `test` extra, Chromium and npm, on an idle Linux or macOS machine. The photos that it
makes, and the peers that it installs, are kept in --work for the next run.
"""

import argparse
from pathlib import Path

from benchmarks.speed import app, commands, folders, networks, single
from benchmarks.speed.bench import Bench

SECTIONS = {
    "folders": folders.beside_the_peers,
    "healthy": folders.healthy_and_sick,
    "features": folders.features,
    "one": single.one_photo,
    "networks": networks.the_model_alone,
    "server": single.many_clients,
    "app": app.in_the_browser,
    "scale": commands.ten_times_the_photos,
    "commands": commands.the_others,
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("corpus", type=Path)
parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
parser.add_argument("--work", type=Path, default=Path("runs/speed"))
parser.add_argument("--seconds", type=float, default=1, help="of work for each timing of a rate")
parser.add_argument("--photos", type=int, default=10_000, help="for scale")
options = parser.parse_args()
bench = Bench(options.corpus.resolve(), options.work.resolve(), options.seconds, options.photos)
for name in options.only:
    print(f"## {name}\n", flush=True)
    with bench.scratch():
        SECTIONS[name](bench)
