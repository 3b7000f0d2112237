"""Frames 90 to 99 are in the first two segments. Boxes are 20 pixels wide."""

import pytest

from tests.support.gateway import ok, steps, track


def box(x):
    return [x, 100, x + 20, 160]


def person(name, *keys, **more):
    return track(name, keys=[(frame, box(x)) for frame, x in keys], **more)


def with_keys(each, *keys):
    placed = {key["frame"]: key for key in [*each["keys"], *person("", *keys)["keys"]]}
    return each | {"keys": list(placed.values())}


def lefts(rows, frames):
    return [[row.box[0] for row in rows if row.frame == frame] for frame in frames]


def looks(rows, frames):
    return sorted(row.look for row in rows if row.frame in frames)


async def carry_one_person_over(team, **more):
    await (await team.open(team.first, 0)).submit(person("a", (0, 100), (98, 100), **more))
    second = await team.open(team.first, 1)
    (offer,) = second.job["carry_over"]
    return second, offer


@pytest.mark.parametrize("corrector", ["first", "second"])
async def test_a_correction_on_the_last_frame_is_exported_whole(team, corrector):
    second, offer = await carry_one_person_over(team)
    await second.submit(offer)
    again = await team.open(getattr(team, corrector), 0)
    assert (again.job["place"]["finished"], again.job["shared"]) == (True, {"before": 0, "after": 10})
    await again.submit(with_keys(again.track("a"), (99, 120)))
    rows = await team.rows()
    assert lefts(rows, (98, 99, 100)) == [[100], [120], [100]]
    assert {row.id for row in rows} == {1}


@pytest.mark.parametrize("gone_from", [95, 40])
async def test_an_object_that_a_correction_ends_has_no_boxes_there_and_keeps_its_id(team, gone_from):
    second, offer = await carry_one_person_over(team)
    await second.submit(offer)
    again = await team.open(team.first, 0)
    await again.submit(again.track("a") | {"outside": steps((gone_from, True))})
    rows = await team.rows()
    assert [row.frame for row in rows] == [*range(gone_from), *range(100, 190)]
    assert {row.id for row in rows} == {1}


async def test_attributes_set_on_shared_frames_are_exported_and_outlast_a_correction_next_door(team):
    second, offer = await carry_one_person_over(
        team, attributes={"walking": steps((0, False)), "pose": steps((0, "sitting"))}
    )
    changed = {
        "walking": steps((0, False), (1, True), (3, False)),
        "pose": steps((0, "sitting"), (2, "standing")),
    }
    seen = await second.submit(offer | {"attributes": changed})
    assert looks(await team.rows(), range(90, 190)) == looks(seen, range(90, 190))
    assert [row.frame for row in seen if row.walking] == [91, 92]

    again = await team.open(team.second, 0)
    await again.submit(person("other", (0, 400), outside=steps((50, True))))
    assert looks(await team.rows(), range(90, 190)) == looks(seen, range(90, 190))


@pytest.mark.parametrize("in_a_correction", [False, True])
async def test_a_carry_over_that_is_moved_far_stays_one_object(team, in_a_correction):
    second, offer = await carry_one_person_over(team)
    if in_a_correction:
        await second.submit(offer)
        second = await team.open(team.first, 1)
        assert second.job["carry_over"] == []
        offer = second.track("a")
    await second.submit(with_keys(offer, (0, 140), (8, 140)))
    rows = await team.rows()
    assert lefts(rows, range(89, 101)) == [[100], *[[140]] * 11]
    assert {row.id for row in rows} == {1}
    assert [doubt["kind"] for doubt in await team.doubts()] == ["jump"]


async def test_a_workers_carry_over_links_an_object_that_is_hidden_on_the_shared_frames_even_if_sent_back(
    team,
):
    worker = team.gateway.client(await team.join())
    await (await team.take(worker, 0)).submit(person("a", (0, 100), outside=steps((92, True))))
    second = await team.take(worker, 1)
    (offer,) = second.job["carry_over"]
    await second.submit(offer | person("a", (40, 300)))
    assert {row.id for row in await team.rows()} == {1}

    await ok(team.send_back(1))
    await (await team.take(worker, 1)).submit(person("missed", (50, 500)))
    assert {(row.id, row.box[0]) for row in await team.rows()} == {(1, 100), (1, 300), (2, 500)}


async def test_a_carry_over_stays_linked_when_the_segment_before_was_corrected_meanwhile(team):
    second, offer = await carry_one_person_over(team, outside=steps((92, True)))
    await second.put(offer | person("a", (40, 300)))
    await (await team.open(team.second, 0)).submit(person("other", (0, 400), outside=steps((50, True))))
    await second.submit()
    assert {(row.id, row.box[0]) for row in await team.rows()} == {(1, 100), (1, 300), (2, 400)}


async def test_a_carry_over_with_a_new_label_is_not_doubled_and_the_queue_asks(team):
    second, offer = await carry_one_person_over(team)
    await second.submit(offer | {"label": "car"})
    assert [(row.frame, row.label) for row in await team.rows()] == [
        (frame, "person" if frame < 90 else "car") for frame in range(190)
    ]
    assert [doubt["kind"] for doubt in await team.doubts()] == ["disagreement"]


async def test_an_object_that_was_not_carried_over_keeps_its_boxes(team):
    second, _ = await carry_one_person_over(team)
    await second.submit()
    assert [row.frame for row in await team.rows()] == list(range(100))


async def test_independent_work_is_blended_through_both_peoples_key_frames(team):
    await (await team.open(team.first, 0)).submit(person("a", (0, 100), (93, 100)))
    await (await team.open(team.second, 1)).submit(person("b", (6, 106), outside=steps((0, False))))
    assert lefts(await team.rows(), range(92, 98)) == [[100], [100], [102], [104], [106], [106]]


async def test_a_correction_opens_with_what_is_exported_and_may_remove_a_neighbours_object(team):
    await team.work([person("a", (0, 100))])
    await team.work([person("a", (0, 500)), person("b", (20, 104), outside=steps((0, False)))])
    before, again = await team.rows(), await team.open(team.first, 0)
    assert looks(await again.screen(), range(100)) == looks(before, range(100))
    await again.submit()
    assert [row.look for row in await team.rows()] == [row.look for row in before]

    await (await team.open(team.first, 0)).submit(delete=["a-2"])
    assert await team.rows() == [row for row in before if row.box[0] != 500 or row.frame >= 100]


async def test_a_split_in_a_correction_hands_the_link_to_the_half_at_the_border(team):
    second, offer = await carry_one_person_over(team)
    await second.submit(offer)
    again = await team.open(team.first, 0)
    await again.submit(person("a", (0, 100), outside=steps((70, True))), person("late", (70, 100)))
    ids = {row.frame: row.id for row in await team.rows()}
    assert ids[69] != ids[70] == ids[189]


async def test_a_split_at_a_border_changes_ids_alone_and_a_join_is_undone_exactly(team):
    await team.work([person("a", (0, 100))])
    await team.work([person("b", (20, 104), outside=steps((0, False)))])
    whole = await team.rows()
    await team.link("splits", track=1, segment=1)
    apart = await team.rows()
    assert [row.look for row in apart] == [row.look for row in whole]
    assert [row.id for row in apart] == [1] * 90 + [2] * 100

    join = await team.link("joins", track=1, other=2)
    assert await team.rows() == whole
    await team.undo(join)
    assert await team.rows() == apart


async def test_undoing_a_join_restores_both_ids_when_the_later_track_was_the_older(team):
    await (await team.open(team.first, 2)).submit(person("b", (20, 300)))
    await (await team.open(team.first, 0)).submit(person("a", (0, 100), outside=steps((50, True))))
    before = await team.rows()
    await team.undo(await team.link("joins", track=1, other=2))
    assert await team.rows() == before


async def test_a_member_says_that_an_object_is_one_from_long_ago(team):
    gone = [
        person(name, (0, x), outside=steps((end, True))) for name, x, end in (("a", 100, 30), ("b", 200, 50))
    ]
    await (await team.open(team.first, 0)).submit(*gone, track("c", "car", outside=steps((60, True))))
    third = await team.open(team.first, 2)
    listed = await ok(third.client.get(f"{third.url}/earlier-objects", params={"label": "person"}))
    assert [(each["id"], each["video_frame"], each["box"]) for each in listed] == [
        (2, 49, box(200)),
        (1, 29, box(100)),
    ]

    await third.submit(person("back", (20, 400), continues=listed[1]["continues"]))
    assert {row.box[0] for row in await team.rows() if row.id == 1} == {100, 400}
    (link,) = await team.links()
    await team.undo(link)
    await (await team.open(team.first, 2)).submit()
    assert {row.box[0] for row in await team.rows() if row.id == 1} == {100}


async def test_a_track_cannot_continue_what_its_holder_may_not_name(team):
    first = await team.open(team.first, 0)
    await first.submit(person("a", (0, 100)))
    worker = await team.take(team.gateway.client(await team.join()), 1)
    member = await team.open(team.second, 0)
    for editor, job in ((worker, first.job["id"]), (worker, "unknown"), (member, first.job["id"])):
        await editor.put(person("b", (0, 300), continues={"job": job, "track": "a"}))
        reply = await editor.send()
        assert (reply.status_code, editor.job["state"]) == (422, "leased")
        assert "Track b continues" in reply.text


async def test_a_carry_over_that_is_first_kept_in_work_that_was_sent_back_is_a_link_too(team):
    worker = team.gateway.client(await team.join())
    await (await team.take(worker, 0)).submit(person("a", (0, 100), outside=steps((92, True))))
    await (await team.take(worker, 1)).submit()
    await ok(team.send_back(1))
    again = await team.take(worker, 1)
    (offer,) = again.job["carry_over"]
    await again.submit(offer | person("a", (40, 300)))
    assert {row.id for row in await team.rows()} == {1}
