"""Taking an import's work out of a video. Callers hold the project's lock."""

from sqlmodel import col, select

from keytrack.errors import Conflict
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.imports import Import, ImportedSegment
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.current import discard
from keytrack.workflow.gold import mark_gold
from keytrack.workflow.transitions import move_job

WITHDRAWN = "The import was withdrawn."


async def withdraw_finished(transaction: Transaction, request: Import) -> None:
    """Discards the import's submissions, so that earlier work counts again. A later correction stays."""
    applied = (
        select(ImportedSegment, Job, Segment)
        .join(Job, col(Job.submission_id) == ImportedSegment.submission_id)
        .join(Segment, col(Segment.id) == ImportedSegment.segment_id)
        .where(ImportedSegment.import_id == request.id, Job.segment_id == Segment.id)
        .order_by(col(Segment.number))
    )
    for imported, job, segment in (await transaction.exec(applied)).all():
        # One that the turk service has yet to accept has never counted, and has changed nothing.
        if not await move_job(transaction, job.id, "checking", "discarded", reason=WITHDRAWN):
            await discard(transaction, job, WITHDRAWN)
        gold = await transaction.get(Gold, segment.id)
        if gold and not await _stays_gold(transaction, imported, segment, gold):
            await transaction.delete(gold)


async def _stays_gold(
    transaction: Transaction, imported: ImportedSegment, segment: Segment, gold: Gold
) -> bool:
    """Whether someone else made the segment gold too, and the work that is left can be its truth."""
    if imported.made_gold:
        others = (
            select(ImportedSegment, Import)
            .join(Import)
            .where(ImportedSegment.segment_id == segment.id, Import.id != imported.import_id)
        )
        other_gold_imports = [
            row for row, other in await transaction.exec(others) if other.options.use == "gold"
        ]
        if not other_gold_imports:
            return False
        other_gold_imports[0].made_gold = True
    try:
        await mark_gold(transaction, segment, gold.practice)
    except Conflict:
        return False
    return True
