"""A paid campaign on separate services under kills and outages, compared with one without faults."""

import asyncio
import os
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from pathlib import Path

from benchmarks.faults.backends import Postgres, Rabbit
from benchmarks.faults.full_disk import fill_the_disk
from benchmarks.report import Report
from keytrack_tracker.demo.scene import Scene
from tests.support.faults import fault_campaign, kill_until
from tests.support.proxy import relayed
from tests.support.seaweed import KEYS, seaweedfs
from tests.support.server import Process, Server, running

KILLS, OUTAGES = 20, 3
LONGEST_LIFE_SECONDS = 12


class InterruptibleS3:
    """S3 behind a relay that can be cut."""

    def __init__(self, endpoint: str) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._open = relayed(endpoint)
        self._relay, self.url = asyncio.run_coroutine_threadsafe(self._open.__aenter__(), self._loop).result()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._relay.cut)

    def start(self) -> None:
        self._relay.open = True


def cause_outages(parts: dict, counts: Counter) -> None:
    chance = random.Random(0)
    for name in list(parts) * OUTAGES:
        time.sleep(chance.uniform(5, 20))
        parts[name].stop()
        time.sleep(chance.uniform(1, 6))
        parts[name].start()
        counts[name] += 1


async def run_with_faults(report: Report, folder: Path, scene: Scene) -> tuple[list, list, str]:
    """Returns the segments, the export and the operator's token. Leaves a backup from just after ingest."""
    async with AsyncExitStack() as stack:
        parts = {"PostgreSQL": Postgres(folder / "postgres"), "RabbitMQ": Rabbit(folder / "rabbit")}
        for part in parts.values():
            part.start()
            stack.callback(part.stop)
        direct = stack.enter_context(seaweedfs(folder / "s3"))
        parts["S3"] = InterruptibleS3(direct)
        env = KEYS | {
            "KEYTRACK_DATABASE_URL": parts["PostgreSQL"].url,
            "KEYTRACK_BROKER_URL": parts["RabbitMQ"].url,
            "KEYTRACK_S3_BUCKET": "faults",
            "KEYTRACK_S3_ENDPOINT": parts["S3"].url,
            "KEYTRACK_PORT": "0",
            "KEYTRACK_MARKET_PATIENCE_SECONDS": "10",
        }
        processes = {}
        for name in ("api", "tracker", "turk", "stitcher"):
            processes[name] = Process(
                folder / f"{name}.log", ("run", name), env | {"KEYTRACK_DATA": str(folder / name)}
            )
            stack.callback(processes[name].stop)
            processes[name].printed("is running")
        server = Server(processes)
        campaign = await stack.enter_async_context(fault_campaign(server, scene, pause=3))
        parts["PostgreSQL"].repeat_and_delay_events()

        done, counts = threading.Event(), Counter()
        with ThreadPoolExecutor(8) as threads:
            killers = {
                name: threads.submit(kill_until, done, server, name, name, KILLS, LONGEST_LIFE_SECONDS)
                for name in processes
            }
            try:
                segments = await campaign.ingest(folder / "clip.mp4")
                processes["api"].beside("backup", folder / "ingested.zip")
                outages_done = threads.submit(cause_outages, parts, counts)
                await campaign.label_and_pay()
                export = await campaign.export()
                outages_done.result()
            finally:
                done.set()
        for name, killer in killers.items():
            report.at_least(f"SIGKILLs of {name}", killer.result(), KILLS)
        for name in parts:
            report.at_least(f"outages of {name}", counts[name], 1)
        status = await campaign.status()
        report.note("paid jobs", len(campaign.earned))
        report.at_most("acknowledged edits lost", campaign.lost_edits, 0)
        report.at_most(
            "cents between earned and paid",
            abs(await campaign.paid_cents() - sum(campaign.earned.values())),
            0,
        )
        report.at_most("jobs stuck", status["in_work"] + status["segments"] - status["finished"], 0)
        report.at_most("dead letters", len(await campaign.operator("GET", "failures")), 0)
        return segments, export, server.token


async def main() -> None:
    report, scene = Report("A campaign under faults"), Scene(width=320, height=180, frames=1200)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        scene.write(folder / "clip.mp4")
        segments, export, token = await run_with_faults(report, folder, scene)

        with running(folder / "baseline-ingest") as server:
            async with fault_campaign(server, scene) as baseline:
                report.at_least(
                    "segments equal those of a run without faults",
                    await baseline.ingest(folder / "clip.mp4") == segments,
                    1,
                )
        # An ingest that resumes starts its encoder afresh, so both runs must begin from the same proxies.
        restoring = Process(
            folder / "restore.log",
            ("restore", folder / "ingested.zip"),
            {"KEYTRACK_DATA": str(folder / "baseline/data")},
        )
        assert restoring.popen.wait() == 0
        with running(folder / "baseline") as server:
            server.token = token
            async with fault_campaign(server, scene) as baseline:
                await baseline.label_and_pay()
                report.at_least(
                    "export equals that of a run without faults", await baseline.export() == export, 1
                )
        if os.geteuid() == 0:
            fill_the_disk(report, folder / "full")
        else:
            print("The full disk was not tried: that takes root.")
    report.finish()


asyncio.run(main())
