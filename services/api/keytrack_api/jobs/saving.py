"""Saving edits: all of a request or none of it."""

import hashlib
from collections import Counter

from sqlalchemy import func
from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.context import Context
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.projects import Project
from keytrack.db.tables.work import IS_OWN_WORK, TrackRow
from keytrack.errors import BadInput
from keytrack.events.catalogue import TrackEdited
from keytrack.labels import misfit
from keytrack.tracks import LARGEST_JOB, MOST_TRACKS
from keytrack_api.access.callers import Person
from keytrack_api.common import find
from keytrack_api.jobs.held import clock_in, held_job, require_editable
from keytrack_api.jobs.schemas import Save, Saved


async def save_tracks(context: Context, account: Person, job_id: str, save: Save) -> Saved:
    digest = hashlib.sha256(save.model_dump_json().encode()).hexdigest()
    async with context.db.write() as transaction:
        job = await held_job(transaction, account, job_id, lock=True)
        if digest == job.last_save:
            return await tally(transaction, job)
        require_editable(job, save.revision)
        segment = await find(transaction, Segment, job.segment_id)
        _check(save, segment, await find(transaction, Project, job.project_id))
        job.revision += 1
        job.last_save = digest
        clock_in(job)

        in_job = col(TrackRow.job_id) == job.id
        if save.delete:
            await transaction.exec(delete(TrackRow).where(in_job, col(TrackRow.id).in_(save.delete)))
        named = select(TrackRow).where(in_job, col(TrackRow.id).in_([track.id for track in save.put]))
        rows = {row.id: row for row in await transaction.exec(named)}
        moved = False
        for place, track in enumerate(save.put):
            row = rows.get(track.id) or TrackRow(
                job_id=job.id, id=track.id, position=job.revision * MOST_TRACKS + place
            )
            if track.id not in rows or row.track.geometry != track.geometry:
                row.revision, moved = job.revision, True
            row.fill(track, job.scope, segment.frames)
            transaction.add(row)
        if moved:
            transaction.emit(TrackEdited(job_id=job.id, revision=job.revision))
        saved = await tally(transaction, job)
        transaction.hint(job.id)
        await transaction.commit()
    return saved


def _check(save: Save, segment: Segment, project: Project) -> None:
    for track_id, count in Counter([*(track.id for track in save.put), *set(save.delete)]).items():
        if count > 1:
            raise BadInput(f"Track {track_id} is named twice.")
    labels = {label.id: label for label in project.labels}
    for track in save.put:
        if track.last_frame_named >= segment.frames:
            raise BadInput(
                f"Track {track.id} names frame {track.last_frame_named}, "
                f"but this segment's frames are 0 to {segment.frames - 1}."
            )
        if fault := misfit(track, labels):
            raise BadInput(f"Track {track.id}: {fault}.")


async def tally(session: AsyncSession, job: Job) -> Saved:
    """What the job's tracks amount to. Raises if that is too much, which undoes a save."""
    query = select(TrackRow.id, TrackRow.label, TrackRow.counts, IS_OWN_WORK, func.length(TrackRow.track))  # type: ignore[call-overload]
    found = (
        await session.exec(query.where(TrackRow.job_id == job.id).order_by(col(TrackRow.position)))
    ).all()
    rows = [row[:-1] for row in found]
    if (size := sum(row[-1] for row in found)) > LARGEST_JOB:
        raise BadInput(
            f"A job's tracks can take {LARGEST_JOB:,} bytes, and this save would make it {size:,}. "
            "Use fewer key frames."
        )
    if len(rows) > MOST_TRACKS:
        raise BadInput(f"A job can hold {MOST_TRACKS} tracks, and this save would make it {len(rows)}.")
    objects = Counter(label for _, label, counts, is_own in rows if counts and is_own)
    return Saved(
        revision=job.revision,
        pay=job.terms.pay(objects) if job.terms.rates.pays else None,
        uncounted=[track_id for track_id, _, counts, _ in rows if not counts],
    )
