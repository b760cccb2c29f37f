"""`maizescan serve` under 32 clients on loopback, beside `maizescan diagnose` on the same 1 MP photos.

    python benchmarks/server.py CORPUS

Needs the `test` extra and an idle machine. The clients run on the same cores as the server.
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from diagnose import MAIZESCAN, folder_of
from PIL import Image

sys.path.extend(str(Path(__file__).parent.parent / folder) for folder in ("tests", "tests/server"))
from hosting import serving

ROUNDS = 4


def one_megapixel(corpus, folder):
    """Parts of the camera photos, which have a real sensor's detail."""
    for path in sorted(corpus.glob("camera/*.jpg")):
        with Image.open(path) as photo:
            half = photo.reduce(2)
        for step in range(8):
            left, top = (half.width - 1155) * step // 7, (half.height - 866) * step // 7
            half.crop((left, top, left + 1155, top + 866)).save(folder / f"{path.stem}-{step}.jpg", quality=90)
    return sorted(folder.glob("*.jpg"))


def command_line_rate(photos, count, root, options):
    """Photos a second, from the first record to the last, so without its start."""
    with subprocess.Popen(
        [*MAIZESCAN, *options, folder_of(photos, count + 1, root)], stdout=subprocess.PIPE
    ) as process:
        times = [time.perf_counter() for _ in process.stdout]
    return (len(times) - 1) / (times[-1] - times[0])


def request_for(photo):
    part = b'Content-Disposition: form-data; name="files"; filename="leaf.jpg"\r\n\r\n' + photo.read_bytes()
    boundary = b"d4c1b6e0a7f24f3c9b58e2a16c0d7f35"
    body = b"--%b\r\n%b\r\n--%b--\r\n" % (boundary, part, boundary)
    headers = b"Content-Type: multipart/form-data; boundary=%b\r\nContent-Length: %d\r\n" % (boundary, len(body))
    return b"POST /v1/diagnose HTTP/1.1\r\nHost: localhost\r\n%b\r\n%b" % (headers, body)


async def client(address, requests, until, latencies, outcomes):
    """By hand, since an HTTP library would take about as much of the cores as the server's own HTTP does."""
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    for request in cycle(requests):
        if (sent := time.perf_counter()) > until:
            break
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.lower().split(b"content-length:")[1].split()[0]))
        latencies.append(time.perf_counter() - sent)
        outcomes[head.startswith(b"HTTP/1.1 200") and json.loads(body)[0]["status"] != "error"] += 1
    writer.close()


async def load(url, requests, clients, seconds, latencies, outcomes):
    """Photos a second."""
    started, before = time.perf_counter(), len(latencies)
    await asyncio.gather(
        *(client(urlsplit(url), requests, started + seconds, latencies, outcomes) for _ in range(clients))
    )
    return (len(latencies) - before) / (time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=40, help="of load, in all")
    parser.add_argument("--photos", type=int, default=4000, help="for the command line, in all")
    parser.add_argument("--model")
    options = parser.parse_args()
    model = ["--model", options.model] if options.model else []

    latencies, outcomes, served, direct, memory = [], Counter(), [], [], []
    with tempfile.TemporaryDirectory() as root, serving(*model) as server:
        photos = one_megapixel(options.corpus, Path(root))
        requests = list(map(request_for, photos))
        for _ in range(ROUNDS):  # In turns, so that a machine that drifts slows both alike.
            direct.append(command_line_rate(photos, options.photos // ROUNDS, root, model))
            seconds = options.seconds / ROUNDS
            served.append(asyncio.run(load(server.url, requests, options.clients, seconds, latencies, outcomes)))
            memory.append(psutil.Process(server.pid).memory_info().rss / 1e6)

    served, direct = statistics.mean(served), statistics.mean(direct)
    percentiles = statistics.quantiles(latencies, n=100)
    print(f"{options.clients} clients, {options.seconds:g} s, one photo of {len(requests[0]) // 1000} kB a request")
    print(f"Requests: {outcomes.total()}; errors: {outcomes[False]}; lines logged: {len(server.log.splitlines())}")
    print(f"Photos a second: server {served:.0f}, command line {direct:.0f} ({served / direct:.0%})")
    print(f"Latency: median {1000 * percentiles[49]:.0f} ms, 99th percentile {1000 * percentiles[98]:.0f} ms")
    print(f"Memory after each quarter: {', '.join(f'{size:.0f}' for size in memory)} MB")


if __name__ == "__main__":
    main()
