"""How far a project's proposals are, and how good its detectors."""

from datetime import datetime

from pydantic import Field
from sqlalchemy import false, func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.proposing import DetectorKind
from keytrack.errors import NO_MODELS
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.proposals import ModelClaim, ModelRunner, ProposalRow
from keytrack.workflow.model_runners import can_run_detectors, is_alive
from keytrack.workflow.proposals.beginning import gold_without_proposal
from keytrack.workflow.proposals.detectors import mean, read_detectors
from keytrack.workflow.proposals.segments import (
    HAS_PROPOSAL,
    IS_BEGUN,
    IS_UNFINISHED,
    LEARNED_PROPOSAL,
    awaits_proposal,
)
from keytrack_api.common import View, example


class Activity(View):
    text: str
    progress: float | None = Field(description="From 0 to 1.")


class DetectorView(View):
    id: str
    kind: DetectorKind
    name: str
    finished: int = Field(description="How many segments were finished when it learned.")
    score: float | None = Field(description="Mean IDF1, from 0 to 1, on segments that it did not learn from.")
    scored_segments: int
    in_use: bool
    error: str | None
    created_at: datetime


class ProposalsView(View):
    model_config = example(
        unfinished_segments=12,
        proposed_segments=9,
        waiting_segments=3,
        least_sure_segment="e84b0d6a17c2f935",
        activities=[{"text": "Learning from 2 finished segments", "progress": 0.4}],
        detectors=[],
        notes=[],
    )

    unfinished_segments: int
    proposed_segments: int = Field(description="Of the unfinished ones.")
    waiting_segments: int = Field(description="Those that the detector in use has yet to propose for.")
    least_sure_segment: str | None = Field(description="Finishing it would teach the detector most.")
    activities: list[Activity] = Field(description="What is running now.")
    detectors: list[DetectorView] = Field(description="Oldest first.")
    notes: list[str] = Field(description="What keeps people from getting proposals.")


async def activities(session: AsyncSession, project_id: str) -> list[Activity]:
    query = (
        select(ModelClaim.activity, ModelClaim.progress)
        .join(ModelRunner)
        .where(ModelClaim.project_id == project_id, is_alive())
    )
    rows = await session.exec(query.distinct().order_by(ModelClaim.activity))
    return [Activity(text=text, progress=progress) for text, progress in rows]


async def proposals_view(session: AsyncSession, project: Project) -> ProposalsView:
    detectors, of_project = await read_detectors(session, project), col(Video.project_id) == project.id
    in_use, can_run = detectors.in_use, await can_run_detectors(session)
    counts = select(
        func.count().filter(IS_UNFINISHED),
        func.count().filter(IS_UNFINISHED, HAS_PROPOSAL),
        func.count().filter(awaits_proposal(in_use.id) if in_use and can_run else false()),
    )
    unfinished, proposed, waiting = (
        await session.exec(counts.select_from(Segment).join(Video).where(of_project))
    ).one()
    unsure = select(Segment.id).join(Video).where(of_project, LEARNED_PROPOSAL, IS_UNFINISHED, ~IS_BEGUN)
    notes = [NO_MODELS] * (not can_run and project.proposing.source != "off")
    if proposed and (missing := await gold_without_proposal(session, project.id)):
        notes.append(f"Workers get no proposals until every gold segment has one, and {missing} have none.")
    if not in_use and (detectors.learned or detectors.pretrained):
        notes.append("No detector scores well enough to help. Finishing more segments may change that.")
    return ProposalsView(
        unfinished_segments=unfinished,
        proposed_segments=proposed,
        waiting_segments=waiting,
        least_sure_segment=(
            await session.exec(unsure.order_by(col(ProposalRow.doubt).desc()).limit(1))
        ).first(),
        activities=await activities(session, project.id),
        detectors=[
            DetectorView(
                **dict(row),
                score=detectors.score(row)
                if row.kind == "pretrained"
                else mean(detectors.scores[row.id].values()),
                scored_segments=len(detectors.scores[row.id]),
                in_use=row is in_use,
            )
            for row in detectors.rows
        ],
        notes=notes,
    )
