"""Handles DetectionsRead: links one batch of an import's segments, and leaves an event for the next."""

from functools import partial

from keytrack.domain.events import DetectionsRead
from keytrack.domain.imports import ImportBatch
from keytrack.infra.context import Context
from keytrack.infra.db.proposals import store_proposal
from keytrack.infra.db.tables.imports import Import, ImportResult
from keytrack.infra.db.tables.proposals import ProposalRow
from keytrack.infra.events.consumer import Consumer
from keytrack_tracker.proposing.files import segment_files
from keytrack_tracker.proposing.tasks import link_segments
from keytrack_tracker.video.child import in_child


def consumer(context: Context) -> Consumer[DetectionsRead]:
    return Consumer(DetectionsRead, partial(link_batch, context))


async def link_batch(context: Context, event: DetectionsRead) -> None:
    async with context.db.read() as session:
        request = await session.get(Import, event.import_id)
        result = await session.get(ImportResult, event.import_id)
    if not request or not result or request.done:
        return
    text = b"".join([chunk async for chunk in context.media.stream(result.part_key(request.parts_filed))])
    found = {each.segment_id: each.detections for each in ImportBatch.model_validate_json(text).segments}
    async with segment_files(context, list(found)) as files:
        work = partial(link_segments, [(file, found[file.id]) for file in files])
        async with in_child(work, background=True) as items:
            linked = [item async for item in items]
    async with context.db.write() as transaction:
        current = await transaction.get(Import, request.id, with_for_update=True)
        if not current or current.parts_filed != request.parts_filed:
            return
        for segment_id, proposal in linked:
            row = ProposalRow(segment_id=segment_id, model=request.options.name, import_id=request.id)
            await store_proposal(transaction, row, proposal)
        current.parts_filed += 1
        current.done = current.parts_filed == result.parts
        if not current.done:
            transaction.emit(event)
        transaction.notify(request.id)
        await transaction.commit()
    if current.done:
        await context.media.purge(request.prefix)
