"""Probes for whatever supervises the gateway."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from keytrack.errors import Unavailable
from keytrack.infra.probes import ProcessHealth
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import View, example

router = APIRouter(tags=["health"])


class Health(View):
    model_config = example(status="ok")

    status: str = "ok"


@router.get("/healthz")
async def check_alive() -> Health:
    """The process answers."""
    return Health()


@router.get("/readyz")
async def check_ready(request: Request) -> Health:
    """The database, broker and media store answer, and this process has finished preparing. Else 503."""
    health: ProcessHealth = request.app.state.health
    if found := await health.problems():
        raise Unavailable(f"Not ready: {', '.join(found)}.")
    return Health()


@router.get("/metrics", dependencies=OPERATORS_ONLY, response_class=PlainTextResponse)
async def show_metrics(request: Request) -> Response:
    """For Prometheus."""
    health: ProcessHealth = request.app.state.health
    return await health.metrics()
