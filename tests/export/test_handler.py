import asyncio

import pytest
from sqlmodel import update

from keytrack.domain.events import ExportRequested
from keytrack.infra.db import waiting
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.projects import Project, SegmentMark
from keytrack_stitcher.service import stitch
from keytrack_tracker.export import windows
from keytrack_tracker.export.handler import export
from keytrack_tracker.export.waiting import StitcherBehind
from tests.stitching.videos import Scene, still
from tests.support import rows


async def change(context, table, **values):
    async with context.db.write() as transaction:
        await transaction.exec(update(table).values(**values))
        await transaction.commit()


async def test_mot_has_one_row_a_frame_for_a_track_that_runs_across_segments(context, monkeypatch):
    monkeypatch.setattr(windows, "FRAMES_AT_ONCE", 50)
    scene = await Scene.of(context)
    await scene.finish(2, still("a", 11, "car", occluded=[{"frame": 39, "value": True}]))
    await scene.finish(0, still("b", 0, "car"))
    await scene.finish(1, still("c", 11, "car", first=20, outside=[{"frame": 0, "value": False}]))
    result, text = await scene.export("mot")
    lefts = [0] * 30 + list(range(1, 11)) + [11] * 60
    assert text.splitlines() == [
        f"{frame},1,{left}.00,100.00,40.00,40.00,1,2,{int(frame < 100)}"
        for frame, left in enumerate(lefts, 1)
    ]
    assert (result.gaps, result.error, result.key[-4:]) == ((), None, ".txt")


async def test_json_holds_what_people_made(context):
    scene = await Scene.of(context, 2)
    said = {"walking": [{"frame": 5, "value": True}, {"frame": 9, "value": False}]}
    await scene.finish(0, still("a", 0.1, first=2, attributes=said))
    sitting = {"pose": [{"frame": 15, "value": "sitting"}]}
    await scene.finish(1, still("b", 0.1, attributes=sitting, outside=[{"frame": 20, "value": True}]))
    _, file = await scene.export()
    (track,) = file["tracks"]
    assert (track["id"], track["label"]) == (1, "Person")
    assert track["keys"] == [{"frame": frame, "box": [0.1, 100, 40.1, 140]} for frame in (2, 30)]
    assert track["path"]["frames"] == list(range(2, 50))
    assert track["path"]["confidence"][:2] == [1, 0]
    assert track["outside"] == [{"frame": 2, "value": False}, {"frame": 50, "value": True}]
    assert track["attributes"] == {
        "Walking": [*said["walking"], {"frame": 40, "value": None}],
        "Pose": [{"frame": 45, "value": "sitting"}],
    }
    assert file["labels"][0]["attributes"][1] == {"name": "Pose", "choices": ["standing", "sitting"]}
    timestamps = [frame / 30 for frame in range(70)]
    assert file["video"] == {
        "name": "clip.mp4",
        "width": 640,
        "height": 480,
        "frames": 70,
        "timestamps": timestamps,
        "rate": 30,
    }


async def test_unfinished_frames_are_stated_and_an_empty_segment_is_not(context):
    scene = await Scene.of(context, spans=[(10, 40, 0), (40, 40, 0), (70, 40, 0), (100, 40, 0)])
    await scene.finish(0, still("a", 0))
    await scene.finish(2)
    result, file = await scene.export()
    assert [(gap.first, gap.last) for gap in result.gaps] == [(0, 9), (50, 69), (110, 139)]
    assert file["gaps"] == [gap.model_dump(exclude={"video"}) for gap in result.gaps]
    assert file["video"]["timestamps"][9:11] == [None, 10 / 30]


async def test_a_gap_that_the_operator_chose_says_so(context):
    scene = await Scene.of(context, 3)
    await rows.add(context, *(SegmentMark(segment_id=s.id, excluded=True) for s in scene.segments[:2]))
    await scene.finish(0, still("a", 0))
    _, file = await scene.export()
    assert [tuple(gap.values()) for gap in file["gaps"]] == [
        (0, 59, "excluded by the operator"),
        (60, 99, "no finished segment covers them"),
    ]


async def test_a_video_that_is_still_being_cut_is_not_passed_off_as_whole(sqlite_context):
    scene = await Scene.of(sqlite_context, 1)
    await scene.finish(0, still("a", 0))
    await change(sqlite_context, Ingest, state="cutting")
    _, file = await scene.export()
    assert [(gap["first"], "more frames may follow" in gap["reason"]) for gap in file["gaps"]] == [(40, True)]


async def test_boxes_out_of_scope_are_left_out(sqlite_context):
    scene = await Scene.of(sqlite_context, 1, ignore_regions=((0, 0, 100, 480),))
    await change(sqlite_context, Project, least_box=10)
    leaving = still("c", 0).model_copy(update={"keys": still("c", 0).keys + still("c", 200, first=20).keys})
    await scene.finish(0, still("a", 10), still("b", 300, size=9), leaving)
    _, file = await scene.export()
    (track,) = file["tracks"]
    assert (track["id"], track["path"]["frames"][0], [key["frame"] for key in track["keys"]]) == (3, 8, [20])
    assert file["scope"] == {"ignore_regions": [[0, 0, 100, 480]], "least_box": 10}


async def test_an_export_waits_for_the_check_and_the_stitcher(context):
    scene = await Scene.of(context, 2)
    await scene.finish(0, still("a", 0))
    await rows.add_job(context, scene.video, scene.segments[1], state="checking")
    exporting = asyncio.create_task(scene.export())
    await asyncio.sleep(0.1)
    accepted = await scene.accept(1, still("b", 0))
    await change(context, Job, state="accepted")
    await asyncio.sleep(0.2)
    await stitch(context, accepted)
    result, file = await exporting
    assert ([len(track["path"]["frames"]) for track in file["tracks"]], result.gaps) == ([70], ())


async def test_with_the_stitcher_down_an_export_is_put_off_and_never_wrong(sqlite_context, monkeypatch):
    monkeypatch.setattr(waiting, "IDLE_TIMEOUT_SECONDS", 0.05)
    scene = await Scene.of(sqlite_context)
    await scene.accept(0, still("a", 0))
    event = await scene.request("mot")
    with pytest.raises(StitcherBehind):
        await export(sqlite_context, event)
    assert await scene.result(event) is None


async def test_twins_leave_one_file_and_a_repeat_does_not_change_it(context):
    scene = await Scene.of(context)
    await scene.finish(0, still("a", 0))
    event = await scene.request("mot")
    await asyncio.gather(export(context, event), export(context, event))
    await scene.finish(1, still("a", 0))
    await export(context, event)
    (file,) = (context.settings.data / "media").rglob("tracks.txt")
    assert file.as_posix().endswith((await scene.result(event)).key)
    assert len(file.read_text().splitlines()) == 40


async def test_what_cannot_be_exported_says_why(sqlite_context):
    scene = Scene(sqlite_context, await rows.add_video(sqlite_context), [])
    for format, cause in {"mot": "has no segments", "pickle": "unknown format"}.items():
        event = await scene.request(format)
        await export(sqlite_context, event)
        assert cause in (await scene.result(event)).error
    await export(sqlite_context, ExportRequested(export_id="deleted"))
