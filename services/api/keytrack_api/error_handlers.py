"""Turns every error into the response `{"detail": "one sentence"}`."""

import errno
import logging
from typing import Any

from asyncpg import PostgresError
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import Field
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, NoResultFound, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm.exc import ObjectDeletedError, StaleDataError
from starlette.requests import ClientDisconnect

from keytrack.errors import KeytrackError, NotSignedIn
from keytrack.infra.db.database import DEADLOCK, error_code
from keytrack_api.common import View, example
from keytrack_api.plain_errors import in_plain_words

MAX_SHOWN_ERRORS = 3
DISK_FULL = {errno.ENOSPC, "SQLITE_FULL", "53100"}  # From a file, SQLite and PostgreSQL.
FOREIGN_KEY = {"SQLITE_CONSTRAINT_FOREIGNKEY", "23503"}

log = logging.getLogger(__name__)


class Problem(View):
    model_config = example(detail="Revision 4 is stale: the job is at revision 5.")

    detail: str
    message: str | None = Field(default=None, description="For people, where `detail` names fields.")
    code: str | None = Field(default=None, description="`holds-work` if a deletion needs `discard_work`.")


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": Problem,
        "description": "401 not signed in, 403 not allowed, 404 not found, 409 stale or in the wrong "
        "state, 413 too large, 422 bad input, 429 too many attempts. Nothing was changed.",
    },
    "5XX": {"model": Problem, "description": "503 storage is away, 507 the disk is full. Try again."},
}


def _reply(
    status: int, detail: str, headers: dict[str, str] | None = None, message: str = "", code: str = ""
) -> JSONResponse:
    texts = {"detail": detail, "message": message, "code": code}
    printable = {name: text.encode(errors="replace").decode() for name, text in texts.items() if text}
    return JSONResponse(printable, status, headers)


def _describe(error: dict[str, Any]) -> str:
    location = ".".join(map(str, error["loc"][1:] or error["loc"]))
    return f"{location}: {error['msg'].removeprefix('Value error, ')}"


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(KeytrackError)
    async def refused(_: Request, error: KeytrackError) -> JSONResponse:
        challenge = {"WWW-Authenticate": "Bearer"} if isinstance(error, NotSignedIn) else None
        return _reply(error.status, str(error), challenge, code=error.code)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        if isinstance(error.body, bytes):
            return _reply(422, "Send the body as JSON, with the header Content-Type: application/json.")
        first, *others = error.errors()[:MAX_SHOWN_ERRORS]
        # A list whose items are faulty is also reported as too short, which would mislead.
        shown = [first, *(error for error in others if error["type"] != "too_short")]
        return _reply(422, "; ".join(map(_describe, shown)), message=" ".join(map(in_plain_words, shown)))

    @app.exception_handler(ClientDisconnect)
    async def gone(_: Request, __: ClientDisconnect) -> JSONResponse:
        return _reply(400, "The connection closed before the body had arrived.")

    async def deleted(_: Request, error: Exception) -> JSONResponse:
        """A row was deleted after the route had found it."""
        log.warning("A request met a deletion: %r", error)
        return _reply(404, "What this request is about has been deleted.")

    for gone_kind in (NoResultFound, ObjectDeletedError, StaleDataError):
        app.add_exception_handler(gone_kind, deleted)

    async def unavailable(request: Request, error: Exception) -> JSONResponse:
        code = error_code(error)
        if code in FOREIGN_KEY:
            return await deleted(request, error)
        if code == DEADLOCK:
            return _reply(409, "Someone else was changing or deleting this at the same moment. Try again.")
        if isinstance(error, DataError | IntegrityError | ProgrammingError):
            raise error  # Our own fault, which trying again would not mend.
        log.error("Storage failed: %r", error)
        if code in DISK_FULL:
            return _reply(507, "The server's disk is full.")
        return _reply(503, "The server cannot reach its database or media just now. Try again.")

    for kind in (OSError, DBAPIError, PostgresError, PoolTimeout):
        app.add_exception_handler(kind, unavailable)
