"""Times every feature through every interface that has it, at a usual size and at ten times that."""

import argparse
import asyncio
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rich.console import Console
from rich.table import Table

from benchmarks.report import Report
from benchmarks.resources import measuring, megabytes
from benchmarks.survey import data_set as data_set
from benchmarks.survey import interfaces
from benchmarks.survey.features import PARTS, Feature, Growth
from benchmarks.survey.interfaces import INTERFACES, Session
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from tests.review.page import ReviewPage
from tests.support.backends import postgres_database
from tests.support.browser import chromium
from tests.support.receiver import receiver
from tests.support.server import NAME, PASSWORD, Server, running

SCALES = (1, 10)
SILENCE, PAGE_SECONDS, HELP_SECONDS, READY_SECONDS = 1, 0.25, 0.3, 3
# What noise may add to the growth that a job needs.
MARGIN, SPARE_SECONDS, SPARE_MEGABYTES = 1.5, 0.2, 50


class Measurement(NamedTuple):
    seconds: float
    silence: float  # The longest wait with no sign of progress, for this client or for another.
    megabytes: float  # At the peak: the server with its children, and the command or the page's heap.
    rise: float  # Of that, what the feature added.


FAILED = Measurement(*[float("nan")] * 4)


def measure(session: Session, interface: str, feature: Feature) -> Measurement:
    """One run, or the median of three if the feature is quick and changes nothing."""
    pid, runs = session.server.processes["api"].popen.pid, []
    with session.server.client() as other:
        while not runs or (feature.repeatable and len(runs) < 3 and runs[0].seconds < 0.3):
            before = megabytes(pid)
            with measuring(pid, lambda: other.get("/healthz")) as cost:
                try:
                    client_cost = getattr(interfaces, interface)(session, getattr(feature, interface))
                except Exception:
                    traceback.print_exc(limit=-2)
                    return FAILED
            peak = cost.megabytes + client_cost.megabytes
            runs.append(
                Measurement(cost.seconds, max(client_cost.silence, cost.longest_probe), peak, peak - before)
            )
    return Measurement(*map(median, zip(*runs, strict=True)))


def misses(small: Measurement, large: Measurement, growth: Growth, is_page: bool) -> list[str]:
    rules = {
        "failed": FAILED in (small, large),
        "time grows": large.seconds > MARGIN * growth.time * small.seconds + SPARE_SECONDS,
        "memory grows": large.rise
        > growth.memory * (MARGIN * small.rise + SPARE_MEGABYTES) + growth.megabytes,
        "silent": max(small.silence, large.silence) > SILENCE,
        "slow page": is_page and large.seconds > PAGE_SECONDS,
    }
    return [name for name, broken in rules.items() if broken]


def time_starts(report: Report, session: Session) -> None:
    def seconds(action, times: int) -> float:
        def once() -> float:
            began = time.perf_counter()
            action()
            return time.perf_counter() - began

        return median(once() for _ in range(times))

    def start() -> None:
        session.server.restart()
        session.server.wait_until_ready()

    for line in ("--help", "export --help"):
        report.at_most(
            line, seconds(lambda line=line: interfaces.command(session, line), 5), HELP_SECONDS, "s"
        )
    starts = [(session.server.processes["api"].stop(), seconds(start, 1))[1] for _ in range(3)]
    report.at_most("serve is ready, on the large data", median(starts), READY_SECONDS, "s")


async def _fill(folder: Path, url: str | None, scale: int) -> None:
    async with open_context(Settings(data=folder / "data", database_url=url)) as context:
        await data_set.fill(context, folder, scale)


def open_sessions(stack: ExitStack, scale: int, postgres: bool) -> Iterator[Session]:
    folder = Path(stack.enter_context(TemporaryDirectory()))
    url = stack.enter_context(postgres_database()) if postgres else None
    os.environ |= {"KEYTRACK_DATABASE_URL": url or "", "KEYTRACK_PRIVATE_NETWORKS": "127.0.0.1"}
    data_set.write_files(folder, scale)
    asyncio.run(_fill(folder, url, scale))
    server: Server = stack.enter_context(running(folder))
    server.wait_until_ready()
    hook = {"url": stack.enter_context(receiver()).url}
    webhook = server.operator().post("/api/projects/clips/webhooks", json=hook).json()["id"]
    browsing = stack.enter_context(chromium()).new_context(viewport={"width": 1280, "height": 720})
    browsing.add_init_script(path=Path(__file__).with_name("probe.js"))
    with browsing.new_page() as page:
        page.goto(server.url)
        ReviewPage(page, 0, 0).sign_in(NAME, PASSWORD)
        page.get_by_text("streets").wait_for()
    return (Session(server, folder, scale, n, browsing, webhook) for n in range(len(INTERFACES)))


def main() -> None:
    known = [*PARTS, "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=known, default=known)
    parser.add_argument("--without", nargs="+", choices=INTERFACES[1:], default=[])
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite; no backup is restored")
    asked = parser.parse_args()
    steps = [
        (feature, interface)
        for part in PARTS
        for feature in PARTS[part]
        for interface in INTERFACES
        if part in asked.only and getattr(feature, interface) and interface not in asked.without
        if not (asked.postgres and feature.name == "restore")
    ]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # With bytecode, as pip installs it.
    report, measurements = Report("Survey"), [[] for _ in steps]
    for scale in SCALES:
        with ExitStack() as stack:
            sessions = dict(zip(INTERFACES, open_sessions(stack, scale, asked.postgres), strict=True))
            for (feature, interface), both in zip(steps, measurements, strict=True):
                both.append(measure(sessions[interface], interface, feature))
                print(
                    f"x{scale} {feature.name}, {interface}:", *(f"{n:.2f}" for n in both[-1]), file=sys.stderr
                )
            if scale == SCALES[-1] and "start" in asked.only:
                time_starts(report, sessions["command"])

    table, missed = Table("feature", "through", "s", "s, x10", "MB", "MB, x10", "silence", "misses"), 0
    for (feature, interface), (small, large) in zip(steps, measurements, strict=True):
        found = misses(small, large, feature.growth, feature.repeatable and interface == "rest")
        figures = (
            f"{small.seconds:.2f}",
            f"{large.seconds:.2f}",
            f"{small.megabytes:.0f}",
            f"{large.megabytes:.0f}",
        )
        silence = f"{max(small.silence, large.silence):.2f}"
        table.add_row(feature.name, interface, *figures, silence, ", ".join(found))
        missed += bool(found)
    Console(width=120).print(table)
    report.at_most(f"misses among {len(steps)} features and interfaces", missed, 0)
    report.finish()


main()
