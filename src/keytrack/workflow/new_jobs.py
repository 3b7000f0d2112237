"""Every job is constructed here. The caller adds it to a transaction."""

from collections import Counter
from collections.abc import Iterable

from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.domain.labels import label_error
from keytrack.domain.pay import Terms
from keytrack.domain.scope import Scope
from keytrack.domain.tracks import Track
from keytrack.errors import Conflict
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.work import UNEDITED, SubmittedTrack, TrackRow


def pool_job(project_id: str, segment_id: str) -> Job:
    """An open job, which any worker may lease once its segment is published."""
    return Job(project_id=project_id, segment_id=segment_id)


def quality_job(project_id: str, segment_id: str, kind: JobKind) -> Job:
    """A test, recheck or practice job. Lease it in the transaction that adds it."""
    return Job(project_id=project_id, segment_id=segment_id, kind=kind)


def member_job(project_id: str, segment_id: str, member_id: str, scope: Scope) -> Job:
    """An operator's or a reviewer's job, which they hold from the start."""
    return Job(
        project_id=project_id,
        segment_id=segment_id,
        kind=JobKind.OWN,
        state="leased",
        holder_id=member_id,
        scope=scope,
    )


def redo_job(earlier: Job, terms: Terms, based_on: str) -> Job:
    """A job in which the worker of `earlier` improves the submission `based_on`."""
    return Job(
        project_id=earlier.project_id,
        segment_id=earlier.segment_id,
        holder_id=earlier.holder_id,
        scope=earlier.scope,
        terms=terms,
        reserved_cents=terms.reserve,
        state="leased",
        leased_at=now(),
        based_on=based_on,
    )


def imported_job(project_id: str, segment_id: str, scope: Scope, holder_id: str) -> Job:
    """The operator's job that an imported submission belongs to. It waits to be checked."""
    return Job(
        project_id=project_id,
        segment_id=segment_id,
        kind=JobKind.OWN,
        state="checking",
        holder_id=holder_id,
        scope=scope,
    )


async def seed_job(transaction: Transaction, job: Job, segment: Segment) -> None:
    """Adds the job, with a copy of the tracks that it is based on."""
    transaction.add(job)
    await transaction.flush()
    submitted = await transaction.exec(
        select(SubmittedTrack).where(SubmittedTrack.submission_id == job.based_on)
    )
    rows = submitted.all()
    await _require_labels(transaction, job, (row.track for row in rows))
    for row in rows:
        copy = TrackRow(job_id=job.id, id=row.id, position=row.position, revision=UNEDITED)
        copy.fill(row.track, job.scope, segment.frames)
        transaction.add(copy)


async def _require_labels(transaction: Transaction, job: Job, tracks: Iterable[Track]) -> None:
    """Raises `Conflict` if the project's labels do not allow a track.

    Call it once the job is flushed, which locks out a change of labels.
    """
    known = (await transaction.exec(select(col(Project.labels)).where(Project.id == job.project_id))).one()
    labels = {label.id: label for label in known}
    for track in tracks:
        if error := label_error(track, labels):
            raise Conflict(f"This segment's tracks use what the project's labels no longer have ({error}).")


async def counted_objects(
    transaction: Transaction, submission_id: str, scope: Scope, frames: int
) -> Counter[str]:
    """A submission's objects in scope, by label. Whoever improves it is paid only for more."""
    tracks = select(col(SubmittedTrack.track)).where(SubmittedTrack.submission_id == submission_id)
    return Counter(
        track.label for track in await transaction.exec(tracks) if scope.includes_track(track, frames)
    )
