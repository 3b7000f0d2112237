"""Freezing what the worker saw."""

from keytrack.context import Context
from keytrack.db.jobs import move_job
from keytrack.db.tables.work import Submission, SubmittedTrack
from keytrack.errors import BadInput, Conflict
from keytrack.events.catalogue import JobSubmitted
from keytrack_api.access.people import Person
from keytrack_api.jobs.held import clock_in, held_job, require_editable, track_rows
from keytrack_api.jobs.own import guard_truth
from keytrack_api.jobs.paths import current_paths, pending
from keytrack_api.jobs.schemas import Submit


async def submit_job(context: Context, account: Person, job_id: str, submit: Submit) -> None:
    async with context.db.write() as transaction:
        job = await held_job(transaction, account, job_id, lock=True)
        if job.state in ("checking", "accepted") and submit.revision == job.revision:
            return
        require_editable(job, submit.revision)
        await guard_truth(transaction, account, job.segment_id)
        paths = await current_paths(transaction, job)
        if waiting := pending(paths):
            raise Conflict(
                f"The tracker has yet to finish {len(waiting)} of the paths. Wait for them, then submit."
            )
        complete = {track_id: row for track_id, row in paths.items() if row}
        if submit.paths != {track_id: row.version for track_id, row in complete.items()}:
            raise Conflict("These are not the job's current paths. Send `current` from its paths as `paths`.")

        if submit.donation != "none" and job.terms.charity is None:
            raise BadInput("This job has no charity to donate to.")

        clock_in(job)
        submission = Submission(job_id=job.id, revision=job.revision, donation=submit.donation)
        transaction.add(submission)
        transaction.add_all(
            SubmittedTrack(
                submission_id=submission.id,
                id=row.id,
                position=row.position,
                track=row.track,
                path=complete[row.id].path,
                tracker_version=complete[row.id].tracker_version,
            )
            for row in await track_rows(transaction, job)  # This query also flushes the submission.
        )
        await move_job(transaction, job.id, "leased", "checking", submission_id=submission.id)
        transaction.emit(JobSubmitted(job_id=job.id, submission_id=submission.id))
        await transaction.commit()
