"""A very long, finished video. Every segment shows the same drawn clip."""

import time
from fractions import Fraction
from pathlib import Path
from random import Random

from sqlalchemy import insert
from sqlmodel import SQLModel

from keytrack.domain.events import SegmentChanged
from keytrack.domain.path_codec import path_to_bytes
from keytrack.domain.paths import straight_path
from keytrack.domain.tracks import Track
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.jobs import CurrentSubmission, Job
from keytrack.infra.db.tables.work import Submission, SubmittedTrack
from keytrack.infra.media import video_key
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from keytrack_stitcher.service import stitch
from keytrack_tracker.demo.scene import Scene
from keytrack_tracker.video.encoder import write_video
from tests.support import rows

SEGMENTS, FRAMES, STRIDE, OBJECTS = 10_000, 300, 270, 10
OVERLOOKED = 0.1  # of objects, apart from the first, whose track runs through the whole video


async def fill(settings: Settings, scratch: Path) -> tuple[str, float]:
    """The video's id, and the seconds that stitching took."""
    write_video(scratch / "proxy.mp4", Scene(width=1280, height=720, frames=FRAMES).pictures(), Fraction(30))
    tracks = [
        Track(id=str(n), label="car", keys=[{"frame": 0, "box": (120 * n, 300, 120 * n + 80, 360)}])
        for n in range(OBJECTS)
    ]
    frozen = [
        {"id": track.id, "position": n, "track": track, "path": path_to_bytes(straight_path(track, FRAMES))}
        for n, track in enumerate(tracks)
    ]
    random = Random(0)
    async with open_context(settings) as context:
        video = await rows.add_video(context)
        key = video_key(video.id, "proxy.mp4")
        await rows.put_bytes(context, key, (scratch / "proxy.mp4").read_bytes())
        size = {"width": 1280, "height": 720, "rate": 30, "frames": STRIDE * (SEGMENTS - 1) + FRAMES}
        await rows.add(context, Ingest(video_id=video.id, state="ready", **size))
        tables: dict[type[SQLModel], list[dict]] = {
            table: [] for table in (Segment, Job, Submission, CurrentSubmission, SubmittedTrack)
        }
        for n in range(SEGMENTS):
            place = {"number": n, "shot": 0, "first_frame": STRIDE * n, "frames": FRAMES}
            segment = Segment(video_id=video.id, timestamps=bytes(8 * FRAMES), proxy_key=key, **place)
            job = Job(project_id=video.project_id, segment_id=segment.id, state="accepted", settled=True)
            submission = Submission(job_id=job.id, revision=1)
            current = CurrentSubmission(segment_id=segment.id, submission_id=submission.id)
            for row in (segment, job, submission, current):
                tables[type(row)].append(dict(row))
            boxed = [frozen[0], *(each for each in frozen[1:] if random.random() > OVERLOOKED)]
            tables[SubmittedTrack] += [
                {**each, "submission_id": submission.id, "tracker_version": "straight"} for each in boxed
            ]
        async with context.db.write() as transaction:
            for table, values in tables.items():
                await transaction.exec(insert(table), params=values)
            await transaction.commit()

        began = time.perf_counter()
        for segment in tables[Segment]:
            await stitch(context, SegmentChanged(video_id=video.id, segment_id=segment["id"]))
        return video.id, time.perf_counter() - began
