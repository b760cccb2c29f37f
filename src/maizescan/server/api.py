"""The routes. docs/server.md describes them."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response, params
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from maizescan import __version__
from maizescan.diagnosis import Diagnosis, Model
from maizescan.diagnosis.notes import Note, Notes, languages
from maizescan.diagnosis.plant import combine_photos
from maizescan.errors import MaizescanError
from maizescan.parallel import available_cores
from maizescan.server import site
from maizescan.server.limits import Backlog, Limits, too_large
from maizescan.server.schemas import UPLOAD_PROBLEMS, UPLOAD_REQUEST, Options, Record, problems
from maizescan.server.uploads import receiving

Language = Annotated[str, Query(description=f"One of {', '.join(languages())}, or one that --notes adds.")]
BAD_LANGUAGE = problems({422: "There are no notes in that language."})


def create_app(
    model: Model,
    *,
    notes: Notes | None = None,
    token: str | None = None,
    threads: int | None = None,
    limits: Limits | None = None,
) -> FastAPI:
    """The API and the web app. With a `token`, everything under /v1 needs it."""
    notes = notes or Notes(model.labels)
    pool = ThreadPoolExecutor(threads or available_cores(), thread_name_prefix="maizescan")

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with pool:
            yield

    app = FastAPIOffline(  # FastAPI's own /docs would load its scripts from other sites.
        title="maizescan",
        summary="Diagnose maize leaf disease from photos.",
        version=__version__,
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _invalid, ValidationError: _invalid, MaizescanError: _invalid},
    )
    app.include_router(
        _version_1(model, notes, pool, Backlog(limits or Limits())),
        prefix="/v1",
        dependencies=[] if token is None else [_requiring(token)],
        responses={} if token is None else problems({401: "The bearer token is missing or wrong."}),
    )

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers at once, however long the queue is. Needs no token."""
        return {"status": "ok"}

    for name, content in site.served_files(notes).items():
        _add_file(app, name, content)
    return app


def _version_1(model: Model, advice: Notes, pool: Executor, backlog: Backlog) -> APIRouter:
    router = APIRouter()
    description = {**site.describe(model), "limits": backlog.limits.stated()}

    @router.post("/diagnose", response_model=list[Record], responses=UPLOAD_PROBLEMS, openapi_extra=UPLOAD_REQUEST)
    async def diagnose(request: Request) -> Response:
        """One record for each photo, in order. A photo that cannot be read gets a record with status `error`."""
        options = Options.model_validate(dict(request.query_params))
        async with receiving(request, backlog) as upload:
            if upload.fields:
                options = Options.model_validate(options.model_dump() | upload.fields)
            results = await _diagnosed(model, pool, upload.files, options)
        plant = {"plant": combine_photos(results, model.info).to_dict()} if options.combine else {}
        return JSONResponse([result.to_dict() | plant for result in results], headers={"Cache-Control": "no-store"})

    @router.get("/model")
    async def model_information() -> dict[str, Any]:
        """The metadata of the classifier and of the severity file, and this server's limits."""
        return description

    @router.get("/notes", responses=BAD_LANGUAGE)
    async def notes(language: Language = "en") -> dict[str, Note]:
        """What to look for and what to do, for each label that has a note."""
        return advice.in_language(language)

    @router.get("/notes/{label}", responses=BAD_LANGUAGE | problems({404: "The label has no note."}))
    async def note(label: str, language: Language = "en") -> Note:
        if found := advice.in_language(language).get(label):
            return found
        raise HTTPException(404, f"There is no note on {label!r}.")

    return router


async def _diagnosed(model: Model, pool: Executor, files: list[UploadFile], options: Options) -> list[Diagnosis]:
    def work(file: UploadFile) -> Diagnosis:
        result = model.diagnose(file.file, severity=options.severity, overlays=options.overlay, masks=options.mask)
        return replace(result, path=file.filename)

    jobs = [asyncio.wrap_future(pool.submit(work, file)) for file in files]
    try:
        for number, job in enumerate(jobs, 1):
            if (result := await job).reason_code == "too_large":
                raise too_large(f"File {number} is refused. {result.reason}")
        return [job.result() for job in jobs]
    finally:
        for job in jobs:
            job.cancel()


def _requiring(token: str) -> params.Depends:
    bearer = HTTPBearer(auto_error=False)

    async def check(given: Annotated[HTTPAuthorizationCredentials | None, Depends(bearer)]) -> None:
        if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
            message = "Send the server's token in the header 'Authorization: Bearer TOKEN'."
            raise HTTPException(401, message, headers={"WWW-Authenticate": "Bearer"})

    return params.Depends(check)


async def _invalid(_: Request, error: Exception) -> Response:
    """One sentence in `detail`, as in every other refusal."""
    if isinstance(error, RequestValidationError | ValidationError):
        detail = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    else:
        detail = str(error)
    return JSONResponse({"detail": detail}, 422)


def _add_file(app: FastAPI, name: str, content: bytes) -> None:
    media_type = site.MEDIA_TYPES[PurePosixPath(name).suffix]
    headers = {
        "ETag": f'"{hashlib.sha256(content).hexdigest()[:16]}"',
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "SAMEORIGIN",
    }

    async def send(request: Request) -> Response:
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(content, media_type=media_type, headers=headers)

    app.add_route(f"/{name.removesuffix(site.PAGE)}", send, include_in_schema=False)
