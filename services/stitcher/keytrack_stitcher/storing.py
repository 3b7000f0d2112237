"""Reading all that a plan needs in one snapshot, and writing the plan in one transaction."""

from collections.abc import Container, Mapping, Sequence

from sqlalchemy import ColumnElement, case, delete, exists, insert, update
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.faults import Footage
from keytrack.domain.stitching.borders import Piece
from keytrack.domain.stitching.review_links import LinkEnd
from keytrack.domain.stitching.segments import SegmentState
from keytrack.infra.db.borders import authorships, linked_submissions, links_ending_in
from keytrack.infra.db.database import Database, Transaction
from keytrack.infra.db.stitching import (
    FRAMES_AT_ONCE,
    LINK_END_HAS_TRACK,
    frozen_tracks,
    segment_state,
    segment_states,
    track_numbers,
)
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.tables.review import ReviewLink
from keytrack.infra.db.tables.stitcher import (
    Border,
    Doubt,
    LinkEndRow,
    ReplacedNumbers,
    StitchedSegment,
    StitchedVideo,
    TrackNumber,
)
from keytrack.infra.db.tables.work import Submission
from keytrack.infra.db.webhooks import emit_video_changed
from keytrack_stitcher.planning import Plan, Snapshot

REACH = 64  # segments to either side that one transaction may take along


async def read_snapshot(db: Database, video_id: str, segment_id: str) -> Snapshot | None:
    """None if the segment is stitched as it stands, or is gone."""
    async with db.read() as session:
        own = await segment_state(session, segment_id)
        if not own or not own.is_behind:
            return None
        number = own.number
        nearby = col(Segment.number).between(number - REACH - 1, number + REACH + 1)
        segments = {segment.number: segment for segment in await segment_states(session, video_id, nearby)}
        run = _run_around(number, segments)
        first, last = run[0].number, run[-1].number
        before, after = segments.get(first - 1), segments.get(last + 1)
        links = await links_ending_in(session, video_id, first, last)
        submissions = [s.current for s in run] + [s.stitched for s in (before, *run, after) if s]
        around = select(Project, Video, Ingest, StitchedVideo).select_from(Video).join(Project).join(Ingest)
        around = around.outerjoin(StitchedVideo, col(StitchedVideo.video_id) == Video.id)
        project, video, ingest, stitched = (await session.exec(around.where(Video.id == video_id))).one()
        needed = set(filter(None, submissions))
        authored = await authorships(session, needed)
        numbered = {submission for submission, each in authored.items() if each.numbers}
        return Snapshot(
            stitched.revision if stitched else 0,
            stitched.next_track if stitched else 1,
            before,
            run,
            after,
            await frozen_tracks(session, needed | linked_submissions(links, first, last)),
            authored,
            await track_numbers(session, video_id, range(first - 1, last + 2)),
            scope_of(project, video),
            Footage(ingest.width, ingest.height, ingest.rate),
            links,
            await _far_ends(session, video_id, first, last),
            await _undone_ends(session, video_id, first, last) if any(s.revision for s in run) else (),
            await _returning(session, video_id, run, numbered),
        )


async def _returning(
    session: AsyncSession, video_id: str, run: Sequence[SegmentState], numbered: Container[str]
) -> list[tuple[Piece, int, bool]]:
    """The ids that tracks had in an imported file or before they were replaced, and whether each is free."""
    segments = {
        s.current: s.number
        for s in run
        if s.current and s.current != s.stitched and (s.stitched or s.current in numbered)
    }
    if not segments:
        return []
    imported = select(Submission.id, Submission.numbers).where(
        col(Submission.id).in_(segments), col(Submission.import_id).is_not(None)
    )
    replaced = select(ReplacedNumbers.submission_id, ReplacedNumbers.numbers).where(
        col(ReplacedNumbers.submission_id).in_(segments)
    )
    had = {
        Piece(segments[submission], track_id): old
        for submission, numbers in [*await session.exec(imported), *await session.exec(replaced)]
        for track_id, old in numbers.items()
    }
    ids = select(TrackNumber.video_track).where(TrackNumber.video_id == video_id).distinct()
    in_use = set(await session.exec(ids.where(col(TrackNumber.video_track).in_(set(had.values())))))
    return [(piece, old, old not in in_use) for piece, old in had.items()]


async def _far_ends(
    session: AsyncSession, video_id: str, first: int, last: int
) -> Sequence[tuple[LinkEnd, int]]:
    outside_run = ~col(LinkEndRow.segment_number).between(first, last)
    query = select(LinkEndRow, TrackNumber.video_track).where(outside_run, LINK_END_HAS_TRACK)
    rows = await session.exec(query.where(*_of_links_over(video_id, first, last)))
    return [(_as_value(end), other) for end, other in rows]


async def _undone_ends(
    session: AsyncSession, video_id: str, first: int, last: int
) -> Sequence[tuple[LinkEnd, bool]]:
    in_use = exists().where(
        col(TrackNumber.video_id) == video_id, col(TrackNumber.video_track) == LinkEndRow.former_track
    )
    query = select(LinkEndRow, ~in_use).where(~exists().where(col(ReviewLink.id) == LinkEndRow.link_id))
    rows = await session.exec(query.where(*_of_links_over(video_id, first, last)))
    return [(_as_value(end), other) for end, other in rows]


def _as_value(row: LinkEndRow) -> LinkEnd:
    return LinkEnd(**row.model_dump(exclude={"video_id"}))


def _of_links_over(video_id: str, first: int, last: int) -> list[ColumnElement[bool]]:
    """The ends of links that begin or end in these segments, or pass over them."""
    spans_run = col(LinkEndRow.earlier_segment) <= last, col(LinkEndRow.later_segment) >= first
    return [col(LinkEndRow.video_id) == video_id, *spans_run]


def _run_around(number: int, segments: Mapping[int, SegmentState]) -> Sequence[SegmentState]:
    """Neighbours that are behind too come along, which makes a backlog many times cheaper."""
    run, frames = [segments[number]], len(segments[number].frames)
    for step in (1, -1):
        for other in range(number + step, number + step * (REACH + 1), step):
            if other not in segments or not segments[other].is_behind or frames >= FRAMES_AT_ONCE:
                break
            run.append(segments[other])
            frames += len(segments[other].frames)
    return sorted(run, key=lambda segment: segment.number)


async def write_plan(db: Database, video_id: str, snapshot: Snapshot, plan: Plan) -> None:
    """Writes nothing if the video was stitched further since the snapshot."""
    async with db.write() as transaction:
        state = {"revision": snapshot.revision + 1, "next_track": plan.numbering.next_id}
        won = await transaction.exec(
            transaction.upsert(StitchedVideo)
            .values(video_id=video_id, **state)
            .on_conflict_do_update(
                index_elements=["video_id"],
                set_=state,
                where=col(StitchedVideo.revision) == snapshot.revision,
            )
        )
        if won.rowcount == 1:
            await _replace_run(transaction, video_id, snapshot, plan)
            await emit_video_changed(transaction, video_id)
            transaction.notify(video_id)
            await transaction.commit()


async def _replace_run(transaction: Transaction, video_id: str, snapshot: Snapshot, plan: Plan) -> None:
    connection = await transaction.connection()
    of_video, number = col(TrackNumber.video_id) == video_id, col(TrackNumber.segment_number)
    first, last = snapshot.run[0].number, snapshot.run[-1].number
    if any(segment.stitched for segment in snapshot.run):
        run = [segment.id for segment in snapshot.run]
        bordered = [*run, snapshot.after.id] if snapshot.after else run
        await connection.execute(delete(StitchedSegment).where(col(StitchedSegment.segment_id).in_(run)))
        await connection.execute(delete(Border).where(col(Border.later_segment_id).in_(bordered)))
        await connection.execute(delete(TrackNumber).where(of_video, number.between(first, last)))
        ends = col(LinkEndRow.video_id) == video_id, col(LinkEndRow.segment_number).between(first, last)
        await connection.execute(delete(LinkEndRow).where(*ends))
    doubts = col(Doubt.video_id) == video_id, col(Doubt.filed_under).between(first - 0.5, last + 0.5)
    await connection.execute(delete(Doubt).where(*doubts))
    for segment in snapshot.run:
        if segment.stitched and segment.current not in (None, segment.stitched):
            had = dict(snapshot.numbers[segment.number])
            await transaction.merge(ReplacedNumbers(submission_id=segment.stitched, numbers=had))

    async def rename(changes: dict[int, int], side: ColumnElement[bool]) -> None:
        if changes:
            old = col(TrackNumber.video_track)
            renamed = update(TrackNumber).where(of_video, old.in_(changes), side)
            await connection.execute(renamed.values(video_track=case(changes, value=old)))

    # Adding 0 keeps SQLite on the index of video tracks, instead of walking half of the video.
    await rename(plan.numbering.before, number + 0 < first)
    await rename(plan.numbering.after, number + 0 > last)

    stitched = [
        {"segment_id": s.id, "submission_id": s.current, "revision": s.revision}
        for s in snapshot.run
        if s.current
    ]
    numbers = [
        {"video_id": video_id, "segment_number": segment, "track_id": track, "video_track": video_track}
        for (segment, track), video_track in plan.numbering.ids.items()
    ]
    for table, rows in (
        (StitchedSegment, stitched),
        (Border, plan.borders),
        (TrackNumber, numbers),
        (LinkEndRow, [{"video_id": video_id, **end._asdict()} for end in plan.ends]),
        (Doubt, [{"video_id": video_id, **doubt} for doubt in plan.doubts]),
    ):
        if rows:
            await connection.execute(insert(table), rows)
