"""Diagnose on a Ray cluster. Each worker runs `Model.diagnose_many`, and this process alone writes."""

import base64
import logging
import os
import socket
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import ray

from maizescan import __version__
from maizescan.diagnosis.model import Model
from maizescan.diagnosis.pictures import Pictures
from maizescan.diagnosis.result import DATA_URL, SEVERITY_REASONS, Destination, Diagnosis
from maizescan.errors import MaizescanError, first_line

MOST_PHOTOS_PER_TASK = 128  # so that the pictures of one task stay within tens of megabytes
TASKS_PER_CORE = 4  # at least, so that the cores finish together
RETRIES = 2  # of one photo whose worker died
CONNECT_SECONDS = 5
PATIENCE_MINUTES = 30


class _Order(NamedTuple):
    """What a worker needs besides the photos. The model files travel with it."""

    version: str
    folder: str  # where relative paths start
    model: bytes
    severity_model: bytes | None
    overlays: str | None
    masks: str | None


@contextmanager
def connected(address: str) -> Iterator[None]:
    if address != "auto":
        _check_reachable(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except Exception as error:  # Ray raises many types, such as RuntimeError for another version of it.
        raise MaizescanError(f"Cannot join the Ray cluster at {address}: {first_line(error)}") from None
    try:
        yield
    finally:
        ray.shutdown()


def diagnose_on_cluster(
    model: Model, paths: Sequence[str], *, severity: bool, overlays: Destination | None, masks: Destination | None
) -> Iterator[Diagnosis]:
    """As `Model.diagnose_many`, inside `connected`. The workers must see the photos at the same paths."""
    pictures = Pictures(overlays=overlays, masks=masks)
    order = _Order(
        __version__,
        str(Path.cwd()),
        model.path.read_bytes(),
        model.severity_model.path.read_bytes() if severity else None,
        overlays=DATA_URL if overlays else None,
        masks=DATA_URL if masks else None,
    )
    for result in _results(paths, order, model.name):
        if result.reason_code == "not_found" and os.path.exists(str(result.path)):  # noqa: PTH110 - never raises
            raise MaizescanError(f"A worker cannot see {result.path}. Every machine needs the photos at the same path.")
        # Pictures get their names here, in order, so a task that is run again doubles none.
        yield pictures.deliver(result, _content(result.mask), _content(result.overlay))


def _results(paths: Sequence[str], order: _Order, name: str) -> Iterator[Diagnosis]:
    step = max(1, min(MOST_PHOTOS_PER_TASK, len(paths) // (TASKS_PER_CORE * _cores())))
    batches = (paths[start : start + step] for start in range(0, len(paths), step))
    # Ray would retry without end a task that runs out of memory, unless it may not retry at all.
    task, shared = ray.remote(max_retries=0)(_diagnose_task), ray.put(order)

    def submit(batch: Sequence[str]) -> Any:
        return task.remote(batch, shared)

    def collect(batch: Sequence[str], pending: Any) -> list[Diagnosis]:
        if (results := _outcome(pending)) is not None:
            return results
        if len(batch) > 1:  # One of these may be the cause. Alone, it takes no other with it.
            singles = [([path], submit([path])) for path in batch]
            return [result for single in singles for result in collect(*single)]
        for attempt in (batch, []):  # A task with no photo tells a fatal photo from a broken cluster.
            for _ in range(RETRIES):
                if (results := _outcome(submit(attempt))) is not None:
                    return results or [_crashed(batch[0], name, severity=order.severity_model is not None)]
        raise MaizescanError("The Ray cluster failed: its workers die even when they are given no photo.")

    running: deque[tuple[Sequence[str], Any]] = deque()
    for batch in batches:
        running.append((batch, submit(batch)))
        while len(running) > TASKS_PER_CORE * _cores():  # The cluster may grow meanwhile.
            yield from collect(*running.popleft())
    while running:
        yield from collect(*running.popleft())


def _cores() -> int:
    return max(1, int(ray.cluster_resources().get("CPU", 1)))


def _outcome(pending: "ray.ObjectRef[list[Diagnosis]]") -> list[Diagnosis] | None:
    """None if the worker or its machine died."""
    try:
        return ray.get(pending, timeout=60 * PATIENCE_MINUTES)
    except ray.exceptions.GetTimeoutError:
        raise MaizescanError(f"The Ray cluster gave no answer for {PATIENCE_MINUTES} minutes.") from None
    except ray.exceptions.RayTaskError as error:
        raise MaizescanError(f"The Ray cluster failed: {str(error).strip().splitlines()[-1]}") from None
    except ray.exceptions.RayError:
        return None


def _crashed(path: str, model: str, *, severity: bool) -> Diagnosis:
    return Diagnosis(
        path=path,
        status="error",
        reason_code="crashed",
        reason="Every worker that read it died. It may be damaged, or need more memory than a worker has.",
        severity_reason=SEVERITY_REASONS["unreadable"] if severity else None,
        model=model,
    )


def _diagnose_task(paths: Sequence[str], order: _Order) -> list[Diagnosis]:
    if order.version != __version__:
        raise MaizescanError(f"A worker has maizescan {__version__}, not {order.version}.")
    results = _opened(order.model, order.severity_model).diagnose_many(
        (os.path.join(order.folder, path) for path in paths),  # noqa: PTH118 - `Path` would tidy a wrong path
        threads=1,
        severity=order.severity_model is not None,
        overlays=order.overlays,
        masks=order.masks,
    )
    return [replace(result, path=path) for path, result in zip(paths, results, strict=True)]


@lru_cache(maxsize=1)
def _opened(model: bytes, severity_model: bytes | None) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "model.onnx"), Path(folder, "severity.onnx")
        for file, content in zip(files, (model, severity_model or b""), strict=True):
            file.write_bytes(content)
        opened = Model(files[0], severity_model=files[1])
        if severity_model:
            _ = opened.severity_model  # While its file is still there.
    return opened


def _content(data_url: str | None) -> bytes | None:
    return base64.b64decode(data_url.partition(",")[2]) if data_url else None


def _check_reachable(address: str) -> None:
    """Ray itself would try for minutes, or for some addresses start a cluster of its own."""
    try:
        parts = urlsplit(f"//{address}")
        if parts.path or not parts.hostname or not parts.port:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS).close()
    except ValueError:
        raise MaizescanError(f"--ray takes HOST:PORT as `ray start` prints it, or auto; not '{address}'.") from None
    except OSError as error:
        raise MaizescanError(f"No Ray cluster answers at {address}: {error.strerror or error}.") from None
