"""How many annotators a tracker core serves. `taskset` holds a tracker and its children to one core."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import httpx
import numpy as np

from benchmarks.load.annotators import Annotator, open_loop
from benchmarks.load.segments import SampleSegment, add_copies, encode_samples
from benchmarks.report import Report
from benchmarks.resources import measuring
from keytrack.infra.settings import Settings
from keytrack_tracker.demo.sample import write_sample
from keytrack_tracker.demo.scene import Scene
from tests.support.backends import RABBITMQ, postgres_database, rabbit_prefix
from tests.support.server import KEYTRACK, Process, Server, eventually, upload

ANNOTATORS, EVERY, SECONDS, TARGET_MS = 10, 2, 30, 300
SEGMENTS = 120  # more than they get through
LOADING_SECONDS = 15  # by when a detector has been loaded, and is at work
TRACKS = 3  # in a job that is redrawn
# Prints how many rounds of vector arithmetic on 4 MB it does in three seconds.
BARE_WORK = """
import time, numpy
values, rounds, end = numpy.ones(2**20, "float32"), 0, time.perf_counter() + 3
while time.perf_counter() < end:
    numpy.cos(values, out=values)
    rounds += 1
print(rounds)
"""


def measure_tracker(report: Report, folder: Path) -> None:
    samples = list(islice(cycle(encode_samples(folder)), SEGMENTS))
    with ExitStack() as stack:
        given = {
            "data": str(folder / "tracked"),
            "port": "0",
            "database_url": stack.enter_context(postgres_database()),
            "queue_prefix": stack.enter_context(rabbit_prefix()),
            "broker_url": RABBITMQ,
        }
        segments = asyncio.run(add_copies(Settings(**given), samples))
        env = {f"KEYTRACK_{name.upper()}": value for name, value in given.items()}

        def start(service: str, core: int) -> Process:
            arguments = ("-c", core, KEYTRACK, "run", service)
            process = Process(folder / f"{service}{core}.log", arguments, env, "taskset")
            stack.callback(process.stop)
            process.printed("is running")
            return process

        first_core, *_, last_core = sorted(os.sched_getaffinity(0)) * 2
        server = Server({"api": start("api", last_core)})
        tracker, operator = start("tracker", first_core), server.operator()
        jobs = [operator.post(f"/api/segments/{each}/job").raise_for_status().json() for each in segments]
        fresh = (
            Annotator(server.url, server.token, job, *[each.keys] * TRACKS)
            for job, each in zip(jobs, samples, strict=True)
        )

        async def run() -> None:
            busy = list(islice(fresh, ANNOTATORS))
            for each in busy:
                await each.nudge()
                await each.editor.paths()
            correcting = [_correcting(each) for each in busy]
            await _measure_latency(report, "correcting key frames", correcting)

            people = [_full_cycle(fresh.__next__) for _ in range(ANNOTATORS)]
            for ahead, person in enumerate(people):  # so that they are at different stages
                for _ in range(ahead + 1):
                    await anext(person)
            with measuring(tracker.popen.pid) as cost:
                alone = await _measure_latency(report, "placing, correcting, and on to new segments", people)
            report.note("the tracker's peak memory", cost.megabytes, "MB")
            with _ingesting(operator, samples[1]):
                await _measure_latency(report, "the same beside an ingest", people, 2 * alone)
            await asyncio.to_thread(start, "turk", last_core)
            for source, what in (
                ("pretrained", "a detector that proposes"),
                ("learned", "a detector that learns"),
            ):
                with _running_detector(operator, source, folder):
                    await _measure_latency(report, f"the same beside {what}", people, 2 * alone)

            one = await _tracks_a_second(busy)
            await asyncio.to_thread(start, "tracker", last_core)
            report.note("whole tracks a second, one tracker process", one)
            report.at_least("two tracker processes, as a multiple", await _tracks_a_second(busy) / one, 1.6)

        asyncio.run(run())
    report.note("  two bare processes on the same cores, as a multiple", _bare_gain(first_core, last_core))


async def _full_cycle(next_job: Callable[[], Annotator]) -> AsyncIterator[None]:
    """An edit at each step: the key frames from first to last, as many corrections, then a new segment."""
    while annotator := next_job():
        count = len(annotator.tracks[0])
        for edit in [partial(annotator.place, n + 1) for n in range(count)] + [annotator.nudge] * count:
            await edit()
            await annotator.editor.paths("change")
            yield


async def _correcting(annotator: Annotator) -> AsyncIterator[None]:
    while True:
        await annotator.nudge()
        await annotator.editor.paths("change")
        yield


async def _measure_latency(report: Report, what: str, people: list, target: float = TARGET_MS) -> float:
    times, errors = await open_loop([person.__anext__ for person in people], EVERY, SECONDS)
    assert not errors
    report.note(f"{ANNOTATORS} annotators, {what}: edit to path, median", np.median(times), "ms")
    report.at_most("...p95", p95 := float(np.percentile(times, 95)), target, "ms")
    return p95


@contextmanager
def _ingesting(operator: httpx.Client, sample: SampleSegment) -> Iterator[None]:
    """Keeps the tracker ingesting for as long as the block lasts."""
    wanted = {"name": "More", "labels": [{"name": "Car"}], "proposing": {"source": "off"}}
    project = operator.post("/api/projects", json=wanted).json()
    send = partial(operator.post, f"/api/projects/{project['id']}/videos", content=sample.clip.read_bytes())
    queued = [send(params={"name": "more.mp4", "last_frame": 1000 + n}).json()["id"] for n in range(8)]
    yield
    assert operator.get(f"/api/videos/{queued[-1]}").json()["state"] != "ready", "the ingest ended too soon"
    operator.delete(f"/api/projects/{project['id']}").raise_for_status()


@contextmanager
def _running_detector(operator: httpx.Client, source: str, folder: Path) -> Iterator[None]:
    """Keeps the tracker proposing for the demo video, or learning from its start, while the block lasts."""
    file, labels = write_sample(Scene(), folder / "demo"), [{"name": name} for name in Scene.labels]
    video, _ = upload(operator, file, {"labels": labels, "proposing": {"source": source}}, publish=False)
    project = f"/api/projects/{video['project_id']}"
    if source == "learned":
        truth, options = file.with_name("truth.json").read_bytes(), {"use": "finished", "last_frame": 299}
        operator.post(f"/api/videos/{video['id']}/imports", params=options, content=truth).raise_for_status()

    def is_busy() -> bool:
        activities = operator.get(f"{project}/proposals").json()["activities"]
        return any(source == "pretrained" or each["progress"] for each in activities)

    eventually(is_busy)
    time.sleep(LOADING_SECONDS * (source == "pretrained"))
    yield
    assert is_busy(), "the detector ended too soon"
    operator.delete(project, params={"discard_work": True}).raise_for_status()


async def _tracks_a_second(annotators: list[Annotator]) -> float:
    """Each redraws a job as soon as its last paths are complete. The first round warms up."""

    async def redraw_repeatedly(annotator: Annotator, rounds: int) -> None:
        for _ in range(rounds):
            await annotator.redraw()
            await annotator.editor.paths()

    for rounds in (1, 2):
        began = time.perf_counter()
        await asyncio.gather(*(redraw_repeatedly(each, rounds) for each in annotators))
    return rounds * len(annotators) * TRACKS / (time.perf_counter() - began)


def _bare_gain(first_core: int, last_core: int) -> float:
    """The work of two independent processes over that of one. Virtual cores often give less than 2."""

    def rounds(*cores: int) -> int:
        commands = [["taskset", "-c", str(core), sys.executable, "-c", BARE_WORK] for core in cores]
        processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
        return sum(int(process.communicate()[0]) for process in processes)

    return rounds(first_core, last_core) / rounds(first_core)
