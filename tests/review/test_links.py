import asyncio
from random import Random

import pytest

from keytrack.domain.events import SegmentChanged
from keytrack_stitcher import storing
from keytrack_stitcher.service import stitch
from tests.review.fixture import still
from tests.stitching import videos
from tests.stitching.videos import Scene
from tests.support.gateway import Gateway, ok, refused
from tests.support.rows import emitted


async def test_a_split_gives_the_rest_a_new_id_and_can_be_undone(project):
    await project.work([], *[[still("a", 0)]] * 4)
    link = await ok(project.ask("splits", track=1, segment=2))
    assert link["state"] == "pending"
    assert (await ok(project.reviewer.get(project.of_segment(2, "tracks"))))["stitching"]
    await project.stitch()
    assert await project.ids() == [{}, {0: 1}, {0: 2}, {0: 2}, {0: 2}]
    (listed,) = await project.links()
    assert [listed[name] for name in ("state", "earlier_track", "later_track", "by")] == [
        "applied",
        1,
        2,
        "Reviewer 1",
    ]
    assert [doubt["frame"] for doubt in await project.doubts()] == [90]  # Only where the empty segment ends.
    await project.undo(link)
    assert await project.ids() == [{}, *[{0: 1}] * 4]


async def test_an_object_that_was_away_is_joined_and_stays_so_through_work_in_between(project):
    await project.work(
        [still("a", 0)], [still("a", 0, stop=70)], [], [still("b", 300, first=30)], [still("b", 300)]
    )
    await project.link("joins", track=2, other=1)
    joined = [{0: 1}, {0: 1}, {}, {300: 1}, {300: 1}]
    assert await project.ids() == joined
    assert [(t["first_segment"], t["last_segment"]) for t in await project.tracks(4)] == [(0, 4)]
    await project.correct(2, still("c", 100, first=20, stop=80))
    assert await project.ids() == [*joined[:2], {100: 3}, *joined[3:]]


async def test_tracks_that_were_mixed_up_are_put_right_and_the_queue_offers_nothing_decided(project):
    await project.work(*[[still("a", 0), still("b", 10)]] * 3)
    assert "in the same segment" in await refused(project.ask("joins", track=1, other=2), 409)
    await project.link("joins", track=1, other=2, segment=1)
    assert (await project.ids())[:3] == [{0: 1, 10: 2}, {10: 1, 0: 3}, {10: 1, 0: 3}]
    (left,) = await project.doubts()
    assert (left["action"], left["track"], left["other"]) == ("join", 2, 3)
    await project.link("joins", track=2, other=3, segment=left["segment"] + 1)
    assert (await project.ids())[:3] == [{0: 1, 10: 2}, {10: 1, 0: 2}, {10: 1, 0: 2}]
    assert await project.doubts() == []


async def test_a_link_follows_its_tracks_through_corrections_and_redone_work(project):
    await project.work([still("a", 0, stop=70)], [still("b", 300, first=30)])
    await project.link("joins", track=1, other=2)

    await project.correct(0, still("a", 0, stop=55), still("cut", 0, first=55, stop=70))
    ends = {t["id"]: max(f for f, box in enumerate(t["boxes"]) if box) for t in await project.tracks(0)}
    assert ends[(await project.ids())[1][300]] == 69

    await ok(project.send_back(1, to_pool=True))
    await project.stitch()
    assert [link["state"] for link in await project.links()] == ["lapsed"]
    await project.work([still("b", 500, first=30), still("other", 303, first=32)])
    assert [link["state"] for link in await project.links()] == ["applied"]
    assert ends[(await project.ids())[1][303]] == 69


async def test_a_namesake_in_someone_elses_work_does_not_inherit_a_link(project):
    await project.work([still("a", 0, stop=70)], [still("b", 300, first=30)])
    await project.link("joins", track=1, other=2)
    await ok(project.send_back(1, to_pool=True))
    await project.work([still("b", 500, first=30)])
    assert (await project.ids())[1][500] != 1


async def test_a_join_lapses_while_the_labels_differ(project):
    await project.work([still("a", 0)], [still("b", 300)])
    await project.link("joins", track=1, other=2)
    await project.correct(1, still("b", 300, "car"))
    first, second, *_ = await project.ids()
    assert first[0] == 1 != second[300]
    assert len(await project.doubts()) == 2
    await project.correct(1, still("b", 300))
    assert (await project.ids())[:2] == [{0: 1}, {300: 1}]


async def test_what_cannot_be_linked_is_refused_with_the_cause(project):
    await project.work([still("a", 0)], [still("b", 300, "car")])
    assert "different labels" in await refused(project.ask("joins", track=1, other=2), 409)
    assert "itself" in await refused(project.ask("joins", track=1, other=1), 422)
    assert "no track 9" in await refused(project.ask("joins", track=1, other=9), 404)
    assert "no part from" in await refused(project.ask("splits", track=1, segment=1), 409)
    assert "no part before" in await refused(project.ask("splits", track=2, segment=1), 409)
    await refused(project.ask("splits", track=2**40, segment=1), 422)
    assert await project.links() == []


async def test_an_undone_cut_is_stitched_like_any_border(context):
    scene = await Scene.of(context, spans=[(0, 40, 0), (40, 40, 1)])
    await scene.finish(0, videos.still("a", 0), videos.still("lost", 200))
    await scene.finish(1, videos.still("b", 2))
    operator = await Gateway(context).operator()
    for continues, ids, doubts in ((True, [1, 2, 1], [39]), (False, [1, 2, 4], [])):
        await ok(operator.patch(f"/api/segments/{scene.segments[1].id}", json={"continues": continues}))
        await stitch(context, (await emitted(context, SegmentChanged))[-1])
        found = await scene.ids()
        assert [found[name] for name in ("0a", "0lost", "1b")] == ids
        queue = await ok(operator.get(f"/api/videos/{scene.video.id}/doubts"))
        assert [doubt["frame"] for doubt in queue["doubts"]] == doubts


@pytest.mark.parametrize("seed", range(3))
async def test_any_history_of_links_and_work_ends_as_the_rules_say(context, seed, monkeypatch):
    """The model: a track goes on in its own lane, unless the newest link on either side says otherwise."""
    monkeypatch.setattr(storing, "REACH", 1)
    random, count = Random(seed), 6
    scene, operator = await Scene.of(context, count), await Gateway(context).operator()
    present, links, delivered = {}, {}, 0

    async def hand_in(number):
        present[number] = random.sample(range(3), random.choice([0, 2, 3, 3, 3]))
        tracks = [videos.still(f"t{lane}", 100 * lane) for lane in present[number]]
        return await (scene.accept(number, *tracks) if tracks else scene.withdraw(number))

    events = [await hand_in(number) for number in range(count)]
    for _ in range(8):
        asked = await emitted(context, SegmentChanged)
        events, delivered = events + asked[delivered:], len(asked)
        await asyncio.gather(*(stitch(context, event) for event in random.sample(events, len(events))))

        ids = {(int(name[0]), int(name[2])): id for name, id in (await scene.ids()).items()}
        assert ids.keys() == {(number, lane) for number in present for lane in present[number]}
        out = {earlier: link for link, (earlier, _, _) in links.items()}
        into = {later: link for link, (_, later, _) in links.items()}
        origin = {}
        for piece in sorted(ids):
            before = (piece[0] - 1, piece[1])
            if piece in into:
                earlier, _, joined = links[into[piece]]
                before = earlier if joined and out[earlier] == into[piece] else None
            elif before in out:
                before = None
            origin[piece] = origin.get(before, piece)
        assert len({(ids[p], origin[p]) for p in ids}) == len(set(ids.values())) == len(set(origin.values()))

        for _ in range(2):
            earlier, later = sorted(random.sample(sorted(ids), 2))
            of_later = [piece for piece in sorted(ids) if ids[piece] == ids[later] and piece[0] >= later[0]]
            of_earlier = [
                piece for piece in sorted(ids) if ids[piece] == ids[earlier] and piece[0] < later[0]
            ]
            if of_earlier:
                joined = ids[earlier] != ids[later]
                body = {"track": ids[earlier], "segment": later[0]} | (
                    {"other": ids[later]} if joined else {}
                )
                url = f"/api/videos/{scene.video.id}/{'joins' if joined else 'splits'}?wait=0"
                links[(await ok(operator.post(url, json=body)))["id"]] = of_earlier[-1], of_later[0], joined
        if links and random.random() < 0.4:
            del links[link := random.choice(list(links))]
            await ok(operator.delete(f"/api/links/{link}?wait=0"))
        events = [await hand_in(random.randrange(count))]
    assert len(links) > 3
