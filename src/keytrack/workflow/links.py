"""From the video tracks that a reviewer names to a link between two submitted tracks."""

from typing import NamedTuple

from sqlmodel import col, select

from keytrack.domain.tracks import Track
from keytrack.errors import BadInput, Conflict, NotFound
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.review import ReviewLink
from keytrack.infra.db.tables.stitcher import StitchedSegment, TrackNumber
from keytrack.infra.db.tables.work import SubmittedTrack
from keytrack.workflow.restitching import restitch

AFTER_LAST_SEGMENT = 2**31 - 1


class TrackEnd(NamedTuple):
    """The part of a video track in one segment, where a link begins or ends."""

    segment: int
    first_frame: int
    submission_id: str
    track: Track
    video_track: int | None = None


async def ends_to_join(
    transaction: Transaction, video_id: str, track: int, other: int, segment: int | None
) -> tuple[TrackEnd, TrackEnd]:
    """The earlier and the later end of a join between two video tracks."""
    if track == other:
        raise BadInput("A track cannot be joined to itself.")
    if segment is None:
        starts = {each: (await _from(transaction, video_id, each, 0)).segment for each in (track, other)}
        track, other = sorted(starts, key=starts.__getitem__)
        segment = starts[other]
        if (await _before(transaction, video_id, track, AFTER_LAST_SEGMENT)).segment >= segment:
            raise Conflict(
                f"Tracks {track} and {other} are in the same segment. Merge them there in the editor, "
                "or name the segment from which one goes on as the other."
            )
    earlier = await _before(transaction, video_id, track, segment)
    later = await _from(transaction, video_id, other, segment)
    if earlier.track.label != later.track.label:
        raise Conflict(f"Tracks {track} and {other} have different labels. Correct one in the editor first.")
    return earlier, later


async def ends_to_split(
    transaction: Transaction, video_id: str, track: int, segment: int
) -> tuple[TrackEnd, TrackEnd]:
    earlier = await _before(transaction, video_id, track, segment)
    return earlier, await _from(transaction, video_id, track, segment)


async def _before(transaction: Transaction, video_id: str, track: int, segment: int) -> TrackEnd:
    return await _nearest(transaction, video_id, track, segment, onward=False)


async def _from(transaction: Transaction, video_id: str, track: int, segment: int) -> TrackEnd:
    return await _nearest(transaction, video_id, track, segment, onward=True)


async def _nearest(
    transaction: Transaction, video_id: str, track: int, segment: int, onward: bool
) -> TrackEnd:
    """The video track's first part from `segment` on if `onward`, else its last part before `segment`."""
    number = col(TrackNumber.segment_number)
    of_track = TrackNumber.video_id == video_id, TrackNumber.video_track == track
    query = select(number, Segment.first_frame, SubmittedTrack).where(
        *of_track,
        number >= segment if onward else number < segment,
        Segment.video_id == video_id,
        Segment.number == number,
        StitchedSegment.segment_id == Segment.id,
        SubmittedTrack.submission_id == StitchedSegment.submission_id,
        SubmittedTrack.id == TrackNumber.track_id,
    )
    if found := (
        await transaction.exec(query.order_by(number if onward else number.desc()).limit(1))
    ).first():
        return TrackEnd(found[0], found[1], found[2].submission_id, found[2].track, track)
    if (await transaction.exec(select(number).where(*of_track).limit(1))).first() is None:
        raise NotFound(f"This video has no track {track}. It may have been joined to another.")
    raise Conflict(f"Track {track} has no part {'from' if onward else 'before'} that border{' on' * onward}.")


async def add_link(
    transaction: Transaction,
    video_id: str,
    account_id: str,
    track_ends: tuple[TrackEnd, TrackEnd],
    joined: bool,
) -> ReviewLink:
    earlier, later = track_ends
    link = ReviewLink(
        video_id=video_id,
        joined=joined,
        earlier_segment=earlier.segment,
        earlier_submission_id=earlier.submission_id,
        earlier_track_id=earlier.track.id,
        later_segment=later.segment,
        later_submission_id=later.submission_id,
        later_track_id=later.track.id,
        earlier_video_track=earlier.video_track,
        later_video_track=later.video_track,
        frame=later.first_frame + later.track.keys[0].frame,
        account_id=account_id,
    )
    transaction.add(link)
    await restitch_ends(transaction, link)
    return link


async def restitch_ends(transaction: Transaction, link: ReviewLink) -> None:
    ends = select(Segment.id).where(
        Segment.video_id == link.video_id, col(Segment.number).in_((link.earlier_segment, link.later_segment))
    )
    for segment_id in (await transaction.exec(ends.order_by(col(Segment.number)))).all():
        await restitch(transaction, link.video_id, segment_id)
