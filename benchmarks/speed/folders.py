"""Many photos: how many a second."""

from contextlib import ExitStack
from functools import partial

from benchmarks.speed.client import post_all, serving
from benchmarks.speed.peers import worker
from benchmarks.speed.timing import MAIZESCAN, print_table, rates, whole_process

CLIENTS = 4
HEADLINES = ("256 px JPEG", "12 MP JPEG")  # timed for longer


def command_line(bench):
    """A function of photos, options and a count. The time of a run on one small photo is taken off as the start."""

    def seconds_for(photos, options, count, repeats=1):
        command = [*MAIZESCAN, "diagnose", bench.folder_of(photos, count), "--format=jsonl"]
        return whole_process([*command, *options], repeats, cwd=bench.new_folder()).seconds

    starts = {}

    def without_start(photos, options, count):
        if options not in starts:
            starts[options] = seconds_for(bench.photos["256 px JPEG"], options, 1, repeats=5)
        return seconds_for(photos, options, count) - starts[options]

    return without_start


def in_worker(bench, ask, photos, count, **options):
    answer = ask(folder=bench.folder_of(photos, count), **options)
    assert answer["count"] == count, f"Only {answer['count']} of {count} were read."
    return answer["seconds"]


def over_http(server, photos, query, count):
    return post_all(server.url, photos, count, CLIENTS, query)[0]


def beside_the_peers(bench):
    programs = ("python_api", "decoding_alone", "ultralytics", "usual_script")
    with ExitStack() as stack:
        asks = {program: stack.enter_context(worker(bench.peers, program)) for program in programs}
        server, diagnose = stack.enter_context(serving()), command_line(bench)

        def row(kind, photos):
            contenders = {program: partial(in_worker, bench, ask, photos) for program, ask in asks.items()}
            contenders |= {"command": partial(diagnose, photos, ()), "http": partial(over_http, server, photos, "")}
            contenders["batched"] = partial(contenders["ultralytics"], batch=16)
            seconds, rounds = (2 * bench.seconds, 3) if kind in HEADLINES else (bench.seconds, 1)
            rate = rates(contenders, seconds, rounds)
            ours, floor = rate["command"], rate["decoding_alone"]
            columns = ("command", "python_api", "http", "ultralytics", "batched", "usual_script", "decoding_alone")
            ratios = f"{ours / max(rate['ultralytics'], rate['batched']):.1f}x", f"{floor / ours:.2f}x"
            return kind, *(rate[column] for column in columns), *ratios

        print_table(
            "Photos a second.",
            [
                *("Photos", "Command", "Python", "HTTP", "Ultralytics", "In batches", "Usual script", "Decoding alone"),
                *("Against Ultralytics", "Cost over decoding"),
            ],
            (row(kind, photos) for kind, photos in bench.photos.items()),
        )


def healthy_and_sick(bench):
    """A healthy leaf gets a second look, if the photo has the pixels for one."""
    diagnose = command_line(bench)

    def row(kind, photos):
        halves = {"sick": partial(diagnose, photos[::2], ()), "healthy": partial(diagnose, photos[1::2], ())}
        return kind, *rates(halves, bench.seconds, rounds=3).values()

    kinds = [kind for kind in bench.photos if kind.endswith("JPEG")]
    print_table("Photos a second.", ["Photos", "Sick", "Healthy"], (row(kind, bench.photos[kind]) for kind in kinds))


def features(bench):
    with worker(bench.peers, "python_api") as ask, serving() as server:
        diagnose = command_line(bench)

        def cell(photos, option, query):
            value = True if option == "severity" else bench.new_folder()
            contenders = {
                "command": partial(diagnose, photos, ("--severity" if value is True else f"--{option}=pictures",)),
                "python": partial(in_worker, bench, ask, photos, **{option: value}),
                "http": partial(over_http, server, photos, f"{query}=true"),
            }
            return " / ".join(f"{rate:.3g}" for rate in rates(contenders, 0.7 * bench.seconds).values())

        ways = {"severity": "severity", "masks": "mask", "overlays": "overlay"}
        kinds = {kind: photos for kind, photos in bench.photos.items() if kind.endswith("JPEG") or kind == "12 MP HEIC"}
        print_table(
            "Photos a second: command / Python / HTTP.",
            ["Photos", *(f"`--{option}`" for option in ways)],
            ([kind, *(cell(photos, *way) for way in ways.items())] for kind, photos in kinds.items()),
        )
