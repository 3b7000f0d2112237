"""Accepting a submission. Only graded work can fail, and then it goes back to its worker."""

import asyncio

from sqlmodel import col

from keytrack.domain.events import JobSubmitted
from keytrack.domain.jobs import GRADED_KINDS, MUST_PASS_KINDS, JobKind
from keytrack.infra.context import Context
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.gold_jobs import forget_failed_attempt
from keytrack.workflow.locks import lock_project
from keytrack.workflow.people import is_shut_out
from keytrack.workflow.reputation import reputation_of, update_reputation
from keytrack.workflow.transitions import move_job, return_job
from keytrack_turk.quality.gold import fail_if_copied, load_gold_submission
from keytrack_turk.settling import settle

# The same for every failure. More detail would let a worker find the truth by trial and error.
ADVICE = (
    "This is not quite ready, and your work is kept. Check that every object has a box whenever it can be "
    "seen and never when it cannot, that each box is tight and stays on its own object, and that no object "
    "is split into two. Then submit again, as often as you like."
)


async def check_job(context: Context, event: JobSubmitted) -> None:
    async with context.db.read() as session:
        job = await session.get(Job, event.job_id)
        if job is None or (job.state, job.submission_id) != ("checking", event.submission_id):
            return
        gold = (
            await load_gold_submission(session, job, event.submission_id)
            if job.kind in GRADED_KINDS
            else None
        )
    grading, reasons = await asyncio.to_thread(gold.grade) if gold else (None, ())

    async with context.db.write() as transaction:
        await lock_project(transaction, job.project_id)
        if grading:
            await fail_if_copied(transaction, grading)
        sent_back = grading is not None and not grading.passed and job.kind in MUST_PASS_KINDS
        advice = (" ".join(reasons) if job.kind == JobKind.PRACTICE else ADVICE) if sent_back else None
        is_this = col(Job.submission_id) == event.submission_id
        if not await move_job(
            transaction, job.id, "checking", "leased" if sent_back else "accepted", is_this, reason=advice
        ):
            return
        if grading:
            transaction.add(grading)
            reputation = await reputation_of(transaction, str(job.holder_id))
            reputation.qualified |= grading.passed and job.kind == JobKind.TEST
            # Now, since they may take their next job before this one settles.
            await update_reputation(transaction, reputation.account_id)
        if sent_back:
            await forget_failed_attempt(transaction, job)
        if sent_back and await is_shut_out(transaction, job.holder_id):
            await return_job(transaction, job, "The worker was shut out while it was being checked.")
        if not sent_back and job.entry_id is None:  # On a market, it waits for the market's word.
            await settle(transaction, job.id)
        await transaction.commit()
