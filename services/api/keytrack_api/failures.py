"""Listing and retrying dead letters: events that failed on every attempt."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import ScalarSelect
from sqlmodel import col, select

from keytrack.domain.tracks import Id
from keytrack.errors import NotFound
from keytrack.infra.db.tables.events import DeadLetter, OutboxRow
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.failure_names import describe

router = APIRouter(prefix="/failures", tags=["failures"], dependencies=OPERATORS_ONLY)

MAX_LISTED = 500


class FailureView(View):
    model_config = example(
        id="2a6f8e03c5d1b794",
        queue="export",
        subject="b19d37f5a0c4e682",
        about="Writing an export: crossing.mp4",
        error="OSError: [Errno 28] No space left on device",
        failures=8,
        failed_at="2027-01-01T09:00:00Z",
    )

    id: str
    queue: str
    subject: str
    about: str = Field(description="What was being done, for people.")
    error: str
    failures: int
    failed_at: datetime


def failure_of(subject: Any, queue: str) -> ScalarSelect[str]:
    """A subquery for the error of this subject's dead letter in the queue, or NULL if it has none."""
    query = select(DeadLetter.error).where(DeadLetter.subject == subject, DeadLetter.queue == queue)
    return query.limit(1).scalar_subquery()


@router.get("")
async def list_failures(context: Ctx) -> list[FailureView]:
    """The latest 500 events that failed on every attempt. `subject` is the id of a video, job or export."""
    async with context.db.read() as session:
        rows = await session.exec(
            select(DeadLetter).order_by(col(DeadLetter.failed_at).desc()).limit(MAX_LISTED)
        )
        return [FailureView(**dict(row), about=await describe(session, row)) for row in rows.all()]


@router.post("/{failure_id}/retry", status_code=204)
async def retry_failure(context: Ctx, failure_id: Id) -> None:
    """Deliver the event again, with a fresh set of attempts."""
    async with context.db.write() as transaction:
        row = await transaction.get(DeadLetter, failure_id, with_for_update=True)
        if row is None:
            raise NotFound(f"There is no failure with the id {failure_id}.")
        transaction.post(OutboxRow(queue=row.queue, subject=row.subject, body=row.body))
        await transaction.delete(row)
        await transaction.commit()
