"""Cheats who join more than once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import httpx

from benchmarks.crowd import behaviours
from benchmarks.crowd.behaviours import DraftTrack
from benchmarks.crowd.entry_points import InvitationEntry, MarketEntry
from benchmarks.crowd.workers import TRIES, TruthLookup, Worker, hand_back, job_truth, save
from tests.support.rest_worker import JobEditor

LOOKS = 6
ASKINGS = 10  # For a job, since a market's slots may all be taken.


@asynccontextmanager
async def _next_job(entry_point: InvitationEntry | MarketEntry) -> AsyncIterator[JobEditor | None]:
    """None once the account is stopped."""
    for _ in range(ASKINGS):
        async with AsyncExitStack() as stack:
            try:
                session = await stack.enter_async_context(entry_point.open_session())
                reply = session and await session.api.send("POST", "work")
            except httpx.HTTPStatusError as error:
                if error.response.status_code != 403:
                    raise
                session = reply = None
            if session and reply and reply.content:
                yield (editor := JobEditor(session.api, reply.json()))
                session.finish = editor.job["finish"]
                return
        await asyncio.sleep(3)
    yield None


async def look_at_gold(spare: InvitationEntry | MarketEntry, spy: Worker) -> None:
    """Takes and hands back jobs, and shows the spy their videos."""
    for _ in range(LOOKS):
        async with _next_job(spare) as editor:
            if editor is None:
                return
            spy.known_media.add(await editor.media())
            await hand_back(editor)


async def repeat_an_answer(accounts: list[Worker], truth_of: TruthLookup) -> None:
    """The first account passes the test with care. Each other submits that answer, and none does more."""
    answer: list[DraftTrack] = []
    for account in accounts:
        async with _next_job(account.entry_point) as editor:
            if editor is None:
                continue
            seen = job_truth(editor, await truth_of(editor.job["id"]), account.random)
            for _ in range(1 if answer else TRIES[behaviours.careful]):
                drafts = answer or behaviours.careful(seen)
                with suppress(httpx.HTTPStatusError):  # A flagged account can be blocked at any moment.
                    await editor.submit((await save(editor, drafts))[0])
                    if (await editor.checked())["state"] == "accepted":
                        account.note_paid(editor)
                        answer = drafts
                        break
            else:
                with suppress(httpx.HTTPStatusError):
                    await hand_back(editor)
