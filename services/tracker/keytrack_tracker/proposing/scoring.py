"""Scoring a project's detectors on finished segments that they did not learn from."""

from asyncio import to_thread
from collections.abc import Mapping, Sequence
from contextlib import aclosing

from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.editable import TrackAndPath, as_file_track
from keytrack.domain.metrics import idf1
from keytrack.domain.proposing import SCORED_SEGMENTS
from keytrack.domain.stitching.blending import in_scope
from keytrack.infra.context import Context
from keytrack.infra.db.proposals import proposed_tracks
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.tables.proposals import DetectorRow, DetectorScore, ProposalRow
from keytrack.workflow.proposals.detectors import Detectors
from keytrack_tracker.proposing.detecting import proposals_by
from keytrack_tracker.proposing.finished import newest_unseen
from keytrack_tracker.proposing.runner import Runner


async def due_scoring(
    session: AsyncSession, project: Project, detectors: Detectors
) -> tuple[DetectorRow, list[str]] | None:
    """A detector, and the segments that it lacks a score on. Both kinds are scored on the same few."""
    usable = [row for row in (detectors.learned, detectors.pretrained) if row]
    if not usable:
        return None
    wanted = list(detectors.scores[usable[0].id])[-SCORED_SEGMENTS:]
    seen = [*wanted, *usable[0].learned_from]
    wanted += await newest_unseen(session, project.id, seen, SCORED_SEGMENTS - len(wanted))
    finished = select(CurrentSubmission.segment_id).where(col(CurrentSubmission.segment_id).in_(wanted))
    still = set(await session.exec(finished))
    for row in usable:
        if lacking := [each for each in wanted if each in still and each not in detectors.scores[row.id]]:
            return row, lacking
    return None


async def score(runner: Runner, project: Project, detector: DetectorRow, segment_ids: Sequence[str]) -> None:
    """Where the detector has proposed for a segment already, that proposal is scored."""
    context = runner.context
    made = select(ProposalRow.segment_id, ProposalRow.id).where(
        col(ProposalRow.segment_id).in_(segment_ids), ProposalRow.detector_id == detector.id
    )
    async with context.db.read() as session:
        stored = {
            segment: await proposed_tracks(session, id) for segment, id in (await session.exec(made)).all()
        }
    for segment_id, tracks in stored.items():
        await _record(context, project, detector, segment_id, tracks)
    if others := [each for each in segment_ids if each not in stored]:
        activity = f"Scoring {detector.name}"
        await runner.report(activity)
        async with aclosing(proposals_by(runner, project, detector, others, activity)) as proposals:
            async for segment_id, proposal in proposals:
                await _record(context, project, detector, segment_id, proposal.tracks)


async def _record(
    context: Context,
    project: Project,
    detector: DetectorRow,
    segment_id: str,
    tracks: Mapping[str, TrackAndPath],
) -> None:
    result = (
        select(CurrentSubmission.submission_id, Video)
        .select_from(CurrentSubmission)
        .join(Segment)
        .join(Video)
    )
    async with context.db.read() as session:
        if not (found := (await session.exec(result.where(Segment.id == segment_id))).first()):
            return
        submission_id, scope = found[0], scope_of(project, found[1])
        truth = (await frozen_tracks(session, [submission_id]))[submission_id]

    def measure() -> float:
        proposed = [as_file_track(*each) for each in tracks.values()]
        return idf1(in_scope([track.in_video(0) for track in truth], scope), in_scope(proposed, scope))

    row = DetectorScore(detector_id=detector.id, segment_id=segment_id, score=await to_thread(measure))
    async with context.db.write() as transaction:
        await transaction.exec(transaction.upsert(DetectorScore).values(dict(row)).on_conflict_do_nothing())
        await transaction.commit()
