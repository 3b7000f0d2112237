"""Having a finished segment done again."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field, StringConstraints
from sqlmodel import col, select

from keytrack.domain.tracks import Id, Value
from keytrack.errors import Conflict
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.work import SubmittedTrack
from keytrack.workflow.budget import lock_project, read_budget
from keytrack.workflow.current import choose_current
from keytrack.workflow.transitions import is_shut_out, move_job, reopen
from keytrack_api.access.callers import TEAM_ONLY
from keytrack_api.common import Ctx, Prose, View, example, find
from keytrack_api.jobs.own import seed_job

router = APIRouter(tags=["review"], dependencies=TEAM_ONLY)

SENT_BACK = "Sent back by a reviewer: "


class SendBack(Value):
    model_config = example(note="The cyclist on the left has no box.", to_pool=False)

    note: Annotated[Prose, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    to_pool: bool = Field(default=False, description="Have someone else do it, even if its worker could.")


class SentBack(View):
    model_config = example(to="worker")

    to: Literal["worker", "pool"]


def note_in(reason: str | None) -> str | None:
    """A job's other reasons are about its worker, and not for reviewers."""
    return reason.removeprefix(SENT_BACK) if reason and reason.startswith(SENT_BACK) else None


@router.post("/segments/{segment_id}/send-back")
async def send_back(context: Ctx, segment_id: Id, body: SendBack) -> SentBack:
    """Take the segment's work out of the result, and have it done again. Its versions and its pay stay.

    A worker who came by invitation gets the tracks and the note, and is paid for the objects that they add.
    Otherwise it is a new job like any other, without the note, which would show that it is not gold.
    """
    reason = SENT_BACK + body.note
    async with context.db.write() as transaction:
        segment = await find(transaction, Segment, segment_id)
        project = await lock_project(
            transaction, (await find(transaction, Video, segment.video_id)).project_id
        )
        if await transaction.get(Gold, segment_id):
            raise Conflict("This is a gold segment's truth. An operator can correct it, or retire it first.")
        current = await transaction.get(CurrentSubmission, segment_id)
        if current is None:
            raise Conflict("This segment has no finished work to send back.")
        query = select(Job).where(Job.segment_id == segment_id, col(Job.kind).in_(("pool", "own")))
        jobs = (await transaction.exec(query.order_by(col(Job.active_at)))).all()
        standing = [job for job in jobs if job.state == "accepted" and job.settled]
        earlier = None if body.to_pool else await _to_redo(transaction, jobs, standing)
        redo = earlier and await _redo(transaction, project, segment, earlier, current.submission_id)
        if redo:
            redo.reason = reason
            await seed_job(transaction, redo, segment)
        for job in standing:
            await move_job(transaction, job.id, "accepted", "discarded", reason=reason)
        await choose_current(transaction, standing[-1])
        await reopen(transaction, standing[-1])
        await transaction.commit()
    return SentBack(to="worker" if redo else "pool")


async def _redo(
    transaction: Transaction, project: Project, segment: Segment, earlier: Job, submission_id: str
) -> Job | None:
    """None if the budget does not cover what they might add."""
    tracks = select(col(SubmittedTrack.track)).where(SubmittedTrack.submission_id == submission_id)
    counted = (t for t in await transaction.exec(tracks) if earlier.scope.includes_track(t, segment.frames))
    terms = earlier.terms.for_redo(Counter(track.label for track in counted))
    if terms.reserve and (await read_budget(transaction, project)).free < terms.reserve:
        return None
    return Job(
        **earlier.model_dump(include={"project_id", "segment_id", "holder_id"}),
        scope=earlier.scope,
        terms=terms,
        reserved_cents=terms.reserve,
        state="leased",
        leased_at=now(),
        based_on=submission_id,
    )


async def _to_redo(transaction: Transaction, jobs: Sequence[Job], standing: Sequence[Job]) -> Job | None:
    """The last worker's job, if they can still be reached and nobody else is at work on the segment."""
    done = [job for job in standing if job.kind == "pool"]
    if not done or any(job.kind == "pool" and job.state in ("leased", "checking") for job in jobs):
        return None
    worker = await transaction.get(Account, done[-1].holder_id)
    is_reachable = worker and worker.invitation_id and not await is_shut_out(transaction, worker.id)
    return done[-1] if is_reachable else None
