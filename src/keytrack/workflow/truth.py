"""Reading a gold segment's truth, which is its current submission."""

from typing import NamedTuple

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.boxes import FileTrack
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission


class Truth(NamedTuple):
    segment: Segment
    tracks: list[FileTrack]


async def read_truth(session: AsyncSession, segment_id: str) -> Truth:
    current = await session.get(CurrentSubmission, segment_id)
    frozen = (await frozen_tracks(session, [current.submission_id]))[current.submission_id] if current else []
    tracks = [track.in_video(0, number) for number, track in enumerate(frozen)]
    return Truth(await session.get_one(Segment, segment_id), tracks)
