"""Paid campaigns on separate services under kills and outages, compared with the same without faults."""

import asyncio
import os
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults.full_disk import fill_the_disk
from benchmarks.faults.outages import SERVICES, SETTINGS, cause_outages, deployed
from benchmarks.report import Report
from keytrack_tracker.demo.scene import Scene
from tests.support.faults import FaultCampaign, fault_campaign, kill_until
from tests.support.server import Server, running
from tests.support.team_campaign import TeamCampaign, team_campaign, until


class Faults(NamedTuple):
    kills: int  # Of each service, at the least.
    longest_life: float  # seconds
    outages: int  # Of each part.


DRAWING = Faults(kills=20, longest_life=12, outages=3)
# Reading and linking detections has the lowest priority. It gets no time while services restart all the time.
CHECKING = Faults(kills=4, longest_life=45, outages=2)


class Outcome(NamedTuple):
    """What must not depend on faults."""

    drawn_tracks: list[list[int]]  # Their frames.
    checked_export: list[str]
    learned_proposals: list[list[str]]


async def draw(report: Report, crowd: FaultCampaign) -> list[list[int]]:
    status, (export, changed_boxes) = await crowd.label_and_pay(), await crowd.export()
    report.note("drawing: paid jobs", len(crowd.earned))
    report.at_most("...acknowledged edits lost", crowd.lost_edits, 0)
    cents = abs(await crowd.paid_cents() - sum(crowd.earned.values()))
    report.at_most("...cents between earned and paid", cents, 0)
    report.at_most("...jobs stuck", status["in_work"] + status["segments"] - status["finished"], 0)
    report.at_most("...boxes that are exported otherwise than they were seen", changed_boxes, 0)
    return export


async def check(report: Report, team: TeamCampaign) -> list[str]:
    owed, results = await team.check_and_pay(), await team.results()
    report.note("checking: paid jobs", len(team.earned))
    report.at_most("...acknowledged edits lost", team.lost_edits, 0)
    report.at_most("...cents between earned and owed", abs(owed - sum(team.earned.values())), 0)
    report.at_most("...boxes that are exported otherwise than they were seen", results.changed_boxes, 0)
    report.at_most(
        "...different box counts in export, Data page and training set", len(results.box_counts), 1
    )
    return results.tracks


@contextmanager
def killing(report: Report, server: Server, parts: dict, faults: Faults) -> Iterator[Callable[[], None]]:
    """Kills every service again and again. Yields a function that begins the outages."""
    done, counts, outages = threading.Event(), Counter(), []
    with ThreadPoolExecutor(8) as threads:
        killers = {
            name: threads.submit(kill_until, done, server, name, name, faults.kills, faults.longest_life)
            for name in SERVICES
        }
        try:
            yield lambda: outages.append(threads.submit(cause_outages, parts, counts, faults.outages))
            outages[0].result()
        finally:
            done.set()
    for name, killer in killers.items():
        report.at_least(f"...SIGKILLs of {name}", killer.result(), faults.kills)
    for name in parts:
        report.at_least(f"...outages of {name}", counts[name], 1)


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
        async with fault_campaign(server, scene, pause=3) as crowd, team_campaign(server, scene, 1) as team:
            parts["PostgreSQL"].repeat_and_delay_events()
            await team.ingest(folder / "clip.mp4")
            with killing(report, server, parts, DRAWING) as begin_outages:
                segments = await crowd.ingest(folder / "clip.mp4")
                server.processes["api"].beside("backup", folder / "ingested.zip")
                begin_outages()
                drawn = await draw(report, crowd)
            with killing(report, server, parts, CHECKING) as begin_outages:
                begin_outages()
                checked = await check(report, team)
            proposals, _ = await asyncio.gather(team.learn(), kill_detectors(server, team))
            report.at_least("tracks that the learned detector proposes", sum(map(len, proposals)), 1)
            report.at_most("dead letters", len(await crowd.operator("GET", "failures")), 0)
            return segments, Outcome(drawn, checked, proposals), server.token


async def run_calmly(folder: Path, scene: Scene, token: str) -> Outcome:
    """An ingest that resumes starts its encoder afresh, so this run begins from the other's proxies."""
    env = SETTINGS | {"KEYTRACK_MODELS": "on"}
    with running(folder / "baseline", env=env, backup=folder / "ingested.zip") as server:
        server.token = token
        async with fault_campaign(server, scene) as crowd, team_campaign(server, scene) as team:
            unused = Report("Calm")
            return Outcome(*await asyncio.gather(draw(unused, crowd), check(unused, team), team.learn()))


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
