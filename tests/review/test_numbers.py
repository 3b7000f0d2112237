"""The number that a member sees in the editor is the object's id in the video."""

from tests.review.fixture import still
from tests.support.gateway import ok, save, track


async def open_job(project, number):
    return await ok(project.reviewer.post(project.of_segment(number, "job")))


async def submit(project, job, *tracks, numbers):
    await project.finish(project.reviewer, job, *tracks, numbers=numbers)
    await project.stitch()


def known(job):
    return job["place"]["numbers"], job["place"]["next_number"]


async def test_new_objects_keep_their_numbers_and_the_next_segment_is_told_them(project):
    job = await open_job(project, 0)
    assert known(job) == ({}, 1)
    tracks = still("a", 0), still("b", 100, stop=60), still("c", 200)
    await submit(project, job, *tracks, numbers={"a": 7, "b": 2, "c": 2**31 - 1})
    assert (await project.ids())[0] == {0: 7, 100: 2, 200: 8}

    job = await open_job(project, 1)
    assert known(job) == ({"a": 7, "c": 8}, 9)  # The offers.
    await ok(save(project.reviewer, job, still("drawn", 201), still("new", 400)))
    await submit(project, job, numbers={"drawn": 9, "new": 2})
    assert (await project.ids())[1] == {201: 8, 400: 9}
    assert known(await open_job(project, 1))[0] == {"drawn": 8, "new": 9, "a": 7}


async def test_a_track_is_numbered_by_its_boxes_in_a_neighbour_and_a_worker_has_no_say(project):
    worker = project.gateway.client(await project.join())
    job = await ok(worker.post("/api/work"))
    assert job["place"] is None
    await project.finish(worker, job, still("a", 0), still("b", 100), numbers={"a": 5, "b": 6})
    await project.stitch()

    job = await open_job(project, 1)
    await ok(save(project.reviewer, job, still("x", 101), still("y", 300)))
    await project.compute_paths(job)
    assert known(await open_job(project, 1)) == ({"x": 2}, 3)


async def test_after_a_split_the_first_part_keeps_its_number_though_the_rest_goes_on(project):
    await project.work([still("a", 0)], [still("a", 0)])
    parts = still("a", 0, stop=20), still("late", 0, first=20)
    await submit(project, await open_job(project, 0), *parts, numbers={"a": 1, "late": 2})
    assert {each["id"]: bool(each["boxes"][0]) for each in await project.tracks(0)} == {1: True, 2: False}
    assert (await project.ids())[1] == {0: 2}


async def test_after_a_swap_the_next_segment_goes_on_from_the_boxes_and_not_the_names(project):
    def moving(name, before, after):
        keys = [(0, before), (29, before), (30, after)]
        return track(name, keys=[(f, (x, 100, x + 40, 140)) for f, x in keys])

    await project.work([moving("a", 0, 200), moving("b", 200, 0)], [still("a", 200), still("b", 0)])
    swapped = moving("a", 0, 0), moving("b", 200, 200)
    await submit(project, await open_job(project, 0), *swapped, numbers={"a": 1, "b": 2})
    assert (await project.ids())[:2] == [{0: 1, 200: 2}] * 2
