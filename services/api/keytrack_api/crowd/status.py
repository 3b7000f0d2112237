"""A project's progress, spending and forecast."""

from datetime import datetime, timedelta

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import PAID_KINDS, JobKind
from keytrack.domain.tracks import Id
from keytrack.infra.db.columns import now
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Listing, Payment
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.quality import Reputation
from keytrack.infra.settings import Settings
from keytrack.workflow.budget import Budget, cost_of_a_job, read_budget, tests_are_over_budget
from keytrack.workflow.gold import find_test
from keytrack.workflow.offers import count_free_jobs, segment_counts
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.crowd.forecast import Forecast, forecast
from keytrack_api.crowd.gold_supply import gold_warning
from keytrack_api.money.efforts import cents_per_hour
from keytrack_api.money.totals import Totals, totals_of

router = APIRouter(tags=["crowd"], dependencies=OPERATORS_ONLY)

PACE_JOBS = 200
MAX_TIME_LEFT = timedelta(days=36_500)


class CrowdStatus(View):
    model_config = example(
        segments=360,
        finished=20,
        paused=False,
        on_offer=0,
        in_work=2,
        finished_last_day=20,
        finish_at="2027-01-18T09:00:00Z",
        gold_segments=3,
        market_slots=0,
        currency="USD",
        totals={"owed_cents": 1240, "paid_cents": 0, "held_cents": 0, "donated_cents": 0, "fee_cents": 0},
        reserved_cents=264,
        free_cents=48_496,
        obstacles=[],
        warnings=[],
        forecast=None,
    )

    segments: int = Field(description="Apart from the excluded.")
    finished: int
    paused: bool = Field(description="Whether any video is.")
    on_offer: int
    in_work: int
    finished_last_day: int = Field(description="Workers' segments in the last 24 hours.")
    finish_at: datetime | None = Field(description="At the pace of the latest jobs.")
    gold_segments: int
    market_slots: int = Field(description="Posted, and not yet taken.")
    currency: str
    totals: Totals
    reserved_cents: int = Field(
        description="For jobs in hand and posted slots, at the most that they can cost."
    )
    free_cents: int | None = Field(description="Null without a budget.")
    obstacles: list[str] = Field(description="Why workers are not getting the segments that are on offer.")
    warnings: list[str] = Field(description="Gold that runs low, and flagged workers who wait for you.")
    forecast: Forecast | None


@router.get("/projects/{project_id}/crowd")
async def show_crowd(context: Ctx, project_id: Id) -> CrowdStatus:
    """Progress, money, and the forecast for the whole project."""
    async with context.db.read() as session:
        project = await get_or_404(session, Project, project_id)
        return await crowd_status(session, project, await read_budget(session, project), context.settings)


async def crowd_status(
    session: AsyncSession, project: Project, budget: Budget, settings: Settings
) -> CrowdStatus:
    counts = (await session.exec(segment_counts().where(Video.project_id == project.id))).all()
    segments, finished = sum(row[1] - row[3] for row in counts), sum(row[2] for row in counts)
    workers = (col(Job.project_id) == project.id, col(Job.kind).in_(PAID_KINDS))
    in_last_day = (
        (col(Job.kind) == JobKind.POOL)
        & (col(Job.state) == "accepted")
        & (col(Job.active_at) > now() - timedelta(days=1))
    )
    activity = select(
        func.count().filter(col(Job.state).in_(("leased", "checking"))),
        func.count().filter(in_last_day),
        func.sum(Job.seconds).filter(col(Job.state) != "leased"),
    )
    in_work, finished_last_day, seconds = (await session.exec(activity.where(*workers))).one()
    golds = (
        await session.exec(select(func.count()).where(Gold.project_id == project.id, ~col(Gold.practice)))
    ).one()
    paused = select(Video.id).where(Video.project_id == project.id, col(Video.paused))
    on_offer = await count_free_jobs(session, project.id, assigned_too=True)
    totals = await totals_of(session, col(Payment.project_id) == project.id)
    costs = await session.exec(
        select(func.sum(Payment.cents + Payment.fee_cents))
        .join(Job)
        .where(Payment.project_id == project.id, Payment.state != "declined", Job.kind == JobKind.POOL)
        .where(Payment.share != "extra")
        .group_by(Job.segment_id)
    )
    slots = sum(idle for listing, idle in budget.idle_slots if listing.state == "open")

    crowd = project.crowd
    job_cents = await cost_of_a_job(session, project.id, crowd.terms(project.rates, on_market=True))
    return CrowdStatus(
        segments=segments,
        finished=finished,
        paused=(await session.exec(select(paused.exists()))).one(),
        on_offer=on_offer,
        in_work=in_work,
        finished_last_day=finished_last_day,
        finish_at=await _finish_at(session, project, segments - finished),
        gold_segments=golds,
        market_slots=slots,
        currency=project.rates.currency,
        totals=totals,
        reserved_cents=budget.leased + budget.listed,
        free_cents=None if budget.limit is None else max(int(budget.free), 0),
        obstacles=await _obstacles(session, project, budget, settings, 0 if slots else job_cents)
        if on_offer
        else [],
        warnings=await _warnings(session, project) if finished < segments else [],
        forecast=forecast(
            [int(cents) for cents in costs],
            crowd.recheck_share if golds else 0,
            budget.booked + budget.held,
            segments - finished,
            budget.limit,
            job_cents,
            cents_per_hour(totals.earned_cents, seconds or 0),
        ),
    )


async def _obstacles(
    session: AsyncSession, project: Project, budget: Budget, settings: Settings, needed_cents: int
) -> list[str]:
    crowd = project.crowd
    errors = select(col(Listing.error)).where(
        Listing.project_id == project.id, col(Listing.error).is_not(None)
    )
    obstacles = [
        f"The market refused: {error}" for error in await session.exec(errors.distinct()) if crowd.live
    ]
    if not (project.without_gold or await find_test(session, project)):
        obstacles.append("There is no gold segment to test new workers with.")
    if await tests_are_over_budget(session, project, now() - timedelta(seconds=settings.lease_seconds)):
        obstacles.append(
            "Newcomers must wait: a quarter of the budget has gone to the tests of workers who have done no "
            "real job yet. If they never will, block them or raise the budget."
        )
    if project.rates.pays and crowd.budget_cents is None:
        obstacles.append("Paid work needs a budget.")
    elif needed_cents and budget.unspent < needed_cents:
        obstacles.append("The budget does not cover another job.")
    elif needed_cents and budget.free < needed_cents:
        obstacles.append("The rest of the budget is reserved for jobs in hand. Work goes on as they end.")
    if crowd.market and not crowd.live:
        obstacles.append("Nothing goes on the market until the project is switched to live.")
    return obstacles


async def _warnings(session: AsyncSession, project: Project) -> list[str]:
    flagged = select(Account.id).join(Reputation).where(col(Reputation.flags) != (), ~col(Account.blocked))
    waiting = (await session.exec(flagged.where(Account.project_id == project.id).limit(1))).first()
    warnings = (
        ["Flagged workers get no jobs. Look at their work, then block or clear them."] if waiting else []
    )
    return warnings + ([low] if (low := await gold_warning(session, project)) else [])


async def _finish_at(session: AsyncSession, project: Project, unfinished: int) -> datetime | None:
    """When the project ends at the pace of its latest jobs.

    Idle time counts, so a pause moves the date back.
    """
    done = select(col(Job.leased_at)).where(
        Job.project_id == project.id, Job.kind == JobKind.POOL, Job.state == "accepted"
    )
    leased_at = [
        at for at in await session.exec(done.order_by(col(Job.leased_at).desc()).limit(PACE_JOBS)) if at
    ]
    if not (leased_at and unfinished):
        return None
    return now() + min((now() - leased_at[-1]) / len(leased_at) * unfinished, MAX_TIME_LEFT)
