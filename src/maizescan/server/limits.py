"""How much work the server accepts, and the account of what it holds now."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fastapi import HTTPException

from maizescan.photos.decode import MAX_PIXELS


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 80_000_000
    files: int = 64  # in one request
    queued_photos: int = 512  # arriving, waiting or being diagnosed, across all requests
    queued_bytes: int = 1_000_000_000  # likewise, so also the most for one request
    silent_seconds: float = 60  # in the middle of an upload

    def stated(self) -> dict[str, float]:
        return {**vars(self), "pixels": MAX_PIXELS}


class Backlog:
    """Used only from the event loop, so it needs no lock."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.photos = 0
        self.bytes = 0

    @contextmanager
    def reservation(self) -> Iterator["Reservation"]:
        reservation = Reservation(self)
        try:
            yield reservation
        finally:
            self.photos -= reservation.photos
            self.bytes -= reservation.bytes


class Reservation:
    """One request's part of the backlog. It grows as data arrives, so a slow sender holds only what it has sent."""

    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self.limits = backlog.limits
        self.photos = 0
        self.bytes = 0

    def check_room_for(self, size: int) -> None:
        if self.bytes + size > self.limits.queued_bytes:
            raise too_large(f"The request is larger than the limit of {megabytes(self.limits.queued_bytes)}.")
        if self._backlog.bytes + size > self.limits.queued_bytes:
            raise busy()

    def add_bytes(self, size: int) -> None:
        self.check_room_for(size)
        self.bytes += size
        self._backlog.bytes += size

    def add_photo(self) -> int:
        """Gives the number of photos that the server now holds."""
        if self._backlog.photos >= self.limits.queued_photos:
            raise busy()
        self.photos += 1
        self._backlog.photos += 1
        return self._backlog.photos


def too_large(message: str) -> HTTPException:
    return HTTPException(413, message)


def busy(message: str = "The server has all the work that it can queue.") -> HTTPException:
    return HTTPException(503, f"{message} Try again in a moment.", headers={"Retry-After": "2"})


def megabytes(size: int) -> str:
    return f"{size / 1e6:g} MB"
