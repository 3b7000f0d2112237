"""A video's stitched tracks, a segment at a time, so that playing costs the same at any length."""

import asyncio
from collections.abc import Mapping, Sequence

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import func
from sqlalchemy.orm import aliased
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.boxes import Window
from keytrack.domain.scope import Scope
from keytrack.domain.stitching.authorship import Overlap
from keytrack.domain.stitching.blending import blended_within, in_scope
from keytrack.domain.stitching.segments import FrozenTrack, SegmentState
from keytrack.domain.tracks import Id
from keytrack.infra.db.borders import stitched_overlaps, stitched_work
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.stitching import frozen_tracks, segment_states, track_numbers
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.tables.stitcher import TrackNumber
from keytrack_api.access.callers import TEAM_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.long_polling import Wait, wait_for
from keytrack_api.review.shown import SHOWN_EXAMPLE, ShownTrack, shown

router = APIRouter(tags=["review"], dependencies=TEAM_ONLY)


class Outline(View):
    """The first four lists have an entry for every segment, in order of time."""

    model_config = example(
        ids=["e84b0d6a17c2f935", "52c7a9f03e6d18b4"],
        first_frames=[0, 225],
        frames=[250, 250],
        finished=[True, False],
        gold=[0],
        excluded=[],
        partial=[],
    )

    ids: list[str]
    first_frames: list[int]
    frames: list[int]
    finished: list[bool]
    gold: list[int] = Field(description="The numbers of the gold segments.")
    excluded: list[int] = Field(description="Of the excluded ones, which are gaps whatever work they hold.")
    partial: list[int] = Field(description="Of those whose imported work covers only some of their frames.")


class StitchedTrack(ShownTrack):
    first_segment: int = Field(description="The numbers of the first and last segment that it is in.")
    last_segment: int


class SegmentTracks(View):
    model_config = example(
        version="b6f41d08c93a7e25",
        stitching=False,
        tracks=[SHOWN_EXAMPLE | {"first_segment": 0, "last_segment": 4}],
    )

    version: str | None = Field(description="The submission that is stitched in. Null in a gap.")
    stitching: bool = Field(description="A change here or next door has yet to reach these tracks.")
    tracks: list[StitchedTrack]


@router.get("/videos/{video_id}/outline")
async def show_outline(context: Ctx, video_id: Id) -> Outline:
    """Where every segment lies, in one small reply."""
    async with context.db.read() as session:
        await get_or_404(session, Video, video_id)
        segments = await segment_states(session, video_id)
        gold = (
            await session.exec(select(Segment.number).join(Gold).where(Segment.video_id == video_id))
        ).all()
    return Outline(
        ids=[segment.id for segment in segments],
        first_frames=[segment.frames.start for segment in segments],
        frames=[len(segment.frames) for segment in segments],
        finished=[bool(s.current) and s.known == s.frames and not s.excluded for s in segments],
        gold=sorted(gold),
        excluded=[segment.number for segment in segments if segment.excluded],
        partial=[segment.number for segment in segments if segment.known != segment.frames],
    )


@router.get("/segments/{segment_id}/tracks")
async def show_stitched_tracks(context: Ctx, segment_id: Id, wait: Wait = 0) -> SegmentTracks:
    """The video's tracks on this segment's frames, as they are exported. `wait` is for the stitcher."""
    async with context.db.read() as session:
        segment = await get_or_404(session, Segment, segment_id)
    # Neighbours overlap by at most half a segment, so none farther off shares a frame with this one.
    near = range(max(segment.number - 2, 0), segment.number + 3)

    async def around(session: AsyncSession) -> list[SegmentState]:
        return await segment_states(session, segment.video_id, col(Segment.number).in_(near))

    if wait:
        await wait_for(context, segment.video_id, wait, around, lambda all: not any(s.is_behind for s in all))
    frames = range(segment.first_frame, segment.first_frame + segment.frames)
    async with context.db.read() as session:
        states = await around(session)
        own = next(state for state in states if state.id == segment_id)
        sharing = [
            s for s in states if s.exported and s.frames.start < frames.stop and s.frames.stop > frames.start
        ]
        frozen = await frozen_tracks(session, [str(state.stitched) for state in sharing])
        numbers = await track_numbers(session, segment.video_id, near)
        overlaps = await stitched_overlaps(session, sharing, numbers)
        spans = await _spans(session, segment.video_id, [state.number for state in sharing])
        video = await get_or_404(session, Video, segment.video_id)
        scope = scope_of(await get_or_404(session, Project, video.project_id), video)

    def blend() -> list[StitchedTrack]:
        return [
            StitchedTrack(
                **shown(track, frames), first_segment=spans[track.id][0], last_segment=spans[track.id][1]
            )
            for track in _window(frames, sharing, frozen, numbers, overlaps, scope)
        ]

    return SegmentTracks(
        version=None if own.excluded else own.stitched,
        stitching=any(state.is_behind for state in states),
        tracks=await asyncio.to_thread(blend),
    )


def _window(
    frames: range,
    segments: Sequence[SegmentState],
    frozen: Mapping[str, Sequence[FrozenTrack]],
    numbers: Mapping[int, Mapping[str, int]],
    overlaps: Mapping[int, Overlap],
    scope: Scope,
) -> Window:
    work = (
        stitched_work(s, frozen[str(s.stitched)], numbers[s.number], overlaps.get(s.number)) for s in segments
    )
    return in_scope(blended_within(work, frames), scope)


async def _spans(session: AsyncSession, video_id: str, segments: Sequence[int]) -> dict[int, tuple[int, int]]:
    """The first and last segment number of each video track that is in these segments."""
    other = aliased(TrackNumber)
    first, last = (
        select(extreme(other.segment_number))
        .where(other.video_id == video_id, other.video_track == TrackNumber.video_track)
        .scalar_subquery()
        for extreme in (func.min, func.max)
    )
    query = select(TrackNumber.video_track, first, last).where(
        TrackNumber.video_id == video_id, col(TrackNumber.segment_number).in_(segments)
    )
    return {track: (start, end) for track, start, end in await session.exec(query)}
