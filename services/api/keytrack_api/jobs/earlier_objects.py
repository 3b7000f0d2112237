"""The objects of earlier segments that have ended, so that a person can say which one has come back."""

from sqlalchemy import exists
from sqlalchemy.orm import aliased
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.boxes import Boxes
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.tracks import EarlierTrack
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.stitcher import StitchedSegment, TrackNumber
from keytrack.infra.db.tables.work import Submission, SubmittedTrack, TrackRow
from keytrack_api.jobs.schemas import EarlierObject


async def earlier_objects(
    session: AsyncSession, segment: Segment, label: str | None, first: int, limit: int
) -> list[EarlierObject]:
    """From the nearest segment back, and the newest id first."""
    later = aliased(TrackNumber)
    goes_on = exists().where(
        col(later.video_id) == TrackNumber.video_id,
        col(later.video_track) == TrackNumber.video_track,
        col(later.segment_number) > TrackNumber.segment_number,
    )
    query = select(TrackNumber.video_track, Segment, Submission.job_id, SubmittedTrack).where(
        TrackNumber.video_id == segment.video_id,
        TrackNumber.segment_number < segment.number,
        ~goes_on,
        Segment.video_id == TrackNumber.video_id,
        Segment.number == TrackNumber.segment_number,
        StitchedSegment.segment_id == Segment.id,
        Submission.id == StitchedSegment.submission_id,
        SubmittedTrack.submission_id == Submission.id,
        SubmittedTrack.id == TrackNumber.track_id,
    )
    if label:
        same_track = TrackRow.job_id == Submission.job_id, TrackRow.id == SubmittedTrack.id
        query = query.where(*same_track, TrackRow.label == label)
    nearest_first = col(TrackNumber.segment_number).desc(), col(TrackNumber.video_track).desc()
    page = await session.exec(query.order_by(*nearest_first).offset(first).limit(limit))
    return [_last_seen(*row) for row in page]


def _last_seen(id: int, segment: Segment, job_id: str, row: SubmittedTrack) -> EarlierObject:
    boxes = Boxes.of_path(path_from_bytes(row.path))
    last = (boxes[-1:].as_keys().key_frames(0) or row.track.keys)[-1]  # One that is never visible has keys.
    return EarlierObject(
        continues=EarlierTrack(job=job_id, track=row.id),
        id=id,
        label=row.track.label,
        segment_id=segment.id,
        segment=segment.number,
        frame=last.frame,
        video_frame=segment.first_frame + last.frame,
        box=last.box,
    )
