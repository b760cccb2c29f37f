"""Load on `maizescan serve`. By hand, since an HTTP library would take as much of the cores as the server's."""

import asyncio
import json
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

sys.path.extend(str(Path(__file__).parents[2] / folder) for folder in ("tests", "tests/server"))
from hosting import serving

__all__ = ["post_all", "serving"]


def post_all(url, photos, count, clients, query=""):
    """One photo a request. Gives the seconds in all, and of each request."""
    requests, latencies = islice(cycle([_request(photo, query) for photo in photos]), count), []

    async def together():
        await asyncio.gather(*(_client(urlsplit(url), requests, latencies) for _ in range(clients)))

    started = time.perf_counter()
    asyncio.run(together())
    return time.perf_counter() - started, latencies


def _request(photo, query):
    part = b'Content-Disposition: form-data; name="files"; filename="leaf"\r\n\r\n' + photo.read_bytes()
    boundary = b"d4c1b6e0a7f24f3c9b58e2a16c0d7f35"
    body = b"--%b\r\n%b\r\n--%b--\r\n" % (boundary, part, boundary)
    headers = b"Content-Type: multipart/form-data; boundary=%b\r\nContent-Length: %d\r\n" % (boundary, len(body))
    return b"POST /v1/diagnose?%b HTTP/1.1\r\nHost: localhost\r\n%b\r\n%b" % (query.encode(), headers, body)


async def _client(address, requests, latencies):
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    for request in requests:
        sent = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.lower().split(b"content-length:")[1].split()[0]))
        latencies.append(time.perf_counter() - sent)
        if not head.startswith(b"HTTP/1.1 200") or json.loads(body)[0]["status"] == "error":
            raise RuntimeError(f"The server answered {body[:200]}")
    writer.close()
