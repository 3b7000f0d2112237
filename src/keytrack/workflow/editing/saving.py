"""Saving edits: all of a request or none of it."""

import contextvars
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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
from keytrack.workflow.editing.held_jobs import held_job, record_activity, require_editable
from keytrack.workflow.editing.totals import JobTotals, job_totals
from keytrack.workflow.people import Person

# Saves are most of the gateway's work, and building a query costs more than running it.
_JOB_IDS: BindParameter[list[str]] = bindparam("jobs", expanding=True)
_JOBS = (
    select(Job, Segment.frames, Project.labels)
    .join(Segment, col(Segment.id) == Job.segment_id)
    .join(Project, col(Project.id) == Job.project_id)
    .where(col(Job.id).in_(_JOB_IDS))
)
# The shared lock on the project holds off only a change of its labels, and its deletion. Like them, a save
# locks the project before the job, so they cannot deadlock. SQLAlchemy cannot express two kinds of lock.
_LOCKS = "FOR KEY SHARE OF projects {0} FOR NO KEY UPDATE OF jobs {0}"
_LOCK_JOBS = _JOBS.suffix_with(_LOCKS.format(""), dialect="postgresql")
_LOCK_JOBS_OR_SKIP = _JOBS.suffix_with(_LOCKS.format("SKIP LOCKED"), dialect="postgresql")
_TRACKS = select(TrackRow).where(
    col(TrackRow.job_id).in_(_JOB_IDS), col(TrackRow.id).in_(bindparam("tracks", expanding=True))
)


@dataclass(frozen=True)
class Edit:
    """One request to put and delete tracks."""

    account: Person
    job_id: str
    revision: int  # The job's revision as the editor last saw it.
    put: Sequence[Track]
    delete: Sequence[str]
    digest: str  # Of the request's body, to recognise a repeat.
    request: contextvars.Context = field(default_factory=contextvars.copy_context)  # It has the trace id.


async def save_edits(db: Database, edits: list[Edit], *, wait_for_locks: bool) -> list[JobTotals]:
    """Applies the edits in one transaction, and returns each job's totals.

    Without `wait_for_locks`, a job that is locked raises `Conflict`.
    """
    names = {"jobs": [edit.job_id for edit in edits]}
    async with db.write() as transaction:
        locked = (
            await transaction.exec(_LOCK_JOBS if wait_for_locks else _LOCK_JOBS_OR_SKIP, params=names)
        ).all()
        if len(locked) < len(edits) and not wait_for_locks:
            raise Conflict("A job is busy, missing, or saved twice.")
        jobs = [await held_job(transaction, edit.account, edit.job_id) for edit in edits]  # from the session
        limits = {job.id: (frames, labels) for job, frames, labels in locked}
        names["tracks"] = list({track.id for edit in edits for track in edit.put})
        rows = {(row.job_id, row.id): row for row in await transaction.exec(_TRACKS, params=names)}
        for edit, job in zip(edits, jobs, strict=True):
            if edit.digest != job.last_save:
                frames, labels = limits[job.id]
                require_editable(job, edit.revision)
                _check(edit, frames, labels)
                await _apply(transaction, edit, job, frames, rows)
        saved = await job_totals(transaction, *jobs)
        await transaction.commit()
    return saved


async def _apply(
    transaction: Transaction, edit: Edit, job: Job, frames: int, rows: Mapping[tuple[str, str], TrackRow]
) -> None:
    if edit.delete:
        gone = col(TrackRow.job_id) == job.id, col(TrackRow.id).in_(edit.delete)
        await transaction.exec(delete(TrackRow).where(*gone))
        transaction.notify(job.id)  # Someone may be waiting for the path of one of them.
    job.revision += 1
    job.last_save = edit.digest
    record_activity(job)
    moved = False
    for index, track in enumerate(edit.put):
        old = rows.get((job.id, track.id))
        row = old or TrackRow(job_id=job.id, id=track.id, position=job.revision * MAX_TRACKS + index)
        if not old or old.track.geometry != track.geometry:
            _check_new_boxes(track, old.track.keys if old else ())
            row.revision, moved = job.revision, True
        row.fill(track, job.scope, frames)
        transaction.add(row)
    if moved:
        edit.request.run(transaction.emit, TrackEdited(job_id=job.id, revision=job.revision))


def _check(edit: Edit, frames: int, known: Sequence[Label]) -> None:
    for track_id, count in Counter([*(track.id for track in edit.put), *set(edit.delete)]).items():
        if count > 1:
            raise BadInput(f"Track {track_id} is named twice.")
    labels = {label.id: label for label in known}
    for track in edit.put:
        if track.last_referenced_frame >= frames:
            raise BadInput(
                f"Track {track.id} names frame {track.last_referenced_frame}, "
                f"but this segment's frames are 0 to {frames - 1}."
            )
        if error := label_error(track, labels):
            raise BadInput(f"Track {track.id}: {error}.")


def _check_new_boxes(track: Track, stored: Sequence[KeyFrame]) -> None:
    """Refuses new boxes that are too thin. One that an import or an older keytrack stored may stay."""
    for key in track.keys:
        left, top, right, bottom = key.box
        side = min(right - left, bottom - top)
        if side < TOO_THIN and key not in stored:
            raise BadInput(
                f"Track {track.id}: the box on frame {key.frame} has a side of {side:.2g} pixels, "
                f"and the least is {MIN_SIDE}."
            )
