"""What each person did on each day, added up from jobs and gradings."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from datetime import date, datetime, timezone
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlmodel import col
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import RESULT_KINDS, JobKind
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.quality import Grading
from keytrack.infra.db.tables.work import Submission
from keytrack.workflow.sending_back import note_in


@dataclass
class Tally:
    segments: int = 0
    boxes: int = 0
    seconds: float = 0
    real_segments: int = 0  # Not gold, so that they could be sent back.
    sent_back: int = 0
    corrections: int = 0
    gold_attempts: int = 0
    gold_passed: int = 0
    gold_scores: float = 0  # Their sum.

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))


async def daily_tallies(
    session: AsyncSession, project_id: str, start: datetime | None, stop: datetime | None, zone: timezone
) -> dict[str, dict[date, Tally]]:
    """By account id and day. A job counts on the day on which it was submitted or given up."""
    tallies: dict[str, dict[date, Tally]] = defaultdict(lambda: defaultdict(Tally))

    def within(moment: Any) -> list[ColumnElement[bool]]:
        bounds = [moment >= start] if start else []
        return [*bounds, moment < stop] if stop else bounds

    counted = col(Job.project_id) == project_id, col(Job.kind) != JobKind.PRACTICE
    ended_at = func.coalesce(Submission.created_at, Job.active_at).label("ended_at")
    columns = Job.holder_id, Job.kind, Job.state, Job.seconds, Job.based_on, Job.reason, Submission.boxes
    jobs = (
        select(*map(col, columns), ended_at)
        .outerjoin_from(Job, Submission, col(Submission.id) == Job.submission_id)
        .where(*counted, *within(ended_at), col(Submission.import_id).is_(None))
        .where(
            col(Job.state).in_(("accepted", "discarded"))
            | ((col(Job.state) == "returned") & (col(Job.seconds) > 0))
        )
    )
    connection = await session.connection()
    for job in await connection.execute(jobs):
        tally, is_submitted = (
            tallies[job.holder_id][job.ended_at.astimezone(zone).date()],
            job.state != "returned",
        )
        if job.kind == JobKind.OWN and job.based_on:
            tally.corrections += is_submitted
            continue
        tally.seconds += job.seconds
        if is_submitted and not job.based_on:
            tally.segments += 1
            tally.boxes += job.boxes
            tally.real_segments += job.kind in RESULT_KINDS
            tally.sent_back += note_in(job.reason) is not None

    gradings = select(*map(col, (Job.holder_id, Grading.created_at, Grading.passed, Grading.score)))
    gradings = gradings.join_from(Grading, Job).where(*counted, *within(Grading.created_at))
    for grading in await connection.execute(gradings):
        tally = tallies[grading.holder_id][grading.created_at.astimezone(zone).date()]
        tally.gold_attempts += 1
        tally.gold_passed += grading.passed
        tally.gold_scores += grading.score
    return tallies
