"""What an operator can ask for about proposals. Callers hold the project's lock."""

from sqlalchemy import ColumnElement
from sqlmodel import col, select, update

from keytrack.domain.proposing import DetectorKind
from keytrack.errors import NO_MODELS, Conflict, NotFound
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.proposals import IS_IMPORTED, withdraw_proposals
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.proposals import DetectorRow, ProposalRow
from keytrack.workflow.model_runners import can_run_detectors, wake_detectors
from keytrack.workflow.proposals.detectors import forget_failures


async def propose_again(transaction: Transaction, project: Project, video_id: str | None) -> None:
    """Imported proposals stay, since no detector could make them again."""
    await _require_detector(transaction, project, "learned", "pretrained")
    await withdraw_proposals(transaction, await _mark(transaction, project, video_id, False), ~IS_IMPORTED)
    await forget_failures(transaction, col(DetectorRow.project_id) == project.id)
    await wake_detectors(transaction, project.id)


async def withdraw_from_videos(transaction: Transaction, project: Project, video_id: str | None) -> None:
    await withdraw_proposals(transaction, await _mark(transaction, project, video_id, True))
    await wake_detectors(transaction, project.id)


async def learn_again(transaction: Transaction, project: Project) -> None:
    await _require_detector(transaction, project, "learned")
    await transaction.exec(
        update(DetectorRow).where(col(DetectorRow.project_id) == project.id).values(outdated=True)
    )
    await wake_detectors(transaction, project.id)


async def apply_source(transaction: Transaction, project: Project) -> None:
    """Call after changing a project. Proposals from a kind of detector that it no longer allows go."""
    detectors = select(DetectorRow.id, col(DetectorRow.kind)).where(DetectorRow.project_id == project.id)
    if refused := [
        id for id, kind in await transaction.exec(detectors) if not project.proposing.allows(kind)
    ]:
        await withdraw_proposals(transaction, col(ProposalRow.detector_id).in_(refused))
    await wake_detectors(transaction, project.id)


async def _require_detector(transaction: Transaction, project: Project, *kinds: DetectorKind) -> None:
    if not any(map(project.proposing.allows, kinds)):
        raise Conflict(
            f"This project's source of proposals is {project.proposing.source}. Change that first."
        )
    if not await can_run_detectors(transaction):
        raise Conflict(NO_MODELS)


async def _mark(
    transaction: Transaction, project: Project, video_id: str | None, without_proposals: bool
) -> ColumnElement[bool]:
    """Marks one video or all, and returns a condition for their proposals."""
    videos = col(Video.project_id) == project.id
    if video_id:
        videos &= col(Video.id) == video_id
    marked = await transaction.exec(update(Video).where(videos).values(without_proposals=without_proposals))
    if video_id and not marked.rowcount:
        raise NotFound(f"This project has no video with the id {video_id}.")
    return col(ProposalRow.segment_id).in_(select(Segment.id).join(Video).where(videos))
