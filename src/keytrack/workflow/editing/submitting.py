"""Submitting a job: its tracks and the paths that its holder saw are frozen, and sent to be checked."""

from collections.abc import Mapping

from keytrack.domain.editable import TrackAndPath
from keytrack.domain.events import JobSubmitted
from keytrack.domain.jobs import JobKind
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.pay import Donation
from keytrack.errors import BadInput, Conflict
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.paths import forget_earlier_paths
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack.workflow.editing.corrections import Exported, apply_merge, plan_merge, read_exported
from keytrack.workflow.editing.held_jobs import held_job, record_activity, require_editable, track_rows
from keytrack.workflow.editing.identities import record_identities
from keytrack.workflow.editing.member_jobs import check_may_correct
from keytrack.workflow.editing.paths import current_paths, require_paths
from keytrack.workflow.locks import lock_project_of
from keytrack.workflow.people import Person
from keytrack.workflow.transitions import move_job


async def submit_job(
    context: Context,
    account: Person,
    job_id: str,
    revision: int,
    paths: Mapping[str, str],
    donation: Donation,
    numbers: Mapping[str, int],
) -> None:
    """Submits the job at this revision. Safe to repeat.

    `paths` has the path version of each track, and `numbers` the number that the editor showed for it.
    """
    async with context.db.write() as transaction:
        if account.role != "worker":  # Two members' submissions must not pass each other unseen.
            await lock_project_of(transaction, job_id)
        job = await held_job(transaction, account, job_id, lock=True)
        if job.state in ("checking", "accepted") and revision == job.revision:
            return
        require_editable(job, revision)
        await check_may_correct(transaction, account, job.segment_id)
        complete = require_paths(await current_paths(transaction, job))
        if paths != {track_id: row.version for track_id, row in complete.items()}:
            raise Conflict("These are not the job's current paths. Send `current` from its paths as `paths`.")

        if donation != "none" and job.terms.charity is None:
            raise BadInput("This job has no charity to donate to.")

        corrects = await _require_up_to_date(transaction, job) if job.kind == JobKind.OWN else None
        record_activity(job)
        submission = Submission(job_id=job.id, revision=job.revision, donation=donation)
        if job.kind == JobKind.OWN:
            submission.numbers = {id: number for id, number in numbers.items() if id in complete}
        transaction.add(submission)
        rows = await track_rows(transaction, job)  # This query also flushes the submission.
        transaction.add_all(
            SubmittedTrack(
                submission_id=submission.id,
                id=row.id,
                position=row.position,
                track=row.track.model_copy(update={"continues": None, "checked": False}),
                path=complete[row.id].path,
                tracker_version=complete[row.id].tracker_version,
            )
            for row in rows
        )
        tracks = {row.id: TrackAndPath(row.track, path_from_bytes(complete[row.id].path)) for row in rows}
        submission.boxes = sum(int(each.path.visible.sum()) for each in tracks.values())
        await record_identities(transaction, job, submission, tracks, corrects)
        await forget_earlier_paths(transaction, job.id)
        await move_job(transaction, job.id, "leased", "checking", submission_id=submission.id)
        transaction.emit(JobSubmitted(job_id=job.id, submission_id=submission.id))
        await transaction.commit()


async def _require_up_to_date(transaction: Transaction, job: Job) -> Exported | None:
    """The finished work that the job replaces, if any.

    If newer work has arrived, it is merged in where that gives no conflict, and `Conflict` is raised.
    """
    segment = await transaction.get_one(Segment, job.segment_id)
    exported = await read_exported(transaction, segment)
    if not exported or not (merged := await plan_merge(transaction, job, exported)):
        return exported
    if merged.conflicts:
        raise Conflict(
            f"Newer work on these frames has changed {len(merged.conflicts)} of your objects too. "
            "Choose whose version to keep, then submit again."
        )
    await apply_merge(transaction, job, segment.frames, exported, merged)
    await transaction.commit()
    raise Conflict("Newer work on these frames has been merged into yours. Look it over, then submit again.")
