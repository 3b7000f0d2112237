import asyncio
import json
from io import BytesIO
from zipfile import ZipFile

import cv2
import numpy as np

from keytrack.domain.events import ExportRequested, MediaCleanupDue
from keytrack.infra.db.tables.exports import ExportProgress
from keytrack_api.housekeeping import delete_unowned_media
from keytrack_tracker.export import handler
from tests.stitching.videos import Scene, still
from tests.support import rows
from tests.support.gateway import Gateway, ok, refused
from tests.videos import coded_video, read_code


async def exported(context, url, **wanted):
    operator = await Gateway(context).operator()
    view = await ok(operator.post(f"{url}/exports", json=wanted))
    await handler.export(context, ExportRequested(export_id=view["id"]))
    view = await ok(operator.get(f"/api/exports/{view['id']}"))
    file = await operator.get(f"/api/exports/{view['id']}/file")
    return view, ZipFile(BytesIO(file.content)) if file.is_success else None


async def project_of_three(context):
    """Two videos of one name, of which the second is half done, and one that is not begun."""
    first = await Scene.of(context, 1)
    second = await Scene.of(context, 2, project_id=first.video.project_id)
    await Scene.of(context, 1, project_id=first.video.project_id, name="idle.mp4")
    await first.finish(0, still("a", 0), still("b", 200, "car"))
    await second.finish(1, still("a", 300, "car"))
    return f"/api/projects/{first.video.project_id}"


async def test_a_project_is_one_coco_file_without_its_unfinished_frames(context):
    view, archive = await exported(context, await project_of_three(context), format="coco", labels=["Car"])
    assert (view["state"], view["progress"], view["file_name"]) == ("ready", 1, "Test.unfinished.zip")
    assert [(gap["first"], gap["last"]) for gap in view["gaps"]] == [(0, 29)]
    assert view["notes"] == ["idle.mp4 is left out: nothing in it is finished"]
    content = json.loads(archive.read("annotations/instances_default.json"))
    names = {image["id"]: image["file_name"] for image in content["images"]}
    assert [(names[box["image_id"]], box["bbox"][0]) for box in content["annotations"]] == [
        *((f"clip/{frame:06d}.jpg", 200) for frame in range(40)),
        *((f"clip-2/{frame:06d}.jpg", 300) for frame in range(30, 70)),
    ]
    assert len(names) == len({box["id"] for box in content["annotations"]}) == 80
    assert len({box["instance_id"] for box in content["annotations"]}) == 2
    assert json.loads(archive.read("unannotated.json"))["videos"] == ["idle.mp4"]


async def test_a_project_in_mot_is_a_sequence_for_each_video(sqlite_context):
    _, archive = await exported(
        sqlite_context, await project_of_three(sqlite_context), format="mot", every=20
    )
    assert archive.read("clip-2/gt/gt.txt").decode().split() == [
        f"{frame},1,300.00,100.00,40.00,40.00,1,2,1" for frame in (41, 61)
    ]
    assert archive.read("clip/gt/labels.txt") == b"Person\nCar\n"


async def test_pictures_come_from_the_source_by_way_of_a_child_process(sqlite_context, tmp_path):
    coded_video(tmp_path / "clip.mp4", frames=70, width=640, height=480)
    scene = await Scene.of(sqlite_context, 2, file=tmp_path / "clip.mp4")
    await scene.finish(1, still("a", 0))
    wanted = {"format": "yolo", "every": 25, "pictures": True, "scale": 0.5, "validation": 0}
    _, archive = await exported(sqlite_context, f"/api/videos/{scene.video.id}", **wanted)
    (name,) = [name for name in archive.namelist() if name.endswith(".jpg")]
    picture = cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_COLOR)
    assert (name, picture.shape, read_code(picture)) == ("images/train/clip_000050.jpg", (240, 320, 3), 50)


async def test_what_cannot_be_exported_is_said(sqlite_context):
    scene = await Scene.of(sqlite_context)
    operator, url = await Gateway(sqlite_context).operator(), f"/api/projects/{scene.video.project_id}"
    mistyped = operator.post(f"{url}/exports", json={"format": "mot", "labels": ["Bus"]})
    assert "Choose from Person, Car" in await refused(mistyped, 422)
    view, _ = await exported(sqlite_context, url, format="mot")
    assert (view["state"], view["error"][:26]) == ("failed", "No segment is finished yet")


async def test_progress_is_shown_and_deleting_stops_the_work(sqlite_context, monkeypatch):
    scene, stopped = await Scene.of(sqlite_context), asyncio.Event()

    async def endless(*_):
        try:
            while True:
                yield 0.25
                await asyncio.sleep(0.01)
        finally:
            stopped.set()

    monkeypatch.setattr(handler, "_steps", endless)
    operator, event = await Gateway(sqlite_context).operator(), await scene.request("mot")
    writing = asyncio.create_task(handler.export(sqlite_context, event))
    while not await rows.all_rows(sqlite_context, ExportProgress):
        await asyncio.sleep(0.01)
    (view,) = await ok(operator.get(f"/api/projects/{scene.video.project_id}/exports"))
    assert (view["state"], view["progress"]) == ("writing", 0.25)
    await ok(operator.delete(f"/api/exports/{event.export_id}"))
    await asyncio.wait_for(writing, 30)
    assert stopped.is_set()


async def test_files_go_with_their_export_or_project(sqlite_context):
    url, operator = await project_of_three(sqlite_context), await Gateway(sqlite_context).operator()
    view, _ = await exported(sqlite_context, url, format="vatic")
    await exported(sqlite_context, url, format="kitti")
    for doomed, left in ((f"/api/exports/{view['id']}", 1), (f"{url}?discard_work=true", 0)):
        await ok(operator.delete(doomed))
        for event in await rows.emitted(sqlite_context, MediaCleanupDue):
            await delete_unowned_media(sqlite_context, event)
        assert len(await sqlite_context.media.keys("projects/")) == left
