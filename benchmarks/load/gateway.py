"""How many annotators one gateway process holds, with the tracker stopped."""

import asyncio
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from sqlalchemy import text

from benchmarks.load.annotators import Annotator, open_loop
from benchmarks.report import Report
from keytrack.infra.context import Context
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from tests.support.backends import RABBITMQ, postgres_database, rabbit_prefix
from tests.support.gateway import CampaignFixture, ok
from tests.support.server import Process, Server

SECONDS, EVERY, TARGET_MS = 20, 2, 100
# `keytrack serve` with no tracker in it.
WITHOUT_TRACKER = "from keytrack_cli.server import *; run_services(read_settings(), service='api')"


async def analyse(context: Context) -> None:
    """Without autovacuum, PostgreSQL would keep the plans that it made while the tables were empty."""
    async with context.db.write() as transaction:
        await transaction.exec(text("ANALYZE"))
        await transaction.commit()


async def add_workers(settings: Settings, count: int) -> list[tuple[str, dict]]:
    workers = []
    async with open_context(settings) as context:
        campaign = await CampaignFixture.start(context, segments=count)
        for number in range(count):
            if number % 100 == 0 and settings.database_url:
                await analyse(context)
            campaign.gateway.app.state.limiter.storage.reset()  # They would come from many addresses.
            token = await campaign.join()
            workers.append((token, await ok(campaign.gateway.client(token).post("/api/work"))))
    return workers


def measure_gateway(report: Report, folder: Path, database: str, counts: list[int]) -> None:
    """The first count is the target; the rest look for the ceiling."""
    with ExitStack() as stack:
        given = {"data": str(folder / database), "port": "0"}
        if database == "PostgreSQL":
            given |= {"database_url": stack.enter_context(postgres_database()), "broker_url": RABBITMQ}
            given |= {"queue_prefix": stack.enter_context(rabbit_prefix())}
        workers = asyncio.run(add_workers(Settings(**given), max(counts)))
        env = {f"KEYTRACK_{name.upper()}": value for name, value in given.items()}
        how = (
            (("run", "api"), env)
            if database == "PostgreSQL"
            else (("-c", WITHOUT_TRACKER), env, sys.executable)
        )
        process = Process(folder / f"{database}.log", *how)
        stack.callback(process.stop)
        server = Server({"api": process})
        server.wait_until_ready()
        keys = [(frame, [frame, 100, frame + 50, 200]) for frame in range(0, 100, 10)]
        annotators = [Annotator(server.url, token, job, keys) for token, job in workers]

        async def find_ceiling() -> int:
            for annotator in annotators:
                await annotator.nudge()
            held = 0
            for count in counts:
                times, errors = await open_loop([each.nudge for each in annotators[:count]], EVERY, SECONDS)
                p99, name = np.percentile(times, 99), f"{database}, {count} annotators"
                if count == counts[0]:
                    report.at_most(f"{name}: save, p99", p99, TARGET_MS, "ms")
                    report.at_most(f"{name}: errors", errors, 0)
                else:
                    report.note(f"{name}: save, p99", p99, "ms")
                if errors or p99 > TARGET_MS:
                    break
                held = count
            return held

        report.note(f"{database}: most annotators held, of those tried", asyncio.run(find_ceiling()))
