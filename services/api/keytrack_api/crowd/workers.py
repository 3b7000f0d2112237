"""Workers as the operator sees them."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import JobKind
from keytrack.domain.tracks import Id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account, Invitation
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.quality import Grading, Reputation
from keytrack.workflow import shutting_out
from keytrack.workflow.people import IS_SHUT_OUT
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.money.efforts import Effort, cents_per_hour, efforts_by_worker
from keytrack_api.money.totals import Totals, totals_by_worker

router = APIRouter(tags=["workers"], dependencies=OPERATORS_ONLY)

Standing = Literal[
    "not tested",
    "taking the test",
    "failed the test",
    "left the test",
    "qualified",
    "flagged",
    "revoked",
    "blocked",
]


class WorkerView(View):
    model_config = example(
        id="6d0f3b82c97a41e5",
        name="Worker 1",
        provider="direct",
        qualified=True,
        blocked=False,
        standing="qualified",
        left_test=None,
        score=0.96,
        flags=[],
        jobs=14,
        objects=88,
        edits=1030,
        seconds=5400,
        totals={"owed_cents": 1510, "paid_cents": 0, "held_cents": 0, "donated_cents": 0, "fee_cents": 0},
        hourly_cents=1007,
    )

    id: str
    name: str
    provider: str
    qualified: bool
    blocked: bool
    standing: Standing
    left_test: str | None = Field(description="The reason with which they last handed back the test.")
    score: float | None = Field(description="From 0 to 1: hidden gold, and agreement with neighbours.")
    flags: tuple[str, ...] = Field(description="With any, they get no job until you block or clear them.")
    jobs: int
    objects: int
    edits: int
    seconds: float
    totals: Totals
    hourly_cents: int | None = Field(description="Over all their time, failed and returned jobs included.")


@router.get("/projects/{project_id}/workers")
async def list_workers(context: Ctx, project_id: Id) -> list[WorkerView]:
    """The project's workers: the flagged first, then from the lowest score up."""
    people = (
        select(Account, Reputation, IS_SHUT_OUT)
        .select_from(Account)
        .outerjoin(Reputation)
        .outerjoin(Invitation)
        .where(Account.project_id == project_id)
    )
    views = []
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        efforts = await efforts_by_worker(session, col(Job.project_id) == project_id)
        earned = await totals_by_worker(session, col(Payment.project_id) == project_id)
        tests, reasons = await _tests(session, project_id)
        for account, known, is_shut_out in await session.exec(people.order_by(col(Account.created_at))):
            effort = efforts.get(account.id, Effort())
            reputation, totals = known or Reputation(account_id=account.id), earned.get(account.id, Totals())
            views.append(
                WorkerView(
                    **dict(account),
                    **dict(reputation),
                    **effort._asdict(),
                    standing=_standing(account, reputation, is_shut_out)
                    or tests.get(account.id, "not tested"),
                    left_test=reasons.get(account.id),
                    provider=account.market or "direct",
                    totals=totals,
                    hourly_cents=cents_per_hour(totals.earned_cents, effort.seconds),
                )
            )
    return sorted(views, key=lambda view: (view.blocked, not view.flags, view.score is None, view.score))


def _standing(account: Account, reputation: Reputation, is_shut_out: bool) -> Standing | None:
    if is_shut_out:
        return "blocked" if account.blocked else "revoked"
    if reputation.flags:
        return "flagged"
    return "qualified" if reputation.qualified else None


async def _tests(session: AsyncSession, project_id: str) -> tuple[dict[str, Standing], dict[str, str | None]]:
    """By worker: how their tests have gone short of a pass, and why they last handed one back."""
    tests = (
        select(Job, col(Grading.passed))
        .outerjoin(Grading, col(Grading.submission_id) == Job.submission_id)
        .where(Job.project_id == project_id, Job.kind == JobKind.TEST, Job.state != "accepted")
    )
    standings: dict[str, Standing] = {}
    reasons = {}
    for job, passed in await session.exec(tests.order_by(col(Job.leased_at))):
        worker_id = str(job.holder_id)
        if passed is False or standings.get(worker_id) == "failed the test":
            standings[worker_id] = "failed the test"
        else:
            standings[worker_id] = "left the test" if job.state == "returned" else "taking the test"
        if job.handed_back:
            reasons[worker_id] = job.reason
    return standings, reasons


@router.post("/workers/{worker_id}/clear", status_code=204)
async def clear_worker(context: Ctx, worker_id: Id) -> None:
    """Let a flagged worker go on. What they have done so far no longer counts against them."""
    await shutting_out.clear_worker(context, worker_id)


@router.post("/workers/{worker_id}/block", status_code=204)
async def block_worker(context: Ctx, worker_id: Id) -> None:
    """Shut a worker out for good. Their segments are redone, their tracks kept, and their pay stays owed.

    The invitation that they came by admits nobody new from now on.
    """
    await shutting_out.block_worker(context, worker_id)
