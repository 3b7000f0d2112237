"""Puts rows in the database as other services would have, so that one handler can be tested alone."""

import numpy as np
from sqlmodel import select

from keytrack.domain.events import SegmentChanged
from keytrack.domain.labels import Attribute, Label
from keytrack.domain.path_codec import path_to_bytes
from keytrack.domain.paths import straight_path
from keytrack.infra.db.columns import new_id
from keytrack.infra.db.tables.events import OutboxRow
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack.infra.media import video_key

LABELS = (
    Label(
        id="person",
        name="Person",
        attributes=(
            Attribute(id="walking", name="Walking"),
            Attribute(id="pose", name="Pose", choices=("standing", "sitting")),
        ),
    ),
    Label(id="car", name="Car"),
)


async def add(context, *rows):
    """Inserts in the order given; returns the last."""
    async with context.db.write() as transaction:
        for row in rows:
            transaction.add(row)
            await transaction.flush()
        await transaction.commit()
    return rows[-1]


async def all_rows(context, table):
    async with context.db.read() as session:
        return list(await session.exec(select(table)))


async def outbox_rows(context, event):
    rows = sorted(await all_rows(context, OutboxRow), key=lambda row: row.due_at)
    return [row for row in rows if row.queue == event.queue]


async def emitted(context, event):
    """The events of this kind that wait in the outbox."""
    return [event.model_validate_json(row.body) for row in await outbox_rows(context, event)]


async def put_bytes(context, key, content):
    async def chunks():
        yield content

    await context.media.put(key, chunks())


async def add_video(context, file=None, project_id=None, **fields):
    """A video that is uploaded and not yet ingested."""
    project_id = project_id or (await add(context, Project(name="Test", labels=LABELS))).id
    video_id = new_id()
    key = video_key(video_id, "source")
    content = file.read_bytes() if file else b""
    await put_bytes(context, key, content)
    fields = {"name": file.name if file else "clip.mp4", "size": len(content), "sha256": video_id, **fields}
    return await add(context, Video(id=video_id, project_id=project_id, source_key=key, **fields))


async def add_segments(context, video, spans, width=640, height=480, rate=30.0, proxy=b"proxy"):
    """Marks the video as ingested into these segments. `spans` are (first frame, frames, shot)."""
    segments = []
    for number, (first, frames, shot) in enumerate(spans):
        key = video_key(video.id, f"{number}.mp4")
        await put_bytes(context, key, proxy)
        timestamps = (np.arange(first, first + frames) / rate).astype("<f8").tobytes()
        place = {"number": number, "shot": shot, "first_frame": first, "frames": frames}
        segments.append(Segment(video_id=video.id, timestamps=timestamps, proxy_key=key, **place))
    size = {"width": width, "height": height, "rate": rate, "frames": first + frames}
    await add(context, Ingest(video_id=video.id, state="ready", progress=1, **size), *segments)
    return segments


async def add_job(context, video, segment, **fields):
    return await add(context, Job(project_id=video.project_id, segment_id=segment.id, **fields))


async def accept(context, video, segment, tracks, paths=None):
    """Makes these tracks the segment's current submission, with straight paths unless others are given."""
    job = await add_job(context, video, segment, state="accepted")
    submission = Submission(job_id=job.id, revision=1)
    paths = paths or [straight_path(track, segment.frames) for track in tracks]
    frozen = [
        SubmittedTrack(
            submission_id=submission.id,
            id=track.id,
            position=position,
            track=track,
            path=path_to_bytes(path),
            tracker_version="straight",
        )
        for position, (track, path) in enumerate(zip(tracks, paths, strict=True))
    ]
    await add(context, submission, *frozen)
    async with context.db.write() as transaction:
        await transaction.merge(CurrentSubmission(segment_id=segment.id, submission_id=submission.id))
        await transaction.commit()
    return SegmentChanged(video_id=video.id, segment_id=segment.id)
