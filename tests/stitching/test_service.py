import asyncio
from random import Random

import pytest

from keytrack.domain.events import SegmentChanged
from keytrack.domain.stitching.borders import SegmentBorder
from keytrack.infra.db.tables.jobs import CurrentSubmission
from keytrack.infra.db.tables.stitcher import Border
from keytrack_stitcher import planning, storing
from keytrack_stitcher.service import stitch
from tests.stitching.videos import Scene, still
from tests.support.rows import all_rows


async def test_links_are_stored_with_both_submissions(context):
    scene = await Scene.of(context)
    await scene.accept(0, still("a", 0), still("b", 200))
    second = await scene.accept(1, still("x", 200), still("y", 0, "car"))
    await stitch(context, second)
    (border,) = await all_rows(context, Border)
    current = {row.segment_id: row.submission_id for row in await all_rows(context, CurrentSubmission)}
    assert border.later_submission_id == current.pop(second.segment_id)
    assert [border.earlier_submission_id] == list(current.values())
    assert border.links == (("b", "x", 1),)
    assert await scene.ids() == {"0a": 1, "0b": 2, "1x": 2, "1y": 3}


async def test_nothing_is_joined_across_a_cut(sqlite_context):
    scene = await Scene.of(sqlite_context, spans=[(0, 40, 0), (30, 40, 1)])
    await scene.finish(0, still("a", 0))
    await scene.finish(1, still("a", 0))
    assert await scene.ids() == {"0a": 1, "1a": 2}


@pytest.mark.parametrize("order", [(0, 1, 4, 3, 2), (4, 3, 0, 1, 2)])
async def test_a_merge_keeps_the_older_id(context, order):
    scene = await Scene.of(context, 5)
    for number in order[:-1]:
        await scene.finish(number, still("a", 0))
    assert sorted((await scene.ids()).values()) == [1, 1, 2, 2]
    await scene.finish(2, still("a", 0))
    assert list((await scene.ids()).values()) == [1] * 5


async def test_redone_work_keeps_ids_and_a_broken_track_gets_a_new_one_for_its_rest(context):
    scene = await Scene.of(context)
    await scene.finish(0, still("a", 0), still("b", 100))
    await scene.finish(1, still("a", 0), still("b", 100), still("c", 200))
    await scene.finish(2, still("a", 0), still("b", 100))
    await scene.finish(1, still("z", 203, "car"), still("y", 2))
    assert await scene.ids() == {"0a": 1, "0b": 2, "1y": 1, "1z": 3, "2a": 1, "2b": 4}


async def test_a_correction_that_moves_a_track_keeps_its_id(sqlite_context):
    scene = await Scene.of(sqlite_context)
    await scene.finish(0, still("a", 0), still("b", 100))
    await scene.finish(0, still("c", 200), still("b", 400))
    assert await scene.ids() == {"0b": 2, "0c": 3}


async def test_only_the_borders_of_a_redone_segment_are_matched_again(sqlite_context, monkeypatch):
    scene = await Scene.of(sqlite_context, 6)
    for number in range(6):
        await scene.finish(number, still("a", 0))
    matched, match = [], SegmentBorder.match
    monkeypatch.setattr(
        SegmentBorder, "match", lambda border, *made: matched.append(border.frames) or match(border, *made)
    )
    await scene.finish(2, still("b", 0))
    assert matched == [range(60, 70), range(90, 100)]


async def test_an_old_or_repeated_event_changes_nothing(context):
    scene = await Scene.of(context)
    old = await scene.accept(0, still("old", 0))
    new = await scene.accept(0, still("new", 0))
    for event in (new, old, new, SegmentChanged(video_id="gone", segment_id="gone")):
        await stitch(context, event)
    assert await scene.ids() == {"0new": 1}


async def test_a_replica_that_was_overtaken_writes_nothing(context):
    scene = await Scene.of(context)
    slow = await scene.accept(0, still("a", 0))
    snapshot = await storing.read_snapshot(context.db, slow.video_id, slow.segment_id)
    await scene.finish(2, still("b", 300))
    await storing.write_plan(context.db, slow.video_id, snapshot, planning.plan(snapshot))
    assert await scene.ids() == {"2b": 1}
    await stitch(context, slow)
    assert await scene.ids() == {"2b": 1, "0a": 2}


@pytest.mark.parametrize("seed", range(3))
async def test_any_history_on_several_replicas_ends_as_if_stitched_once(context, seed, monkeypatch):
    monkeypatch.setattr(storing, "REACH", 1)
    random, scene, present = Random(seed), await Scene.of(context, 7), {}
    for _ in range(5):
        events = []
        for number in random.choices(range(7), k=5):
            present[number] = random.sample(range(4), random.choice([0, 3, 3, 4, 4]))
            tracks = [still(f"t{place}", 100 * place) for place in present[number]]
            events.append(await (scene.accept(number, *tracks) if tracks else scene.withdraw(number)))
        await asyncio.gather(*(stitch(context, event) for event in random.sample(events * 2, 10)))

        expected = {}
        for number in sorted(present):
            for place in present[number]:
                name = f"{number}t{place}"
                expected[name] = expected.get(f"{number - 1}t{place}", name)
        ids = await scene.ids()
        assert ids.keys() == expected.keys()
        pairs = {(ids[name], expected[name]) for name in ids}
        assert len(pairs) == len(set(ids.values())) == len(set(expected.values()))
        assert len(await all_rows(context, Border)) == sum(
            bool(present.get(number) and present.get(number + 1)) for number in range(6)
        )
