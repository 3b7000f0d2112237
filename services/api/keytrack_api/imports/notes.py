"""What became of an import's segments."""

from sqlalchemy import func
from sqlalchemy.orm import aliased
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.infra.db.tables.imports import Import, ImportedSegment
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.db.tables.work import IS_PARTIAL, Submission
from keytrack.workflow.proposals.beginning import gold_without_proposal

MAX_NAMED = 5
FRAMES_ADVICE = "say what the file covers with --frames (first_frame and last_frame)"


async def import_notes(session: AsyncSession, request: Import) -> list[str]:
    notes = []
    if request.skipped:
        notes.append(
            f"{request.skipped} segments hold work and were left alone; replace imports into them too"
        )
    if request.kept:
        notes.append(
            f"{request.kept} segments keep their work, since it covers frames that the file does not. "
            f"If those frames are empty, {FRAMES_ADVICE}"
        )
    if request.empty:
        notes.append(f"{request.empty} segments have no objects, so they are finished but not gold")
    if parts := await _partial_segments(session, request):
        listed = "; ".join(parts[:MAX_NAMED]) + f"; and {len(parts) - MAX_NAMED} more" * (
            len(parts) > MAX_NAMED
        )
        notes.append(
            f"the file speaks only for frames {listed}. The other frames are unknown, and such a segment is "
            f"{'neither finished nor gold' if request.options.use == 'gold' else 'not finished'}. "
            f"Finish it in the editor. Or, if they are empty, import again with --replace and {FRAMES_ADVICE}"
        )
    if request.done and not request.options.is_work:
        project_id = (await session.get_one(Video, request.video_id)).project_id
        if missing := await gold_without_proposal(session, project_id):
            notes.append(
                f"workers do not get it yet: {missing} gold segments have no proposal, "
                "and would stand out. Import the same model's file for those too"
            )
    return notes


async def _partial_segments(session: AsyncSession, request: Import) -> list[str]:
    """Describes each segment whose current submission is from this import and covers only some frames."""
    query = (
        select(Submission.known_first, Submission.known_last, Segment.first_frame, Segment.frames)
        .select_from(Segment)
        .join(CurrentSubmission)
        .join(Submission)
        .where(Segment.video_id == request.video_id, Submission.import_id == request.id, IS_PARTIAL)
        .order_by(col(Segment.number))
    )
    return [
        f"{first} to {last} of the segment {start} to {start + frames - 1}"
        for first, last, start, frames in await session.exec(query)
    ]


async def count_corrected(session: AsyncSession, request: Import) -> int:
    """How many of the import's segments a person has corrected since."""
    current = aliased(Submission)
    query = (
        select(func.count())
        .select_from(ImportedSegment)
        .join(Submission)
        .join(CurrentSubmission, col(CurrentSubmission.segment_id) == ImportedSegment.segment_id)
        .join(current, col(current.id) == CurrentSubmission.submission_id)
        .where(ImportedSegment.import_id == request.id)
        .where(col(current.import_id).is_(None), current.created_at > Submission.created_at)
    )
    return (await session.exec(query)).one()
