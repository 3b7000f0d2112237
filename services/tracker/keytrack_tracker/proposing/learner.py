"""Handles LearningDue: scores a detector or learns a new one, and leaves an event for what is next."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from functools import partial

from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import LearningDue
from keytrack.domain.proposing import is_time_to_learn
from keytrack.domain.stitching.segments import known_frames
from keytrack.infra.db.stitching import frozen_tracks
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.proposals import DetectorRow, DetectorWeights
from keytrack.infra.db.tables.work import Submission
from keytrack.infra.events.consumer import Consumer
from keytrack.workflow.model_runners import wake_detectors
from keytrack.workflow.proposals.detectors import Detectors
from keytrack_tracker.proposing.detecting import project_detectors
from keytrack_tracker.proposing.files import segment_files
from keytrack_tracker.proposing.finished import any_is_gold, choose_examples, count_examples
from keytrack_tracker.proposing.runner import DetectorFailed, Runner
from keytrack_tracker.proposing.scoring import due_scoring, score
from keytrack_tracker.proposing.tasks import FinishedSegment, SegmentFile, learn_detector


def consumer(runner: Runner) -> Consumer[LearningDue]:
    return Consumer(LearningDue, partial(learn, runner))


async def learn(runner: Runner, event: LearningDue) -> None:
    """Looks before it waits for its turn, so that proposing is not cut short for nothing."""
    if not await _due_step(runner, event.project_id):
        return
    runner.learning_waits = True
    async with runner.turn:
        runner.learning_waits = False
        async with runner.claim(event.project_id, [event.project_id], "Looking at finished work") as claimed:
            if not claimed:
                return  # Another runner has it, and will look again when it ends.
            if step := await _due_step(runner, event.project_id):
                await step()
        async with runner.context.db.write() as transaction:
            await wake_detectors(transaction, event.project_id)
            await transaction.commit()


async def _due_step(runner: Runner, project_id: str) -> Callable[[], Awaitable[None]] | None:
    """Scoring comes first, since a new detector begins with the score of the one before."""
    if not (found := await project_detectors(runner.context, project_id)):
        return None
    project, detectors = found
    async with runner.context.db.read() as session:
        if scoring := await due_scoring(session, project, detectors):
            return partial(score, runner, project, *scoring)
        finished = await count_examples(session, project_id) if project.proposing.allows("learned") else 0
        if finished and await _is_due(session, detectors, finished):
            return partial(_learn, runner, project, finished)
    return None


async def _is_due(session: AsyncSession, detectors: Detectors, finished: int) -> bool:
    last = next((row for row in reversed(detectors.rows) if row.kind == "learned"), None)
    if last is None or last.outdated or is_time_to_learn(finished, last.finished):
        return True
    return await any_is_gold(session, last.learned_from)


async def _learn(runner: Runner, project: Project, finished: int) -> None:
    context, count = runner.context, f"{finished:,} finished segment{'s' * (finished > 1)}"
    async with context.db.read() as session:
        chosen = tuple(await choose_examples(session, project.id))
    name = f"the detector learned from {count}"
    row = DetectorRow(
        project_id=project.id, kind="learned", name=name, finished=finished, learned_from=chosen
    )
    activity, weights = f"Learning from {count}", None
    await runner.report(activity)
    async with segment_files(context, chosen) as files:
        async with context.db.read() as session:
            work = partial(learn_detector, await _examples(session, files), context.settings.learning_effort)
        try:
            async with aclosing(runner.run(work, activity)) as items:
                async for item in items:
                    if isinstance(item, bytes):
                        weights = item
                    elif not await runner.report(activity, item):
                        return
        except DetectorFailed as failure:
            row.error = str(failure)
    async with context.db.write() as transaction:
        if not await transaction.get(Project, project.id):
            return
        transaction.add(row)
        if weights:
            earlier = select(DetectorRow.id).where(DetectorRow.project_id == project.id)
            await transaction.exec(
                delete(DetectorWeights).where(col(DetectorWeights.detector_id).in_(earlier))
            )
            transaction.add(DetectorWeights(detector_id=row.id, weights=weights))
        await transaction.commit()


async def _examples(session: AsyncSession, files: Sequence[SegmentFile]) -> list[FinishedSegment]:
    by_id = {file.id: file for file in files}
    query = (
        select(Segment, Submission, Video)
        .select_from(Segment)
        .join(Video)
        .join(CurrentSubmission)
        .join(Submission)
    )
    rows = (await session.exec(query.where(col(Segment.id).in_(by_id)).order_by(col(Segment.id)))).all()
    frozen = await frozen_tracks(session, [submission.id for _, submission, _ in rows])
    examples = []
    for segment, submission, video in rows:
        first = segment.first_frame
        known = known_frames(
            range(first, first + segment.frames), submission.known_first, submission.known_last
        )
        frames = range(known.start - first, known.stop - first)
        examples.append(
            FinishedSegment(by_id[segment.id], frozen[submission.id], frames, video.ignore_regions)
        )
    return examples
