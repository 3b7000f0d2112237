"""Storing, finding and withdrawing proposals."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, exists
from sqlmodel import col, delete, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import SelectOfScalar

from keytrack.domain.detections import Detections
from keytrack.domain.editable import TrackAndPath
from keytrack.domain.path_codec import path_from_bytes, path_to_bytes
from keytrack.domain.proposals import EditableProposal
from keytrack.infra.db.columns import now
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.proposals import ProposalDetections, ProposalRow, ProposedTrackRow

IS_STANDING = col(ProposalRow.withdrawn_at).is_(None)
IS_IMPORTED = col(ProposalRow.import_id).is_not(None)
_KEPT_FOR_EXPORTS = timedelta(days=1)


def current_proposal_id(segment_id: Any) -> SelectOfScalar[str]:
    """A query for the proposal that new jobs begin with: the newest imported one, or else the detector's."""
    standing = select(ProposalRow.id).where(ProposalRow.segment_id == segment_id, IS_STANDING)
    return standing.order_by(IS_IMPORTED.desc(), col(ProposalRow.created_at).desc()).limit(1)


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
    query = select(ProposedTrackRow).where(ProposedTrackRow.proposal_id == proposal_id)
    rows = await session.exec(query.order_by(col(ProposedTrackRow.position)))
    return {row.id: TrackAndPath(row.track, path_from_bytes(row.path)) for row in rows}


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
