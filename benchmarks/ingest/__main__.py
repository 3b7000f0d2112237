"""Ingest beside a bare x264 encode, the wait for the first segment, memory, and cuts."""

import asyncio
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.ingest.cuts import measure_cuts
from benchmarks.ingest.runs import bare_encode, peak_megabytes, repeat, timed
from benchmarks.report import Report, shared_folder
from keytrack.client.sources import file_chunks
from keytrack.domain.events import VideoSubmitted
from keytrack.infra.context import Context
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.media import video_key
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from keytrack_tracker.ingest.handler import ingest
from keytrack_tracker.ingest.messages import Checkpoint, IngestTask
from keytrack_tracker.ingest.segmenter import proxy_info
from keytrack_tracker.video.encoder import write_video
from keytrack_tracker.video.reader import open_source
from tests.support.rows import add_video, all_rows
from tests.support.seaweed import KEYS, seaweedfs
from tests.support.server import eventually, running

CLIPS = shared_folder() / "clips"
FULL_HD = CLIPS / "adl-rundle-6/video.mp4"


async def uploaded(context: Context, file: Path) -> VideoSubmitted:
    video = await add_video(context)
    with context.media.scratch() as folder:
        (folder / "copy").hardlink_to(file)
        await context.media.put_file(video.source_key, folder / "copy")
    return VideoSubmitted(video_id=video.id)


async def measure_speed(report: Report, context: Context, name: str, file: Path) -> None:
    event = await uploaded(context, file)
    seconds, cpu = await timed(ingest(context, event))
    [row] = [row for row in await all_rows(context, Ingest) if row.video_id == event.video_id]
    assert row.state == "ready", row
    proxy = proxy_info(open_source(file).info)
    bare, bare_cpu = await timed(bare_encode(file, (proxy.width, proxy.height), file.parent))
    report.note(f"{name}: ingest", row.frames / seconds, "frames/s")
    report.at_most(f"{name}: time over that of a bare x264 veryfast encode", seconds / bare, 1.25, "x")
    report.note(f"{name}: the same in CPU time", cpu / bare_cpu, "x")
    length, keys = row.frames / row.rate, await context.media.keys(video_key(event.video_id, "segments/"))
    report.note(f"{name}: CPU for a second of video", cpu / length, "s")
    report.note(
        f"{name}: stored for it", sum([await context.media.size(key) for key in keys]) / length / 1e6, "MB"
    )


def first_segment_seconds(file: Path, deployment: str = "serve", env: dict | None = None) -> float:
    """From the last byte sent until the segment's proxy has been fetched."""
    with running(file.parent / deployment, deployment, env=env) as server:
        server.wait_until_ready()
        operator, sent = server.operator(), []

        def chunks():
            yield from file_chunks(file)
            sent.append(time.perf_counter())

        project = operator.post("/api/projects", json={"name": "Hour", "labels": [{"name": "Person"}]}).json()
        video = operator.post(f"/api/projects/{project['id']}/videos?name=hour", content=chunks()).json()
        first, *_ = eventually(lambda: operator.get(f"/api/videos/{video['id']}/segments").json())
        operator.get(f"/api/segments/{first['id']}/media").raise_for_status()
        return time.perf_counter() - sent[0]


async def measure_ingest(report: Report, folder: Path) -> None:
    write_video(folder / "4k.mp4", (p.bgr((3840, 2160)) for p in open_source(FULL_HD).frames(0, 120)))
    hour = repeat(FULL_HD, 3600, folder / "hour.mp4")
    async with open_context(Settings(data=folder / "data", database_url=None)) as context:
        for name, clip in (("288p", "woman"), ("720p", "tlp-carchase2"), ("1080p", "adl-rundle-6")):
            await measure_speed(
                report, context, name, repeat(CLIPS / clip / "video.mp4", 20, folder / f"{name}.mp4")
            )
        await measure_speed(report, context, "2160p", folder / "4k.mp4")
    report.at_most("first segment of an hour of 1080p", first_segment_seconds(hour), 5, "s")
    with seaweedfs(folder / "s3") as endpoint:
        env = KEYS | {"KEYTRACK_S3_BUCKET": "ingest", "KEYTRACK_S3_ENDPOINT": endpoint}
        seconds = first_segment_seconds(hour, "services", env)
    report.at_most("...with separate services and S3", seconds, 5, "s")

    short, long = [
        await peak_megabytes(IngestTask(hour, "hour", folder, Checkpoint(0), last_frame=30 * seconds))
        for seconds in (20, 60)
    ]
    report.note("peak memory, 20 s of 1080p", short, "MB")
    report.at_most("peak memory, 60 s of 1080p", long, 1.1 * short, "MB")
    report.note(
        "peak memory, 2160p",
        await peak_megabytes(IngestTask(folder / "4k.mp4", "4k", folder, Checkpoint(0))),
        "MB",
    )


def main() -> None:
    report = Report("Ingest")
    with TemporaryDirectory() as folder:
        asyncio.run(measure_ingest(report, Path(folder)))
    measure_cuts(report, sorted(CLIPS.glob("*/video.mp4")))
    report.finish()


main()
