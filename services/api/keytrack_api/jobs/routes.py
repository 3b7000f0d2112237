"""What the editor calls. Every route under `/jobs` is for the job's holder alone."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.tracks import MAX_JOB_BYTES, Frame, Id
from keytrack.errors import NotFound
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.projects import Example
from keytrack.workflow.editing.held_jobs import check_may_see, give_up_job, held_job
from keytrack.workflow.editing.member_jobs import merge_job, open_segment
from keytrack.workflow.editing.saving import Edit
from keytrack.workflow.editing.submitting import submit_job
from keytrack.workflow.leasing.leases import NoJob, take_job, take_practice
from keytrack_api.access.callers import Authenticated, Member, SignedIn, Worker
from keytrack_api.common import Ctx
from keytrack_api.files import file_reply, send_file
from keytrack_api.jobs.earlier_objects import earlier_objects
from keytrack_api.jobs.paths import paths_view
from keytrack_api.jobs.proposal import detections_view
from keytrack_api.jobs.schemas import (
    DetectionsView,
    EarlierObject,
    HandBack,
    JobView,
    Merge,
    PathsView,
    Save,
    Saved,
    Submit,
)
from keytrack_api.jobs.views import job_view
from keytrack_api.long_polling import Wait, wait_for
from keytrack_api.projects.examples import PICTURE_TYPES

router = APIRouter(tags=["jobs"])

_WHY = "Keytrack-Reason"
_NO_JOB = {
    "description": "There is no job for you now.",
    "headers": {_WHY: {"schema": {"type": "string", "enum": [each.value for each in NoJob]}}},
}


@router.post("/work", response_model=JobView, responses={204: _NO_JOB})
async def take_work(context: Ctx, worker: Worker) -> JobView | Response:
    """Your job in hand, or else the next free one. No two workers get the same."""
    taken = await take_job(context, worker)
    if isinstance(taken, NoJob):
        return Response(status_code=204, headers={_WHY: taken.value})
    return await show_job(context, worker, taken)


@router.post("/practice")
async def practise(context: Ctx, worker: Worker) -> JobView:
    """An unpaid job with its answer shown. Your real job stays in hand."""
    return await show_job(context, worker, await take_practice(context, worker))


@router.post("/segments/{segment_id}/job")
async def open_segment_job(context: Ctx, member: Member, segment_id: Id) -> JobView:
    """Your own job on any segment. On a finished one it is a correction of the current tracks."""
    return await show_job(context, member, await open_segment(context, member, segment_id))


@router.get("/jobs/{job_id}")
async def show_job(context: Ctx, account: Authenticated, job_id: Id, wait: Wait = 0) -> JobView:
    """The job and its tracks. `wait` holds the reply while it is being checked."""
    if wait:
        read = partial(held_job, account=account, job_id=job_id)
        await wait_for(context, job_id, wait, read, lambda job: job.state != "checking")
    async with context.db.read() as session:
        view = await job_view(session, account, job_id)
    check_may_see(account, view.state)
    return view


@router.get("/jobs/{job_id}/media", **file_reply("video/mp4"))
async def show_job_media(context: Ctx, account: SignedIn, job_id: Id) -> StreamingResponse:
    """The segment, as H.264 at a constant rate."""
    async with context.db.read() as session:
        segment = await get_or_404(session, Segment, (await held_job(session, account, job_id)).segment_id)
    return await send_file(context, segment.proxy_key, "video/mp4")


@router.get("/jobs/{job_id}/examples/{example_id}", **file_reply(*PICTURE_TYPES))
async def show_job_example(context: Ctx, account: SignedIn, job_id: Id, example_id: Id) -> StreamingResponse:
    """A picture from the job's instructions."""
    async with context.db.read() as session:
        job = await held_job(session, account, job_id)
        row = await session.get(Example, example_id)
    if row is None or row.project_id != job.project_id:
        raise NotFound("This job has no such picture.")
    return await send_file(context, row.key, row.media_type)


@router.patch("/jobs/{job_id}/tracks", max_body_size=MAX_JOB_BYTES)
async def save(request: Request, account: SignedIn, job_id: Id, body: Save) -> Saved:
    """Put and delete tracks, all or none. A stale revision gets 409; repeating the last save is harmless."""
    edit = Edit(account, job_id, body.revision, body.put, body.delete, body.digest())
    return Saved.model_validate(await request.app.state.saver.do(edit))


@router.get("/jobs/{job_id}/paths")
async def show_paths(
    context: Ctx,
    account: SignedIn,
    job_id: Id,
    wait: Wait = 0,
    have: Annotated[str, Query(description="Path versions to leave out, with commas between them.")] = "",
    until: Annotated[
        Literal["complete", "change"],
        Query(description="With `change`, any path not in `have` ends the wait."),
    ] = "complete",
) -> PathsView:
    """The tracker's box on every frame, and where it wants a key frame. `wait` holds while any is pending."""
    known = set(have.split(","))

    async def read(session: AsyncSession) -> PathsView:
        return await paths_view(session, await held_job(session, account, job_id), known)

    def is_ready(view: PathsView) -> bool:
        return not view.pending or (until == "change" and bool(view.paths))

    return await wait_for(context, job_id, wait, read, is_ready)


@router.get("/jobs/{job_id}/detections")
async def list_detections(context: Ctx, account: SignedIn, job_id: Id) -> DetectionsView:
    """The boxes from which the job's proposal was made, in a track or not, in order of frames."""
    async with context.db.read() as session:
        return await detections_view(session, await held_job(session, account, job_id))


@router.post("/jobs/{job_id}/submission", status_code=202)
async def submit(context: Ctx, account: SignedIn, job_id: Id, body: Submit) -> JobView:
    """Freeze the tracks and the paths that you saw, and have them checked. Safe to repeat.

    If newer work on these frames has arrived, it is merged into a member's job, and the answer is 409.
    """
    await submit_job(context, account, job_id, body.revision, body.paths, body.donation, body.numbers)
    return await show_job(context, account, job_id)


@router.post("/jobs/{job_id}/merge")
async def merge_newer_work(context: Ctx, member: Member, job_id: Id, body: Merge) -> JobView:
    """Take in newer work on these frames, and say whose version counts where you both changed an object."""
    await merge_job(context, member, job_id, body.revision, body.keep)
    return await show_job(context, member, job_id)


@router.get("/jobs/{job_id}/earlier-objects")
async def list_earlier_objects(
    context: Ctx,
    member: Member,
    job_id: Id,
    label: Id | None = None,
    first: Frame = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> list[EarlierObject]:
    """Objects that ended in an earlier segment, the nearest first. One of your tracks may continue one."""
    async with context.db.read() as session:
        segment = await get_or_404(session, Segment, (await held_job(session, member, job_id)).segment_id)
        return await earlier_objects(session, segment, label, first, limit)


@router.post("/jobs/{job_id}/return", status_code=204)
async def hand_back(context: Ctx, account: SignedIn, job_id: Id, body: HandBack) -> None:
    """Give the job up. The operator sees the reason, and the segment goes to someone else."""
    await give_up_job(context, account, job_id, body.reason)
