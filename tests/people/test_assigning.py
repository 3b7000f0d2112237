import asyncio

from tests.review.fixture import still
from tests.support.gateway import ok, refused, save, steps, track

MOVING = track(
    "a",
    keys=[(5, (10, 10, 50, 90)), (70, (140, 20, 180, 100))],
    outside=steps((80, True)),
    occluded=steps((30, True)),
)


async def boxes(client, job):
    paths = (await ok(client.get(f"/api/jobs/{job['id']}/paths")))["paths"]
    return [[row and row[:4] for row in path["boxes"]] for path in paths]


async def test_assigned_segments_come_first_and_go_to_nobody_else(team):
    ann, bo = await team.invite("Ann"), await team.invite("Bo")
    await ok(team.assign(await team.person_id("Reviewer 1"), video_id=team.video.id))
    assert await ok(team.assign(ann.id, 3, 4)) == {"segments": 2, "moved_jobs": 0, "unpublished": 0}
    assert await ok(bo.post("/api/work")) is None
    (own,) = await ok(team.reviewer.get("/api/assigned"))
    assert (own["segments"], own["next_segment_id"]) == (3, team.segments[0].id)

    await ok(team.assign(None, 0))
    done = []
    while job := await ok(ann.post("/api/work")):
        done.append(await team.number_of(job))
        await team.finish(ann, job, still("a", 10))
    assert done == [3, 4, 0]
    assert [each["assignee"] is not None for each in await team.listed_segments()] == [0, 1, 1, 0, 0]
    assert (await ok(team.assign(bo.id, video_id=team.video.id)))["segments"] == 2


async def test_saved_boxes_go_along_with_every_move(team):
    ann, bo = await team.invite("Ann"), await team.invite("Bo")
    job = await ok(ann.post("/api/work"))
    await ok(save(ann, job, MOVING))
    await team.compute_paths(job)
    drawn = await boxes(ann, job)

    assert (await ok(team.assign(bo.id, from_person_id=ann.id)))["moved_jobs"] == 1
    assert "moved" in await refused(save(ann, job, still("b", 200), revision=1), 409)
    job = await ok(bo.post("/api/work"))
    assert await boxes(bo, job) == drawn
    assert job["tracks"][0]["occluded"][-1] == {"frame": 30, "value": True}

    await ok(save(bo, job, still("b", 200)))  # The tracker has not seen this one.
    await ok(team.assign(await team.person_id("Reviewer 1"), 0))
    job = await ok(team.reviewer.post(team.of_segment(0, "job")))
    await ok(save(team.reviewer, job, still("c", 300)))

    await ok(team.assign(ann.id, 0))
    job = await ok(ann.post("/api/work"))
    assert (await team.finish(ann, job))["state"] == "accepted"
    await team.stitch()
    assert [each["boxes"][5][0] for each in await team.tracks(0)] == [10, 200, 300]


async def test_gold_in_place_of_moved_work_begins_with_tracks_too(team):
    bo = await team.invite("Bo")
    await team.make_gold(4, *(still(name, 100 * n) for n, name in enumerate("abc")))
    job = await team.open_segment(0)
    await ok(save(team.operator, job, MOVING))
    await ok(team.assign(bo.id, 0))

    test = await ok(bo.post("/api/work"))
    assert await team.number_of(test) == 4
    assert (await team.finish(bo, test))["state"] == "leased"  # Accepting what is there does not pass.
    truth = [still(name, 100 * n) for n, name in enumerate("abc")]
    await ok(save(bo, test, *truth, delete=[each["id"] for each in test["tracks"]]))
    await team.finish(bo, test)
    real = await ok(bo.post("/api/work"))
    assert await team.number_of(real) == 0

    def signs(job):
        anchors = {key.get("anchor") for each in job["tracks"] for key in each["keys"]}
        return (
            anchors,
            {len(each["id"]) for each in job["tracks"]},
            job["advice"],
            job["proposal"]["questions"],
        )

    assert signs(test) == signs(real)


async def test_nothing_stays_assigned_to_someone_who_cannot_do_it(team):
    ann, bo = await team.invite("Ann"), await team.invite("Bo")
    await ok(team.assign(ann.id, video_id=team.video.id))
    job = await ok(ann.post("/api/work"))
    await ok(ann.post(f"/api/jobs/{job['id']}/return", json={"reason": "Too dark."}))
    assert await team.number_of(await ok(bo.post("/api/work"))) == 0

    await ok(ann.post("/api/work"))
    await ok(team.operator.post(f"/api/workers/{ann.id}/block"))
    assert await ok(team.operator.get(f"{team.url}/assigned")) == []
    assert "no access" in await refused(team.assign(ann.id, 1), 409)
    await refused(team.assign("nobody", 1), 404)
    await refused(team.assign(bo.id), 422)
    await ok(team.publication("pause"))
    assert (await ok(team.assign(bo.id, 1, 2)))["unpublished"] == 2


async def test_a_save_beside_a_move_is_refused_or_goes_along(team):
    ann, bo = await team.invite("Ann"), await team.invite("Bo")
    for number in range(3):
        await ok(team.assign(ann.id, number))
        job = await ok(ann.post("/api/work"))
        saved, _ = await asyncio.gather(save(ann, job, still("a", 10)), ok(team.assign(bo.id, number)))
        job = await ok(bo.post("/api/work"))
        assert len(job["tracks"]) == saved.is_success
        await team.finish(bo, job)
