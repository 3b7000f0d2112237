"""A video in the database, to hand in work for and to export."""

import json
from dataclasses import dataclass

from sqlmodel import delete

from keytrack.domain.events import ExportRequested, SegmentChanged
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.tracks import Track
from keytrack.infra.db.tables.exports import ExportResult
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.projects import Export
from keytrack.infra.db.tables.stitcher import TrackNumber
from keytrack_stitcher.service import stitch
from keytrack_tracker.export.handler import export
from tests.support import rows


def still(id, x, label="person", first=0, size=40, **fields):
    return Track(id=id, label=label, keys=[{"frame": first, "box": (x, 100, x + size, 100 + size)}], **fields)


@dataclass
class Scene:
    """Segments of 40 frames, 30 apart."""

    context: object
    video: object
    segments: list

    @classmethod
    async def of(cls, context, segments=3, spans=None, **fields):
        video = await rows.add_video(context, **fields)
        spans = spans or [(30 * number, 40, 0) for number in range(segments)]
        return cls(context, video, await rows.add_segments(context, video, spans))

    async def accept(self, number, *tracks):
        return await rows.accept(self.context, self.video, self.segments[number], tracks)

    async def finish(self, number, *tracks):
        await stitch(self.context, await self.accept(number, *tracks))

    async def withdraw(self, number):
        segment = self.segments[number]
        async with self.context.db.write() as transaction:
            await transaction.exec(delete(CurrentSubmission).filter_by(segment_id=segment.id))
            await transaction.commit()
        return SegmentChanged(video_id=self.video.id, segment_id=segment.id)

    async def ids(self):
        """By segment number and track id, such as "0a"."""
        found = await rows.all_rows(self.context, TrackNumber)
        return {
            f"{r.segment_number}{r.track_id}": r.video_track for r in found if r.video_id == self.video.id
        }

    async def request(self, format, **options):
        whose = {"project_id": self.video.project_id, "video_id": self.video.id}
        request = await rows.add(
            self.context, Export(**whose, format=format, options=ExportOptions(**options))
        )
        return ExportRequested(export_id=request.id)

    async def result(self, event):
        async with self.context.db.read() as session:
            return await session.get(ExportResult, event.export_id)

    async def export(self, format="json"):
        event = await self.request(format)
        await export(self.context, event)
        result = await self.result(event)
        text = b"".join([chunk async for chunk in self.context.media.stream(result.key)]).decode()
        return result, json.loads(text) if format == "json" else text
