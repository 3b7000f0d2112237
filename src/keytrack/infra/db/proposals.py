"""Storing, finding and withdrawing proposals."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Text, exists, type_coerce
from sqlmodel import col, delete, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import SelectOfScalar

from keytrack.domain.detections import Detections
from keytrack.domain.editable import TrackAndPath
from keytrack.domain.path_codec import path_to_bytes
from keytrack.domain.proposals import EditableProposal
from keytrack.domain.stitching.segments import FrozenTrack
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.proposals import ProposalDetections, ProposalRow, ProposedTrackRow

IS_STANDING = col(ProposalRow.withdrawn_at).is_(None)
# From a file or from a moved job, so that no detector could make it again.
IS_IMPORTED = col(ProposalRow.import_id).is_not(None) | col(ProposalRow.moved_job_id).is_not(None)
BY_RANK = IS_IMPORTED, col(ProposalRow.created_at)  # Of a segment's standing proposals, the last counts.
_KEPT_FOR_EXPORTS = timedelta(days=1)


def current_proposal_id(segment_id: Any) -> SelectOfScalar[str]:
    """A query for the proposal that new jobs begin with: the newest imported one, or else the detector's."""
    standing = select(ProposalRow.id).where(ProposalRow.segment_id == segment_id, IS_STANDING)
    return standing.order_by(*(key.desc() for key in BY_RANK)).limit(1)


async def store_proposal(transaction: Transaction, row: ProposalRow, proposal: EditableProposal) -> None:
    """`row` says where it belongs and what made it."""
    row.doubt, row.questions = proposal.doubt, tuple(proposal.questions)
    transaction.add(row)
    await transaction.flush()
    transaction.add_all(
        ProposedTrackRow(proposal_id=row.id, id=id, position=position, track=track, path=path_to_bytes(path))
        for position, (id, (track, path)) in enumerate(proposal.tracks.items())
    )
    if len(proposal.detections):
        transaction.add(ProposalDetections(proposal_id=row.id, detections=proposal.detections.to_bytes()))
    transaction.notify(row.segment_id)


async def load_proposal(session: AsyncSession, row: ProposalRow) -> EditableProposal:
    detections = await _detections(session, row.id) or Detections.none()
    return EditableProposal(await proposed_tracks(session, row.id), row.questions, detections)


async def proposed_tracks(session: AsyncSession, proposal_id: str) -> Mapping[str, TrackAndPath]:
    frozen = await frozen_proposals(session, [proposal_id])
    return {track.id: track.parsed() for track in frozen.get(proposal_id, ())}


async def frozen_proposals(session: AsyncSession, ids: Collection[str]) -> dict[str, list[FrozenTrack]]:
    """The tracks of those proposals that have any, still in their stored form."""
    row, found = ProposedTrackRow, defaultdict(list)
    query = select(row.proposal_id, row.id, type_coerce(row.track, Text), row.path)
    for proposal_id, id, track, path in await session.exec(
        query.where(col(row.proposal_id).in_(ids)).order_by(col(row.position))
    ):
        found[proposal_id].append(FrozenTrack(id, str(track), path))
    return dict(found)


async def detections_of(session: AsyncSession, job: Job) -> Detections | None:
    """Those of the proposal that the job began with."""
    return await _detections(session, job.proposal_id) if job.proposal_id else None


async def _detections(session: AsyncSession, proposal_id: str) -> Detections | None:
    row = await session.get(ProposalDetections, proposal_id)
    return Detections.from_bytes(row.detections) if row else None


async def withdraw_proposals(transaction: Transaction, *which: ColumnElement[bool]) -> None:
    """Jobs that began with them keep their tracks."""
    await transaction.exec(update(ProposalRow).where(IS_STANDING, *which).values(withdrawn_at=now()))


async def delete_unused_proposals(transaction: Transaction) -> None:
    in_use = exists().where(
        col(Job.segment_id) == ProposalRow.segment_id,
        col(Job.proposal_id) == ProposalRow.id,
        col(Job.state).in_(("leased", "checking")),
    )
    is_old = col(ProposalRow.withdrawn_at) < now() - _KEPT_FOR_EXPORTS
    await transaction.exec(delete(ProposalRow).where(is_old, ~in_use))
