"""All that the editor needs to show a job. A gold job must look exactly like a real one here."""

from sqlalchemy import func
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.jobs import JobKind
from keytrack.domain.path_codec import path_from_bytes
from keytrack.domain.sheets import GOP_FRAMES, crop_spacing
from keytrack.domain.stitching.matches import overlap
from keytrack.domain.thanks import thanks_for
from keytrack.domain.tracks import Track
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.crowd import Assignment, Gold
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.money import Listing
from keytrack.infra.db.tables.projects import Project, Video, schedule_of
from keytrack.infra.db.tables.work import SubmittedTrack
from keytrack.workflow.editing.carry_over import carry_over
from keytrack.workflow.editing.corrections import plan_merge, read_exported
from keytrack.workflow.editing.held_jobs import held_job, track_rows
from keytrack.workflow.editing.surroundings import Bordering, bordering, effective_submission
from keytrack.workflow.editing.totals import job_totals
from keytrack.workflow.people import Person
from keytrack_api.jobs.numbers import next_number, video_numbers
from keytrack_api.jobs.paths import boxes_of
from keytrack_api.jobs.proposal import coming_proposal, job_proposal
from keytrack_api.jobs.schemas import Answer, Finish, JobView, Place, SharedFrames
from keytrack_api.projects.examples import example_view, examples_of


async def job_view(session: AsyncSession, account: Person, job_id: str) -> JobView:
    job = await held_job(session, account, job_id)
    segment = await get_or_404(session, Segment, job.segment_id)
    video = await get_or_404(session, Video, segment.video_id)
    ingest = await get_or_404(session, Ingest, video.id)
    project = await get_or_404(session, Project, job.project_id)
    tracks = [row.track for row in await track_rows(session, job)]
    practice = select(Gold.segment_id).where(Gold.project_id == project.id, col(Gold.practice)).limit(1)
    is_worker = account.role == "worker"
    is_done = is_worker and job.state == "accepted" and job.kind != JobKind.PRACTICE
    states = await bordering(session, segment)
    corrects = job.kind == JobKind.OWN and await effective_submission(session, segment.id) is not None
    is_open = job.state == "leased"
    offers = await carry_over(session, job, states, tracks) if is_open and not corrects else []
    place = None
    if not is_worker:
        numbers = await video_numbers(session, job, video.id, states, tracks + offers)
        place = await _segment_place(session, job, video, ingest, segment, corrects, numbers)
    url = f"/api/jobs/{job.id}"
    return JobView(
        **(await job_totals(session, job))[0]._asdict(),
        id=job.id,
        state=job.state,
        frames=segment.frames,
        width=ingest.width,
        height=ingest.height,
        pixel_aspect=ingest.pixel_aspect,
        rate=ingest.rate,
        media_url=f"{url}/media",
        gop_frames=GOP_FRAMES,
        crop_spacing=crop_spacing(ingest.rate),
        labels=project.labels,
        instructions=project.instructions,
        examples=[example_view(row, under=url) for row in await examples_of(session, project.id)],
        schedule=schedule_of(project, video),
        scope=job.scope,
        tracks=tracks,
        proposal=await job_proposal(session, job),
        carry_over=offers,
        shared=_usual_overlap(video, ingest, segment) if is_worker else _shared_frames(states),
        conflicts=await _conflicts(session, job, segment) if is_open and corrects and job.revision else [],
        place=place,
        advice=job.reason if job.state == "leased" else None,
        thanks=thanks_for(job.id) if is_done else None,
        charity=job.terms.charity,
        rates=job.terms.rates if job.terms.rates.pays else None,
        has_practice=is_worker and (await session.exec(practice)).first() is not None,
        answer=await _practice_answer(session, job) if job.kind == JobKind.PRACTICE else None,
        finish=await _hand_in_form(session, job.entry_id) if is_done and job.entry_id else None,
    )


def _shared_frames(states: Bordering) -> SharedFrames:
    before, after = (
        len(overlap(s.frames, states.own.frames)) if s else 0 for s in (states.before, states.after)
    )
    return SharedFrames(before=before, after=after)


def _usual_overlap(video: Video, ingest: Ingest, segment: Segment) -> SharedFrames:
    """The video's overlap setting, in frames.

    A worker never gets the true one, since gold more often has none.
    """
    frames = min(max(round(video.overlap_seconds * ingest.rate), 1), segment.frames // 2)
    return SharedFrames(before=frames, after=frames)


async def _conflicts(session: AsyncSession, job: Job, segment: Segment) -> list[Track]:
    exported = await read_exported(session, segment)
    merged = exported and await plan_merge(session, job, exported)
    return merged.conflicts if merged else []


async def _practice_answer(session: AsyncSession, job: Job) -> list[Answer]:
    """Empty once the segment is no longer for practice."""
    truth = select(SubmittedTrack).where(
        SubmittedTrack.submission_id == CurrentSubmission.submission_id,
        CurrentSubmission.segment_id == job.segment_id,
        Gold.segment_id == CurrentSubmission.segment_id,
        col(Gold.practice),
    )
    rows = await session.exec(truth.order_by(col(SubmittedTrack.position)))
    return [Answer(label=row.track.label, boxes=boxes_of(path_from_bytes(row.path))) for row in rows]


async def _hand_in_form(session: AsyncSession, entry_id: str) -> Finish:
    assignment = await get_or_404(session, Assignment, entry_id)
    listing = await get_or_404(session, Listing, assignment.listing_id)
    fields = (
        {"assignmentId": assignment.assignment, "nonce": assignment.nonce}
        if listing.finish_method == "POST"
        else {}
    )
    return Finish(url=listing.finish_url, method=listing.finish_method, fields=fields)


async def _segment_place(
    session: AsyncSession,
    job: Job,
    video: Video,
    ingest: Ingest,
    segment: Segment,
    finished: bool,
    numbers: dict[str, int],
) -> Place:
    in_video = col(Segment.video_id) == video.id
    near = col(Segment.number).in_((segment.number - 1, segment.number + 1))
    neighbours = dict((await session.exec(select(Segment.number, Segment.id).where(in_video, near))).all())
    return Place(
        project_id=video.project_id,
        video_id=video.id,
        video_name=video.name,
        first_frame=segment.first_frame,
        number=segment.number,
        count=(await session.exec(select(func.count()).where(in_video))).one(),
        previous_segment=neighbours.get(segment.number - 1),
        next_segment=neighbours.get(segment.number + 1),
        finished=finished,
        numbers=numbers,
        next_number=await next_number(session, video.id),
        cutting=ingest.state == "cutting",
        coming_proposal=await coming_proposal(session, job, await session.get_one(Project, job.project_id)),
    )
