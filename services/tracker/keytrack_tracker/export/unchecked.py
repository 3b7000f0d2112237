"""Proposals in an export that asks for them. They fill only frames that have no finished work."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from sqlmodel import select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.boxes import FileTrack
from keytrack.domain.stitching.blending import SegmentWork
from keytrack.domain.stitching.gaps import uncovered
from keytrack.domain.stitching.matches import match_tracks, overlap
from keytrack.domain.stitching.segments import SegmentState
from keytrack.infra.db.proposals import BY_RANK, IS_STANDING
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.proposals import ProposalRow


class UncheckedSegment(NamedTuple):
    proposal_id: str
    frames: range


async def unchecked_segments(
    session: AsyncSession, video_id: str, segments: Sequence[SegmentState]
) -> dict[int, UncheckedSegment]:
    """By segment number."""
    query = (
        select(Segment.id, ProposalRow.id).join(ProposalRow).where(Segment.video_id == video_id, IS_STANDING)
    )
    proposals, found = dict((await session.exec(query.order_by(*BY_RANK))).all()), {}
    for index, segment in enumerate(segments):
        if segment.id in proposals and not (segment.exported or segment.excluded):
            finished = [each.exported for each in segments[max(index - 1, 0) : index + 2]]
            if free := uncovered(segment.frames, finished):
                found[segment.number] = UncheckedSegment(proposals[segment.id], max(free, key=len))
    return found


class UncheckedNumbering:
    """Gives proposed tracks ids from `first_id` on. One that goes on in the next proposal keeps its id."""

    def __init__(self, first_id: int) -> None:
        self._ids = count(first_id)
        self._before: tuple[range, list[FileTrack]] = range(0), []

    def numbered(self, frames: range, tracks: Sequence[FileTrack]) -> SegmentWork:
        earlier_frames, earlier = self._before
        pairs = match_tracks(earlier, tracks, overlap(earlier_frames, frames))
        ids = {pair.later: earlier[pair.earlier].id for pair in pairs}
        numbered = [
            replace(track, id=ids[n] if n in ids else next(self._ids)) for n, track in enumerate(tracks)
        ]
        self._before = frames, numbered
        return SegmentWork(frames, numbered)
