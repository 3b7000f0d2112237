"""How many annotators a tracker core serves. `taskset` holds a tracker and its children to one core."""

import asyncio
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.load.annotators import Annotator, open_loop
from benchmarks.report import Report
from keytrack_tracker.demo.scene import Scene
from tests.support.outside import RABBITMQ, postgres_database, rabbit_prefix
from tests.support.server import KEYTRACK, Process, Server, upload

ANNOTATORS, EVERY, SECONDS, GAP = 10, 2, 20, 40


def measure_tracker(report: Report, folder: Path) -> None:
    scene, clip = Scene(width=1280, height=720, frames=300), folder / "720p.mp4"
    scene.write(clip)
    truth = max(scene.truth(), key=lambda truth: np.isfinite(truth.boxes[: scene.cut, 0]).sum())
    with ExitStack() as stack:
        env = {
            "KEYTRACK_DATA": str(folder / "tracked"),
            "KEYTRACK_PORT": "0",
            "KEYTRACK_DATABASE_URL": stack.enter_context(postgres_database()),
            "KEYTRACK_QUEUE_PREFIX": stack.enter_context(rabbit_prefix()),
            "KEYTRACK_BROKER_URL": RABBITMQ,
        }

        def start(service: str, core: int) -> Process:
            process = Process(
                folder / f"{service}{core}.log", ("-c", core, KEYTRACK, "run", service), env, "taskset"
            )
            stack.callback(process.stop)
            process.printed("is running")
            return process

        server = Server({"api": start("api", 1)})
        start("tracker", 0)
        operator, annotators = server.operator(), []
        for first in range(ANNOTATORS):
            video, segments = upload(operator, clip, first_frame=first, last_frame=scene.cut - 1)
            job = operator.post(f"/api/segments/{segments[0]['id']}/job").json()
            frames = [
                frame for frame in range(0, job["frames"], GAP) if np.isfinite(truth.boxes[first + frame, 0])
            ]
            keys = [(frame, truth.boxes[first + frame].tolist()) for frame in frames]
            annotators.append(Annotator(server.url, server.token, job, keys))

        async def p95() -> float:
            times, errors = await open_loop([each.save_and_see for each in annotators], EVERY, SECONDS)
            assert not errors
            return float(np.percentile(times, 95))

        async def paths_a_second(seconds: float) -> float:
            async def flat_out(annotator: Annotator, deadline: float) -> int:
                done = 0
                while time.perf_counter() < deadline:
                    await annotator.save_and_see("complete")
                    done += 1
                return done

            began = time.perf_counter()
            done = await asyncio.gather(*(flat_out(each, began + seconds) for each in annotators))
            return sum(done) / (time.perf_counter() - began)

        async def run() -> None:
            await paths_a_second(3)
            alone = await p95()
            report.at_most(f"{ANNOTATORS} annotators on one core: edit to path, p95", alone, 300, "ms")
            one = await paths_a_second(10)
            send = partial(
                operator.post, f"/api/projects/{video['project_id']}/videos", content=clip.read_bytes()
            )
            queued = [
                send(params={"name": "more.mp4", "last_frame": 1000 + n}).json()["id"] for n in range(20)
            ]
            report.at_most("the same beside an ingest, as a multiple", await p95() / alone, 2)
            assert operator.get(f"/api/videos/{queued[-1]}").json()["state"] != "ready", (
                "the ingest ended too soon"
            )
            for video_id in queued:
                operator.delete(f"/api/videos/{video_id}")
            await asyncio.to_thread(start, "tracker", 1)
            await paths_a_second(10)
            report.note("paths a second, one tracker process", one)
            report.at_least("two tracker processes, as a multiple", await paths_a_second(10) / one, 1.6)

        asyncio.run(run())
