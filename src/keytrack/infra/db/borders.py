"""Reading what decides a border: who made each side, which tracks match, and people's links."""

from collections.abc import Collection, Mapping, Sequence

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.stitching.authorship import Authorship, Overlap, overlap_between
from keytrack.domain.stitching.blending import SegmentWork
from keytrack.domain.stitching.segments import FrozenTrack, SegmentState
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.review import ReviewLink
from keytrack.infra.db.tables.stitcher import Border
from keytrack.infra.db.tables.work import Submission


async def authorships(session: AsyncSession, submissions: Collection[str]) -> dict[str, Authorship]:
    query = select(Submission, Job.holder_id).join(Job, col(Job.id) == Submission.job_id)
    return {
        row.id: Authorship(row.job_id, author, row.created_at, row.neighbours, row.numbers)
        for row, author in await session.exec(query.where(col(Submission.id).in_(submissions)))
    }


async def stitched_overlaps(
    session: AsyncSession, segments: Sequence[SegmentState], numbers: Mapping[int, Mapping[str, int]]
) -> dict[int, Overlap]:
    """By the later segment's number, for the borders between these segments where both sides are exported."""
    exported = {str(segment.stitched): segment for segment in segments if segment.exported}
    made = await authorships(session, exported)
    borders = select(Border).where(col(Border.later_segment_id).in_([s.id for s in exported.values()]))
    found = {}
    for border in await session.exec(borders):
        earlier, later = border.earlier_submission_id, border.later_submission_id
        if earlier in exported:
            number = exported[later].number
            pairs = ((ours, theirs) for ours, theirs, _ in border.links)
            found[number] = overlap_between(
                made[earlier], made[later], pairs, numbers[number - 1], numbers[number]
            )
    return found


def stitched_work(
    segment: SegmentState, tracks: Sequence[FrozenTrack], numbers: Mapping[str, int], overlap: Overlap | None
) -> SegmentWork:
    in_video = (track.in_video(segment.frames.start, numbers[track.id]) for track in tracks)
    return SegmentWork(segment.exported, in_video, overlap or Overlap())


async def links_ending_in(
    session: AsyncSession, video_id: str, first: int, last: int
) -> Sequence[ReviewLink]:
    query = select(ReviewLink).where(
        ReviewLink.video_id == video_id,
        ~col(ReviewLink.dormant),
        col(ReviewLink.earlier_segment).between(first, last)
        | col(ReviewLink.later_segment).between(first, last),
    )
    weakest_first = col(ReviewLink.imported).desc(), col(ReviewLink.created_at), col(ReviewLink.id)
    return (await session.exec(query.order_by(*weakest_first))).all()


def linked_submissions(links: Sequence[ReviewLink], first: int, last: int) -> set[str]:
    """The submissions that these links name in segments `first` to `last`."""
    earlier = {link.earlier_submission_id for link in links if link.earlier_segment >= first}
    return earlier | {link.later_submission_id for link in links if link.later_segment <= last}
