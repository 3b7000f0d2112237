"""Simulated workers on each provider, while the turk service is killed and replies are dropped.

It runs the four services on PostgreSQL and RabbitMQ, as the tests do.
"""

import argparse
import asyncio
import random
import signal
import sys
import tempfile
import time
from contextlib import nullcontext
from itertools import count, product
from pathlib import Path

import numpy as np

from benchmarks.crowd import behaviours
from benchmarks.crowd import videos as sources
from benchmarks.crowd.audit import audit_money, audit_spare_accounts, audit_workers
from benchmarks.crowd.entry_points import InvitationEntry, MarketEntry
from benchmarks.crowd.operator import SimulatedOperator
from benchmarks.crowd.preparing import prepare
from benchmarks.crowd.spare_accounts import look_at_gold, repeat_an_answer
from benchmarks.crowd.videos import LabelledVideo
from benchmarks.crowd.workers import Behaviour, Worker
from benchmarks.report import Report
from tests.support.markets import STAND_INS
from tests.support.markets.base import StandIn
from tests.support.rest_worker import Api, connect
from tests.support.server import Server, running

# The behaviours of every fifteen workers. As in VATIC's study, many who try fail the test.
MIX = (*[behaviours.careful] * 6, *[behaviours.sloppy] * 5, *behaviours.CHEATS)
# They come on top of those, each by a link of their own.
IDLERS = (*behaviours.IDLERS, *behaviours.IDLERS)
REPEATING_ACCOUNTS = 5
DROPPED = 0.05  # Of a market's replies.
SECONDS_BETWEEN_KILLS = (5, 25)
USUAL_START_SECONDS = 3
STALLED_SECONDS = 900
SETTINGS = {
    "KEYTRACK_PUBLIC_URL": "https://keytrack.example",
    "KEYTRACK_MARKET_PATIENCE_SECONDS": "15",
}


async def kill_turk_service(server: Server, chance: random.Random, kills: list[float]) -> None:
    turk = server.processes["turk"]
    slowness = 1.0
    while True:
        await asyncio.sleep(slowness * chance.uniform(*SECONDS_BETWEEN_KILLS))
        turk.stop(signal.SIGKILL)
        turk.start()
        kills.append(time.monotonic())
        while "running" not in turk.log.read_text():
            await asyncio.sleep(0.5)
        # On a busy machine it would otherwise spend most of its time starting.
        slowness = max((time.monotonic() - kills[-1]) / USUAL_START_SECONDS, 1)


async def supervise(operator: SimulatedOperator, cheats: set[str], no_cheats: asyncio.Event) -> None:
    """Runs until three checks in a row find all work done and paid, so that no late flag is missed."""
    quiet, seen, since = 0, None, time.monotonic()
    while quiet < 3:
        await asyncio.sleep(5)
        quiet = quiet + 1 if await operator.check_project() else 0
        if cheats <= operator.flagged.keys():
            no_cheats.set()
        status = operator.status
        now = status["finished"], status["segments"], len(operator.flagged), status["totals"]["paid_cents"]
        if seen != now:
            seen, since = now, time.monotonic()
            print("{} of {} segments, {} flagged, {} cents paid".format(*now), end="\r", file=sys.stderr)
        if time.monotonic() - since > STALLED_SECONDS:
            in_hand = [await operator.get(f"jobs?state={state}") for state in ("leased", "checking")]
            raise TimeoutError(f"stalled: {status}, with {in_hand}, after flagging {list(operator.flagged)}")


async def simulate(
    report: Report,
    server: Server,
    site: StandIn | None,
    videos: list[LabelledVideo],
    options: argparse.Namespace,
    proposals: bool,
) -> None:
    server.operator().close()
    async with connect(server) as http:
        operator = SimulatedOperator(Api(http, server.token), site)
        await operator.start(videos[1:], videos[0], proposals)
        chance, kills = random.Random(options.seed), []
        if site:
            site.loses = lambda operation: chance.random() < DROPPED
        numbers, no_cheats = count(), asyncio.Event()

        def join(behaviour: Behaviour, invitation: str) -> Worker:
            number = next(numbers)
            entry = (
                MarketEntry(Api(http), site, number)
                if site
                else InvitationEntry(Api(http), invitation, number)
            )
            return Worker(entry, behaviour, np.random.default_rng([options.seed, number]))

        async def work(worker: Worker) -> None:
            if worker.behaviour is behaviours.spies_with_a_spare:
                await look_at_gold(join(worker.behaviour, await operator.invite()).entry_point, worker)
            await worker.work(operator.truth_of, no_cheats)

        invitation = await operator.invite()
        crowd = [join(MIX[number * 4 % len(MIX)], invitation) for number in range(options.workers)]
        crowd += [join(behaviour, await operator.invite()) for behaviour in IDLERS]
        repeating = [join(behaviours.careful, await operator.invite()) for _ in range(REPEATING_ACCOUNTS)]
        cheats = {each.entry_point.name for each in crowd if each.behaviour in behaviours.ALL_CHEATS}
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(work(worker)) for worker in crowd]
            tasks.append(group.create_task(repeat_an_answer(repeating, operator.truth_of)))
            tasks.append(group.create_task(kill_turk_service(server, chance, kills)))
            await supervise(operator, cheats, no_cheats)
            for task in tasks:
                task.cancel()

        report.note(
            f"{site.name if site else 'direct'}, proposals {'on' if proposals else 'off'}: jobs".upper(),
            sum(worker.jobs for worker in crowd),
        )
        report.at_least("kills of the turk service", len(kills), 1)
        await audit_workers(report, operator, crowd)
        audit_spare_accounts(report, crowd, repeating)
        report.note("segments done twice for an omission", await operator.done_twice())
        results = await operator.results(server.processes["api"].log.parent)
        report.at_least("IDF1", sources.idf1(results), 0.95)
        report.note("  where an object that returns counts as new", sources.idf1(results, by_run=True))
        if real := [pair for pair in results if pair[0].path.parent != videos[0].path.parent]:
            report.note("  on the real clips alone", sources.idf1(real))
        await audit_money(report, operator, crowd + repeating)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--provider", action="append", choices=["direct", *STAND_INS], help="by default, each"
    )
    parser.add_argument("--proposals", action="append", choices=["off", "on"], help="by default, both")
    parser.add_argument("--workers", type=int, default=60)
    parser.add_argument("--videos", type=int, default=4, help="drawn ones, of about 27 segments each")
    parser.add_argument("--no-clips", action="store_true", help="leave the real clips out")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--keep", type=Path, help="a folder for the logs, and for what later runs can use again"
    )
    options = parser.parse_args()
    report = Report(f"{options.workers} simulated workers")
    with tempfile.TemporaryDirectory() as name:
        folder = options.keep or Path(name)
        folder.mkdir(parents=True, exist_ok=True)
        gold, *work = (sources.drawn(folder, 1000 * options.seed + n) for n in range(options.videos + 1))
        videos = [gold, *([] if options.no_clips else sources.clips()), *work]
        backup = folder / f"project-{options.seed}-{options.videos}-{len(videos)}.zip"
        if not backup.exists():
            prepare(backup, videos[1:], gold)
        for provider, proposals in product(
            options.provider or ["direct", *STAND_INS], options.proposals or ["off", "on"]
        ):
            with (
                nullcontext() if provider == "direct" else STAND_INS[provider](lag=3) as site,
                running(
                    Path(tempfile.mkdtemp(prefix=f"{provider}-", dir=folder)),
                    "services",
                    env=SETTINGS | (site.env if site else {}),
                    backup=backup,
                ) as server,
            ):
                asyncio.run(simulate(report, server, site, videos, options, proposals == "on"))
    report.finish()


main()
