"""Keeping each worker's verdict up to date. Callers hold the project's lock."""

from collections import Counter, defaultdict
from collections.abc import Collection

from sqlalchemy import exists, func
from sqlalchemy.orm import aliased
from sqlmodel import col, select

from keytrack.domain.jobs import JobKind
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.quality import Agreement, Appraisal, Grading, Reputation
from keytrack_turk.quality.record import Border, GoldResult, GoldStats, JobRecord
from keytrack_turk.quality.verdict import verdict

RECENT_JOBS = 100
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
    earlier = aliased(Job)
    was_sent_back = exists().where(
        col(earlier.segment_id) == Job.segment_id, col(earlier.submission_id) == Job.based_on
    )
    recent = (
        select(Job, Appraisal, Grading)
        .select_from(Job)
        .outerjoin(Appraisal)
        .outerjoin(Grading, col(Grading.submission_id) == Job.submission_id)
        .where(
            Job.holder_id == account_id,
            Job.kind != JobKind.PRACTICE,
            ~was_sent_back,  # It starts half done, and would look hasty.
            col(Job.settled) | (col(Job.state) == "accepted"),
        )
        .order_by(col(Job.leased_at).desc())
        .limit(RECENT_JOBS)
    )
    rows = (await transaction.exec(recent)).all()[::-1]
    borders = await _borders(transaction, account_id, [job.id for job, _, _ in rows])
    tried, failed = await _others_results(transaction, account_id)
    anywhere = GoldStats(tried.total(), failed.total())
    history = [
        JobRecord(
            **(appraisal.model_dump(exclude={"job_id"}) if appraisal else {}),
            seconds=job.seconds,
            gold=GoldResult(
                job.kind == JobKind.TEST,
                grading.passed,
                grading.score,
                GoldStats(tried[grading.truth_id], failed[grading.truth_id]),
                anywhere,
            )
            if grading
            else None,
            borders=tuple(borders[job.id]),
        )
        for job, appraisal, grading in rows
    ]
    # Until its market confirms a job, it may be the work of someone who only claimed this worker's id.
    confirmed = [record for record, (job, _, _) in zip(history, rows, strict=True) if job.settled]
    reputation.score, reputation.flags, _ = verdict(confirmed)
    reputation.wants_recheck = verdict(history).in_doubt and not reputation.flags


async def update_flagged_reputations(transaction: Transaction, project_id: str) -> None:
    """Call after a block: a blocked worker's jobs no longer count against their neighbours."""
    workers = select(Reputation).join(Account).where(Account.project_id == project_id, ~col(Account.blocked))
    for reputation in (await transaction.exec(workers)).all():
        if reputation.flags:
            await update_reputation(transaction, reputation.account_id)


async def _borders(
    transaction: Transaction, account_id: str, job_ids: Collection[str]
) -> defaultdict[str, list[Border]]:
    agreements = (
        select(Agreement, Account.id)
        .join(Job, col(Job.id) == Agreement.other_job_id)
        .join(Account, col(Account.id) == Job.holder_id)
        .where(col(Agreement.job_id).in_(job_ids), Account.id != account_id, ~col(Account.blocked))
        .order_by(col(Job.leased_at))
    )
    borders = defaultdict(list)
    for agreement, neighbour in await transaction.exec(agreements):
        borders[agreement.job_id].append(Border(neighbour, agreement.expected, agreement.found))
    return borders


async def _others_results(transaction: Transaction, account_id: str) -> tuple[Counter[str], Counter[str]]:
    """How often the project's other workers tried each truth, and how often they failed it, by its id.

    Only the first attempt at a test that was passed in the end counts, and the rechecks of trusted workers.
    Otherwise cheats would excuse each other.
    """
    earlier = aliased(Grading)
    is_retry = exists().where(col(earlier.job_id) == Job.id, col(earlier.created_at) < Grading.created_at)
    project_id = (await transaction.get_one(Account, account_id)).project_id
    results = (
        select(Grading.truth_id, func.count(), func.count().filter(~col(Grading.passed)))
        .join(Job, col(Job.id) == Grading.job_id)
        .join(Account, col(Account.id) == Job.holder_id)
        .join(Reputation, col(Reputation.account_id) == Account.id)
        .where(Account.project_id == project_id, Account.id != account_id, ~col(Account.blocked))
        .where(Job.state == "accepted", ~is_retry)
        .where((col(Job.kind) == JobKind.TEST) | ((col(Job.kind) == JobKind.RECHECK) & IS_TRUSTED))
        .group_by(Grading.truth_id)
    )
    rows = (await transaction.exec(results)).all()
    return Counter({row[0]: row[1] for row in rows}), Counter({row[0]: row[2] for row in rows})
