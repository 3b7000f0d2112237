"""Workers as the operator sees them."""

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, select

from keytrack.domain.tracks import Id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.quality import Reputation
from keytrack.workflow import shutting_out
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.money.efforts import Effort, cents_per_hour, efforts_by_worker
from keytrack_api.money.totals import Totals, totals_by_worker

router = APIRouter(tags=["workers"], dependencies=OPERATORS_ONLY)


class WorkerView(View):
    model_config = example(
        id="6d0f3b82c97a41e5",
        name="Worker 1",
        provider="direct",
        qualified=True,
        blocked=False,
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
    score: float | None = Field(
        description="From 0 to 1: hidden gold, agreement with neighbours, and effort."
    )
    flags: tuple[str, ...] = Field(description="Reasons to look at their work. Only the operator blocks.")
    jobs: int
    objects: int
    edits: int
    seconds: float
    totals: Totals
    hourly_cents: int | None = Field(description="Over all their time, failed and returned jobs included.")


@router.get("/projects/{project_id}/workers")
async def list_workers(context: Ctx, project_id: Id) -> list[WorkerView]:
    """The project's workers: the flagged first, then from the lowest score up."""
    people = select(Account, Reputation).outerjoin(Reputation).where(Account.project_id == project_id)
    views = []
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        efforts = await efforts_by_worker(session, col(Job.project_id) == project_id)
        earned = await totals_by_worker(session, col(Payment.project_id) == project_id)
        for account, known in await session.exec(people.order_by(col(Account.created_at))):
            effort = efforts.get(account.id, Effort())
            reputation, totals = known or Reputation(account_id=account.id), earned.get(account.id, Totals())
            views.append(
                WorkerView(
                    **dict(account),
                    **dict(reputation),
                    **effort._asdict(),
                    provider=account.market or "direct",
                    totals=totals,
                    hourly_cents=cents_per_hour(totals.earned_cents, effort.seconds),
                )
            )
    return sorted(views, key=lambda view: (view.blocked, not view.flags, view.score is None, view.score))


@router.post("/workers/{worker_id}/block", status_code=204)
async def block_worker(context: Ctx, worker_id: Id) -> None:
    """Shut a worker out for good. Their segments are redone, their tracks kept, and their pay stays owed.

    The invitation that they came by admits nobody new from now on.
    """
    await shutting_out.block_worker(context, worker_id)
