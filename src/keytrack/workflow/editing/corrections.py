"""A member's job begins with what is exported on its frames, and takes in newer work as it arrives."""

from asyncio import to_thread
from typing import NamedTuple

from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.editable import TrackAndPath
from keytrack.domain.merging import Keep, Merged, Tracks, merge, same_tracks
from keytrack.domain.path_codec import path_from_bytes, path_to_bytes
from keytrack.domain.stitching.composing import Composed, Surroundings, compose
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.paths import forget_earlier_paths, store_path
from keytrack.infra.db.proposals import proposed_tracks
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.paths import PathRow
from keytrack.infra.db.tables.work import UNEDITED, Submission, SubmittedTrack, TrackRow
from keytrack.workflow.editing.held_jobs import track_rows
from keytrack.workflow.editing.paths import current_paths, pending
from keytrack.workflow.editing.surroundings import effective_submission, submitted_tracks, surroundings

COMBINED = "combined"  # In place of a tracker's version, for a path that is made of several.


class Exported(NamedTuple):
    """What a finished segment's frames export now."""

    around: Surroundings
    composed: Composed


async def read_exported(session: AsyncSession, segment: Segment) -> Exported | None:
    if (own := await effective_submission(session, segment.id)) is None:
        return None
    around = await surroundings(session, segment, own)
    return Exported(around, await to_thread(compose, around))


async def is_based_on(session: AsyncSession, job: Job, exported: Exported) -> bool:
    return bool(job.based_on) and same_tracks(
        await submitted_tracks(session, job.based_on), exported.composed.tracks
    )


async def store_base(transaction: Transaction, job: Job, exported: Exported) -> None:
    """Sets the job's base to what is exported.

    If overlaps change the segment's submission, a copy is stored.
    """
    job.based_on = exported.around.own.side.submission
    if await is_based_on(transaction, job, exported):
        return
    versions = await _versions(transaction, job.based_on)
    base = Submission(job_id=job.id, revision=0)
    job.based_on = base.id
    transaction.add(base)
    await transaction.flush()
    transaction.add_all(
        SubmittedTrack(
            submission_id=base.id,
            id=id,
            position=position,
            track=track,
            path=path_to_bytes(path),
            tracker_version=versions.get(id, COMBINED),
        )
        for position, (id, (track, path)) in enumerate(exported.composed.tracks.items())
    )


async def plan_merge(
    session: AsyncSession, job: Job, exported: Exported, keep: Keep = "theirs"
) -> Merged | None:
    """Merges the job's tracks with newer work, and stores nothing.

    None if nothing newer has arrived, or while the tracker has yet to finish a path.
    """
    if await is_based_on(session, job, exported):
        return None
    paths = await current_paths(session, job)
    if pending(paths):
        return None
    mine = {
        row.id: TrackAndPath(row.track, path_from_bytes(path.path))
        for row in await track_rows(session, job)
        if (path := paths[row.id])
    }
    return await to_thread(merge, await _base(session, job), mine, exported.composed.tracks, keep)


async def _base(session: AsyncSession, job: Job) -> Tracks:
    """The tracks that the job began with, or had after its last merge."""
    if job.proposal_id and not job.based_on:
        return await proposed_tracks(session, job.proposal_id)
    return await submitted_tracks(session, job.based_on)


async def apply_merge(
    transaction: Transaction, job: Job, frames: int, exported: Exported, merged: Merged
) -> None:
    """Replaces the job's tracks with the merged ones.

    Its revision goes up, so an open editor loads it again.
    """
    await store_base(transaction, job, exported)
    await forget_earlier_paths(transaction, job.id)
    for table in (TrackRow, PathRow):
        await transaction.exec(delete(table).where(col(table.job_id) == job.id))
    job.revision, job.last_save = job.revision + 1, ""
    for position, (id, each) in enumerate(merged.tracks.items()):
        theirs = exported.composed.tracks.get(id)
        is_theirs = theirs and theirs.same_boxes(each) and theirs.track.geometry == each.track.geometry
        row = TrackRow(
            job_id=job.id, id=id, position=position, revision=UNEDITED if is_theirs else job.revision
        )
        row.fill(each.track, job.scope, frames)
        transaction.add(row)
        if not is_theirs:
            await store_path(transaction, row, each.path, (), complete=True, tracker_version=COMBINED)
    transaction.notify(job.id)


async def _versions(session: AsyncSession, submission_id: str) -> dict[str, str]:
    query = select(SubmittedTrack.id, SubmittedTrack.tracker_version)
    return dict((await session.exec(query.where(SubmittedTrack.submission_id == submission_id))).all())
