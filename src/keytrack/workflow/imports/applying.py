"""Turns a parsed import into submissions or proposals, a batch of segments in each transaction."""

from contextlib import suppress
from typing import Any

from sqlalchemy import and_, or_
from sqlmodel import col, select

from keytrack.domain.editable import TrackAndPath
from keytrack.domain.events import ImportRead, JobSubmitted
from keytrack.domain.imports import ImportBatch, SegmentImport, TrackImport
from keytrack.domain.jobs import RESULT_KINDS
from keytrack.domain.labels import label_error
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.proposals import EditableProposal
from keytrack.domain.scope import Scope
from keytrack.domain.stitching.authorship import Neighbour
from keytrack.errors import BadInput, Conflict
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.proposals import store_proposal
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.imports import Import, ImportedSegment, ImportResult
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.tables.proposals import ProposalRow
from keytrack.infra.db.tables.work import IS_PARTIAL, Submission, SubmittedTrack, TrackRow
from keytrack.infra.db.waiting import wait_until_done
from keytrack.workflow.gold import mark_gold
from keytrack.workflow.links import TrackEnd, add_link
from keytrack.workflow.locks import lock_project
from keytrack.workflow.new_jobs import imported_job

TRACKER_VERSION = "imported"


class ChecksPending(Exception):
    """The turk service has yet to accept the submissions. The event is retried."""


async def apply_import(context: Context, event: ImportRead) -> None:
    async with context.db.read() as session:
        request = await session.get(Import, event.import_id)
        result = await session.get(ImportResult, event.import_id)
    if not request or not result or request.done:
        return
    for number in range(request.parts_filed, result.parts):
        text = b"".join([chunk async for chunk in context.media.stream(result.part_key(number))])
        if not await _apply_batch(context, request, number, ImportBatch.model_validate_json(text)):
            return

    applied = select(ImportedSegment.segment_id).where(ImportedSegment.import_id == request.id)
    checking = applied.join(Job, col(Job.submission_id) == ImportedSegment.submission_id).where(
        Job.state == "checking"
    )

    async def unchecked() -> set[str]:
        async with context.db.read() as session:
            return set(await session.exec(checking))

    if behind := await wait_until_done(unchecked):
        raise ChecksPending(f"{len(behind)} segments are not accepted yet. Is the turk service running?")
    whole = applied.join(Submission).where(~IS_PARTIAL)
    async with context.db.read() as session:
        golds = (await session.exec(whole)).all() if request.options.use == "gold" else []
    empty = len(golds) - sum([await _make_gold(context, request, segment_id) for segment_id in golds])
    async with context.db.write() as transaction:
        if current := await transaction.get(Import, request.id):
            current.done, current.empty = True, empty
            transaction.notify(request.id)
            await transaction.commit()
    await context.media.purge(request.prefix)


async def _apply_batch(context: Context, request: Import, number: int, part: ImportBatch) -> bool:
    """Applies the batch if it is the next one. Returns False if the import has been deleted."""
    async with context.db.write() as transaction:
        if not (video := await transaction.get(Video, request.video_id)):
            return False
        project = await lock_project(transaction, video.project_id)
        if not (current := await transaction.get(Import, request.id)):
            return False
        if current.parts_filed == number:
            current.parts_filed += 1
            if request.options.is_work:
                await _submit_batch(transaction, current, project, scope_of(project, video), part)
            else:
                await _propose_batch(transaction, request, part)
            await transaction.commit()
    return True


async def _propose_batch(transaction: Transaction, request: Import, part: ImportBatch) -> None:
    for work in part.segments:
        tracks = {p.track.id: TrackAndPath(p.track, path_from_bytes(p.path)) for p in work.pieces}
        row = ProposalRow(segment_id=work.segment_id, model=request.options.name, import_id=request.id)
        await store_proposal(transaction, row, EditableProposal(tracks))


async def _submit_batch(
    transaction: Transaction, request: Import, project: Project, scope: Scope, part: ImportBatch
) -> None:
    taken = set() if request.options.replace else await _segments_with_work(transaction, part)
    request.skipped += len(taken)
    for work in part.segments:
        if work.segment_id in taken:
            continue
        if await _has_wider_work(transaction, work):
            request.kept += 1
        else:
            await _submit(transaction, request, project, scope, work)


async def _segments_with_work(transaction: Transaction, part: ImportBatch) -> set[str]:
    """The ids of the batch's segments that someone has finished, or has begun to draw on."""
    query = select(Job.segment_id).where(
        col(Job.segment_id).in_([work.segment_id for work in part.segments]),
        col(Job.kind).in_(RESULT_KINDS),
        or_(
            col(Job.state).in_(("checking", "accepted")),
            and_(col(Job.state) == "leased", col(Job.revision) > 0),
        ),
    )
    return set(await transaction.exec(query))


async def _has_wider_work(transaction: Transaction, work: SegmentImport) -> bool:
    """Whether the segment's work covers frames that this would leave unknown."""
    if work.known is None:
        return False
    first, last = work.known
    wider = select(Job.id).where(
        Job.segment_id == work.segment_id,
        col(Job.kind).in_(RESULT_KINDS),
        col(Job.state).in_(("checking", "accepted")),
        Submission.id == Job.submission_id,
        ~IS_PARTIAL | (col(Submission.known_first) < first) | (col(Submission.known_last) > last),
    )
    return (await transaction.exec(wider.limit(1))).first() is not None


async def _submit(
    transaction: Transaction, request: Import, project: Project, scope: Scope, work: SegmentImport
) -> None:
    """Stores one segment's tracks as a submission."""
    segment = await transaction.get_one(Segment, work.segment_id)
    job = imported_job(project.id, segment.id, scope, request.account_id)
    submission = Submission(job_id=job.id, revision=0, import_id=request.id)
    submission.neighbours = await _neighbours(transaction, request, segment, work)
    submission.known_first, submission.known_last = work.known or (None, None)
    submission.numbers = {piece.track.id: piece.number for piece in work.pieces if piece.number}
    job.submission_id = job.based_on = submission.id
    transaction.emit(JobSubmitted(job_id=job.id, submission_id=submission.id))
    for row in (job, submission):
        transaction.add(row)
        await transaction.flush()
    transaction.add(ImportedSegment(import_id=request.id, segment_id=segment.id, submission_id=submission.id))
    labels = {label.id: label for label in project.labels}
    for position, piece in enumerate(work.pieces):
        if error := label_error(piece.track, labels):
            raise BadInput(
                f"The project's labels changed during the import ({error}). Import the file again."
            )
        placed: dict[str, Any] = {"id": piece.track.id, "position": position}
        track = TrackRow(job_id=job.id, **placed)
        track.fill(piece.track, scope, segment.frames)
        transaction.add(track)
        transaction.add(
            SubmittedTrack(
                submission_id=submission.id,
                track=piece.track,
                path=piece.path,
                tracker_version=TRACKER_VERSION,
                **placed,
            )
        )
        if piece.follows is not None:
            await _join(transaction, request, segment, submission, piece)


async def _imported_at(
    transaction: Transaction, request: Import, number: int
) -> tuple[Segment, Submission] | None:
    """The segment with this number and the import's submission on it, if it has one."""
    query = (
        select(Segment, Submission)
        .join_from(ImportedSegment, Segment)
        .join_from(ImportedSegment, Submission)
        .where(ImportedSegment.import_id == request.id)
        .where(Segment.video_id == request.video_id, Segment.number == number)
    )
    return (await transaction.exec(query)).first()


async def _neighbours(
    transaction: Transaction, request: Import, segment: Segment, work: SegmentImport
) -> tuple[Neighbour, ...]:
    """The links to the segment before.

    They join the tracks that have a box on the shared frames, and no others.
    """
    if not (found := await _imported_at(transaction, request, segment.number - 1)):
        return ()
    earlier = found[1]
    theirs = set(
        await transaction.exec(select(SubmittedTrack.id).where(SubmittedTrack.submission_id == earlier.id))
    )
    going_on = (piece.track.id for piece in work.pieces if piece.follows is None)
    pairs = tuple((track_id, track_id) for track_id in going_on if track_id in theirs)
    return (Neighbour(job=earlier.job_id, pairs=pairs, complete=True),)


async def _join(
    transaction: Transaction, request: Import, segment: Segment, submission: Submission, piece: TrackImport
) -> None:
    """Links a track to its part in an earlier segment.

    The stitcher cannot see across an absence; the file can.
    """
    assert piece.follows is not None
    if found := await _imported_at(transaction, request, piece.follows):
        track_ends = (
            TrackEnd(piece.follows, found[0].first_frame, found[1].id, piece.track),
            TrackEnd(segment.number, segment.first_frame, submission.id, piece.track),
        )
        link = await add_link(transaction, segment.video_id, request.account_id, track_ends, joined=True)
        link.imported = link.dormant = True  # until both segments are accepted


async def _make_gold(context: Context, request: Import, segment_id: str) -> bool:
    """Makes an imported segment gold. Returns False if it has no objects, or has been deleted."""
    with suppress(Conflict):  # It has no objects, so it stays finished work.
        async with context.db.write() as transaction:
            if not (video := await transaction.get(Video, request.video_id)):
                return False
            await lock_project(transaction, video.project_id)
            if imported := await transaction.get(ImportedSegment, (request.id, segment_id)):
                gold = await transaction.get(Gold, segment_id)
                imported.made_gold |= gold is None
                segment = await transaction.get_one(Segment, segment_id)
                await mark_gold(transaction, segment, practice=bool(gold and gold.practice))
                await transaction.commit()
                return True
    return False
