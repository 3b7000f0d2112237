import asyncio

import pytest

from keytrack.infra.events import transport


@pytest.mark.parametrize("raises", [False, True], ids=["swallows it", "raises another error"])
async def test_a_loop_stops_even_if_a_library_loses_the_cancellation(monkeypatch, raises):
    monkeypatch.setattr(transport, "CANCEL_AGAIN_SECONDS", 0.01)
    started = asyncio.Event()

    async def loop():
        started.set()
        try:
            await asyncio.Future()
        except asyncio.CancelledError:
            if raises:
                raise ConnectionError from None
        await asyncio.Future()

    task = asyncio.create_task(transport.retry_forever("loop", loop))
    await started.wait()
    task.cancel()
    await asyncio.wait([task], timeout=30)
    assert task.cancelled()
