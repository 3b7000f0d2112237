"""Which tracks still wait for their path, and storing one that arrives."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import and_, or_
from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.path_codec import path_to_bytes
from keytrack.domain.paths import Advice, BoxPath
from keytrack.domain.tracks import Track
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.paths import EarlierPath, PathRow
from keytrack.infra.db.tables.work import UNEDITED, TrackRow

PATH_MATCHES_TRACK = and_(
    col(PathRow.job_id) == TrackRow.job_id,
    col(PathRow.track_id) == TrackRow.id,
    col(PathRow.revision) == TrackRow.revision,
)


async def pending_tracks(session: AsyncSession, job_id: str) -> Sequence[TrackRow]:
    """The job's tracks that lack a complete path, the latest edit first."""
    query = (
        select(TrackRow)
        .outerjoin(PathRow, and_(PATH_MATCHES_TRACK, col(PathRow.complete)))
        .where(TrackRow.job_id == job_id, TrackRow.revision != UNEDITED, col(PathRow.track_id).is_(None))
        .order_by(col(TrackRow.revision).desc(), col(TrackRow.position))
    )
    return (await session.exec(query)).all()


def path_version(track_id: str, revision: int, complete: bool, blob: bytes) -> str:
    return hashlib.sha256(f"{track_id} {revision} {complete}".encode() + blob).hexdigest()[:12]


async def store_path(
    transaction: Transaction,
    track: TrackRow,
    path: BoxPath,
    advice: Sequence[Advice],
    *,
    complete: bool,
    tracker_version: str,
) -> None:
    """A stale path never replaces a newer one, and nothing replaces a complete one of the same revision."""
    blob = path_to_bytes(path)
    content = {
        "revision": track.revision,
        "complete": complete,
        "version": path_version(track.id, track.revision, complete, blob),
        "tracker_version": tracker_version,
        "anchors": track.track.anchor_frames,
        "path": blob,
        "suggestions": tuple(advice),
    }
    replaceable = or_(
        col(PathRow.revision) < track.revision,
        and_(col(PathRow.revision) == track.revision, ~col(PathRow.complete)),
    )
    insert = transaction.upsert(PathRow).values(job_id=track.job_id, track_id=track.id, **content)
    await transaction.exec(
        insert.on_conflict_do_update(index_elements=["job_id", "track_id"], set_=content, where=replaceable)
    )
    if complete:
        seen = {"geometry": geometry_digest(track.track), "path": blob, "suggestions": tuple(advice)}
        await transaction.exec(
            transaction.upsert(EarlierPath).values(job_id=track.job_id, **seen).on_conflict_do_nothing()
        )
    transaction.notify(track.job_id)


def geometry_digest(track: Track) -> str:
    """A digest of what decides a track's boxes: its key frames and its outside timeline."""
    return hashlib.sha256(track.model_dump_json(include={"keys", "outside"}).encode()).hexdigest()[:32]


async def forget_earlier_paths(transaction: Transaction, job_id: str) -> None:
    await transaction.exec(delete(EarlierPath).where(col(EarlierPath.job_id) == job_id))
