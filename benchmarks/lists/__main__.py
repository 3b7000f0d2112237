"""Times the calls behind the console's pages, and a worker's, in a project of 10,800 segments."""

import asyncio
import statistics
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

from sqlalchemy import insert
from sqlmodel import SQLModel

from benchmarks.report import Report
from keytrack.context import Context
from keytrack.db.columns import now
from keytrack.db.tables.access import Account
from keytrack.db.tables.ingest import Ingest, Segment
from keytrack.db.tables.jobs import CurrentSubmission, Job
from keytrack.db.tables.money import LedgerEntry, Payment
from keytrack.db.tables.projects import Video
from keytrack.db.tables.work import Submission
from keytrack.settings import Settings
from keytrack_cli.wiring import open_context
from tests.support.gateway import Campaign, ok, save, track
from tests.support.outside import postgres_database

VIDEOS, SEGMENTS_EACH, WORKERS, REPEATS = 120, 90, 60, 9
TARGET_MS = 250


async def fill(context: Context, project_id: str) -> None:
    """Half of the videos are finished and paid for, by simulated workers."""
    rows: list[SQLModel] = [
        Account(id=f"w{n}", role="worker", name=f"Simulated {n}", project_id=project_id)
        for n in range(WORKERS)
    ]
    for v in range(VIDEOS):
        video = Video(
            project_id=project_id, name=f"{v}.mp4", source_key="", size=1, sha256=str(v), published=True
        )
        rows += [video, Ingest(video_id=video.id, state="ready", width=1280, height=720, rate=30)]
        for n in range(SEGMENTS_EACH):
            segment = Segment(
                video_id=video.id,
                number=n,
                shot=0,
                first_frame=270 * n,
                frames=300,
                timestamps=bytes(2400),
                proxy_key="",
            )
            job = Job(project_id=project_id, segment_id=segment.id)
            rows += [segment, job]
            if v < VIDEOS // 2:
                submission = Submission(job_id=job.id, revision=1)
                job.state, job.settled, job.holder_id = "accepted", True, f"w{n % WORKERS}"
                job.submission_id, job.leased_at, job.seconds = submission.id, now(), 600
                rows += [submission, CurrentSubmission(segment_id=segment.id, submission_id=submission.id)]
                for share in ("reward", "bonus"):
                    amount = {"project_id": project_id, "cents": 50, "fee_cents": 0}
                    whose = {"job_id": job.id, "account_id": job.holder_id, "provider": "direct"}
                    payment = Payment(id=f"{job.id}-{share}", share=share, state="due", **whose, **amount)
                    rows += [payment, LedgerEntry(payment_id=payment.id, event="owed", **amount)]
    async with context.db.write() as transaction:
        for table in dict.fromkeys(map(type, rows)):
            await transaction.exec(insert(table), params=[dict(row) for row in rows if type(row) is table])
        await transaction.commit()


async def measure(report: Report, database: str, context: Context) -> None:
    campaign = await Campaign.start(context)
    await campaign.change_project(rates={"base_cents": 50}, crowd={"budget_cents": 10**8})
    await fill(context, campaign.video.project_id)
    video = (await ok(campaign.operator.get(f"{campaign.url}/videos")))[1]
    pages = {
        name: f"{campaign.url}/{name}"
        for name in ("videos", "crowd", "workers", "ledger", "payments", "gold", "jobs")
    }
    pages["segments"] = f"/api/videos/{video['id']}/segments"
    times: dict[str, list[float]] = {}

    async def timed(name, call):
        began = time.perf_counter()
        reply = await ok(call)
        times.setdefault(name, []).append(1000 * (time.perf_counter() - began))
        return reply

    for _ in range(REPEATS):
        for name, url in pages.items():
            await timed(f"list {name}", campaign.operator.get(url))
        worker = campaign.gateway.client(await campaign.join())
        job = await timed("take a job", worker.post("/api/work"))
        await timed("save", save(worker, job, track()))
    for name, taken in times.items():
        report.at_most(f"{database}: {name}", statistics.median(taken), TARGET_MS, "ms")


async def main() -> None:
    report = Report(f"Median of {REPEATS} calls at {VIDEOS * SEGMENTS_EACH:,} segments, in process")
    for database, server in (("SQLite", nullcontext()), ("PostgreSQL", postgres_database())):
        with tempfile.TemporaryDirectory() as folder, server as url:
            async with open_context(Settings(data=Path(folder), database_url=url)) as context:
                await measure(report, database, context)
    report.finish()


asyncio.run(main())
