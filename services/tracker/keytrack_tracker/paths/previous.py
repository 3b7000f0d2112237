"""The paths that a person has seen in a job, from which an edited track keeps its unchanged stretches."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Mapped
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.paths import Advice, BoxPath
from keytrack.infra.db.paths import geometry_digest
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.paths import EarlierPath, PathRow
from keytrack.infra.db.tables.work import SubmittedTrack, TrackRow


class PreviousPath(NamedTuple):
    path: BoxPath
    advice: Sequence[Advice]
    is_own: bool  # It was this track's, and not one that it may have been split from or joined with.
    anchors: Sequence[int] = ()  # The frames of the anchors that it was made with.


async def previous_paths(
    session: AsyncSession, job: Job, edited: Sequence[TrackRow]
) -> list[list[PreviousPath]]:
    """For each edited track: the path that it had with these key frames, or else its own and then others'."""
    digests = [geometry_digest(row.track) for row in edited]
    undone = select(EarlierPath).where(EarlierPath.job_id == job.id, col(EarlierPath.geometry).in_(digests))
    exact = {
        row.geometry: PreviousPath(path_from_bytes(row.path), row.suggestions, True)
        for row in await session.exec(undone)
    }

    def edited_or_deleted(track_id: Mapped[str]) -> ColumnElement[bool]:
        in_job = select(TrackRow.id).where(TrackRow.job_id == job.id)
        return track_id.in_([row.id for row in edited]) | track_id.not_in(in_job)

    latest = select(PathRow.track_id, PathRow.path, col(PathRow.suggestions), col(PathRow.anchors)).where(
        PathRow.job_id == job.id, edited_or_deleted(col(PathRow.track_id))
    )
    stored = list(await session.exec(latest.order_by(col(PathRow.revision).desc())))
    if job.based_on:
        base = select(SubmittedTrack).where(
            SubmittedTrack.submission_id == job.based_on, edited_or_deleted(col(SubmittedTrack.id))
        )
        stored += [(row.id, row.path, (), row.track.anchor_frames) for row in await session.exec(base)]
    paths = [(id, path_from_bytes(path), advice, anchors) for id, path, advice, anchors in stored]

    found = []
    for row, digest in zip(edited, digests, strict=True):
        seen = (PreviousPath(path, advice, id == row.id, anchors) for id, path, advice, anchors in paths)
        found.append([exact[digest]] if digest in exact else sorted(seen, key=lambda each: not each.is_own))
    return found
