"""Handles ProposalsDue: proposes for a few segments, and leaves an event for the next few."""

import time
from contextlib import aclosing
from functools import partial

from sqlalchemy import exists
from sqlmodel import col, select

from keytrack.domain.events import ProposalsDue
from keytrack.infra.context import Context
from keytrack.infra.db.proposals import IS_IMPORTED, store_proposal, withdraw_proposals
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.proposals import DetectorRow, ModelClaim, ProposalRow
from keytrack.infra.events.consumer import Consumer
from keytrack.workflow.locks import lock_project
from keytrack.workflow.proposals.detectors import Detectors, read_detectors
from keytrack.workflow.proposals.segments import IS_GOLD_TEST, awaits_proposal
from keytrack_tracker.proposing.detecting import project_detectors, proposals_by
from keytrack_tracker.proposing.runner import Runner
from keytrack_tracker.proposing.tasks import Proposed

# One child process takes this many, since starting it costs as much as one or two segments.
SEGMENTS_AT_ONCE = 24
SLICE_SECONDS = 180  # Then other projects get their turn.


def consumer(runner: Runner) -> Consumer[ProposalsDue]:
    return Consumer(ProposalsDue, partial(propose, runner))


async def propose(runner: Runner, event: ProposalsDue) -> None:
    context = runner.context
    async with runner.turn:
        if not (found := await project_detectors(context, event.project_id)):
            return
        project, detectors = found
        if not (detector := detectors.in_use):
            await _withdraw_unhelpful(context, detectors)
            return
        if not (waiting := await _waiting(context, detector)):
            return
        activity, deadline = f"Proposing tracks with {detector.name}", time.monotonic() + SLICE_SECONDS
        async with (
            runner.claim(project.id, waiting, activity) as claimed,
            aclosing(proposals_by(runner, project, detector, claimed, activity)) as proposals,
        ):
            async for proposed in proposals:
                is_in_use = await _store(context, detector, proposed)
                if not is_in_use or runner.learning_waits or time.monotonic() > deadline:
                    break
    async with context.db.write() as transaction:
        transaction.emit(event)
        await transaction.commit()


async def _waiting(context: Context, detector: DetectorRow) -> list[str]:
    """Gold first, since workers get no proposal until it has them, and then in order of time."""
    query = (
        select(Segment.id)
        .join(Video)
        .where(Video.project_id == detector.project_id, awaits_proposal(detector.id))
        .where(~exists().where(col(ModelClaim.subject) == Segment.id))
        .order_by(IS_GOLD_TEST.desc(), col(Video.created_at), col(Segment.number))
    )
    async with context.db.read() as session:
        return list(await session.exec(query.limit(SEGMENTS_AT_ONCE)))


async def _store(context: Context, detector: DetectorRow, proposed: Proposed) -> bool:
    """Replaces the segment's proposal if it still awaits this one. False if the detector is out of use."""
    async with context.db.write() as transaction:
        if not await transaction.get(Project, detector.project_id):
            return False
        project = await lock_project(transaction, detector.project_id)
        in_use = (await read_detectors(transaction, project)).in_use
        if not in_use or in_use.id != detector.id:
            return False
        still = (
            select(Segment.id)
            .join(Video)
            .where(Segment.id == proposed.segment_id, awaits_proposal(detector.id))
        )
        if (await transaction.exec(still)).first():
            await withdraw_proposals(
                transaction, col(ProposalRow.segment_id) == proposed.segment_id, ~IS_IMPORTED
            )
            row = ProposalRow(segment_id=proposed.segment_id, model=detector.name, detector_id=detector.id)
            await store_proposal(transaction, row, proposed.proposal)
            await transaction.commit()
    return True


async def _withdraw_unhelpful(context: Context, detectors: Detectors) -> None:
    """With no detector in use, those that could be have scored too low. A failed one's proposals stay."""
    kinds = {row.kind for row in (detectors.learned, detectors.pretrained) if row}
    if unhelpful := [row.id for row in detectors.rows if row.kind in kinds]:
        async with context.db.write() as transaction:
            await withdraw_proposals(transaction, col(ProposalRow.detector_id).in_(unhelpful))
            await transaction.commit()
