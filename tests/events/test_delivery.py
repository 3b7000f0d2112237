"""One contract for both transports."""

import asyncio
import time
from contextlib import ExitStack, aclosing

import aio_pika
import pytest

from keytrack.domain.events import Event, ExportRequested, VideoSubmitted
from keytrack.errors import BadInput
from keytrack.infra.db.tables.events import DeadLetter, OutboxRow
from keytrack.infra.events import consumer as consumer_module
from keytrack.infra.events import holding, local, rabbit
from keytrack.infra.events.consumer import Consumer
from keytrack.infra.events.transport import CRASHED
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context, pick_transport, run_consumers
from tests.support.backends import RABBITMQ, postgres_database, rabbit_prefix
from tests.support.proxy import relayed
from tests.support.rows import all_rows

both = pytest.mark.parametrize("settings", ["local", "rabbit"], indirect=True)
rabbit_only = pytest.mark.parametrize("settings", ["rabbit"], indirect=True)


@pytest.fixture
def settings(request, tmp_path):
    with ExitStack() as stack:
        settings = Settings(data=tmp_path, retry_seconds=0.05)
        if request.param == "rabbit":
            settings.database_url = stack.enter_context(postgres_database())
            settings.broker_url, settings.queue_prefix = RABBITMQ, stack.enter_context(rabbit_prefix())
        yield settings


@pytest.fixture
async def context(settings):
    async with open_context(settings) as opened:
        yield opened


async def emit(context, *events, commit=True):
    async with context.db.write() as transaction:
        for event in events:
            transaction.emit(event)
        await transaction.flush()
        if commit:
            await transaction.commit()


def video(name):
    return VideoSubmitted(video_id=str(name))


async def soon(awaitable):
    return await asyncio.wait_for(awaitable, 60)


async def rows_once(context, table, wanted):
    async with asyncio.timeout(60):
        while len(rows := await all_rows(context, table)) != wanted:
            await asyncio.sleep(0.02)
    return rows


@both
async def test_only_committed_events_arrive_and_leave_the_outbox(context):
    got = asyncio.Queue()
    await emit(context, video("before the start"))
    async with run_consumers(context, [Consumer(VideoSubmitted, got.put)]):
        await emit(context, video("rolled back"), commit=False)
        await emit(context, video("committed"))
        assert {await soon(got.get()), await soon(got.get())} == {
            video("before the start"),
            video("committed"),
        }
        await rows_once(context, OutboxRow, 0)
    assert got.empty()


@both
async def test_a_busy_queue_holds_up_no_other_and_keeps_to_its_limit(context):
    started, exported = asyncio.Queue(), asyncio.Queue()

    async def hang(event):
        await started.put(event)
        await asyncio.Future()

    consumers = [Consumer(VideoSubmitted, hang, at_once=2), Consumer(ExportRequested, exported.put)]
    async with run_consumers(context, consumers):
        await emit(context, *map(video, range(5)))
        await soon(asyncio.gather(started.get(), started.get()))
        await emit(context, ExportRequested(export_id="e"))
        assert await soon(exported.get()) == ExportRequested(export_id="e")
        assert started.empty()


@both
async def test_failures_back_off_and_then_become_a_dead_letter(context, monkeypatch):
    monkeypatch.setattr(consumer_module, "ATTEMPTS", 3)
    times = []

    async def fail(event):
        times.append(time.monotonic())
        raise OSError("disk on fire")

    async with run_consumers(context, [Consumer(VideoSubmitted, fail)]):
        await emit(context, video("v"))
        (dead,) = await rows_once(context, DeadLetter, 1)
    assert (dead.queue, dead.subject, dead.failures, dead.error) == (
        "ingest",
        "v",
        3,
        "OSError: disk on fire",
    )
    assert len(times) == 3
    assert times[1] - times[0] >= 0.05
    assert times[2] - times[1] >= 0.1


@both
async def test_bad_input_is_not_retried(context):
    async def refuse(event):
        raise BadInput("not a video")

    async with run_consumers(context, [Consumer(VideoSubmitted, refuse)]):
        await emit(context, video("v"))
        (dead,) = await rows_once(context, DeadLetter, 1)
    assert dead.failures == 1


@both
async def test_work_in_hand_comes_again_after_a_stop_but_not_for_ever(context, monkeypatch):
    for module in (local, rabbit):
        monkeypatch.setattr(module, "DELIVERY_LIMIT", 2)
    started = asyncio.Queue()

    async def hang(event):
        await started.put(event)
        await asyncio.Future()

    await emit(context, video("poison"))
    deliveries = 0
    while not await all_rows(context, DeadLetter):
        async with run_consumers(context, [Consumer(VideoSubmitted, hang)]), asyncio.timeout(60):
            while started.empty() and not await all_rows(context, DeadLetter):
                await asyncio.sleep(0.02)
            if context.settings.broker_url:  # A relay that is stopped before it commits sends a second copy.
                await rows_once(context, OutboxRow, 0)
        while not started.empty():
            deliveries += started.get_nowait() == video("poison")
    assert 2 <= deliveries <= 4
    assert {dead.error for dead in await all_rows(context, DeadLetter)} == {CRASHED}


@rabbit_only
async def test_replicas_share_the_work_and_hear_each_others_hints(context, settings):
    got = asyncio.Queue()
    consumers = [Consumer(VideoSubmitted, got.put)]
    async with (
        open_context(settings) as other,
        run_consumers(context, consumers),
        run_consumers(other, consumers),
    ):
        await asyncio.gather(*(emit(side, video(n)) for n, side in enumerate([context, other] * 20)))
        assert {await soon(got.get()) for _ in range(40)} == set(map(video, range(40)))
        with other.db.signals.notifications.subscribe("job") as waiter:
            async with asyncio.timeout(60):
                while not waiter.woken.is_set():
                    async with context.db.write() as transaction:
                        transaction.notify("job")
                        await transaction.commit()
                    await asyncio.sleep(0.05)
    assert got.empty()


@rabbit_only
async def test_nothing_is_lost_while_the_broker_is_away(context, settings):
    got = asyncio.Queue()
    async with relayed(RABBITMQ) as (relay, settings.broker_url):
        relay.cut()
        async with run_consumers(context, [Consumer(VideoSubmitted, got.put)]) as running:
            for name in ("away at the start", "away later"):
                await emit(context, video(name))
                async with asyncio.timeout(60):
                    while await running.problems() != ["not connected to the broker"]:
                        await asyncio.sleep(0.02)
                relay.open = True
                while await soon(got.get()) != video(name):
                    pass
                assert await running.problems() == []
                relay.cut()


@rabbit_only
async def test_a_new_queue_can_be_used_at_once_by_all_who_declare_it_together(context, settings):
    async def first_delivery(queue):
        async with aclosing(pick_transport(context).deliveries(queue, 1)) as deliveries:
            return (await anext(deliveries)).message.queue

    async with run_consumers(context, []):
        for queue in sorted({event.queue for event in Event.__subclasses__()}):
            async with context.db.write() as transaction:
                for _ in range(3):
                    transaction.post(OutboxRow(queue=queue, subject="any", body="{}"))
                await transaction.commit()
            assert await soon(asyncio.gather(*(first_delivery(queue) for _ in range(3)))) == [queue] * 3


@rabbit_only
async def test_a_service_that_is_stopped_while_it_connects_does_stop(context):
    async def start_and_stop(steps):
        async with run_consumers(context, []):
            for _ in range(steps):
                await asyncio.sleep(0.001)

    for steps in range(40):
        service = asyncio.create_task(start_and_stop(steps))
        await asyncio.wait([service], timeout=20)
        if hung := not service.done():
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()
        assert not hung


@rabbit_only
async def test_a_consumer_whose_queue_is_deleted_is_not_ready_and_then_resumes(context, monkeypatch):
    got, may_declare, declare = asyncio.Queue(), asyncio.Event(), rabbit.RabbitTransport._declare

    async def declare_when_allowed(*arguments):
        await may_declare.wait()
        return await declare(*arguments)

    async with run_consumers(context, [Consumer(VideoSubmitted, got.put)]) as health:
        await emit(context, video("before"))
        await soon(got.get())
        assert await health.problems() == []
        monkeypatch.setattr(rabbit.RabbitTransport, "_declare", declare_when_allowed)
        async with await aio_pika.connect(RABBITMQ) as connection:
            await (await connection.channel()).queue_delete(f"{context.settings.queue_prefix}.ingest")
        async with asyncio.timeout(60):
            while not await health.problems():
                await asyncio.sleep(0.02)
        may_declare.set()
        await emit(context, video("after"))
        assert await soon(got.get()) == video("after")
        assert await health.problems() == []


@rabbit_only
async def test_a_slow_event_leaves_the_broker_and_is_still_done_once_or_taken_over(context, monkeypatch):
    monkeypatch.setattr(holding, "RENEW_SECONDS", 0.5)
    started, may_end = asyncio.Queue(), asyncio.Event()

    async def slow(event):
        await started.put(event)
        await may_end.wait()

    async with run_consumers(context, [Consumer(VideoSubmitted, slow)]) as health:
        await emit(context, video(1), video(2))
        first = await soon(started.get())
        await asyncio.sleep(3)
        (kept,) = await rows_once(context, OutboxRow, 1)
        assert (kept.subject, started.empty()) == (first.video_id, True)
        assert await health.transport.depths(["ingest"]) == {"ingest": 1}
    async with run_consumers(context, [Consumer(VideoSubmitted, slow)]):
        again = {await soon(started.get())}
        await asyncio.sleep(1)
        may_end.set()
        assert again | {await soon(started.get())} == {video(1), video(2)}
        await rows_once(context, OutboxRow, 0)
    assert started.empty()
