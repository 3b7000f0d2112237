"""After cancelling or withdrawing an import, the video is as it was, but for people's later work."""

import asyncio

import pytest

from keytrack.domain.events import ImportRead, ImportRequested, JobSubmitted
from keytrack.infra.db.tables.crowd import Gold
from keytrack.workflow.imports.applying import apply_import
from keytrack_tracker.imports.handler import read
from keytrack_turk.checking import check_job
from tests.formats.samples import annotations, walker
from tests.imports.fixture import ImportFixture, send, shapes
from tests.review.fixture import still
from tests.support.gateway import ok, refused
from tests.support.rows import all_rows, emitted

MODEL = annotations(walker(1, range(280), speed=1), walker(2, range(280), x=500, label="car"))


async def on_offer(project):
    return (await ok(project.operator.get(f"{project.url}/crowd")))["on_offer"]


async def test_withdrawing_brings_back_earlier_work_and_offers_and_retires_gold(context):
    project = await ImportFixture.start(context, 3)
    await project.work([still("a", 300), still("b", 500, "car")])
    before = await project.exported("json")
    view = await project.take(MODEL, "gold", replace=True)
    assert (shapes(await project.result()), await project.golds(), await on_offer(project)) == (
        shapes(MODEL),
        [0, 1, 2],
        0,
    )
    await project.withdraw(view)
    assert (await project.exported("json"), await project.golds(), await on_offer(project)) == (before, [], 2)
    assert (await project.states(), await project.gaps()) == (["finished", "open", "open"], [(100, 279)])
    assert (await project.open_segment(1))["tracks"] == []


async def test_a_later_correction_stays(context):
    project = await ImportFixture.start(context, 3)
    view = await project.take(MODEL)
    await project.correct(1, still("new", 20))
    assert (await ok(project.operator.get(f"/api/imports/{view['id']}")))["corrected_segments"] == 1
    await project.withdraw(view)
    frames = range(90, 190)
    corrected = annotations(walker(1, frames, speed=1), walker(2, frames, x=500), walker(3, frames, x=20))
    assert (shapes(await project.result()), await project.states()) == (
        shapes(corrected),
        ["open", "finished", "open"],
    )


async def test_gold_that_someone_else_asked_for_stays_while_it_has_a_truth(context):
    project = await ImportFixture.start(context, 3)
    await project.correct(0, still("a", 300))
    await ok(project.operator.put(project.of_segment(0, "gold"), json={}))
    first = await project.take(MODEL, "gold", replace=True, last_frame=189)
    second = await project.take(MODEL, "gold", replace=True, last_frame=189)
    plain = await project.take(MODEL)
    await ok(project.operator.put(project.of_segment(2, "gold"), json={}))
    for view, left in ((first, [0, 1, 2]), (second, [0, 2]), (plain, [0])):
        await project.withdraw(view)
        assert await project.golds() == left
    assert len(await all_rows(context, Gold)) == 1


async def test_deleting_the_record_alone_leaves_finished_work_and_its_joins(context):
    project = await ImportFixture.start(context, 3)
    content = annotations(walker(1, [*range(30), *range(250, 280)]))
    view = await project.take(content, "gold", last_frame=279)
    await ok(project.operator.delete(f"/api/imports/{view['id']}"))
    await project.stitch()
    assert (shapes(await project.result()), await project.golds(), await project.links()) == (
        shapes(content),
        [0, 2],
        [],
    )


@pytest.mark.parametrize("stage", ["sent", "read", "filed", "partly accepted"])
async def test_cancelling_stops_an_import_at_any_stage(context, stage):
    project = await ImportFixture.start(context, 3)
    view = await send(project, MODEL, "gold")
    url, reading = f"/api/imports/{view['id']}", ImportRequested(import_id=view["id"])
    event, applying = ImportRead(import_id=view["id"]), None
    if stage != "sent":
        await read(context, reading)
    if stage in ("filed", "partly accepted"):
        applying = asyncio.create_task(apply_import(context, event))
        while not (await ok(project.operator.get(url)))["segments"]:
            await asyncio.sleep(0.02)
    if stage == "partly accepted":
        await check_job(context, (await emitted(context, JobSubmitted))[0])
        assert (await project.states()).count("finished") == 1
    await ok(project.operator.delete(url))
    await read(context, reading)
    await (applying or apply_import(context, event))
    await project.check_all()
    await project.stitch()
    await refused(project.operator.get(url), 404)
    assert (await project.states(), await project.golds(), await on_offer(project)) == (["open"] * 3, [], 3)
    assert await project.gaps() == [(0, 279)]
