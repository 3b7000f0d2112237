"""A trace id, a line of log and a measurement for each request."""

import logging
import time

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from keytrack.infra.db.columns import new_id
from keytrack.infra.metrics import REQUEST_SECONDS
from keytrack.infra.tracing import trace

log = logging.getLogger(__name__)


class RequestLoggingMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def send_observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Trace-Id"] = trace.get()
                # The route's name, never the address, which can hold a secret.
                route, seconds = (
                    getattr(scope.get("route"), "name", None) or "other",
                    time.perf_counter() - began,
                )
                REQUEST_SECONDS.labels(route, message["status"]).observe(seconds)
                log.info(
                    "request",
                    extra={"route": route, "status": message["status"], "seconds": round(seconds, 4)},
                )
            await send(message)

        before = trace.set(new_id())
        try:
            await self._app(scope, receive, send_observed)
        finally:
            trace.reset(before)
