"""Giving a video track another label, by correcting all of its segments in one transaction."""

from collections.abc import Collection

from sqlmodel import col, select

from keytrack.domain.editable import TrackAndPath
from keytrack.domain.events import JobSubmitted
from keytrack.domain.labels import Label
from keytrack.domain.tracks import Track
from keytrack.errors import BadInput, Conflict, NotFound
from keytrack.infra.context import Context
from keytrack.infra.db.database import Transaction
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.stitching import segment_states
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, Video, scope_of
from keytrack.infra.db.tables.stitcher import TrackNumber
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack.workflow.editing.corrections import Exported, read_exported, store_base
from keytrack.workflow.editing.held_jobs import track_rows
from keytrack.workflow.editing.identities import record_identities
from keytrack.workflow.locks import lock_project
from keytrack.workflow.new_jobs import member_job, seed_job
from keytrack.workflow.people import Person
from keytrack.workflow.transitions import move_job

MAX_SEGMENTS = 100  # The transaction holds up the project's other work.


async def relabel_track(context: Context, member: Person, video_id: str, number: int, name: str) -> None:
    async with context.db.write() as transaction:
        video = await get_or_404(transaction, Video, video_id)
        project = await lock_project(transaction, video.project_id)
        if not (label := next((each for each in project.labels if each.name == name), None)):
            raise BadInput(f"The project has no label {name!r}.")
        pieces = select(TrackNumber.segment_number, TrackNumber.track_id).where(
            TrackNumber.video_id == video_id, TrackNumber.video_track == number
        )
        track_ids = dict((await transaction.exec(pieces)).all())
        if not track_ids:
            raise NotFound(f"{video.name} has no track {number}.")
        # All are read first, since a correction changes what its neighbours export.
        work = await _read_segments(transaction, video_id, track_ids)
        new_jobs: dict[str, str] = {}  # by the job whose work each corrects
        for segment, exported in work:
            job = member_job(project.id, segment.id, member.id, scope_of(project, video))
            submission = await _correct(
                transaction, job, segment, exported, track_ids[segment.number], project, label
            )
            # What it says of a neighbour's work holds for that work's correction too.
            said = [each for each in submission.neighbours if each.job in new_jobs]
            submission.neighbours += tuple(
                each.model_copy(update={"job": new_jobs[each.job]}) for each in said
            )
            new_jobs[exported.around.own.authorship.job] = job.id
            await move_job(transaction, job.id, "leased", "checking", submission_id=submission.id)
            transaction.emit(JobSubmitted(job_id=job.id, submission_id=submission.id))
        await transaction.commit()


async def _read_segments(
    transaction: Transaction, video_id: str, numbers: Collection[int]
) -> list[tuple[Segment, Exported]]:
    if len(numbers) > MAX_SEGMENTS:
        raise BadInput(
            f"The track is in {len(numbers):,} segments, and at most {MAX_SEGMENTS} are relabelled at once. "
            "Split it in review, relabel the parts, and undo the split."
        )
    work = []
    for state in await segment_states(transaction, video_id, col(Segment.number).in_(list(numbers))):
        segment = await transaction.get_one(Segment, state.id)
        exported = await read_exported(transaction, segment)
        if not exported or exported.around.own.side.submission != state.stitched:
            raise Conflict("Newer work on this track is being taken in. Try again in a moment.")
        if state.known != state.frames:
            raise Conflict(
                f"Segment {state.number + 1} is only partly known, and a correction would finish it. "
                "Change the label in the editor, or import the file again."
            )
        work.append((segment, exported))
    return work


async def _correct(
    transaction: Transaction,
    job: Job,
    segment: Segment,
    exported: Exported,
    track_id: str,
    project: Project,
    label: Label,
) -> Submission:
    """Stores the job, and its submission of what is exported with the one label changed."""
    transaction.add(job)
    await transaction.flush()
    await store_base(transaction, job, exported)
    await seed_job(transaction, job, segment)
    tracks = dict(exported.composed.tracks)
    for row in await track_rows(transaction, job):
        if row.id == track_id:
            row.fill(_with_label(row.track, project, label), job.scope, segment.frames)
            tracks[row.id] = TrackAndPath(row.track, tracks[row.id].path)
    job.revision = 1
    boxes = sum(int(each.path.visible.sum()) for each in tracks.values())
    transaction.add(submission := Submission(job_id=job.id, revision=job.revision, boxes=boxes))
    base = await transaction.exec(select(SubmittedTrack).where(SubmittedTrack.submission_id == job.based_on))
    transaction.add_all(
        SubmittedTrack(
            **row.model_dump(exclude={"submission_id", "track"}),
            submission_id=submission.id,
            track=tracks[row.id].track,
        )
        for row in base.all()
    )
    await record_identities(transaction, job, submission, tracks, exported)
    return submission


def _with_label(track: Track, project: Project, label: Label) -> Track:
    """An attribute stays if the new label has one of that name and with those choices."""
    former = next(each for each in project.labels if each.id == track.label)
    ids = {(attribute.name, attribute.choices): attribute.id for attribute in label.attributes}
    attributes = {
        ids[each.name, each.choices]: track.attributes[each.id]
        for each in former.attributes
        if each.id in track.attributes and (each.name, each.choices) in ids
    }
    return track.model_copy(update={"label": label.id, "attributes": attributes})
