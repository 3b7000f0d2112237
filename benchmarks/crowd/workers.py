"""A simulated crowd worker, who takes and does jobs through the REST API."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx
import numpy as np

from benchmarks.crowd import behaviours
from benchmarks.crowd.behaviours import DraftTrack, JobTruth
from benchmarks.crowd.entry_points import InvitationEntry, MarketEntry
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.scope import Scope
from tests.support.rest_worker import JobEditor

OVERLAP_SECONDS = 0.2  # A tenth of a segment, as by default.
SECONDS_A_KEY = 0.4  # Several times a person's speed.
# A cheat does this many jobs to a careful worker's one. Careful workers pause between jobs to keep that
# ratio, since on a busy machine the server's delay would hide it. The pauses end once no cheat is left.
CAREFUL_SLOWNESS = 3
MOST_VIEWINGS = 4
TRIES = {
    behaviours.sloppy: 2,
    behaviours.careful: 5,
}  # At a job that is sent back, before they leave for good.

Behaviour = Callable[[JobTruth], list[DraftTrack]]
# From a job's id to the true tracks of its segment.
TruthLookup = Callable[[str], Awaitable[list[FileTrack]]]


@dataclass
class Worker:
    entry_point: InvitationEntry | MarketEntry
    behaviour: Behaviour
    random: np.random.Generator
    jobs: int = 0
    promised_cents: int = 0  # What the editor said that they would get.
    # In all their jobs after the first, against the truth.
    objects: int = 0
    faults: int = 0

    async def work(self, truth_of: TruthLookup, no_cheats: asyncio.Event) -> None:
        """Does jobs until the worker gives up or is blocked, or the task is cancelled."""
        while True:
            began = time.monotonic()
            try:
                async with self.entry_point.open_session() as session:
                    job = session and await session.api("POST", "work")
                    if job:
                        done = await self._do_job(JobEditor(session.api, job), await truth_of(job["id"]))
                        if done is None:
                            return
                        session.finish = done["finish"]
            except httpx.HTTPStatusError as error:
                if "no longer work" in error.response.text:
                    return
                # The market could not be asked, or a block came in the middle of a request.
                if error.response.status_code != 403 and "no longer yours" not in error.response.text:
                    raise
                job = None
            if not job:
                await asyncio.sleep(self.random.uniform(2, 6))
            elif self.behaviour is behaviours.careful:
                rest = (CAREFUL_SLOWNESS - 1) * (time.monotonic() - began)
                with suppress(TimeoutError):
                    await asyncio.wait_for(no_cheats.wait(), rest)

    async def _do_job(self, editor: JobEditor, truth: list[FileTrack]) -> Any:
        """The checked job, or None if the worker gives it back. A cheat is careful in their first job."""
        behaviour = (
            behaviours.careful if self.behaviour in behaviours.CHEATS and not self.jobs else self.behaviour
        )
        seen = JobTruth(truth, editor.job["frames"], round(OVERLAP_SECONDS * editor.job["rate"]), self.random)
        for _ in range(TRIES.get(behaviour, 1)):
            drafts = behaviour(seen)
            drawn = await self._attempt(editor, drafts, behaviour)
            # Only a test can be sent back. Other work is paid even if a block hides its acceptance.
            if self.jobs:
                self.objects += len(truth)
                self.faults += len(grade(truth, drawn, GradeRules(), Scope()).reasons)
            elif (await editor.checked())["state"] != "accepted":
                continue
            self.jobs += 1
            self.promised_cents += editor.job["pay"]["cents"] + editor.job["pay"]["held_cents"]
            return await editor.checked()
        await editor.api("POST", f"{editor.path}/return", reason="Too hard")
        return None

    async def _attempt(
        self, editor: JobEditor, drafts: list[DraftTrack], behaviour: Behaviour
    ) -> list[FileTrack]:
        """Draws, corrects and submits. Returns the submitted tracks."""
        await asyncio.sleep(SECONDS_A_KEY * sum(len(draft.keys) for draft in drafts))
        for viewing in range(1, MOST_VIEWINGS + 1):
            reply, paths = await save(editor, drafts)
            if behaviour is behaviours.sloppy or viewing == MOST_VIEWINGS:
                break
            unseen = behaviour is behaviours.accepts_unseen
            added = sum(map(DraftTrack.accept_unseen if unseen else DraftTrack.correct, drafts, paths))
            if not added:
                break
            await asyncio.sleep(0 if unseen else SECONDS_A_KEY * added)
        await editor.submit(reply)
        return [
            FileTrack(n, each.label, path) for n, (each, path) in enumerate(zip(drafts, paths, strict=True))
        ]


async def save(editor: JobEditor, drafts: list[DraftTrack]) -> tuple[Any, list[Boxes]]:
    """Replaces the job's tracks. Returns the reply with their paths, and each one's visible boxes."""
    tracks = [draft.track(f"t{n}", editor.job["frames"]) for n, draft in enumerate(drafts)]
    await editor.save(tracks, delete=[track["id"] for track in editor.job["tracks"][len(tracks) :]])
    editor.job["tracks"] = tracks
    reply = await editor.paths()
    boxes = {path["track"]: _visible(path["boxes"]) for path in reply["paths"]}
    return reply, [boxes[track["id"]] for track in tracks]


def _visible(rows: list[list[float] | None]) -> Boxes:
    frames = np.array([frame for frame, row in enumerate(rows) if row], np.int64)
    return Boxes.certain(frames, np.array([row[:4] for row in rows if row], np.float32).reshape(-1, 4))
