"""Paid campaigns on separate services under kills and outages, compared with the same without faults."""

import asyncio
import os
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults.full_disk import fill_the_disk
from benchmarks.faults.outages import SERVICES, SETTINGS, cause_outages, deployed
from benchmarks.report import Report
from keytrack_tracker.demo.scene import Scene
from tests.support.faults import FaultCampaign, fault_campaign, kill_until
from tests.support.server import Server, running
from tests.support.team_campaign import TeamCampaign, team_campaign, until

KILLS = 20
LONGEST_LIFE_SECONDS = 12


class Outcome(NamedTuple):
    """What must not depend on faults."""

    crowd_export: list[str]
    team_export: list[str]
    learned_proposals: list[list[str]]


async def work(report: Report, crowd: FaultCampaign, team: TeamCampaign) -> tuple[list[str], list[str]]:
    """Runs both campaigns at once, and returns their exports."""
    status, owed = await asyncio.gather(crowd.label_and_pay(), team.check_and_pay())
    export, results = await asyncio.gather(crowd.export(), team.results())
    report.note("paid jobs: drawn", len(crowd.earned))
    report.note("...checked", len(team.earned))
    report.at_most("acknowledged edits lost", crowd.lost_edits + team.lost_edits, 0)
    cents = abs(await crowd.paid_cents() - sum(crowd.earned.values())) + abs(owed - sum(team.earned.values()))
    report.at_most("cents between earned and booked", cents, 0)
    report.at_most("jobs stuck", status["in_work"] + status["segments"] - status["finished"], 0)
    report.at_most("frames that the team's export has otherwise than was seen", results.changed_frames, 0)
    report.at_most("different box counts in export, Data page and training set", len(results.box_counts), 1)
    return export, results.tracks


async def kill_detectors(server: Server, team: TeamCampaign) -> None:
    """Kills the `models` service once while it learns, and once while it proposes."""
    for activity in ("Learning", "Proposing"):

        async def is_busy(activity: str = activity) -> bool:
            return any(each["text"].startswith(activity) for each in (await team.proposing())["activities"])

        await until(is_busy)
        server.kill("models")
        await asyncio.to_thread(server.restart, "models")


async def run_with_faults(report: Report, folder: Path, scene: Scene) -> tuple[list, Outcome, str]:
    """Returns the segments, the outcome and the operator's token. Leaves a backup from just after ingest."""
    with deployed(folder) as (server, parts):
        async with fault_campaign(server, scene, pause=3) as crowd, team_campaign(server, scene, 3) as team:
            parts["PostgreSQL"].repeat_and_delay_events()
            done, counts = threading.Event(), Counter()
            with ThreadPoolExecutor(8) as threads:
                killers = {
                    name: threads.submit(kill_until, done, server, name, name, KILLS, LONGEST_LIFE_SECONDS)
                    for name in SERVICES
                }
                try:
                    segments = await crowd.ingest(folder / "clip.mp4")
                    await team.ingest(folder / "clip.mp4")
                    server.processes["api"].beside("backup", folder / "ingested.zip")
                    outages_done = threads.submit(cause_outages, parts, counts)
                    exports = await work(report, crowd, team)
                    outages_done.result()
                finally:
                    done.set()
            # Detectors have the lowest priority, so they would hardly run while the others keep restarting.
            proposals, _ = await asyncio.gather(team.learn(), kill_detectors(server, team))
            for name, killer in killers.items():
                report.at_least(f"SIGKILLs of {name}", killer.result(), KILLS)
            for name in parts:
                report.at_least(f"outages of {name}", counts[name], 1)
            report.at_least("tracks that the learned detector proposes", sum(map(len, proposals)), 1)
            report.at_most("dead letters", len(await crowd.operator("GET", "failures")), 0)
            return segments, Outcome(*exports, proposals), server.token


async def run_calmly(folder: Path, scene: Scene, token: str) -> Outcome:
    """An ingest that resumes starts its encoder afresh, so this run begins from the other's proxies."""
    env = SETTINGS | {"KEYTRACK_MODELS": "on"}
    with running(folder / "baseline", env=env, backup=folder / "ingested.zip") as server:
        server.token = token
        async with fault_campaign(server, scene) as crowd, team_campaign(server, scene) as team:
            return Outcome(*await work(Report("Calm"), crowd, team), await team.learn())


async def main() -> None:
    report, scene = Report("Campaigns under faults"), Scene(width=320, height=180, frames=1200)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        scene.write(folder / "clip.mp4")
        segments, outcome, token = await run_with_faults(report, folder, scene)
        with running(folder / "baseline-ingest") as server:
            async with fault_campaign(server, scene) as baseline:
                same = await baseline.ingest(folder / "clip.mp4") == segments
                report.at_least("as without faults: segments", same, 1)
        for what, ours, calm in zip(
            Outcome._fields, outcome, await run_calmly(folder, scene, token), strict=True
        ):
            report.at_least(f"as without faults: {what.replace('_', ' ')}", ours == calm, 1)
        if os.geteuid() == 0:
            fill_the_disk(report, folder / "full")
        else:
            print("The full disk was not tried: that takes root.")
    report.finish()


asyncio.run(main())
