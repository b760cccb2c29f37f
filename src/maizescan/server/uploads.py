"""Read a multipart request, and refuse it the moment that it passes a limit."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import NamedTuple

from fastapi import HTTPException, Request
from starlette.datastructures import FormData, Headers, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from maizescan.server.limits import Backlog, Reservation, busy, megabytes, too_large

FILES_FIELD = "files"
HOW_TO_SEND = f"Send each photo as a multipart/form-data part named '{FILES_FIELD}', with a file name."

# A file over its limit waits on disk, in a temporary file with no name. In a short queue, a phone's photo need not.
SHORT_QUEUE = 8  # photos
IN_MEMORY_BYTES, IN_MEMORY_BYTES_IN_A_LONG_QUEUE = 8 * 2**20, 2**19


class Upload(NamedTuple):
    files: list[UploadFile]
    fields: dict[str, str]


@asynccontextmanager
async def receiving(request: Request, backlog: Backlog) -> AsyncIterator[Upload]:
    """The files are gone, and their room in the backlog is free, when the block ends."""
    with backlog.reservation() as reservation:
        form = await _parsed(request, reservation)
        try:
            yield _sorted_out(form)
        finally:
            await form.close()


class _LimitedParser(MultiPartParser):
    """Starlette's parser puts no limit on the size of a file, and takes a body that stops early for a whole one."""

    def __init__(self, headers: Headers, stream: AsyncGenerator[bytes, None], reservation: Reservation) -> None:
        super().__init__(headers, stream, max_files=float("inf"), max_fields=16, max_part_size=1024)
        self.reached_end = False
        self._reservation = reservation
        self._whole_files = 0
        self._part_bytes = 0

    def on_part_begin(self) -> None:
        is_short = self._reservation.add_photo() <= SHORT_QUEUE
        self.spool_max_size = IN_MEMORY_BYTES if is_short else IN_MEMORY_BYTES_IN_A_LONG_QUEUE
        self._part_bytes = 0
        super().on_part_begin()

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self._part_bytes += end - start
        if self._part_bytes > (limit := self._reservation.limits.file_bytes):
            raise too_large(f"File {self._whole_files + 1} is larger than the limit of {megabytes(limit)}.")
        super().on_part_data(data, start, end)

    def on_part_end(self) -> None:
        super().on_part_end()
        self._whole_files += isinstance(self.items[-1][1], UploadFile)
        if self._whole_files > (limit := self._reservation.limits.files):
            raise too_large(f"The request has more than the limit of {limit} files.")

    def on_end(self) -> None:
        self.reached_end = True


async def _parsed(request: Request, reservation: Reservation) -> FormData:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, HOW_TO_SEND)
    reservation.check_room_for(int(request.headers.get("content-length", 0)))
    try:
        async with aclosing(_counted(request, reservation)) as chunks:
            parser = _LimitedParser(request.headers, chunks, reservation)
            form = await parser.parse()
    except MultiPartException as error:
        raise HTTPException(400, f"{error.message} {HOW_TO_SEND}") from None
    except ClientDisconnect:
        raise HTTPException(400, "The upload was broken off.") from None
    except TimeoutError:
        raise HTTPException(408, f"The upload was silent for {reservation.limits.silent_seconds:g} seconds.") from None
    except OSError as error:
        raise busy(f"The server cannot hold the upload: {error.strerror}.") from None
    if not parser.reached_end:
        await form.close()
        raise HTTPException(400, "The request ends before its closing boundary.")
    return form


async def _counted(request: Request, reservation: Reservation) -> AsyncGenerator[bytes, None]:
    async with aclosing(request.stream()) as chunks:
        while True:
            async with asyncio.timeout(reservation.limits.silent_seconds):
                chunk = await anext(chunks, None)
            if chunk is None:
                return
            reservation.add_bytes(len(chunk))
            yield chunk


def _sorted_out(form: FormData) -> Upload:
    upload = Upload([], {})
    for name, value in form.multi_items():
        if isinstance(value, UploadFile) != (name == FILES_FIELD):
            raise HTTPException(422, f"The part named {name!r} cannot be used. {HOW_TO_SEND}")
        if isinstance(value, UploadFile):
            upload.files.append(value)
        else:
            upload.fields[name] = value
    if not upload.files:
        raise HTTPException(422, f"The request has no photo. {HOW_TO_SEND}")
    return upload
