"""A process's health and metrics, as its supervisor asks for them."""

import asyncio
from dataclasses import dataclass, field

from prometheus_client import CONTENT_TYPE_LATEST
from sqlmodel import select
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from keytrack.infra.context import Context
from keytrack.infra.events.transport import Transport
from keytrack.infra.queue_metrics import scrape

TIMEOUT_SECONDS = 4


@dataclass
class ProcessHealth:
    context: Context
    transport: Transport | None = None
    preparing: set[str] = field(default_factory=set)

    async def problems(self) -> list[str]:
        """Why this process is not ready, if it is not."""
        found = [f"preparing to handle {queue}" for queue in sorted(self.preparing)]
        if self.transport and not self.transport.connected:
            found.append("not connected to the broker")
        checks = {"database": self._ping_database(), "media store": self.context.media.prepare()}
        answers = await asyncio.gather(
            *(asyncio.wait_for(check, TIMEOUT_SECONDS) for check in checks.values()), return_exceptions=True
        )
        return found + [
            f"the {name} does not answer" for name, error in zip(checks, answers, strict=True) if error
        ]

    async def metrics(self) -> Response:
        return Response(await scrape(self.context.db, self.transport), media_type=CONTENT_TYPE_LATEST)

    async def _ping_database(self) -> None:
        async with self.context.db.read() as session:
            await session.exec(select(1))


def probe_app(health: ProcessHealth) -> Starlette:
    """Serves health and metrics with no authentication, so its port is never published."""

    async def alive(_: Request) -> Response:
        return PlainTextResponse("ok")

    async def ready(_: Request) -> Response:
        problems = await health.problems()
        return PlainTextResponse(", ".join(problems) or "ok", 503 if problems else 200)

    async def metrics(_: Request) -> Response:
        return await health.metrics()

    return Starlette(routes=[Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", metrics)])
