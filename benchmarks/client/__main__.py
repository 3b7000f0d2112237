"""Commands as a shell starts them, on a project of 30 hours; and sending a large file."""

import asyncio
import os
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import insert

from benchmarks.report import Report
from keytrack.db.tables.ingest import Ingest, Segment
from keytrack.db.tables.jobs import Job
from keytrack.db.tables.projects import Project, Video
from keytrack.settings import Settings
from keytrack_cli.wiring import open_context
from tests.support.rows import LABELS, add
from tests.support.server import KEYTRACK, running

VIDEOS, SEGMENTS = 30, 360
MEGABYTES = 500


async def fill(data: Path) -> None:
    async with open_context(Settings(data=data)) as context:
        project = await add(context, Project(name="Streets", labels=LABELS))
        for number in range(VIDEOS):
            video = Video(project_id=project.id, name=f"{number}.mp4", source_key="", size=1, sha256="")
            await add(context, video, Ingest(video_id=video.id, state="ready", width=1280, height=720))
            same = {"video_id": video.id, "shot": 0, "frames": 300, "timestamps": b"", "proxy_key": ""}
            segments = [Segment(number=n, first_frame=270 * n, **same) for n in range(SEGMENTS)]
            jobs = [Job(project_id=project.id, segment_id=segment.id) for segment in segments]
            async with context.db.write() as transaction:
                for table, rows in ((Segment, segments), (Job, jobs)):
                    await transaction.exec(insert(table), params=[dict(row) for row in rows])
                await transaction.commit()


def seconds(*command: object, times: int = 5) -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return time.perf_counter() - began

    return median(once() for _ in range(times))


def main() -> None:
    report = Report("Command line")
    with TemporaryDirectory() as name:
        folder = Path(name)
        # With bytecode, as pip installs it, whatever this environment does.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
        report.at_most("--help", seconds(KEYTRACK, "--help", times=11), 0.3, "s")
        report.at_most("export --help", seconds(KEYTRACK, "export", "--help", times=11), 0.3, "s")
        asyncio.run(fill(folder / "data"))
        with running(folder) as server:
            server.wait_until_ready()
            here = ("--data", folder / "data")
            for line in ("status", "videos", "jobs --video 7.mp4 --frame 5000", "jobs"):
                report.note(line, seconds(KEYTRACK, *line.split(), *here), "s")

            with (file := folder / "large.mp4").open("wb") as out:
                for _ in range(MEGABYTES):
                    out.write(os.urandom(10**6))
            first = seconds(KEYTRACK, "add", file, "--no-wait", *here, times=1)
            report.note("add, over loopback", MEGABYTES / first, "MB/s")
            began = time.perf_counter()
            # It is no video, so by now it may be known to have failed.
            again = subprocess.run(
                [KEYTRACK, "add", file, "--no-wait", *here], capture_output=True, text=True
            )
            assert "keytrack: 0 added" in again.stderr, again.stderr
            report.note("add again", MEGABYTES / (time.perf_counter() - began), "MB/s")
    report.finish()


main()
