"""Saving edits: all of a request or none of it."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import bindparam, func
from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.context import Context
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.projects import Project
from keytrack.db.tables.work import IS_OWN_WORK, TrackRow
from keytrack.errors import BadInput
from keytrack.events.catalogue import TrackEdited
from keytrack.labels import Label, misfit
from keytrack.tracks import LARGEST_JOB, MOST_TRACKS
from keytrack_api.access.callers import Person
from keytrack_api.jobs.held import clock_in, held_job, require_editable
from keytrack_api.jobs.schemas import Save, Saved

# Saves are most of the gateway's work, and building a query costs more than running it.
_LOCKED_JOB = (
    select(Job, Segment.frames, Project.labels)
    .join(Segment, col(Segment.id) == Job.segment_id)
    .join(Project, col(Project.id) == Job.project_id)
    .where(Job.id == bindparam("job"))
    .with_for_update(of=Job, key_share=True)
)
_IN_JOB = col(TrackRow.job_id) == bindparam("job")
_NAMED = select(TrackRow).where(_IN_JOB, col(TrackRow.id).in_(bindparam("ids", expanding=True)))
_SUMMARY = (
    select(TrackRow.id, TrackRow.label, TrackRow.counts, IS_OWN_WORK, func.length(TrackRow.track))  # type: ignore[call-overload]
    .where(_IN_JOB)
    .order_by(col(TrackRow.position))
)


async def save_tracks(context: Context, account: Person, job_id: str, save: Save) -> Saved:
    digest = hashlib.sha256(save.model_dump_json().encode()).hexdigest()
    async with context.db.write() as transaction:
        locked = (await transaction.exec(_LOCKED_JOB, params={"job": job_id})).all()
        job = await held_job(transaction, account, job_id)  # The session has it already.
        if digest == job.last_save:
            return await tally(transaction, job)
        require_editable(job, save.revision)
        [(_, frames, labels)] = locked
        _check(save, frames, labels)
        named = await transaction.exec(
            _NAMED, params={"job": job.id, "ids": [track.id for track in save.put]}
        )
        rows, moved = {row.id: row for row in named}, False
        if save.delete:
            gone = col(TrackRow.job_id) == job.id, col(TrackRow.id).in_(save.delete)
            await transaction.exec(delete(TrackRow).where(*gone))
            transaction.hint(job.id)  # Someone may be waiting for the path of one of them.
        job.revision += 1
        job.last_save = digest
        clock_in(job)

        for place, track in enumerate(save.put):
            row = rows.get(track.id) or TrackRow(
                job_id=job.id, id=track.id, position=job.revision * MOST_TRACKS + place
            )
            if track.id not in rows or row.track.geometry != track.geometry:
                row.revision, moved = job.revision, True
            row.fill(track, job.scope, frames)
            transaction.add(row)
        if moved:
            transaction.emit(TrackEdited(job_id=job.id, revision=job.revision))
        saved = await tally(transaction, job)
        await transaction.commit()
    return saved


def _check(save: Save, frames: int, known: Sequence[Label]) -> None:
    for track_id, count in Counter([*(track.id for track in save.put), *set(save.delete)]).items():
        if count > 1:
            raise BadInput(f"Track {track_id} is named twice.")
    labels = {label.id: label for label in known}
    for track in save.put:
        if track.last_frame_named >= frames:
            raise BadInput(
                f"Track {track.id} names frame {track.last_frame_named}, "
                f"but this segment's frames are 0 to {frames - 1}."
            )
        if fault := misfit(track, labels):
            raise BadInput(f"Track {track.id}: {fault}.")


async def tally(session: AsyncSession, job: Job) -> Saved:
    """What the job's tracks amount to. Raises if that is too much, which undoes a save."""
    found = (await session.exec(_SUMMARY, params={"job": job.id})).all()
    rows = [row[:-1] for row in found]
    if (size := sum(row[-1] for row in found)) > LARGEST_JOB:
        raise BadInput(
            f"A job's tracks can take {LARGEST_JOB:,} bytes, and this save would make it {size:,}. "
            "Use fewer key frames."
        )
    if len(rows) > MOST_TRACKS:
        raise BadInput(f"A job can hold {MOST_TRACKS} tracks, and this save would make it {len(rows)}.")
    objects = [(label, is_own) for _, label, counts, is_own in rows if counts]
    return Saved(
        revision=job.revision,
        pay=job.terms.pay_for(objects) if job.terms.rates.pays else None,
        uncounted=[track_id for track_id, _, counts, _ in rows if not counts],
    )
