"""The paths that match a job's tracks as they are now."""

from collections.abc import Collection
from typing import TypeVarTuple

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from keytrack.domain.editable import TrackAndPath
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.paths import straight_path
from keytrack.errors import Conflict
from keytrack.infra.db.paths import PATH_MATCHES_TRACK, path_version
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.paths import PathRow
from keytrack.infra.db.tables.work import UNEDITED, SubmittedTrack, TrackRow
from keytrack.workflow.editing.held_jobs import track_rows

JobPaths = dict[str, PathRow | None]
_Columns = TypeVarTuple("_Columns")


async def current_paths(session: AsyncSession, job: Job, only: Collection[str] | None = None) -> JobPaths:
    """The path of each track, or None, by track id in order. An unmoved track keeps its submitted path."""
    query = _joined(select(TrackRow.id, PathRow, SubmittedTrack.path, SubmittedTrack.tracker_version), job)
    if only is not None:
        query = query.where(col(TrackRow.id).in_(only))
    paths: JobPaths = {}
    for track_id, tracked, frozen, tracker_version in await session.exec(query):
        paths[track_id] = tracked
        if frozen is not None:
            paths[track_id] = PathRow(
                job_id=job.id,
                track_id=track_id,
                revision=UNEDITED,
                complete=True,
                version=_frozen_version(job, track_id),
                tracker_version=tracker_version,
                path=frozen,
                suggestions=(),
            )
    return paths


async def tracks_and_paths(session: AsyncSession, job: Job, frames: int) -> list[TrackAndPath]:
    """The job's tracks. One that the tracker has not finished gets a straight path over `frames` frames."""
    paths, tracks = await current_paths(session, job), []
    for row in await track_rows(session, job):
        tracked = paths[row.id]
        path = (
            path_from_bytes(tracked.path)
            if tracked and tracked.complete
            else straight_path(row.track, frames)
        )
        tracks.append(TrackAndPath(row.track, path))
    return tracks


async def path_versions(session: AsyncSession, job: Job) -> tuple[dict[str, str], list[str]]:
    """The path version of each track that has a path, and the ids of the tracks without a complete one."""
    query = _joined(select(TrackRow.id, PathRow.version, PathRow.complete, SubmittedTrack.id), job)
    current, waiting = {}, []
    for track_id, version, complete, frozen in await session.exec(query):
        if frozen or version:
            current[track_id] = _frozen_version(job, track_id) if frozen else version
        if not (frozen or complete):
            waiting.append(track_id)
    return current, waiting


def pending(paths: JobPaths) -> list[str]:
    return [track_id for track_id, row in paths.items() if not (row and row.complete)]


def require_paths(paths: JobPaths) -> dict[str, PathRow]:
    if waiting := pending(paths):
        raise Conflict(
            f"The tracker has yet to finish {len(waiting)} of the paths. Wait for them, then try again."
        )
    return {track_id: row for track_id, row in paths.items() if row}


def _joined(query: Select[*_Columns], job: Job) -> Select[*_Columns]:
    is_frozen = (
        (col(TrackRow.revision) == UNEDITED)
        & (col(SubmittedTrack.submission_id) == job.based_on)
        & (col(SubmittedTrack.id) == TrackRow.id)
    )
    joined = (
        query.select_from(TrackRow)
        .outerjoin(PathRow, PATH_MATCHES_TRACK)
        .outerjoin(SubmittedTrack, is_frozen)
    )
    return joined.where(TrackRow.job_id == job.id).order_by(col(TrackRow.position))


def _frozen_version(job: Job, track_id: str) -> str:
    """The version of an unmoved track's path.

    A submission never changes, so its id identifies the content.
    """
    return path_version(track_id, UNEDITED, True, str(job.based_on).encode())
