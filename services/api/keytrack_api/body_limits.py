"""How large a request's body may be. Parsed JSON takes many times its size, and holds up other requests."""

from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 100_000
MAX_PROJECT_BYTES = 1_000_000
MAX_PICTURE_BYTES = 8_000_000
MAX_FIELDS = 100


def check_field_counts(body: object) -> object:
    """Refuses a JSON object with too many fields.

    Validation would build a 1 KB error for each unknown one.
    """
    waiting = [body]
    for value in waiting:
        if isinstance(value, dict):
            if len(value) > MAX_FIELDS:
                raise ValueError(f"an object has {len(value):,} fields, and none may have over {MAX_FIELDS}")
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
    return body


class BodyLimitMiddleware:
    """Replaces Starlette's 413 reply, which is not always JSON, with one that names the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = False

        async def send_explained(message: Message) -> None:
            nonlocal refused
            if message.get("status") == 413 and MAX_BODY_SIZE_SCOPE_KEY in scope:
                refused = True
                detail = f"This is too large: the limit is {scope[MAX_BODY_SIZE_SCOPE_KEY]:,} bytes."
                await JSONResponse({"detail": detail}, 413)(scope, receive, send)
            elif not refused:
                await send(message)

        await self._app(scope, receive, send_explained)
