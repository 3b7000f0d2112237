"""Every submission that has counted for a segment. A correction is a new one, so the worker's own stays."""

import asyncio
from datetime import datetime

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, select

from keytrack.domain.jobs import RESULT_KINDS
from keytrack.domain.tracks import Id
from keytrack.errors import NotFound
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.access import Account, Role
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.work import Submission
from keytrack.workflow.editing.taking_back import take_back_correction
from keytrack.workflow.sending_back import note_in
from keytrack_api.access.callers import TEAM_ONLY, ForReviewer, Member
from keytrack_api.common import Ctx, View, example
from keytrack_api.review.shown import SHOWN_EXAMPLE, ShownTrack, shown

router = APIRouter(tags=["review"], dependencies=TEAM_ONLY)

_COUNTED = (
    col(Job.submission_id) == Submission.id,
    col(Job.kind).in_(RESULT_KINDS),
    col(Job.state).in_(("accepted", "discarded")),
)


class Version(View):
    model_config = example(
        id="b6f41d08c93a7e25",
        by="Worker 1",
        role="worker",
        current=True,
        note=None,
        created_at="2027-01-01T09:00:00Z",
    )

    id: str
    by: str | None = Field(description="A reviewer is not told a worker's name.")
    role: Role
    current: bool
    note: str | None = Field(description="With which it was sent back.")
    created_at: datetime


class VersionTracks(View):
    model_config = example(tracks=[SHOWN_EXAMPLE])

    tracks: list[ShownTrack] = Field(description="Not blended, and numbered from 1 as in the editor.")


@router.get("/segments/{segment_id}/versions")
async def list_versions(context: Ctx, for_reviewer: ForReviewer, segment_id: Id) -> list[Version]:
    """Oldest first."""
    query = select(Submission, Job, Account).where(Job.segment_id == segment_id, Job.holder_id == Account.id)
    async with context.db.read() as session:
        await get_or_404(session, Segment, segment_id)
        current = await session.get(CurrentSubmission, segment_id)
        return [
            Version(
                id=submission.id,
                by=None if for_reviewer and author.role == "worker" else author.name,
                role=author.role,
                current=bool(current and current.submission_id == submission.id),
                note=note_in(job.reason),
                created_at=submission.created_at,
            )
            for submission, job, author in await session.exec(
                query.where(*_COUNTED).order_by(col(Submission.created_at))
            )
        ]


@router.get("/versions/{version_id}")
async def show_version(context: Ctx, version_id: Id) -> VersionTracks:
    """The tracks just as they were submitted."""
    query = select(Segment.frames).where(Submission.id == version_id, Segment.id == Job.segment_id, *_COUNTED)
    async with context.db.read() as session:
        frames = (await session.exec(query)).first()
        if frames is None:
            raise NotFound(f"There is no version with the id {version_id}.")
        frozen = (await frozen_tracks(session, [version_id]))[version_id]
    tracks = (ShownTrack(**shown(track.in_video(0, n), range(frames))) for n, track in enumerate(frozen, 1))
    return VersionTracks(tracks=await asyncio.to_thread(lambda: list(tracks)))


@router.post("/versions/{version_id}/take-back", status_code=204)
async def take_back_version(context: Ctx, member: Member, version_id: Id) -> None:
    """Undo a correction of yours that is current. The version before it counts again, with its ids."""
    await take_back_correction(context, member, version_id)
