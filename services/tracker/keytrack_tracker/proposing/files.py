"""Fetching segments' proxies for a child process."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from sqlmodel import col, select

from keytrack.infra.context import Context
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack_tracker.proposing.tasks import SegmentFile


@asynccontextmanager
async def segment_files(context: Context, segment_ids: Sequence[str]) -> AsyncIterator[list[SegmentFile]]:
    """In the order given, without any that has been deleted. The files last as long as the block."""
    query = select(Segment.id, Segment.proxy_key, Ingest).join(
        Ingest, col(Ingest.video_id) == Segment.video_id
    )
    async with context.db.read() as session:
        rows = (await session.exec(query.where(col(Segment.id).in_(segment_ids)))).all()
    async with AsyncExitStack() as stack:
        yield [
            SegmentFile(
                id,
                await stack.enter_async_context(context.media.local(key)),
                (ingest.width, ingest.height),
                ingest.rate,
            )
            for id, key, ingest in sorted(rows, key=lambda row: segment_ids.index(row[0]))
        ]
