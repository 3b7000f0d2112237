"""The routes for gold segments: an operator's finished work that workers are tested against."""

from collections import Counter

from fastapi import APIRouter
from pydantic import Field
from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.tracks import Id, Value
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.quality import Grading
from keytrack.workflow.gold import find_test, mark_gold, truth_tracks, why_unfit
from keytrack.workflow.truth import read_truth
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example

router = APIRouter(tags=["crowd"], dependencies=OPERATORS_ONLY)

MAX_LISTED_TRACKS = 5


class NewGold(Value):
    model_config = example(practice=False)

    practice: bool = Field(
        default=False, description="Offer it with its answer shown, and test nobody with it."
    )


class FailedTrack(View):
    number: int = Field(description="From 1, as in the editor.")
    label: str
    first_frame: int
    failures: int


class GoldView(View):
    model_config = example(
        segment_id="e84b0d6a17c2f935",
        video_id="71e0c9d24ab8f356",
        video_name="crossing.mp4",
        number=0,
        practice=False,
        is_test=True,
        unfit=None,
        tried=12,
        passed=9,
        passed_at_once=6,
        most_failed=[{"number": 4, "label": "person", "first_frame": 80, "failures": 5}],
    )

    segment_id: str
    video_id: str
    video_name: str
    number: int
    practice: bool
    is_test: bool = Field(description="Every newcomer gets this one. The others are for rechecks.")
    unfit: str | None = Field(description="Why it tests nobody.")
    tried: int = Field(description="Jobs that were graded against the truth as it is now.")
    passed: int
    passed_at_once: int
    most_failed: list[FailedTrack] = Field(description="By jobs. If most fail one track, look at the truth.")


@router.put("/segments/{segment_id}/gold", status_code=204)
async def make_gold(context: Ctx, segment_id: Id, body: NewGold) -> None:
    """Test workers on this segment. Correcting it in the editor corrects the truth."""
    async with context.db.write() as transaction:
        await mark_gold(transaction, await get_or_404(transaction, Segment, segment_id), body.practice)
        await transaction.commit()


@router.delete("/segments/{segment_id}/gold", status_code=204)
async def retire_gold(context: Ctx, segment_id: Id) -> None:
    """Stop handing it out. Whoever has it in hand is still graded and paid."""
    async with context.db.write() as transaction:
        await get_or_404(transaction, Segment, segment_id)
        await transaction.exec(delete(Gold).where(col(Gold.segment_id) == segment_id))
        await transaction.commit()


@router.get("/projects/{project_id}/gold")
async def list_gold(context: Ctx, project_id: Id) -> list[GoldView]:
    """The gold segments, with how workers fare on them."""
    query = (
        select(Gold, Segment, Video, CurrentSubmission)
        .join(Segment, col(Segment.id) == Gold.segment_id)
        .join(Video, col(Video.id) == Segment.video_id)
        .join(CurrentSubmission, col(CurrentSubmission.segment_id) == Segment.id)
        .where(Gold.project_id == project_id)
        .order_by(col(Video.created_at), col(Segment.number))
    )
    async with context.db.read() as session:
        project = await get_or_404(session, Project, project_id)
        test_id = await find_test(session, project)
        return [await _view(session, project, test_id, *row) for row in (await session.exec(query)).all()]


async def _view(
    session: AsyncSession,
    project: Project,
    test_id: str | None,
    gold: Gold,
    segment: Segment,
    video: Video,
    truth: CurrentSubmission,
) -> GoldView:
    attempts = select(Grading).where(Grading.truth_id == truth.submission_id)
    gradings = (await session.exec(attempts.order_by(col(Grading.created_at).desc()))).all()
    first = {grading.job_id: grading for grading in gradings}
    failures = Counter(
        track for _, track in {(each.job_id, track) for each in gradings for track in each.failed_tracks}
    )
    tracks = await truth_tracks(session, truth.submission_id) if failures else []
    failed = [
        FailedTrack(
            number=number, label=track.label, first_frame=track.keys[0].frame, failures=failures[track.id]
        )
        for number, track in enumerate(tracks, start=1)
        if failures[track.id]
    ]
    return GoldView(
        segment_id=segment.id,
        video_id=video.id,
        video_name=video.name,
        number=segment.number,
        practice=gold.practice,
        is_test=segment.id == test_id,
        unfit=await why_unfit(session, project, await read_truth(session, segment.id), gold.practice),
        tried=len(first),
        passed=sum(grading.passed for grading in gradings),
        passed_at_once=sum(grading.passed for grading in first.values()),
        most_failed=sorted(failed, key=lambda track: -track.failures)[:MAX_LISTED_TRACKS],
    )
