"""Writing to a worker through their market."""

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, select

from keytrack.domain.events import WorkerMessaged
from keytrack.domain.tracks import Id, Value
from keytrack.errors import Conflict
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.jobs import Job
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, Name, Prose, example

router = APIRouter(tags=["workers"], dependencies=OPERATORS_ONLY)


class NewMessage(Value):
    model_config = example(subject="About your boxes", text="Thank you. Please include the feet.")

    # The lengths are Mechanical Turk's.
    subject: Name = Field(max_length=200)
    text: Prose = Field(min_length=1, max_length=4096)


@router.post("/workers/{worker_id}/messages", status_code=204)
async def message_worker(context: Ctx, worker_id: Id, body: NewMessage) -> None:
    """Have the worker's market pass on a message. If that fails, it shows among the failures."""
    # Until the market has confirmed a job, the worker's id is only a claim.
    proved = select(col(Job.entry_id)).where(Job.holder_id == worker_id, col(Job.settled))
    async with context.db.write() as transaction:
        if (await get_or_404(transaction, Account, worker_id)).market is None:
            raise Conflict("keytrack has no address for an invited worker. Write the way you sent the link.")
        entry_id = (await transaction.exec(proved.order_by(col(Job.active_at).desc()).limit(1))).first()
        if entry_id is None:
            raise Conflict("A market takes messages only for a worker who has handed in a job.")
        transaction.emit(
            WorkerMessaged(account_id=worker_id, entry_id=entry_id, title=body.subject, text=body.text)
        )
        await transaction.commit()
