"""A simulated crowd worker, who takes and does jobs through the REST API."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import httpx
import numpy as np

from benchmarks.crowd import behaviours
from benchmarks.crowd.behaviours import DraftTrack, JobTruth
from benchmarks.crowd.entry_points import InvitationEntry, MarketEntry
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.grading import GradeRules, grade
from keytrack.domain.scope import Scope
from keytrack.domain.verdict import STRIKES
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
    handed_back: int = 0
    known_media: set[bytes] = field(default_factory=set)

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
                        session.finish = done.get("finish")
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
        """The job as it ends, or None if the worker gives up. A cheat is careful in their first job."""
        if self.behaviour is behaviours.hands_back_tests and self.handed_back < STRIKES - 1:
            self.handed_back += 1
            await hand_back(editor)
            return {}
        is_known = self.known_media and await editor.media() in self.known_media
        is_careful = self.behaviour in behaviours.ALL_CHEATS and (is_known or not self.jobs)
        behaviour = behaviours.careful if is_careful else self.behaviour
        for _ in range(TRIES.get(behaviour, 1)):
            drawn = await self._attempt(editor, job_truth(editor, truth, self.random), behaviour)
            # Only a test can be sent back. Other work is paid even if a block hides its acceptance.
            if self.jobs:
                self.objects += len(truth)
                self.faults += len(grade(truth, drawn, GradeRules(), Scope()).reasons)
            elif (await editor.checked())["state"] != "accepted":
                continue
            self.note_paid(editor)
            return await editor.checked()
        await hand_back(editor)
        return None

    def note_paid(self, editor: JobEditor) -> None:
        self.jobs += 1
        self.promised_cents += editor.job["pay"]["cents"] + editor.job["pay"]["held_cents"]

    async def _attempt(self, editor: JobEditor, seen: JobTruth, behaviour: Behaviour) -> list[FileTrack]:
        """Draws, corrects and submits. Returns the submitted tracks.

        Of the tracks that a job begins with, a careful worker keeps the right ones and draws the others anew.
        """
        reply = await editor.paths()
        kept = _tracks_in(editor, reply)
        if behaviour in behaviours.IDLERS:
            await editor.submit(reply)
            return list(kept.values())
        right = _right_ones(seen.truth, kept) if behaviour is behaviours.careful else {}
        drafts = behaviour(replace(seen, truth=[track for track in seen.truth if track.id not in right]))
        await asyncio.sleep(SECONDS_A_KEY * (len(right) + sum(len(draft.keys) for draft in drafts)))
        for viewing in range(1, MOST_VIEWINGS + 1):
            reply, paths = await save(editor, drafts, keep=right.values())
            if behaviour is behaviours.sloppy or viewing == MOST_VIEWINGS:
                break
            unseen = behaviour is behaviours.accepts_unseen
            added = sum(map(DraftTrack.accept_unseen if unseen else DraftTrack.correct, drafts, paths))
            if not added:
                break
            await asyncio.sleep(0 if unseen else SECONDS_A_KEY * added)
        await editor.submit(reply)
        return list(_tracks_in(editor, reply).values())


def job_truth(editor: JobEditor, truth: list[FileTrack], random: np.random.Generator) -> JobTruth:
    return JobTruth(truth, editor.job["frames"], round(OVERLAP_SECONDS * editor.job["rate"]), random)


async def hand_back(editor: JobEditor) -> None:
    await editor.api("POST", f"{editor.path}/return", reason="Too hard")


def _tracks_in(editor: JobEditor, reply: Any) -> dict[str, FileTrack]:
    """The job's tracks by id. `reply` has their paths."""
    boxes = {path["track"]: _visible(path["boxes"]) for path in reply["paths"]}
    tracks = enumerate(editor.job["tracks"])
    return {track["id"]: FileTrack(number, track["label"], boxes[track["id"]]) for number, track in tracks}


def _right_ones(truth: list[FileTrack], given: dict[str, FileTrack]) -> dict[int, str]:
    """By the id of a true track, the id of a given one that follows it."""
    right: dict[int, str] = {}
    for track in truth:
        for id, other in given.items():
            if id not in right.values() and grade([track], [other], GradeRules(), Scope()).passed:
                right[track.id] = id
                break
    return right


async def save(
    editor: JobEditor, drafts: list[DraftTrack], keep: Collection[str] = ()
) -> tuple[Any, list[Boxes]]:
    """Replaces the job's tracks, but for `keep`. Returns the reply with all paths, and the drafts' boxes."""
    ids = (id for number in count() if (id := f"t{number}") not in keep)
    tracks = [draft.track(next(ids), editor.job["frames"]) for draft in drafts]
    staying = {*keep, *(track["id"] for track in tracks)}
    await editor.save(
        tracks, delete=[track["id"] for track in editor.job["tracks"] if track["id"] not in staying]
    )
    editor.job["tracks"] = [track for track in editor.job["tracks"] if track["id"] in keep] + tracks
    reply = await editor.paths()
    found = _tracks_in(editor, reply)
    return reply, [found[str(track["id"])].path for track in tracks]


def _visible(rows: list[list[float] | None]) -> Boxes:
    frames = np.array([frame for frame, row in enumerate(rows) if row], np.int64)
    return Boxes.certain(frames, np.array([row[:4] for row in rows if row], np.float32).reshape(-1, 4))
