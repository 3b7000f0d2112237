"""Keeping each worker's verdict up to date. Callers hold the project's lock."""

from collections.abc import Collection

from sqlalchemy import exists, func
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from keytrack.domain.jobs import GOLD_KINDS, PAID_KINDS, JobKind
from keytrack.domain.markets import MARKETS
from keytrack.domain.verdict import Border, GoldResult, verdict
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.quality import Agreement, Grading, Reputation

RECENT_JOBS = 100
EXCUSING_FAILURES = 2
IS_TRUSTED = ~col(Reputation.wants_recheck) & (col(Reputation.flags) == ())


async def reputation_of(transaction: Transaction, account_id: str) -> Reputation:
    """The worker's reputation row, locked. It is made if there is none."""
    await transaction.exec(
        transaction.upsert(Reputation)
        .values(dict(Reputation(account_id=account_id)))
        .on_conflict_do_nothing()
    )
    return await transaction.get_one(Reputation, account_id, with_for_update=True)


async def update_reputation(transaction: Transaction, account_id: str) -> None:
    """Recomputes the worker's score, flags and need for a recheck from their recent jobs."""
    reputation = await reputation_of(transaction, account_id)
    is_gold = col(Job.kind).in_(GOLD_KINDS)
    recent = (
        select(Job, Grading)
        .outerjoin(Grading, col(Grading.submission_id) == Job.submission_id)
        .where(Job.holder_id == account_id, col(Job.kind).in_(PAID_KINDS))
        .where(col(Job.settled) | (is_gold & (col(Job.handed_back) | col(Grading.job_id).is_not(None))))
        .order_by(col(Job.leased_at).desc())
        .limit(RECENT_JOBS)
    )
    if reputation.cleared_at:
        recent = recent.where(col(Job.leased_at) > reputation.cleared_at)
    rows = (await transaction.exec(recent)).all()[::-1]
    failed = {grading.truth_id for _, grading in rows if grading and not grading.passed}
    hard = await _too_hard(transaction, account_id, failed) if failed else set()
    gold = [(job, result) for job, grading in rows if (result := _gold_result(job, grading, hard))]
    borders = await _borders(transaction, account_id, [job.id for job, _ in rows])

    reputation.score, reputation.flags, _ = verdict([each for job, each in gold if _is_theirs(job)], borders)
    reputation.wants_recheck = verdict([each for _, each in gold], ()).strikes > 0


async def clear_flags(transaction: Transaction, account_id: str) -> None:
    """Lets the worker go on. What they have done so far no longer counts against them."""
    (await reputation_of(transaction, account_id)).cleared_at = now()
    await update_reputation(transaction, account_id)


async def update_flagged_reputations(transaction: Transaction, project_id: str) -> None:
    """Call after a block: a blocked worker's jobs no longer count against their neighbours."""
    workers = select(Reputation).join(Account).where(Account.project_id == project_id, ~col(Account.blocked))
    for reputation in (await transaction.exec(workers)).all():
        if reputation.flags:
            await update_reputation(transaction, reputation.account_id)


def _gold_result(job: Job, grading: Grading | None, hard: Collection[str]) -> GoldResult | None:
    """None for real work, and for a test that its worker is still trying."""
    copied = bool(grading and grading.copied)
    if job.handed_back:
        return GoldResult(False, None, copied)
    if grading is None or (job.kind == JobKind.TEST and not (grading.passed or copied)):
        return None
    score = None if job.kind == JobKind.TEST else grading.score
    return GoldResult(grading.passed or grading.truth_id in hard, score, copied)


def _is_theirs(job: Job) -> bool:
    """Until some markets confirm a job, it may be the work of someone who only claimed this worker's id."""
    return job.settled or job.terms.market is None or MARKETS[job.terms.market].names_holders


async def _borders(transaction: Transaction, account_id: str, job_ids: Collection[str]) -> list[Border]:
    """With the work of others who are in good standing, where that has objects."""
    other = aliased(Job)
    agreements = (
        select(Account.id, Agreement.expected, Agreement.found)
        .join_from(Agreement, Job, col(Job.id) == Agreement.job_id)
        .join(other, col(other.id) == Agreement.other_job_id)
        .join(Account, col(Account.id) == other.holder_id)
        .where(col(Job.id).in_(job_ids), Agreement.expected > 0)
        .where(Account.id != account_id, ~col(Account.blocked))
        .where(~exists().where(col(Reputation.account_id) == Account.id, ~IS_TRUSTED))
        .order_by(col(Job.leased_at))
    )
    return [Border(*row) for row in await transaction.exec(agreements)]


async def _too_hard(transaction: Transaction, account_id: str, truth_ids: Collection[str]) -> set[str]:
    """Those truths that half of the others failed at their first try.

    Only qualified workers in good standing count, or cheats would excuse each other.
    """
    earlier = aliased(Grading)
    is_retry = exists().where(col(earlier.job_id) == Job.id, col(earlier.created_at) < Grading.created_at)
    failures = func.count().filter(~col(Grading.passed))
    hard = (
        select(Grading.truth_id)
        .join(Job, col(Job.id) == Grading.job_id)
        .join(Reputation, col(Reputation.account_id) == Job.holder_id)
        .where(col(Grading.truth_id).in_(truth_ids), col(Job.kind).in_(GOLD_KINDS), ~is_retry)
        .where(Job.state == "accepted", Job.holder_id != account_id, IS_TRUSTED)
        .group_by(Grading.truth_id)
        .having(failures >= EXCUSING_FAILURES, 2 * failures >= func.count())
    )
    return set(await transaction.exec(hard))
