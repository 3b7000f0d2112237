"""Frames that a file does not speak for, and those of an excluded segment, are gaps."""

import json

from tests.formats.samples import annotations, boxes_of, walker, written
from tests.imports.fixture import ImportFixture, shapes
from tests.review.fixture import still
from tests.support.gateway import ok, refused

TEN = annotations(walker(1, range(10), speed=1))
TEN_ROWS = written(TEN, "mot")
AS_PERSON = {"label": "1=person"}


async def test_ten_rows_export_as_ten_frames_until_a_correction_covers_the_rest(context):
    project = await ImportFixture.start(context, 1)
    view = await project.take(TEN_ROWS, "gold", **AS_PERSON)
    (note,) = view["notes"]
    assert "frames 0 to 9 of the segment 0 to 99" in note and "--frames" in note
    assert boxes_of(await project.result()) == {key: box.expected for key, box in boxes_of(TEN).items()}
    assert await project.gaps() == [(10, 99)]
    assert sum("labels/" in name for name in await project.names_in("yolo")) == 10
    assert len(json.loads(await project.exported("coco"))["images"]) == 10
    (segment,) = await project.listed_segments()
    assert (segment["state"], segment["known_frames"], segment["gold"]) == (
        "partial",
        {"first": 0, "last": 9},
        None,
    )
    assert await project.counts() == [0, 1, 0]
    assert "only some" in await refused(project.operator.put(project.of_segment(0, "gold"), json={}), 409)

    await project.correct(0, still("new", 300, first=50))
    assert (await project.gaps(), await project.counts()) == ([], [1, 0, 0])
    assert shapes(await project.result()) == shapes(
        annotations(*TEN.tracks, walker(2, range(50, 100), x=300))
    )
    assert (await ok(project.operator.get(f"/api/imports/{view['id']}")))["notes"] == []


async def test_stating_the_frames_or_sending_it_back_finishes_a_partial_segment(context):
    project = await ImportFixture.start(context, 2)
    await project.take(annotations(walker(1, range(20, 150))))
    assert (await project.states(), await project.gaps()) == (["partial"] * 2, [(0, 19), (150, 189)])
    assert (await project.worker())[1] is None  # A worker would start afresh, and replace the file's boxes.
    await project.take(annotations(walker(1, range(20, 150))), replace=True, last_frame=99)
    assert (await project.states(), await project.gaps()) == (["finished", "partial"], [(150, 189)])
    await ok(project.send_back(1))
    await project.work([still("a", 300)])
    assert (await project.states(), await project.gaps()) == (["finished"] * 2, [])


async def test_replacing_never_makes_a_known_frame_unknown(context):
    project = await ImportFixture.start(context, 1)
    await project.take(TEN)
    twenty = annotations(walker(1, range(20), x=300))
    assert (await project.take(twenty, replace=True))["segments"] == 1
    view = await project.take(TEN, replace=True)
    assert (view["segments"], shapes(await project.result())) == (0, shapes(twenty))
    assert "keep their work" in view["notes"][0] and "--frames" in view["notes"][0]
    await project.correct(0, still("a", 500))
    assert (await project.take(twenty, replace=True))["segments"] == 0


async def test_whole_work_that_was_under_way_stands_above_a_partial_import(context):
    project = await ImportFixture.start(context, 1)
    worker, job = await project.worker()
    await project.take(TEN)
    await project.finish(worker, job, still("a", 300))
    await project.stitch()
    assert shapes(await project.result()) == shapes(annotations(walker(1, range(100), x=300)))


async def test_a_partial_segment_has_no_say_on_shared_frames_that_it_does_not_know(context):
    project = await ImportFixture.start(context, 2)
    await project.work([still("a", 300)])
    late = walker(1, range(120, 150))
    await project.take(annotations(late))
    assert shapes(await project.result()) == shapes(annotations(walker(1, range(100), x=300), late))
    assert (await project.gaps(), await project.doubts()) == ([(100, 119), (150, 189)], [])


async def test_an_excluded_segment_is_a_gap_and_taking_that_back_restores_the_export(context):
    project = await ImportFixture.start(context, 3)
    for tracks in ([still("a", 100)], [still("a", 106), still("b", 400)], [still("a", 100)]):
        await project.work(tracks)
    before, doubts = await project.exported("json"), await project.doubts()
    assert len(doubts) == 2

    await project.exclude(1)
    result = await project.result()
    assert shapes(result) == shapes(annotations(walker(1, [*range(100), *range(180, 280)])))
    assert [(gap.first, gap.last, gap.reason) for gap in result.header.gaps] == [
        (100, 179, "excluded by the operator")
    ]
    assert sum("labels/" in name for name in await project.names_in("yolo")) == 200
    (shown,) = await project.tracks(1)
    assert [box and box[0] for box in shown["boxes"]] == [100] * 10 + [None] * 80 + [100] * 10
    outline = await ok(project.reviewer.get(project.of_video("outline")))
    assert (outline["finished"], outline["excluded"]) == ([True, False, True], [1])
    crowd = await ok(project.operator.get(f"{project.url}/crowd"))
    assert (await project.counts(), crowd["finished"], crowd["segments"]) == ([2, 0, 1], 2, 2)
    assert await project.doubts() == []

    await project.exclude(1, False)
    assert (await project.exported("json"), await project.doubts(), await project.counts()) == (
        before,
        doubts,
        [3, 0, 0],
    )
