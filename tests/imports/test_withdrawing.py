"""After cancelling or withdrawing an import, the video is as it was, but for people's later work."""

import asyncio

import pytest

from keytrack.domain.events import ImportRead, ImportRequested, JobSubmitted
from keytrack.infra.db.tables.crowd import Gold
from keytrack_api.imports.filing import file_import
from keytrack_tracker.imports.handler import read
from keytrack_turk.checking import check_job
from tests.formats.samples import annotations, walker
from tests.imports.desk import ImportDesk, send, shapes
from tests.review.desk import still
from tests.support.gateway import ok, refused
from tests.support.rows import all_rows, emitted

MODEL = annotations(walker(1, range(280), speed=1), walker(2, range(280), x=500, label="car"))


async def on_offer(desk):
    return (await ok(desk.operator.get(f"{desk.url}/crowd")))["on_offer"]


async def test_withdrawing_brings_back_earlier_work_and_offers_and_retires_gold(context):
    desk = await ImportDesk.start(context, 3)
    await desk.work([still("a", 300), still("b", 500, "car")])
    before = await desk.exported("json")
    view = await desk.take(MODEL, "gold", replace=True)
    assert (shapes(await desk.result()), await desk.golds(), await on_offer(desk)) == (
        shapes(MODEL),
        [0, 1, 2],
        0,
    )
    await desk.withdraw(view)
    assert (await desk.exported("json"), await desk.golds(), await on_offer(desk)) == (before, [], 2)
    assert (await desk.states(), await desk.gaps()) == (["finished", "open", "open"], [(100, 279)])
    assert (await desk.open_segment(1))["tracks"] == []


async def test_a_later_correction_stays(context):
    desk = await ImportDesk.start(context, 3)
    view = await desk.take(MODEL)
    await desk.correct(1, still("new", 20))
    assert (await ok(desk.operator.get(f"/api/imports/{view['id']}")))["corrected_segments"] == 1
    await desk.withdraw(view)
    frames = range(90, 190)
    corrected = annotations(walker(1, frames, speed=1), walker(2, frames, x=500), walker(3, frames, x=20))
    assert (shapes(await desk.result()), await desk.states()) == (
        shapes(corrected),
        ["open", "finished", "open"],
    )


async def test_gold_that_someone_else_asked_for_stays_while_it_has_a_truth(context):
    desk = await ImportDesk.start(context, 3)
    await desk.correct(0, still("a", 300))
    await ok(desk.operator.put(desk.of_segment(0, "gold"), json={}))
    first = await desk.take(MODEL, "gold", replace=True, last_frame=189)
    second = await desk.take(MODEL, "gold", replace=True, last_frame=189)
    plain = await desk.take(MODEL)
    await ok(desk.operator.put(desk.of_segment(2, "gold"), json={}))
    for view, left in ((first, [0, 1, 2]), (second, [0, 2]), (plain, [0])):
        await desk.withdraw(view)
        assert await desk.golds() == left
    assert len(await all_rows(context, Gold)) == 1


async def test_deleting_the_record_alone_leaves_finished_work_and_its_joins(context):
    desk = await ImportDesk.start(context, 3)
    content = annotations(walker(1, [*range(30), *range(250, 280)]))
    view = await desk.take(content, "gold", last_frame=279)
    await ok(desk.operator.delete(f"/api/imports/{view['id']}"))
    await desk.stitch()
    assert (shapes(await desk.result()), await desk.golds(), await desk.links()) == (
        shapes(content),
        [0, 2],
        [],
    )


@pytest.mark.parametrize("stage", ["sent", "read", "filed", "partly accepted"])
async def test_cancelling_stops_an_import_at_any_stage(context, stage):
    desk = await ImportDesk.start(context, 3)
    view = await send(desk, MODEL, "gold")
    url, reading = f"/api/imports/{view['id']}", ImportRequested(import_id=view["id"])
    event, filing = ImportRead(import_id=view["id"]), None
    if stage != "sent":
        await read(context, reading)
    if stage in ("filed", "partly accepted"):
        filing = asyncio.create_task(file_import(context, event))
        while not (await ok(desk.operator.get(url)))["segments"]:
            await asyncio.sleep(0.02)
    if stage == "partly accepted":
        await check_job(context, (await emitted(context, JobSubmitted))[0])
        assert (await desk.states()).count("finished") == 1
    await ok(desk.operator.delete(url))
    await read(context, reading)
    await (filing or file_import(context, event))
    await desk.check_all()
    await desk.stitch()
    await refused(desk.operator.get(url), 404)
    assert (await desk.states(), await desk.golds(), await on_offer(desk)) == (["open"] * 3, [], 3)
    assert await desk.gaps() == [(0, 279)]
