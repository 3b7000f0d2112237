import asyncio
from threading import Event

from keytrack_tracker.paths import priority
from keytrack_tracker.paths.priority import PriorityExecutor


async def race(let_go_after):
    """The order in which an urgent piece of work and a completion, begun after it, end."""
    shared, order, let_go = PriorityExecutor(1), [], Event()
    urgent = asyncio.create_task(shared.run_urgent(lambda: let_go.wait() and order.append("urgent")))
    other = asyncio.create_task(
        shared.run_background(lambda cancelled: cancelled() or order.append("other"), Event())
    )
    await asyncio.wait([other], timeout=let_go_after)
    let_go.set()
    await asyncio.gather(urgent, other)
    return order


async def test_a_completion_waits_for_urgent_work(monkeypatch):
    monkeypatch.setattr(priority, "_MAX_YIELD_SECONDS", 60)
    assert await race(let_go_after=0.1) == ["urgent", "other"]


async def test_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(priority, "_MAX_YIELD_SECONDS", 0.01)
    assert await race(let_go_after=60) == ["other", "urgent"]
