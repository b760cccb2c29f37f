"""Ways to time, and to print what was timed."""

import json
import statistics
import subprocess
import sys
from typing import NamedTuple

MAIZESCAN = [sys.executable, "-m", "maizescan"]
FEWEST = 4  # photos in a timing

# A child's peak memory starts at its parent's, so a bare interpreter starts it.
_LAUNCHER = """
import json, os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(json.dumps([time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6]))
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def whole_process(command, repeats=1, **options):
    """From start to exit: the median time, and the peak memory."""
    costs = []
    for _ in range(repeats):
        finished = subprocess.run([sys.executable, "-Sc", _LAUNCHER, *command], capture_output=True, **options)
        if finished.returncode:
            sys.exit(f"{command} failed: {finished.stderr.decode()}")
        costs.append(Cost(*json.loads(finished.stdout)))
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def rates(contenders, seconds, rounds=1):
    """Photos a second for each of `contenders`: functions that do so many photos, and say how long that took.

    A first try warms each up and sizes its job. They then take turns, so that a machine that drifts slows all alike.
    """

    def sized(run):
        count = FEWEST
        while (took := run(count)) < seconds / 6:
            count *= 4
        return max(FEWEST, 2 * round(seconds * count / took / 2))

    counts = {name: sized(run) for name, run in contenders.items()}
    timed = [{name: counts[name] / run(counts[name]) for name, run in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in timed) for name in contenders}


def figure(value):
    return f"{value:,.0f}" if value >= 99.5 else f"{value:#.3g}".rstrip(".")


def print_table(caption, header, rows):
    """Each row is printed as it comes."""
    print(f"{caption}\n\n| {' | '.join(header)} |\n|---|{'---:|' * (len(header) - 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(cell if isinstance(cell, str) else figure(cell) for cell in row)} |", flush=True)
    print()
