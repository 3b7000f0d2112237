"""Keeping each worker's verdict up to date."""

from sqlalchemy.orm import aliased
from sqlmodel import col, select

from keytrack.db.database import Transaction
from keytrack.db.tables.access import Account
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.quality import Agreement, Appraisal, Grading, Reputation
from keytrack_turk.quality.verdict import Evidence, verdict

RECENT_JOBS = 40  # So that a long good record cannot hide a turn for the worse.


async def reputation_of(transaction: Transaction, account_id: str) -> Reputation:
    """Locked, and made if there is none."""
    await transaction.exec(
        transaction.upsert(Reputation)
        .values(dict(Reputation(account_id=account_id)))
        .on_conflict_do_nothing()
    )
    return await transaction.get_one(Reputation, account_id, with_for_update=True)


async def judge(transaction: Transaction, account_id: str) -> None:
    reputation = await reputation_of(transaction, account_id)
    recent = await transaction.exec(
        select(Job, Appraisal, Grading)
        .select_from(Job)
        .outerjoin(Appraisal)
        .outerjoin(Grading, col(Grading.submission_id) == Job.submission_id)
        .where(
            Job.holder_id == account_id,
            Job.kind != "practice",
            col(Job.settled) | (col(Job.state) == "accepted"),
        )
        .order_by(col(Job.leased_at).desc())
        .limit(RECENT_JOBS)
    )
    history = {job.id: Evidence(job, appraisal, grading, []) for job, appraisal, grading in recent}
    other = aliased(Job)
    agreements = await transaction.exec(
        select(Agreement, Account.id)
        .join(other, col(other.id) == Agreement.other_job_id)
        .join(Account, col(Account.id) == other.holder_id)
        .where(col(Agreement.job_id).in_(history), ~col(Account.blocked))
    )
    for agreement, neighbour in agreements:
        history[agreement.job_id].agreements.append((neighbour, agreement))
    reputation.score, reputation.flags, reputation.wants_recheck = verdict(list(reversed(history.values())))
