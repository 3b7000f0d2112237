"""Saving edits: all of a request or none of it. Saves that arrive together share a transaction."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from contextvars import copy_context

from sqlalchemy import BindParameter, bindparam
from sqlmodel import col, delete, select

from keytrack.domain.events import TrackEdited
from keytrack.domain.extreme_boxes import MIN_SIDE, TOO_THIN
from keytrack.domain.labels import Label, label_error
from keytrack.domain.tracks import MAX_TRACKS, KeyFrame, Track
from keytrack.errors import BadInput, Conflict
from keytrack.infra.db.database import Database, Transaction
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.work import TrackRow
from keytrack_api.access.people import Person
from keytrack_api.batches import Batches
from keytrack_api.jobs.held import held_job, record_activity, require_editable
from keytrack_api.jobs.schemas import Save, Saved
from keytrack_api.jobs.tally import tally

# Saves are most of the gateway's work, and building a query costs more than running it.
_JOB_IDS: BindParameter[list[str]] = bindparam("jobs", expanding=True)
_JOBS = (
    select(Job, Segment.frames, Project.labels)
    .join(Segment, col(Segment.id) == Job.segment_id)
    .join(Project, col(Project.id) == Job.project_id)
    .where(col(Job.id).in_(_JOB_IDS))
)
# The shared lock on the project holds off only a change of its labels, and its deletion. It comes first, as
# it does there. SQLAlchemy has no way to say two kinds of lock.
_LOCKS = "FOR KEY SHARE OF projects {0} FOR NO KEY UPDATE OF jobs {0}"
_LOCK_JOBS = _JOBS.suffix_with(_LOCKS.format(""), dialect="postgresql")
_LOCK_FREE_JOBS = _JOBS.suffix_with(_LOCKS.format("SKIP LOCKED"), dialect="postgresql")
_NAMED = select(TrackRow).where(
    col(TrackRow.job_id).in_(_JOB_IDS), col(TrackRow.id).in_(bindparam("tracks", expanding=True))
)


class Edit:
    def __init__(self, account: Person, job_id: str, save: Save) -> None:
        self.account, self.job_id, self.save = account, job_id, save
        self.digest = hashlib.sha256(save.model_dump_json().encode()).hexdigest()
        self.request = copy_context()  # It has the trace id.


def saver(db: Database) -> Batches[Edit, Saved]:
    async def alone(edit: Edit) -> Saved:
        return (await _save(db, [edit], patient=True))[0]

    return Batches(lambda edits: _save(db, edits, patient=False), alone)


async def _save(db: Database, edits: list[Edit], patient: bool) -> list[Saved]:
    names = {"jobs": [edit.job_id for edit in edits]}
    async with db.write() as transaction:
        locked = (await transaction.exec(_LOCK_JOBS if patient else _LOCK_FREE_JOBS, params=names)).all()
        if len(locked) < len(edits) and not patient:
            raise Conflict("A job is busy, missing, or saved twice.")
        jobs = [await held_job(transaction, edit.account, edit.job_id) for edit in edits]  # from the session
        limits = {job.id: (frames, labels) for job, frames, labels in locked}
        names["tracks"] = list({track.id for edit in edits for track in edit.save.put})
        rows = {(row.job_id, row.id): row for row in await transaction.exec(_NAMED, params=names)}
        for edit, job in zip(edits, jobs, strict=True):
            if edit.digest != job.last_save:
                frames, labels = limits[job.id]
                require_editable(job, edit.save.revision)
                _check(edit.save, frames, labels)
                await _apply(transaction, edit, job, frames, rows)
        saved = await tally(transaction, *jobs)
        await transaction.commit()
    return saved


async def _apply(
    transaction: Transaction, edit: Edit, job: Job, frames: int, rows: Mapping[tuple[str, str], TrackRow]
) -> None:
    if edit.save.delete:
        gone = col(TrackRow.job_id) == job.id, col(TrackRow.id).in_(edit.save.delete)
        await transaction.exec(delete(TrackRow).where(*gone))
        transaction.notify(job.id)  # Someone may be waiting for the path of one of them.
    job.revision += 1
    job.last_save = edit.digest
    record_activity(job)
    moved = False
    for place, track in enumerate(edit.save.put):
        old = rows.get((job.id, track.id))
        row = old or TrackRow(job_id=job.id, id=track.id, position=job.revision * MAX_TRACKS + place)
        if not old or old.track.geometry != track.geometry:
            _check_new_boxes(track, old.track.keys if old else ())
            row.revision, moved = job.revision, True
        row.fill(track, job.scope, frames)
        transaction.add(row)
    if moved:
        edit.request.run(transaction.emit, TrackEdited(job_id=job.id, revision=job.revision))


def _check(save: Save, frames: int, known: Sequence[Label]) -> None:
    for track_id, count in Counter([*(track.id for track in save.put), *set(save.delete)]).items():
        if count > 1:
            raise BadInput(f"Track {track_id} is named twice.")
    labels = {label.id: label for label in known}
    for track in save.put:
        if track.last_referenced_frame >= frames:
            raise BadInput(
                f"Track {track.id} names frame {track.last_referenced_frame}, "
                f"but this segment's frames are 0 to {frames - 1}."
            )
        if fault := label_error(track, labels):
            raise BadInput(f"Track {track.id}: {fault}.")


def _check_new_boxes(track: Track, stored: Sequence[KeyFrame]) -> None:
    """A thinner box that an import or an older keytrack stored must not keep its track from being saved."""
    for key in track.keys:
        left, top, right, bottom = key.box
        side = min(right - left, bottom - top)
        if side < TOO_THIN and key not in stored:
            raise BadInput(
                f"Track {track.id}: the box on frame {key.frame} has a side of {side:.2g} pixels, "
                f"and the least is {MIN_SIDE}."
            )
