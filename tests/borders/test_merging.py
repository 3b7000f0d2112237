"""Two people at work on the same frames."""

import asyncio

import pytest

from tests.borders.team import Team
from tests.borders.test_shared_frames import lefts, looks, person, with_keys
from tests.support.gateway import steps


async def both_open(team, *tracks):
    await team.work(tracks)
    return await team.open(team.first, 0), await team.open(team.second, 0)


async def test_a_draft_that_was_undone_takes_in_a_workers_objects(team):
    draft = await team.open(team.first, 0)
    worker = await team.take(team.gateway.client(await team.join()), 0)
    await draft.put(person("mine", (0, 500)))
    await draft.put(delete=["mine"])
    await worker.submit(*(person(f"t{x}", (0, x)) for x in (0, 100, 200, 300)))
    before = await team.rows()

    draft = await team.open(team.first, 0)
    assert len(draft.job["tracks"]) == 4
    await draft.submit()
    assert await team.rows() == before


async def test_changes_to_different_objects_frames_and_attributes_are_merged_and_shown_first(team):
    a = person("a", (0, 100), (30, 100), (60, 100), (99, 100))
    first, second = await both_open(team, a, person("b", (0, 200)), person("c", (0, 300)))
    await second.put(with_keys(a, (80, 110)) | {"occluded": steps((10, True))}, person("new", (0, 400)))
    await first.submit(with_keys(a, (10, 90)) | {"attributes": {"walking": steps((0, True))}}, delete=["b"])

    reply = await second.send()
    assert (reply.status_code, second.job["conflicts"]) == (409, [])
    assert "has been merged" in reply.text
    seen = await second.submit()
    rows = await team.rows()
    assert looks(rows, range(100)) == looks(seen, range(100))
    assert lefts(rows, (10, 80)) == [[90, 300, 400], [110, 300, 400]]
    assert [(row.occluded, row.walking) for row in rows if row.id == 1][9:11] == [(False, True), (True, True)]


@pytest.mark.parametrize(("keep", "left"), [("mine", [120]), ("theirs", [110]), ("both", [110, 120])])
@pytest.mark.parametrize("names", ["aa", "xy"], ids=["both changed it", "both drew it"])
async def test_a_conflict_is_asked_about(team, names, keep, left):
    first, second = await both_open(team, *[person("a", (0, 100))] * (names == "aa"))
    await first.submit(person(names[0], (0, 110), (5, 115)))
    await second.put(person(names[1], (0, 120), (5, 117)))

    for _ in range(2):
        assert (await second.send()).status_code == 409
        assert [each["id"] for each in second.job["conflicts"]] == [names[1]]
    assert lefts(await team.rows(), [0]) == [[110]]
    await second.merge(keep)
    await second.submit()
    assert sorted(lefts(await team.rows(), [0])[0]) == left


async def test_deleting_what_someone_else_changed_is_a_conflict(team):
    first, second = await both_open(team, person("a", (0, 100)))
    await second.put(delete=["a"])
    await first.submit(person("a", (0, 110)))
    assert len((await team.open(team.second, 0)).job["conflicts"]) == 1
    await second.merge("mine")
    await second.submit()
    assert await team.rows() == []


async def test_corrections_of_two_neighbours_keep_each_others_changes(team):
    await team.work(
        [person("a", (0, 100), (90, 100), (99, 100))], [person("a", (0, 100), (9, 100), (50, 100))]
    )
    first, second = await team.open(team.first, 0), await team.open(team.second, 1)
    await second.put(with_keys(second.track("a"), (70, 130)))
    await first.submit(with_keys(first.track("a"), (95, 120)))
    assert (await second.send()).status_code == 409
    await second.submit()
    assert lefts(await team.rows(), (95, 160)) == [[120], [130]]


async def test_of_two_submissions_at_once_one_sees_the_other_before_either_is_checked(context):
    team = await Team.start(context)
    editors = await both_open(team, person("a", (0, 100)))
    for editor, x in zip(editors, (200, 300), strict=True):
        await editor.put(person(f"t{x}", (0, x)))
    replies = await asyncio.gather(*(editor.send() for editor in editors))
    assert sorted(reply.status_code for reply in replies) == [202, 409]
    await next(editor for editor in editors if editor.job["state"] == "leased").submit()
    assert sorted(lefts(await team.rows(), [0])[0]) == [100, 200, 300]
