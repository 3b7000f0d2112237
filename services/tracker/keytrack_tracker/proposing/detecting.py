"""Running one of a project's detectors on segments, for proposing and for scoring."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from functools import partial

from sqlmodel import col, update

from keytrack.infra.context import Context
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.proposals import DetectorRow, DetectorWeights
from keytrack.workflow.locks import lock_project
from keytrack.workflow.model_runners import wake_detectors
from keytrack.workflow.proposals.detectors import Detectors, pretrained_settings, read_detectors
from keytrack_tracker.proposing.files import segment_files
from keytrack_tracker.proposing.runner import DetectorFailed, Runner
from keytrack_tracker.proposing.tasks import Pretrained, Proposed, propose_segments


async def project_detectors(context: Context, project_id: str) -> tuple[Project, Detectors] | None:
    """None if the project is deleted or has them off. Its pretrained detector is recorded if it is new."""
    async with context.db.read() as session:
        project = await session.get(Project, project_id)
        if project is None or project.proposing.source == "off":
            return None
        detectors = await read_detectors(session, project)
    if _lacks_pretrained(project, detectors):
        from keytrack_tracker.proposals.models.downloads import DEFAULT_MODEL  # It needs the extra.

        async with context.db.write() as transaction:
            project = await lock_project(transaction, project_id)
            if _lacks_pretrained(project, await read_detectors(transaction, project)):
                name, settings = project.proposing.model or DEFAULT_MODEL, pretrained_settings(project)
                transaction.add(
                    DetectorRow(project_id=project_id, kind="pretrained", name=name, settings=settings)
                )
            detectors = await read_detectors(transaction, project)
            await transaction.commit()
    return project, detectors


def _lacks_pretrained(project: Project, detectors: Detectors) -> bool:
    known = {row.settings for row in detectors.rows}
    return project.proposing.allows("pretrained") and pretrained_settings(project) not in known


async def proposals_by(
    runner: Runner, project: Project, detector: DetectorRow, segment_ids: Sequence[str], activity: str
) -> AsyncGenerator[Proposed]:
    """A proposal for each segment. If the detector fails, that is recorded, and the rest get none."""
    model: Pretrained | bytes = Pretrained(detector.name, project.labels, project.proposing)
    if detector.kind == "learned":
        async with runner.context.db.read() as session:
            if not (stored := await session.get(DetectorWeights, detector.id)):
                return  # Another runner has learned a newer one.
            model = stored.weights
    async with segment_files(runner.context, segment_ids) as files:
        try:
            async with aclosing(runner.run(partial(propose_segments, model, files), activity)) as proposals:
                async for proposed in proposals:
                    yield proposed
        except DetectorFailed as failure:
            async with runner.context.db.write() as transaction:
                failed = update(DetectorRow).where(col(DetectorRow.id) == detector.id)
                await transaction.exec(failed.values(error=str(failure)))
                await wake_detectors(transaction, project.id)
                await transaction.commit()
