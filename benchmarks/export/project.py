"""A project of simulated work, written straight into the database: ten objects on every frame."""

import numpy as np
from sqlalchemy import insert

from keytrack.domain.events import SegmentChanged
from keytrack.domain.path_codec import path_to_bytes
from keytrack.domain.paths import BoxPath, Origin
from keytrack.domain.tracks import Track
from keytrack.infra.db.columns import new_id
from keytrack.infra.db.tables.events import OutboxRow
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from tests.support.rows import LABELS, add

RATE, STRIDE, FRAMES, OBJECTS = 30, 300, 330, 10
KEY_FRAMES = (0, 70, 150, 240, 329)
SEGMENTS_AT_ONCE = 120


def _path(random: np.random.Generator, lane: int, frames: np.ndarray) -> BoxPath:
    """A slow curve, with a worker's offset and a tracker's jitter."""
    left = 900 + 800 * np.sin(frames / (200 + 17 * lane) + lane)
    top = 20 + 100 * lane + 10 * np.sin(frames / 90)
    boxes = np.column_stack([left, top, left + 60, top + 80]) + random.normal(0, 1, 4)
    boxes += random.normal(0, 0.2, boxes.shape)
    return BoxPath(boxes, np.full(len(frames), 0.9), np.full(len(frames), Origin.TRACKED))


def _segment(random: np.random.Generator, video: Video, number: int) -> list:
    frames = np.arange(number * STRIDE, number * STRIDE + FRAMES)
    place = {"number": number, "shot": 0, "first_frame": number * STRIDE, "frames": FRAMES}
    segment = Segment(video_id=video.id, timestamps=(frames / RATE).tobytes(), proxy_key="", **place)
    job = Job(project_id=video.project_id, segment_id=segment.id, state="accepted", settled=True)
    submission = Submission(job_id=job.id, revision=1)
    job.submission_id = submission.id
    event = SegmentChanged(video_id=video.id, segment_id=segment.id)
    rows = [segment, job, submission, CurrentSubmission(segment_id=segment.id, submission_id=submission.id)]
    rows.append(OutboxRow(queue="held", subject=event.subject, body=event.model_dump_json()))
    for lane in range(OBJECTS):
        path, is_person = _path(random, lane, frames), lane % 2
        track = Track(
            id=new_id(),
            label="person" if is_person else "car",
            keys=[{"frame": frame, "box": path.boxes[frame].tolist()} for frame in KEY_FRAMES],
            occluded=[{"frame": 100, "value": True}, {"frame": 130, "value": False}] * (lane < 3),
            attributes={"walking": [{"frame": 50, "value": True}]} if is_person else {},
        )
        frozen = {"track": track, "path": path_to_bytes(path), "tracker_version": "simulated"}
        rows.append(SubmittedTrack(submission_id=submission.id, id=track.id, position=lane, **frozen))
    return rows


async def fill(settings: Settings, videos: int, segments: int) -> tuple[str, int]:
    """Returns its id and box count. Each segment's SegmentChanged waits in a queue that nobody reads."""
    random, frames = np.random.default_rng(0), (segments - 1) * STRIDE + FRAMES
    async with open_context(settings) as context:
        project = await add(context, Project(name="Simulated", labels=LABELS))
        for number in range(videos):
            video = Video(project_id=project.id, name=f"{number}.mp4", source_key="", size=0, sha256=new_id())
            size = {"width": 1920, "height": 1080, "rate": RATE, "frames": frames}
            await add(context, video, Ingest(video_id=video.id, state="ready", progress=1, **size))
            for first in range(0, segments, SEGMENTS_AT_ONCE):
                tables = {}
                for place in range(first, min(first + SEGMENTS_AT_ONCE, segments)):
                    for row in _segment(random, video, place):
                        tables.setdefault(type(row), []).append(dict(row))
                async with context.db.write() as transaction:
                    for table, rows in tables.items():
                        await (await transaction.connection()).execute(insert(table), rows)
                    await transaction.commit()
    return project.id, videos * frames * OBJECTS
