"""Probes for whatever supervises the process."""

from collections.abc import Callable

from fastapi import APIRouter, HTTPException, Request
from sqlmodel import select

from keytrack_api.common import Ctx, View, example

router = APIRouter(tags=["health"])


class Health(View):
    model_config = example(status="ok")

    status: str = "ok"


@router.get("/healthz")
async def check_alive() -> Health:
    """The process answers."""
    return Health()


@router.get("/readyz")
async def check_ready(context: Ctx, request: Request) -> Health:
    """The database and the broker answer, and this process has finished preparing. Otherwise 503."""
    async with context.db.read() as session:
        await session.exec(select(1))
    problems: Callable[[], list[str]] = request.app.state.problems
    if found := problems():
        raise HTTPException(503, f"Not ready: {', '.join(found)}.")
    return Health()
