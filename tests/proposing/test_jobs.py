"""Jobs that begin with a proposal: pay, borders, corrections and exports."""

from pathlib import Path

import pytest

from keytrack.formats import FORMATS
from keytrack.infra.backup.restoring import restore
from keytrack.infra.db.tables.ingest import Segment
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.money import Payment
from keytrack.infra.db.tables.projects import Video
from tests.formats.samples import annotations, boxes_of, parsed, walker
from tests.imports.fixture import ImportFixture
from tests.support.gateway import Gateway, ok, save, track
from tests.support.rows import all_rows

MODEL = annotations(walker(1, range(280), speed=1), walker(2, range(280), x=500, label="car"))


@pytest.fixture
async def project(sqlite_context):
    project = await ImportFixture.start(sqlite_context, 3)
    await project.take(MODEL, "start")
    return project


async def test_checking_is_paid_and_only_a_placed_box_earns_object_pay(project):
    rates = {"base_cents": 1, "check_cents": 10, "object_cents": 100}
    await project.change_project(rates=rates, crowd={"budget_cents": 99_000})
    worker, job = await project.worker()
    person, car = job["tracks"]
    assert job["pay"]["cents"] == 21
    await ok(save(worker, job, delete=[car["id"]]))
    assert (await ok(save(worker, job, car, revision=1)))["pay"]["cents"] == 21
    mended = {**person, "keys": [*person["keys"], {"frame": 50, "box": [150, 50, 190, 131]}]}
    assert (await project.finish(worker, job, mended))["pay"]["cents"] == 121
    assert sum(payment.cents for payment in await all_rows(project.context, Payment)) == 121


async def test_accepted_proposals_export_as_they_were_seen_and_as_the_machines(project):
    workers = [await project.worker() for _ in range(2)]
    for worker, job in workers:
        await project.finish(worker, job)
    await project.finish(workers[0][0], await ok(workers[0][0].post("/api/work")))
    await project.stitch()
    result = await project.result()
    assert boxes_of(result) == {key: box.expected for key, box in boxes_of(MODEL).items()}
    assert [(len(each.keys), each.path.confidence.max() < 1) for each in result.tracks] == [(0, True)] * 2
    for format in FORMATS.values():
        if format.read and format.write:
            read = parsed(await project.exported(format.name), format.name, result.header.video)
            assert sum(len(each.path) for each in read.tracks) == 560, format.name


async def test_a_correction_keeps_the_anchors_where_the_neighbour_changes_its_boxes(project):
    await project.finish(*await project.worker())
    job = await project.open_segment(1)
    person = job["tracks"][0]
    person["keys"][0] = {"frame": 0, "box": [195, 50, 235, 130]}
    await project.finish(project.operator, job, person)
    await project.stitch()
    keys = (await project.open_segment(0))["tracks"][0]["keys"]
    assert [(key["frame"], "anchor" in key) for key in keys] == [
        (0, True),
        (33, True),
        (66, True),
        (90, False),
        (99, True),
    ]


async def test_an_untouched_track_takes_newer_work_without_a_conflict(project):
    job = await project.open_segment(0)
    await ok(save(project.operator, job, track("new", keys=[(0, (300, 300, 340, 380))])))
    await project.compute_paths(job)
    other = await ok(project.reviewer.post(project.of_segment(0, "job")))
    await ok(save(project.reviewer, other, delete=[other["tracks"][1]["id"]]))
    await project.finish(project.reviewer, other)
    job = await project.open_segment(0)
    assert ([each["label"] for each in job["tracks"]], job["conflicts"]) == (["person", "person"], [])


async def test_a_job_lacks_proposed_tracks_that_would_not_count_and_stays_the_same_job(project):
    url = f"/api/videos/{project.video.id}"
    await ok(project.operator.patch(url, json={"ignore_regions": [[480, 0, 640, 480]]}))
    job = await project.open_segment(0)
    assert job["proposal"]["tracks"] == [each["id"] for each in job["tracks"] if each["label"] == "person"]
    assert (len(job["tracks"]), (await project.open_segment(0))["id"]) == (1, job["id"])


async def test_unchecked_proposals_are_exported_only_if_asked_for_and_then_marked(project):
    await project.finish(*await project.worker())
    await project.stitch()
    assert await project.gaps() == [(100, 279)]
    result = parsed(await project.exported("json", proposals=True))
    assert [(each.id, each.label, each.first_frame, len(each.path)) for each in result.tracks] == [
        (1, "Person", 0, 100),
        (2, "Car", 0, 100),
        (3, "Person (unchecked)", 100, 180),
        (4, "Car (unchecked)", 100, 180),
    ]
    assert not result.header.gaps


async def test_a_stored_starting_point_becomes_a_proposal_and_its_jobs_keep_their_boxes(context):
    """In the backup, a worker accepted the first segment as it was, and the operator has begun the second."""
    await restore(context, Path(__file__).with_name("started_at_0003.zip"))
    gateway, (video,) = Gateway(context), await all_rows(context, Video)
    segments = sorted(await all_rows(context, Segment), key=lambda segment: segment.number)
    project = ImportFixture(gateway, await gateway.operator(), video, segments, {})
    (imported,) = await ok(project.operator.get(project.of_video("imports")))
    assert (
        imported["segments"],
        {job.holder_id is None for job in await all_rows(context, Job) if job.kind == "own"},
    ) == (3, {False})
    assert (await ok(project.operator.get(project.url)))["proposing"]["source"] == "off"

    begun, fresh = await project.open_segment(1), await project.open_segment(2)
    assert (len(begun["tracks"]), begun["proposal"]) == (2, None)
    assert [[key["frame"] for key in each["keys"] if key["anchor"]] for each in fresh["tracks"]] == [
        [0, 30, 60, 90, 99],
        [20, 30, 60, 90, 99],
    ]
    for job in (begun, fresh):
        await project.finish(project.operator, job)
    await project.stitch()
    walking = (await project.result()).tracks[0]
    assert walking.path.xyxy[:, 0].tolist() == pytest.approx([100 + frame for frame in range(280)])
