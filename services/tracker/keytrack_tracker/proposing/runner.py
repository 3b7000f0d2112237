"""A process that runs detectors: its sign of life, its claims on work, and its child processes."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

from sqlmodel import col, delete, select, update

from keytrack.errors import KeytrackError
from keytrack.infra.context import Context
from keytrack.infra.db.columns import new_id, now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.proposals import ModelClaim, ModelRunner
from keytrack.infra.events.consumer import PeriodicTask
from keytrack.workflow.model_runners import is_alive, wake_detectors
from keytrack.workflow.proposals.detectors import forget_failures
from keytrack_tracker.video.child import in_child

HEARTBEAT_SECONDS = 10
# Under the broker's 30 minutes for a delivery, and long enough for a first download.
CHILD_TIMEOUT_SECONDS = 20 * 60

log = logging.getLogger(__name__)
_Item = TypeVar("_Item")


class DetectorFailed(Exception):
    """The cause is for the operator. Trying again would not help until something changes."""


class Runner:
    """It runs one detector at a time, since each uses every core. Learning goes before proposing."""

    def __init__(self, context: Context) -> None:
        self.context, self.id = context, new_id()
        self.turn = asyncio.Lock()
        self.learning_waits = False
        self._has_started = False

    def heartbeat(self) -> PeriodicTask:
        return PeriodicTask("model_runner", self.beat, HEARTBEAT_SECONDS, close=self._leave)

    async def beat(self) -> None:
        """Frees the work of dead runners. The first call also retries failures, and looks for work."""
        dead = delete(ModelRunner).where(col(ModelRunner.id) != self.id)
        if self.context.settings.broker_url:  # Without a broker, no other process is running.
            dead = dead.where(~is_alive())
        async with self.context.db.write() as transaction:
            was_alive = (
                await transaction.exec(select(ModelRunner.id).where(ModelRunner.id == self.id, is_alive()))
            ).first()
            await self._show_life(transaction)
            if not self._has_started:
                await forget_failures(transaction)
            if (await transaction.exec(dead)).rowcount or not (was_alive and self._has_started):
                await wake_detectors(transaction)
            await transaction.commit()
        self._has_started = True

    async def _show_life(self, transaction: Transaction) -> None:
        seen = {"seen_at": now()}
        insert = transaction.upsert(ModelRunner).values(id=self.id, **seen)
        await transaction.exec(insert.on_conflict_do_update(index_elements=["id"], set_=seen))

    async def _leave(self) -> None:
        async with self.context.db.write() as transaction:
            await transaction.exec(delete(ModelRunner).where(col(ModelRunner.id) == self.id))
            await wake_detectors(transaction)
            await transaction.commit()

    @asynccontextmanager
    async def claim(
        self, project_id: str, subjects: Sequence[str], activity: str
    ) -> AsyncIterator[list[str]]:
        """Yields those of the subjects that no other runner has. Call it while holding `turn`."""
        own = col(ModelClaim.runner_id) == self.id
        rows = [
            {"subject": subject, "runner_id": self.id, "project_id": project_id, "activity": activity}
            for subject in subjects
        ]
        async with self.context.db.write() as transaction:
            await self._show_life(transaction)
            await transaction.exec(transaction.upsert(ModelClaim).values(rows).on_conflict_do_nothing())
            claimed = set(await transaction.exec(select(ModelClaim.subject).where(own)))
            await transaction.commit()
        try:
            yield [subject for subject in subjects if subject in claimed]
        finally:
            async with self.context.db.write() as transaction:
                await transaction.exec(delete(ModelClaim).where(own))
                await transaction.commit()

    async def report(self, activity: str, progress: float | None = None) -> bool:
        """False if the claim has gone, as it does with its project."""
        async with self.context.db.write() as transaction:
            own = update(ModelClaim).where(col(ModelClaim.runner_id) == self.id)
            changed = await transaction.exec(own.values(activity=activity, progress=progress))
            await transaction.commit()
        return changed.rowcount > 0

    async def run(self, work: Callable[[], Iterable[str | _Item]], activity: str) -> AsyncGenerator[_Item]:
        """The items of a task from `tasks`. Its notices are logged and shown. Raises `DetectorFailed`."""
        async with in_child(work, background=True, timeout=CHILD_TIMEOUT_SECONDS) as items:
            while (item := await _next(items)) is not None:
                if not isinstance(item, str):
                    yield item
                    continue
                if item:
                    log.warning(item)
                await self.report(item or activity)


async def _next(items: AsyncIterator[_Item]) -> _Item | None:
    try:
        return await anext(items, None)
    except KeytrackError as error:
        raise DetectorFailed(str(error).replace("\0", "")) from error
    except Exception as error:
        log.exception("A detector failed")
        raise DetectorFailed(f"It stopped early: {error}".replace("\0", "")) from error
