import asyncio

import numpy as np
import pytest
from sqlmodel import delete

from keytrack.domain.detections import Detections
from keytrack.domain.events import TrackEdited
from keytrack.domain.path_codec import path_from_bytes, path_to_bytes
from keytrack.domain.paths import Absence, straight_path
from keytrack.domain.tracks import Geometry, Track
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.paths import PathRow
from keytrack.infra.db.tables.proposals import ProposalDetections, ProposalRow
from keytrack.infra.db.tables.work import Submission, SubmittedTrack, TrackRow
from keytrack_tracker.paths.handler import consumer
from tests.support.paths import assert_same_path
from tests.support.rows import add, add_job, add_segments, add_video, all_rows
from tests.tracking.scenes import boxes_at, film, follow, keyed, overlaps, weave

TRUTH = weave(120)


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    return film(tmp_path_factory.mktemp("paths") / "proxy.mp4", (1, TRUTH))


async def open_job(context, proxy, scale=1):
    video = await add_video(context)
    [segment] = await add_segments(
        context, video, [(500, 120, 0)], width=320 * scale, height=240 * scale, proxy=proxy.read_bytes()
    )
    return await add_job(context, video, segment)


async def save(context, job, revision, geometry, name="a"):
    track = Track(id=name, label="car", **geometry.model_dump())
    async with context.db.write() as transaction:
        await transaction.merge(TrackRow(job_id=job.id, id=name, position=0, track=track, revision=revision))
        await transaction.commit()
    return TrackEdited(job_id=job.id, revision=revision)


async def test_an_edit_gets_the_path_that_the_command_would_write(context, proxy):
    job, geometry = await open_job(context, proxy), keyed(TRUTH, 0, 30)
    await consumer(context).handle(await save(context, job, 1, geometry))

    [row] = await all_rows(context, PathRow)
    expected = follow(proxy, geometry)
    assert (row.revision, row.complete) == (1, True)
    assert_same_path(path_from_bytes(row.path), expected.path)
    assert list(row.suggestions) == expected.suggestions


async def test_boxes_are_in_source_pixels_when_the_proxy_is_smaller(sqlite_context, proxy):
    job = await open_job(sqlite_context, proxy, scale=3)
    await consumer(sqlite_context).handle(await save(sqlite_context, job, 1, keyed(TRUTH * 3, 0, 60, 119)))

    [row] = await all_rows(sqlite_context, PathRow)
    assert overlaps(path_from_bytes(row.path), TRUTH * 3).min() > 0.7


async def test_a_burst_of_events_in_any_order_leaves_every_track_answered(context, proxy):
    job, handle = await open_job(context, proxy), consumer(context).handle
    events, running = [], []
    for revision, name in enumerate("abab", start=1):
        events.append(await save(context, job, revision, keyed(TRUTH, 0, 10 * revision), name))
        running.append(asyncio.create_task(handle(events[-1])))
    await asyncio.gather(*running, handle(events[0]))

    rows = {row.track_id: row for row in await all_rows(context, PathRow)}
    assert {name: (row.revision, row.complete) for name, row in rows.items()} == {
        "a": (3, True),
        "b": (4, True),
    }
    assert_same_path(path_from_bytes(rows["a"].path), follow(proxy, keyed(TRUTH, 0, 30)).path)


async def test_an_edit_of_a_deleted_job_is_dropped(sqlite_context, proxy):
    job = await open_job(sqlite_context, proxy)
    event = await save(sqlite_context, job, 1, keyed(TRUTH, 0))
    async with sqlite_context.db.write() as transaction:
        await transaction.exec(delete(Job))
        await transaction.commit()

    await consumer(sqlite_context).handle(event)
    assert await all_rows(sqlite_context, PathRow) == []


@pytest.mark.parametrize("box", [(100, 100, 100.000001, 140), (0, 0, 1e-300, 1e-300), (-1e6, -1e6, 1e6, 1e6)])
async def test_the_thinnest_and_the_largest_box_get_a_path(sqlite_context, proxy, box):
    job = await open_job(sqlite_context, proxy)
    geometry = Geometry(keys=[{"frame": frame, "box": box} for frame in (0, 30)])
    await consumer(sqlite_context).handle(await save(sqlite_context, job, 1, geometry))

    [row] = await all_rows(sqlite_context, PathRow)
    path = path_from_bytes(row.path)
    assert row.complete and (path.boxes[:, 2:] > path.boxes[:, :2]).all()


async def path_of(context, name):
    return next(path_from_bytes(row.path) for row in await all_rows(context, PathRow) if row.track_id == name)


async def test_an_undo_brings_back_the_same_boxes(context, proxy):
    job, handle, moved = await open_job(context, proxy), consumer(context).handle, TRUTH + 4
    await handle(await save(context, job, 1, keyed(TRUTH, 0, 30)))
    await handle(await save(context, job, 2, keyed(TRUTH, 0, 30, 60)))
    checked = await path_of(context, "a")
    await handle(await save(context, job, 3, keyed(moved, 0, 30, 60)))
    await handle(await save(context, job, 4, keyed(TRUTH, 0, 30, 60)))
    assert_same_path(await path_of(context, "a"), checked)


async def test_submitted_boxes_stay_through_a_split_an_edit_elsewhere_and_a_join(context, proxy):
    job, handle, keys = await open_job(context, proxy), consumer(context).handle, (0, 30, 60, 90, 119)
    submitted = straight_path(keyed(TRUTH, *keys), 120)  # The tracker would never give these boxes.
    base = Submission(job_id=job.id, revision=0)
    track = Track(id="a", label="car", **keyed(TRUTH, *keys).model_dump())
    frozen = {"track": track, "path": path_to_bytes(submitted), "tracker_version": "straight"}
    job.based_on = base.id
    await add(context, job, base, SubmittedTrack(submission_id=base.id, id="a", position=0, **frozen))

    await save(context, job, 1, keyed(TRUTH, 0, 30, outside=[45]))
    await handle(await save(context, job, 1, keyed(TRUTH, 60, 90, 119, outside=[0, 45]), "b"))
    assert_same_path((await path_of(context, "a"))[:45], submitted[:45])
    assert_same_path((await path_of(context, "b"))[45:], submitted[45:])

    await handle(await save(context, job, 2, keyed(TRUTH, 60, 90, 100, 119, outside=[0, 45]), "b"))
    edited = await path_of(context, "b")
    assert not np.array_equal(edited.boxes[91:100], submitted.boxes[91:100])
    async with context.db.write() as transaction:
        await transaction.exec(delete(TrackRow).filter_by(id="b"))
        await transaction.commit()
    await handle(await save(context, job, 3, keyed(TRUTH, 0, 30, 60, 90, 100, 119)))
    joined = await path_of(context, "a")
    assert_same_path(joined[:90], submitted[:90])
    assert_same_path(joined[90:], edited[90:])


def anchored(boxes, *frames, **timelines):
    """With boxes rounded, as the editor has them."""
    geometry = keyed(np.round(boxes.astype(np.float64), 2), *frames, **timelines)
    keys = tuple(key.model_copy(update={"anchor": True}) for key in geometry.keys)
    return geometry.model_copy(update={"keys": keys})


async def test_new_anchors_move_no_box_and_a_stretch_that_loses_one_is_tracked_again(sqlite_context, proxy):
    context = sqlite_context
    job, handle = await open_job(context, proxy), consumer(context).handle
    await handle(await save(context, job, 1, anchored(TRUTH + 2, 0, 119)))
    before = await path_of(context, "a")
    await handle(await save(context, job, 2, anchored(before.boxes, 0, 44, 45, 80, 119)))
    assert_same_path(await path_of(context, "a"), before)

    cleared = anchored(before.boxes, 0, 44, 45, 119)
    await handle(await save(context, job, 3, cleared))
    after = await path_of(context, "a")
    assert_same_path(after[:45], before[:45])
    assert_same_path(after[46:119], follow(proxy, cleared).path[46:119])
    assert not np.array_equal(after.boxes, before.boxes)


async def test_a_path_follows_the_detections_of_its_label(sqlite_context, proxy):
    context, frames = sqlite_context, np.arange(1, 120)
    job = await open_job(context, proxy)
    wide, tall = (TRUTH[1:] + np.array(by) for by in ((-6, 0, 6, 0), (0, -5, 0, 5)))
    found = Detections.joined(
        [Detections.of(("bus", "car"), frames, boxes, 0.9, label) for label, boxes in enumerate((tall, wide))]
    )
    proposal = ProposalRow(segment_id=job.segment_id, model="drawn")
    await add(context, proposal)
    await add(context, ProposalDetections(proposal_id=proposal.id, detections=found.to_bytes()))
    async with context.db.write() as transaction:
        (await transaction.get(Job, job.id)).proposal_id = proposal.id
        await transaction.commit()
    await consumer(context).handle(await save(context, job, 1, keyed(TRUTH, 0)))

    [row] = await all_rows(context, PathRow)
    assert overlaps(path_from_bytes(row.path)[10:], wide[9:]).mean() > 0.85


async def test_an_absence_is_stored_and_outlasts_an_edit_elsewhere(sqlite_context, tmp_path):
    context, truth = sqlite_context, boxes_at(160 + 3 * np.arange(120), 120)
    job = await open_job(context, film(tmp_path / "proxy.mp4", (1, truth)))
    stored = []
    for revision, keys in enumerate([(0, 20), (0, 10, 20)], start=1):
        await consumer(context).handle(await save(context, job, revision, keyed(truth, *keys)))
        [row] = await all_rows(context, PathRow)
        stored += [each for each in row.suggestions if isinstance(each, Absence)]
    before, after = stored
    assert before == after and (after.cause, after.last) == ("left", None)
