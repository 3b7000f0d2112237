"""Handles TrackEdited."""

from keytrack.context import Context
from keytrack.db.paths import pending_tracks, store_path
from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.events.catalogue import TrackEdited
from keytrack.events.consumer import Consumer
from keytrack.paths import straight_path


def consumer(context: Context) -> Consumer[TrackEdited]:
    async def handle(event: TrackEdited) -> None:
        async with context.db.write() as transaction:
            job = await transaction.get(Job, event.job_id)
            segment = job and await transaction.get(Segment, job.segment_id)
            if not segment:
                return
            for row in await pending_tracks(transaction, event.job_id):
                path = straight_path(row.track, segment.frames)
                await store_path(transaction, row, path, (), complete=True, tracker_version="linear")
            await transaction.commit()

    return Consumer(TrackEdited, handle)
