"""A video's segments, and who has worked on them."""

from collections import defaultdict
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import Field
from sqlmodel import col, select

from keytrack.domain.jobs import JobKind, JobState
from keytrack.domain.tracks import Frame, Id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.proposals import BY_RANK, IS_STANDING
from keytrack.infra.db.tables.access import Account
from keytrack.infra.db.tables.crowd import Gold
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import SegmentMark, Video
from keytrack.infra.db.tables.proposals import ProposalRow
from keytrack.infra.db.tables.work import Submission
from keytrack.workflow.assigning import IS_TO_DO
from keytrack_api.access.callers import TEAM_ONLY, ForReviewer
from keytrack_api.common import Ctx, JobKindField, View, example
from keytrack_api.files import file_reply, send_file
from keytrack_api.money.totals import EARNED_BY_JOB

router = APIRouter(tags=["videos"], dependencies=TEAM_ONLY)

SegmentProgress = Literal["open", "working", "partial", "finished"]


class JobSummary(View):
    id: str
    holder: str
    kind: JobKindField
    state: JobState
    earned_cents: int
    currency: str
    reason: str | None = Field(description="Why it was returned or discarded.")


class KnownFrames(View):
    first: int
    last: int


class SegmentView(View):
    model_config = example(
        id="e84b0d6a17c2f935",
        number=0,
        shot=0,
        first_frame=0,
        frames=250,
        state="open",
        known_frames=None,
        proposed_by=None,
        gold=None,
        excluded=False,
        continues=False,
        assignee=None,
        jobs=[],
    )

    id: str
    number: int
    shot: int = Field(description="Neighbours overlap, and are stitched, only within a shot.")
    first_frame: int
    frames: int
    state: SegmentProgress = Field(description="`partial`: an import covers only some of its frames.")
    known_frames: KnownFrames | None = Field(description="Those frames, if it is partial.")
    proposed_by: str | None = Field(description="The detector or file whose tracks a new job begins with.")
    gold: Literal["test", "practice"] | None
    excluded: bool = Field(description="It is a gap in the result, whatever its state.")
    continues: bool = Field(description="The cut before it has been undone.")
    assignee: str | None = Field(description="The name of who is to do it. Null for a reviewer.")
    jobs: list[JobSummary] = Field(
        description="Those that someone took, oldest first, apart from attempts at gold. None for a reviewer."
    )


@router.get("/videos/{video_id}/segments")
async def list_segments(
    context: Ctx,
    video_id: Id,
    first: Annotated[Frame, Query(description="The number of the first segment to list.")] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
    for_reviewer: ForReviewer = False,
) -> list[SegmentView]:
    """The video's segments in order of time, as far as they have been cut."""
    page = (Segment.video_id == video_id, Segment.number >= first, Segment.number - first < limit)
    segments = (
        select(Segment, Submission, Gold, SegmentMark)
        .select_from(Segment)
        .outerjoin(CurrentSubmission)
        .outerjoin(Submission)
        .outerjoin(Gold, col(Gold.segment_id) == Segment.id)
        .outerjoin(SegmentMark, col(SegmentMark.segment_id) == Segment.id)
    )
    # An operator who only looked took nothing.
    worked = (col(Job.kind) == JobKind.OWN) & ((col(Job.revision) > 0) | col(Job.submission_id).is_not(None))
    taken = (
        select(Job, Account.name, EARNED_BY_JOB)
        .select_from(Job)
        .join(Account)
        .join(Segment)
        .where((col(Job.kind) == JobKind.POOL) | worked)
    )
    proposals = (
        select(ProposalRow.segment_id, ProposalRow.model)
        .join(Segment)
        .where(*page, IS_STANDING)
        .order_by(*BY_RANK)
    )
    assigned = (
        select(Segment.id, Account.name)
        .join_from(Segment, Job)
        .join(Account, col(Account.id) == Job.assignee_id)
        .where(*page, IS_TO_DO)
    )
    jobs: defaultdict[str, list[JobSummary]] = defaultdict(list)
    async with context.db.read() as session:
        await get_or_404(session, Video, video_id)
        for job, name, cents in await session.exec(taken.where(*page).order_by(col(Job.opened_at))):
            jobs[job.segment_id].append(
                JobSummary(**dict(job), holder=name, earned_cents=cents, currency=job.terms.rates.currency)
            )
        proposed_by = dict((await session.exec(proposals)).all())
        assignees = dict((await session.exec(assigned)).all())
        return [
            SegmentView(
                **dict(segment),
                **dict(mark or SegmentMark(segment_id=segment.id)),
                state=_state(current, jobs[segment.id]),
                known_frames=_known(current),
                proposed_by=proposed_by.get(segment.id),
                gold=gold and ("practice" if gold.practice else "test"),
                assignee=None if for_reviewer else assignees.get(segment.id),
                jobs=[] if for_reviewer else jobs[segment.id],
            )
            for segment, current, gold, mark in await session.exec(
                segments.where(*page).order_by(col(Segment.number))
            )
        ]


def _known(current: Submission | None) -> KnownFrames | None:
    known = current and current.known_frames
    return KnownFrames(first=known[0], last=known[1]) if known else None


def _state(current: Submission | None, jobs: list[JobSummary]) -> SegmentProgress:
    if current:
        return "partial" if current.known_frames else "finished"
    return "working" if any(job.state in ("leased", "checking", "accepted") for job in jobs) else "open"


@router.get("/segments/{segment_id}/media", **file_reply("video/mp4"))
async def show_segment_media(context: Ctx, segment_id: Id) -> StreamingResponse:
    """The segment's proxy."""
    async with context.db.read() as session:
        segment = await get_or_404(session, Segment, segment_id)
    return await send_file(context, segment.proxy_key, "video/mp4")


@router.get("/segments/{segment_id}/thumbnails/{end}", **file_reply("image/jpeg"))
async def show_thumbnail(context: Ctx, segment_id: Id, end: Literal["first", "last"]) -> StreamingResponse:
    """A small picture of the segment's first or last frame."""
    async with context.db.read() as session:
        segment = await get_or_404(session, Segment, segment_id)
    return await send_file(context, segment.thumbnail_key(end), "image/jpeg")
