import asyncio
from threading import Event

from keytrack_tracker.paths import turns
from keytrack_tracker.paths.turns import Turns


async def race(let_go_after):
    """The order in which an urgent piece of work and a completion, begun after it, end."""
    shared, order, let_go = Turns(1), [], Event()
    urgent = asyncio.create_task(shared.at_once(lambda: let_go.wait() and order.append("urgent")))
    other = asyncio.create_task(
        shared.in_between(lambda abandoned: abandoned() or order.append("other"), Event())
    )
    await asyncio.wait([other], timeout=let_go_after)
    let_go.set()
    await asyncio.gather(urgent, other)
    return order


async def test_a_completion_waits_for_urgent_work(monkeypatch):
    monkeypatch.setattr(turns, "_PATIENCE", 60)
    assert await race(let_go_after=0.1) == ["urgent", "other"]


async def test_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(turns, "_PATIENCE", 0.01)
    assert await race(let_go_after=60) == ["other", "urgent"]
