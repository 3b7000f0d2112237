"""Saves that reach the gateway at the same moment share a transaction."""

from functools import partial

from keytrack.infra.db.database import Database
from keytrack.workflow.editing.saving import Edit, save_edits
from keytrack.workflow.editing.totals import JobTotals
from keytrack_api.batches import Batches


def saver(db: Database) -> Batches[Edit, JobTotals]:
    async def alone(edit: Edit) -> JobTotals:
        return (await save_edits(db, [edit], wait_for_locks=True))[0]

    return Batches(partial(save_edits, db, wait_for_locks=False), alone)
