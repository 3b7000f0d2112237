"""Offering a person their own tracks from the segment before. Never another worker's (section 4.2)."""

from collections.abc import Sequence
from typing import TypeVar

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.editable import TrackAndPath, as_file_track
from keytrack.domain.jobs import JobKind
from keytrack.domain.paths import BoxPath
from keytrack.domain.stitching.borders import match_ignoring_labels
from keytrack.domain.stitching.segments import SegmentState
from keytrack.domain.tracks import Change, EarlierTrack, Flip, KeyFrame, Track
from keytrack.infra.db.proposals import proposed_tracks
from keytrack.infra.db.tables.jobs import Job
from keytrack.workflow.editing.paths import tracks_and_paths
from keytrack.workflow.editing.surroundings import Bordering, effective_submission, submitted_tracks

_Step = TypeVar("_Step", Flip, Change)


async def carry_over(
    session: AsyncSession, job: Job, segments: Bordering, saved: Sequence[Track]
) -> list[Track]:
    """The holder's tracks that reach in from the segment before, apart from those that the job has."""
    if (earlier := segments.before) is None:
        return []
    # Across an undone cut no frame is shared, so the last frame before the cut is used.
    start = min(segments.own.frames.start - earlier.frames.start, len(earlier.frames) - 1)
    taken = {track.id for track in saved} | {track.continues.track for track in saved if track.continues}
    source, tracks = await _earlier_tracks(session, job, earlier)
    if job.proposal_id and tracks:
        taken |= _matched(tracks, list((await proposed_tracks(session, job.proposal_id)).values()), start)
    return [
        offer.model_copy(update={"continues": EarlierTrack(job=source, track=track.id)})
        for track, path in tracks
        if track.id not in taken and (offer := carried(track, path, start))
    ]


def _matched(earlier: Sequence[TrackAndPath], proposed: Sequence[TrackAndPath], start: int) -> set[str]:
    """The ids of the earlier tracks that are proposed too, which the stitcher will join by their boxes."""
    ours, theirs = (
        [as_file_track(*each) for each in earlier],
        [as_file_track(*each, start) for each in proposed],
    )
    pairs = match_ignoring_labels(ours, theirs, range(start, len(earlier[0].path)))
    return {earlier[pair.earlier].track.id for pair in pairs}


async def _earlier_tracks(
    session: AsyncSession, job: Job, earlier: SegmentState
) -> tuple[str, list[TrackAndPath]]:
    """The id and tracks of the holder's job on that segment. A member with no draft there gets its result."""
    theirs = select(Job).where(
        Job.segment_id == earlier.id,
        Job.holder_id == job.holder_id,
        Job.state != "returned",
        Job.kind != JobKind.PRACTICE,
    )
    before = (await session.exec(theirs.order_by(col(Job.opened_at).desc()).limit(1))).first()
    if before is None:
        return "", []
    is_draft = before.state == "leased" and before.revision > 0
    if (
        job.kind == JobKind.OWN
        and not is_draft
        and (effective := await effective_submission(session, earlier.id))
    ):
        return effective.job_id, list((await submitted_tracks(session, effective.id)).values())
    return before.id, await tracks_and_paths(session, before, len(earlier.frames))


def carried(track: Track, path: BoxPath, start: int) -> Track | None:
    """The part of a track from frame `start` on, renumbered from 0. None if it is not visible there."""
    visible = [max(span.start, start) for span in track.visible_spans(len(path)) if span.stop > start]
    if not visible:
        return None
    first = visible[0]
    keys = {first: KeyFrame(frame=first, box=path.boxes[first].tolist())}
    keys |= {key.frame: key for key in track.keys if key.frame >= first}
    return Track(
        id=track.id,
        label=track.label,
        keys=tuple(key.model_copy(update={"frame": key.frame - start}) for key in keys.values()),
        outside=_shifted([flip for flip in track.outside if flip.frame > first], start),
        occluded=_shifted(track.occluded, start),
        attributes={name: _shifted(changes, start) for name, changes in track.attributes.items()},
    )


def _shifted(timeline: Sequence[_Step], start: int) -> tuple[_Step, ...]:
    """The timeline renumbered from `start`. The last change up to there lands on frame 0."""
    by_frame = {max(step.frame - start, 0): step for step in timeline}
    return tuple(step.model_copy(update={"frame": frame}) for frame, step in by_frame.items())
