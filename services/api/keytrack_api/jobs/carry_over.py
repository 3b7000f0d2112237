"""Offering a person their own tracks from the segment before. Never another worker's (section 4.2)."""

from collections.abc import Sequence
from typing import TypeVar

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.db.tables.ingest import Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.projects import SegmentMark
from keytrack.paths import BoxPath, path_from_bytes, straight_path
from keytrack.tracks import Change, Flip, KeyFrame, Track
from keytrack_api.jobs.held import track_rows
from keytrack_api.jobs.paths import current_paths

_Step = TypeVar("_Step", Flip, Change)


async def carry_over(
    session: AsyncSession, job: Job, segment: Segment, saved: Sequence[Track]
) -> list[Track]:
    query = (
        select(Job, Segment)
        .join(Segment)
        .where(
            Segment.video_id == segment.video_id,
            Segment.number == segment.number - 1,
        )
        .where(Job.holder_id == job.holder_id, Job.state != "returned", Job.kind != "practice")
        .order_by(col(Job.opened_at).desc())
        .limit(1)
    )
    found = (await session.exec(query)).first()
    if found is None:
        return []
    before, earlier = found
    mark = await session.get(SegmentMark, segment.id)
    if earlier.shot != segment.shot and not (mark and mark.continues):
        return []
    # Across a cut that was undone no frame is shared, and the last one before it stands in.
    start = min(segment.first_frame - earlier.first_frame, earlier.frames - 1)
    paths = await current_paths(session, before)
    taken = {track.id for track in saved}
    offers = []
    for row in await track_rows(session, before):
        tracked = paths[row.id]
        path = (
            path_from_bytes(tracked.path)
            if tracked and tracked.complete
            else straight_path(row.track, earlier.frames)
        )
        if row.id not in taken and (offer := carried(row.track, path, start)):
            offers.append(offer)
    return offers


def carried(track: Track, path: BoxPath, start: int) -> Track | None:
    """The part of a track from frame `start` on, renumbered from 0. None if it is not visible there."""
    visible = [max(span.start, start) for span in track.visible_spans(len(path)) if span.stop > start]
    if not visible:
        return None
    first = visible[0]
    keys = {first: KeyFrame(frame=first, box=path[first, :4].tolist())}
    keys |= {key.frame: key for key in track.keys if key.frame >= first}
    return Track(
        id=track.id,
        label=track.label,
        keys=tuple(KeyFrame(frame=key.frame - start, box=key.box) for key in keys.values()),
        outside=_shifted([flip for flip in track.outside if flip.frame > first], start),
        occluded=_shifted(track.occluded, start),
        attributes={name: _shifted(changes, start) for name, changes in track.attributes.items()},
    )


def _shifted(timeline: Sequence[_Step], start: int) -> tuple[_Step, ...]:
    """Of the changes up to `start` the last one holds, and lands on frame 0."""
    by_frame = {max(step.frame - start, 0): step for step in timeline}
    return tuple(step.model_copy(update={"frame": frame}) for frame, step in by_frame.items())
