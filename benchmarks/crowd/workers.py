"""A simulated worker's career, through the REST API."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx
import numpy as np

from benchmarks.crowd import behaviours as habits
from benchmarks.crowd.behaviours import Sketch, View
from benchmarks.crowd.entry_points import Api, Hired, Invited
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.scope import Scope

OVERLAP_SECONDS = 0.2  # A tenth of a segment, as by default.
SECONDS_A_KEY = 0.4  # Several times a person's speed.
# A cheat does this many jobs to a careful worker's one. It is kept by resting, since on a busy machine the
# wait for the server would hide any difference in drawing time. Nobody rests once no cheat is left.
CAREFUL_SLOWNESS = 3
MOST_VIEWINGS = 4
TRIES = {habits.sloppy: 2, habits.careful: 5}  # At a job that is sent back, before they leave for good.

Habit = Callable[[View], list[Sketch]]
# Stands in for eyes: from a job's id to what its video shows.
Sight = Callable[[str], Awaitable[list[FileTrack]]]


@dataclass
class Worker:
    door: Invited | Hired
    habit: Habit
    random: np.random.Generator
    jobs: int = 0
    promised_cents: int = 0  # What the editor said that they would get.
    # In all their jobs after the first, against the truth.
    objects: int = 0
    faults: int = 0

    async def career(self, sight: Sight, no_cheats: asyncio.Event) -> None:
        """Until they give up, are blocked, or are cancelled."""
        while True:
            began = time.monotonic()
            try:
                async with self.door.visit() as visit:
                    job = visit and await visit.api("POST", "work")
                    if job:
                        done = await self._do(visit.api, job, await sight(job["id"]))
                        if done is None:
                            return
                        visit.finish = done["finish"]
            except httpx.HTTPStatusError as error:
                if "no longer work" in error.response.text:
                    return
                # The market could not be asked, or a block came in the middle of a request.
                if error.response.status_code != 403 and "no longer yours" not in error.response.text:
                    raise
                job = None
            if not job:
                await asyncio.sleep(self.random.uniform(2, 6))
            elif self.habit is habits.careful:
                rest = (CAREFUL_SLOWNESS - 1) * (time.monotonic() - began)
                with suppress(TimeoutError):
                    await asyncio.wait_for(no_cheats.wait(), rest)

    async def _do(self, api: Api, job: Any, truth: list[FileTrack]) -> Any:
        """A cheat is careful in their first job."""
        habit = habits.careful if self.habit in habits.CHEATS and not self.jobs else self.habit
        view = View(truth, job["frames"], round(OVERLAP_SECONDS * job["rate"]), self.random)
        for _ in range(TRIES.get(habit, 1)):
            sketches = habit(view)
            job, drawn = await self._attempt(api, job, sketches, habit)
            # Only a test can be sent back. Other work is paid even if a block hides its acceptance.
            if self.jobs:
                self.objects += len(truth)
                self.faults += len(grade(truth, drawn, GradeRules(), Scope()).reasons)
            elif (job := await checked(api, job))["state"] != "accepted":
                continue
            self.jobs += 1
            self.promised_cents += job["pay"]["cents"] + job["pay"]["held_cents"]
            return await checked(api, job)
        await api("POST", f"jobs/{job['id']}/return", reason="Too hard")
        return None

    async def _attempt(
        self, api: Api, job: Any, sketches: list[Sketch], habit: Habit
    ) -> tuple[Any, list[FileTrack]]:
        await asyncio.sleep(SECONDS_A_KEY * sum(len(sketch.keys) for sketch in sketches))
        for viewing in range(1, MOST_VIEWINGS + 1):
            job, current, paths = await save(api, job, sketches)
            if habit is habits.sloppy or viewing == MOST_VIEWINGS:
                break
            unseen = habit is habits.accepts_unseen
            added = sum(map(Sketch.accept_unseen if unseen else Sketch.correct, sketches, paths))
            if not added:
                break
            await asyncio.sleep(0 if unseen else SECONDS_A_KEY * added)
        drawn = [
            FileTrack(n, each.label, path) for n, (each, path) in enumerate(zip(sketches, paths, strict=True))
        ]
        return await submit(api, job, current), drawn


async def save(api: Api, job: Any, sketches: list[Sketch]) -> tuple[Any, dict[str, str], list[Boxes]]:
    """The job as saved, and its paths' versions and boxes."""
    tracks = [sketch.track(f"t{n}", job["frames"]) for n, sketch in enumerate(sketches)]
    gone = [track["id"] for track in job["tracks"][len(tracks) :]]
    saved = await api("PATCH", f"jobs/{job['id']}/tracks", revision=job["revision"], put=tracks, delete=gone)
    while (reply := await api("GET", f"jobs/{job['id']}/paths?wait=30"))["pending"]:
        pass
    boxes = {path["track"]: _visible(path["boxes"]) for path in reply["paths"]}
    return job | saved | {"tracks": tracks}, reply["current"], [boxes[track["id"]] for track in tracks]


def _visible(rows: list[list[float] | None]) -> Boxes:
    frames = np.array([frame for frame, row in enumerate(rows) if row], np.int64)
    return Boxes.certain(frames, np.array([row[:4] for row in rows if row], np.float32).reshape(-1, 4))


async def submit(api: Api, job: Any, current: dict[str, str]) -> Any:
    return await api("POST", f"jobs/{job['id']}/submission", revision=job["revision"], paths=current)


async def checked(api: Api, job: Any) -> Any:
    while job["state"] == "checking":
        job = await api("GET", f"jobs/{job['id']}?wait=30")
    return job
