"""A job for each new segment."""

from sqlalchemy import exists
from sqlmodel import col, select

from keytrack.domain.events import SegmentsReady
from keytrack.domain.jobs import JobKind
from keytrack.infra.context import Context
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Video
from keytrack.workflow.new_jobs import pool_job


async def open_jobs(context: Context, event: SegmentsReady) -> None:
    named = select(Segment.id).where(col(Segment.id).in_(event.segment_ids)).order_by(col(Segment.number))
    without_job = named.where(
        ~exists().where(col(Job.segment_id) == Segment.id, col(Job.kind) == JobKind.POOL),
        ~exists().where(col(CurrentSubmission.segment_id) == Segment.id),
    )
    async with context.db.write() as transaction:
        video = await transaction.get(Video, event.video_id)
        if video is None:
            return
        # Lock before reading, so that the read sees what a second delivery has just written.
        await transaction.exec(named.with_for_update(key_share=True))
        for segment_id in (await transaction.exec(without_job)).all():
            transaction.add(pool_job(video.project_id, segment_id))
        transaction.notify(video.id)
        await transaction.commit()
