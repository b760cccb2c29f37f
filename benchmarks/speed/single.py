"""One photo: how long someone waits for it."""

import statistics

import psutil

from benchmarks.speed.client import post_all, serving
from benchmarks.speed.folders import in_worker
from benchmarks.speed.peers import WORKER, offline, worker
from benchmarks.speed.timing import MAIZESCAN, print_table, whole_process

REPEATS = 5
CLIENTS = 32


def one_photo(bench):
    def cold(command, photos, repeats=REPEATS):
        return whole_process([*command, bench.folder_of(photos[-1:], 1)], repeats, env=offline(bench.peers))

    diagnose = [*MAIZESCAN, "diagnose"]
    others = {"Usual script": "usual_script", "Ultralytics": "ultralytics", "Decoding alone": "decoding_alone"}
    commands = {"`maizescan diagnose`": diagnose} | {name: [bench.peers, "-P", WORKER, others[name]] for name in others}
    costs = {name: cold(command, bench.photos["12 MP JPEG"], repeats=3) for name, command in commands.items()}
    ours = costs["`maizescan diagnose`"]
    print_table(
        "One 12 MP JPEG, from a cold start.",
        ["Program", "Seconds", "Peak MB", "Times our seconds", "Times our memory"],
        ([name, *cost, cost.seconds / ours.seconds, cost.megabytes / ours.megabytes] for name, cost in costs.items()),
    )
    with worker(bench.peers, "python_api") as ask, serving() as server:

        def row(kind, photos):
            python = [in_worker(bench, ask, photos[-1:], 1, threads=1) for _ in range(REPEATS)]
            http = post_all(server.url, photos[-1:], REPEATS, clients=1)[1]
            seconds = cold(diagnose, photos, repeats=3).seconds, statistics.median(python), statistics.median(http)
            return kind, *(1000 * each for each in seconds)

        print_table(
            "Milliseconds for one photo.",
            ["Photo", "Command, from a cold start", "Python", "HTTP"],
            (row(kind, photos) for kind, photos in bench.photos.items()),
        )


def many_clients(bench):
    with serving() as server:

        def quarter(number):
            seconds, latencies = post_all(server.url, bench.photos["1 MP JPEG"], bench.many // 8, CLIENTS)
            percentiles = statistics.quantiles(latencies, n=100)
            memory = psutil.Process(server.pid).memory_info().rss / 1e6
            return str(number), len(latencies) / seconds, 1000 * percentiles[49], 1000 * percentiles[98], memory

        print_table(
            f"{CLIENTS} clients, and {bench.many // 8:,} JPEGs of 1 MP in each quarter. No request failed.",
            ["Quarter", "Photos a second", "Median ms", "99th percentile", "MB"],
            [quarter(number) for number in (1, 2, 3, 4)],
        )
