"""The paths that match a job's tracks as they are now."""

from collections.abc import Collection

import numpy as np
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.db.paths import ANSWERS_TRACK, path_version
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.paths import PathRow
from keytrack.db.tables.work import FROZEN, SubmittedTrack, TrackRow
from keytrack.paths import path_from_bytes
from keytrack_api.jobs.schemas import PathBoxes, PathsView, PathView

JobPaths = dict[str, PathRow | None]


async def current_paths(session: AsyncSession, job: Job) -> JobPaths:
    """By track, in the tracks' order. A track that a correction has not moved keeps its submitted path."""
    query = (
        select(TrackRow.id, PathRow, SubmittedTrack.path, SubmittedTrack.tracker_version)
        .select_from(TrackRow)
        .outerjoin(PathRow, ANSWERS_TRACK)
        .outerjoin(
            SubmittedTrack,
            (col(TrackRow.revision) == FROZEN)
            & (col(SubmittedTrack.submission_id) == job.based_on)
            & (col(SubmittedTrack.id) == TrackRow.id),
        )
        .where(TrackRow.job_id == job.id)
        .order_by(col(TrackRow.position))
    )
    paths: JobPaths = {}
    for track_id, tracked, frozen, tracker_version in await session.exec(query):
        paths[track_id] = tracked
        if frozen is not None:
            paths[track_id] = PathRow(
                job_id=job.id,
                track_id=track_id,
                revision=FROZEN,
                complete=True,
                version=path_version(track_id, FROZEN, True, frozen),
                tracker_version=tracker_version,
                path=frozen,
                suggestions=(),
            )
    return paths


def paths_view(revision: int, paths: JobPaths, have: Collection[str]) -> PathsView:
    found = [row for row in paths.values() if row]
    return PathsView(
        revision=revision,
        paths=[_path_view(row) for row in found if row.version not in have],
        pending=pending(paths),
        current={row.track_id: row.version for row in found},
    )


def pending(paths: JobPaths) -> list[str]:
    return [track_id for track_id, row in paths.items() if not (row and row.complete)]


def _path_view(row: PathRow) -> PathView:
    return PathView(
        track=row.track_id,
        version=row.version,
        complete=row.complete,
        boxes=boxes_of(row.path),
        suggestions=row.suggestions,
    )


def boxes_of(blob: bytes) -> PathBoxes:
    path = path_from_bytes(blob).astype(np.float64).round(2)
    absent = np.isnan(path[:, 0]).tolist()
    return [None if gone else box for box, gone in zip(path.tolist(), absent, strict=True)]
