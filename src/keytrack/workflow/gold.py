"""Which segments can be gold."""

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import JobKind
from keytrack.domain.tracks import Track
from keytrack.errors import Conflict
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack.workflow.proposals.waking import wake_detectors


async def truth_tracks(session: AsyncSession, submission_id: str) -> list[Track]:
    """A submission's tracks, in the editor's order."""
    tracks = select(col(SubmittedTrack.track)).where(SubmittedTrack.submission_id == submission_id)
    return list(await session.exec(tracks.order_by(col(SubmittedTrack.position))))


async def mark_gold(transaction: Transaction, segment: Segment, practice: bool) -> None:
    """Makes the segment gold.

    Raises `Conflict` unless it has a member's whole submission with an object in it.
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
    scope = scope_of(project, video)
    if not any(
        scope.includes_track(track, segment.frames)
        for track in await truth_tracks(transaction, str(job.submission_id))
    ):
        raise Conflict("This segment has no objects, so anyone would pass it by doing nothing.")
    await transaction.merge(Gold(segment_id=segment.id, project_id=project.id, practice=practice))
    await wake_detectors(transaction, project.id)
