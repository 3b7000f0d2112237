"""The gauges of the event queues, which are read from the database and the broker at each scrape."""

from contextlib import suppress

from prometheus_client import Gauge, generate_latest
from sqlalchemy import func
from sqlmodel import col, select

from keytrack.domain.events import Event
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Database
from keytrack.infra.db.tables.events import DeadLetter, OutboxRow
from keytrack.infra.events.transport import Transport

_DEPTH = Gauge("keytrack_queue_depth", "Events that are due, in the outbox or the broker.", ("queue",))
_LAG = Gauge("keytrack_outbox_lag_seconds", "The age of the oldest due event in the outbox.")
_DEAD = Gauge("keytrack_dead_letters", "Events that were given up on.")


async def scrape(db: Database, transport: Transport | None) -> bytes:
    due = select(OutboxRow.queue, func.count(), func.min(col(OutboxRow.due_at))).where(
        OutboxRow.due_at <= now()
    )
    async with db.read() as session:
        rows = (await session.exec(due.group_by(OutboxRow.queue))).all()
        _DEAD.set((await session.exec(select(func.count()).select_from(DeadLetter))).one())
    _LAG.set(max(((now() - oldest).total_seconds() for _, _, oldest in rows), default=0))
    queues = [event.queue for event in Event.__subclasses__()]
    carried: dict[str, int] = {}
    with suppress(ConnectionError, TimeoutError):  # The outbox's lag then tells of the broker's absence.
        carried = await transport.depths(queues) if transport else {}
    in_outbox = {queue: count for queue, count, _ in rows}
    for queue in queues:
        _DEPTH.labels(queue).set(in_outbox.get(queue, 0) + carried.get(queue, 0))
    return generate_latest()
