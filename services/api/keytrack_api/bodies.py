"""How large a request's body may be. Parsed JSON takes many times its size, and holds up other requests."""

from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

USUAL_BODY = 100_000
PROJECT_BODY = 1_000_000
PICTURE_BODY = 8_000_000
MOST_FIELDS = 100


def refuse_crowded_objects(body: object) -> object:
    """For a large body. Validation would make an error of each unknown field, at a kilobyte apiece."""
    waiting = [body]
    for value in waiting:
        if isinstance(value, dict):
            if len(value) > MOST_FIELDS:
                raise ValueError(f"an object has {len(value):,} fields, and none may have over {MOST_FIELDS}")
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
    return body


class NamedLimit:
    """Starlette's refusal of a body is not always JSON, and does not say what would fit."""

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
