"""What a worker has earned, for that worker."""

from fastapi import APIRouter
from sqlmodel import col, select

from keytrack.errors import Forbidden
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment
from keytrack.infra.db.tables.projects import Project
from keytrack_api.access.callers import Authenticated
from keytrack_api.common import Ctx, View, example
from keytrack_api.money.efforts import Effort, cents_per_hour, efforts_by_worker
from keytrack_api.money.totals import totals_of

router = APIRouter(tags=["money"])


class Earnings(View):
    model_config = example(
        currency="USD",
        jobs=14,
        owed_cents=510,
        paid_cents=1000,
        held_cents=0,
        donated_cents=0,
        hourly_cents=1007,
    )

    currency: str
    jobs: int
    owed_cents: int
    paid_cents: int
    held_cents: int
    donated_cents: int
    hourly_cents: int | None


@router.get("/earnings")
async def show_earnings(context: Ctx, worker: Authenticated) -> Earnings:
    """Your own, even after you have been shut out. From a market, those of the one assignment."""
    if worker.project_id is None:
        raise Forbidden("Operators earn nothing here.")
    own = (col(Job.holder_id) == worker.id, col(Job.entry_id) == worker.entry_id)
    async with context.db.read() as session:
        project = await get_or_404(session, Project, worker.project_id)
        totals = await totals_of(session, col(Payment.job_id).in_(select(Job.id).where(*own)))
        effort = (await efforts_by_worker(session, *own)).get(worker.id, Effort())
    return Earnings(
        **dict(totals),
        currency=project.rates.currency,
        jobs=effort.jobs,
        hourly_cents=cents_per_hour(totals.earned_cents, effort.seconds),
    )
