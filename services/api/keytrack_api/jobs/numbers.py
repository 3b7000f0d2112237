"""The ids that a member's objects have in the video, so that the editor shows what an export will have."""

from asyncio import to_thread
from collections.abc import Iterator, Mapping, Sequence

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.editable import TrackAndPath
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.stitching.borders import SegmentBorder, SubmittedSegment
from keytrack.domain.stitching.matches import match_tracks
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.domain.tracks import Track
from keytrack.infra.db.stitching import frozen_tracks, track_numbers
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.stitcher import StitchedVideo, TrackNumber
from keytrack.workflow.editing.paths import current_paths
from keytrack.workflow.editing.surroundings import Bordering


async def next_number(session: AsyncSession, video_id: str) -> int:
    stitched = await session.get(StitchedVideo, video_id)
    return stitched.next_track if stitched else 1


async def video_numbers(
    session: AsyncSession, job: Job, video_id: str, states: Bordering, tracks: Sequence[Track]
) -> dict[str, int]:
    """By track id: that of the object which it continues, its own in finished work, or its match's."""
    own = states.own.number
    stitched = await track_numbers(session, video_id, range(own - 1, own + 2))
    candidates = await _continued(session, video_id, tracks)
    candidates += [(t.id, stitched[own][t.id]) for t in tracks if t.id in stitched.get(own, ())]
    named = dict(candidates)
    unnamed = {track.id: track for track in tracks if track.id not in named}
    neighbours = [state.stitched for state in (states.before, states.after) if state and state.stitched]
    if unnamed and neighbours:
        paths = await current_paths(session, job, unnamed)
        ours = {id: TrackAndPath(unnamed[id], path_from_bytes(row.path)) for id, row in paths.items() if row}
        frozen = await frozen_tracks(session, neighbours)
        candidates += await to_thread(list, _matched(states, ours, frozen, stitched))
    numbers: dict[str, int] = {}
    for track_id, number in candidates:
        if number not in numbers.values():
            numbers.setdefault(track_id, number)
    return numbers


async def _continued(session: AsyncSession, video_id: str, tracks: Sequence[Track]) -> list[tuple[str, int]]:
    links = {(track.continues.job, track.continues.track): track.id for track in tracks if track.continues}
    if not links:
        return []
    query = select(Job.id, TrackNumber.track_id, TrackNumber.video_track).where(
        col(Job.id).in_({job_id for job_id, _ in links}),
        Segment.id == Job.segment_id,
        Segment.video_id == video_id,
        TrackNumber.video_id == video_id,
        TrackNumber.segment_number == Segment.number,
    )
    found = await session.exec(query)
    return [(links[job_id, id], number) for job_id, id, number in found if (job_id, id) in links]


def _matched(
    states: Bordering,
    tracks: Mapping[str, TrackAndPath],
    frozen: Mapping[str, Sequence[FrozenTrack]],
    stitched: Mapping[int, Mapping[str, int]],
) -> Iterator[tuple[str, int]]:
    """The tracks that the stitcher will join to a neighbour's by their boxes, each with that one's id."""
    own = SubmittedSegment.of_job(states.own, tracks)
    for state in (states.before, states.after):
        if not (state and state.stitched):
            continue
        other = SubmittedSegment.of(state, state.stitched, frozen[state.stitched])
        is_before = state is states.before
        border = SegmentBorder.between(other, own) if is_before else SegmentBorder.between(own, other)
        assert border is not None
        for pair in match_tracks(border.earlier.tracks, border.later.tracks, border.frames):
            earlier, later = border.track_ids(pair)
            ours, theirs = (later, earlier) if is_before else (earlier, later)
            yield ours, stitched[state.number][theirs]
