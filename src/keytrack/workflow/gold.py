"""Which segments can be gold, and which of them is the test."""

from collections.abc import AsyncIterator, Iterable

from sqlalchemy import exists, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.jobs import JobKind
from keytrack.domain.tracks import Track
from keytrack.errors import Conflict
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video, schedule_of, scope_of
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack.workflow.model_runners import wake_detectors
from keytrack.workflow.truth import Truth, read_truth

NO_OBJECTS = "This segment has no objects that count, so anyone would pass it by doing nothing."
ANSWER_SHOWN = "Workers have seen this segment's answer as practice, so it can test nobody."


async def rules_for(session: AsyncSession, job: Job) -> GradeRules:
    """The project's rules, with no less grace than the job's editor can show."""
    project = await session.get_one(Project, job.project_id)
    segment = await session.get_one(Segment, job.segment_id)
    schedule = schedule_of(project, await session.get_one(Video, segment.video_id))
    if schedule.mode != "check" and not job.proposal_id:
        return project.crowd.grading
    ingest = await session.get_one(Ingest, segment.video_id)
    return project.crowd.grading.for_sheets(ingest.rate, segment.frames)


async def why_unfit(session: AsyncSession, project: Project, truth: Truth, practice: bool) -> str | None:
    """Why the segment cannot be gold. Its truth, scope and use can change after it is marked."""
    scope = scope_of(project, await session.get_one(Video, truth.segment.video_id))
    if grade(truth.tracks, [], project.crowd.grading, scope).passed:
        return NO_OBJECTS
    shown = exists().where(col(Job.segment_id) == truth.segment.id, col(Job.kind) == JobKind.PRACTICE)
    return ANSWER_SHOWN if not practice and (await session.exec(select(shown))).one() else None


async def fit_gold(
    session: AsyncSession, project: Project, segment_ids: Iterable[str]
) -> AsyncIterator[Truth]:
    """Those of these gold segments that can test someone, each read when it is asked for."""
    for segment_id in segment_ids:
        truth = await read_truth(session, segment_id)
        if not await why_unfit(session, project, truth, practice=False):
            yield truth


async def gold_ids(session: AsyncSession, project: Project) -> list[str]:
    """The gold segments apart from practice. First comes the one that was the test most often."""
    tests = select(func.count()).where(Job.segment_id == Segment.id, Job.kind == JobKind.TEST)
    golds = (
        select(Segment.id).join(Gold).join(Video).where(Gold.project_id == project.id, ~col(Gold.practice))
    )
    order = tests.scalar_subquery().desc(), col(Video.created_at), col(Segment.number)
    return list(await session.exec(golds.order_by(*order)))


async def find_test(session: AsyncSession, project: Project) -> str | None:
    """The one segment that every newcomer gets, so that no number of new accounts reveals the others."""
    truth = await anext(fit_gold(session, project, await gold_ids(session, project)), None)
    return truth.segment.id if truth else None


async def truth_tracks(session: AsyncSession, submission_id: str) -> list[Track]:
    """A submission's tracks, in the editor's order."""
    tracks = select(col(SubmittedTrack.track)).where(SubmittedTrack.submission_id == submission_id)
    return list(await session.exec(tracks.order_by(col(SubmittedTrack.position))))


async def mark_gold(transaction: Transaction, segment: Segment, practice: bool) -> None:
    """Makes the segment gold.

    Raises `Conflict` unless it has a member's whole submission, and is fit to be gold.
    """
    video = await get_or_404(transaction, Video, segment.video_id)
    project = await get_or_404(transaction, Project, video.project_id, lock=True)
    current = select(Job).join(CurrentSubmission, col(CurrentSubmission.submission_id) == Job.submission_id)
    job = (await transaction.exec(current.where(CurrentSubmission.segment_id == segment.id))).first()
    if job is None or job.kind != JobKind.OWN:
        raise Conflict(
            "A gold segment needs an operator's own work as its truth. Open it, check it and submit it."
        )
    if (await transaction.get_one(Submission, job.submission_id)).known_frames:
        raise Conflict(
            "An import covers only some of this segment's frames. Open it, finish it and submit it."
        )
    if reason := await why_unfit(transaction, project, await read_truth(transaction, segment.id), practice):
        raise Conflict(reason)
    await transaction.merge(Gold(segment_id=segment.id, project_id=project.id, practice=practice))
    await wake_detectors(transaction, project.id)
