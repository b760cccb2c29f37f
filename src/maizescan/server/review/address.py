"""Keep the review from the other accounts on this computer, which can reach its port as well."""

import secrets
from typing import NamedTuple

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse


class Hidden(NamedTuple):
    app: FastAPI
    path: str
    single_use_path: str  # To start a browser with: everybody can read a program's command line.


def at_secret_path(review: FastAPI) -> Hidden:
    path, single_use_path = (f"/{secrets.token_hex(16)}/" for _ in range(2))
    app = FastAPI(openapi_url=None, exception_handlers={404: _refused})
    app.mount(path, review)
    is_used = False

    @app.get(single_use_path)
    async def enter() -> Response:
        nonlocal is_used
        if is_used:
            raise HTTPException(404)
        is_used = True
        return RedirectResponse(path)

    return Hidden(app, path, single_use_path)


async def _refused(_: Request, __: Exception) -> Response:
    return JSONResponse({"detail": "Open the whole address that maizescan review printed in the terminal."}, 403)
