"""The thinnest and farthest boxes, and the longest names, are exported and read back."""

from dataclasses import replace
from zipfile import ZipFile

import httpx
import numpy as np
import pytest

from keytrack import formats
from keytrack.client.connection import Download
from keytrack.domain.annotations import Header, VideoMetadata
from keytrack.domain.boxes import Boxes, FileTrack
from keytrack.domain.events import ExportRequested
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.paths import straight_path
from keytrack.domain.tracks import Track
from keytrack.infra.db.tables.work import TrackRow
from keytrack_stitcher.service import stitch
from keytrack_tracker.export import handler
from tests.export.test_routes import exported
from tests.formats.samples import annotations, parsed
from tests.stitching.videos import Scene, still
from tests.support import rows
from tests.support.gateway import CampaignFixture, Gateway, ok, refused, save, track

VIDEO = VideoMetadata("clip.mp4", 640, 480, 10, rate=30.0)
THIN = (100, 100, 100.000001, 140)
BOXES = [
    THIN,
    (100, 100, 140, float(np.nextafter(100, 101))),
    (0, 0, 1e-300, 1e-300),
    (100, 100, 100.01, 100.01),
    (999_999.98, -1e6, 1e6, -999_999.99),
    (300_000, 300_000, 300_000.02, 300_000.04),
    (-1e6, -1e6, 1e6, 1e6),
]
WRITTEN = [name for name, format in formats.FORMATS.items() if format.write or format.write_bundle]


@pytest.mark.parametrize("scale", [0.01, 1, 4])
@pytest.mark.parametrize("name", WRITTEN)
def test_any_box_that_can_be_stored_is_written_and_read_back(name, scale, tmp_path):
    tracks = []
    for number, box in enumerate(BOXES, 1):
        stored = Track(id="a", label="person", keys=[{"frame": 0, "box": box}, {"frame": 9, "box": box}])
        tracks.append(
            FileTrack(number, "person", Boxes.of_path(straight_path(stored, 10)), Boxes.of_keys(stored.keys))
        )
    scope = Header().scope.model_copy(update={"ignore_regions": tuple(BOXES), "least_box": 10_000})
    format, options = formats.FORMATS[name], ExportOptions(scale=scale)
    header = formats.write(
        annotations(*tracks, video=VIDEO, scope=scope), tmp_path / "a.zip", format, options
    )
    if not format.is_data_set:  # Those clip boxes to the picture.
        found = formats.read(tmp_path / "a.zip", video=header.video)[0].tracks
        assert [len(each.path) for each in found] == [10] * len(BOXES)
        factors = (header.video.width / 640, header.video.height / 480) * 2
        for each, box in zip(found, BOXES, strict=True):
            assert each.path.xyxy[5] == pytest.approx(np.multiply(box, factors).clip(-1e6, 1e6), abs=2)


async def test_the_trackers_box_for_an_object_that_has_left_is_not_exported(sqlite_context):
    scene, left = await Scene.of(sqlite_context, 1), still("a", 600)
    path = straight_path(left, 40)
    path.boxes[30:] += (40, 0, 40, 0)
    await stitch(
        sqlite_context, await rows.accept(sqlite_context, scene.video, scene.segments[0], [left], [path])
    )
    (found,) = parsed((await scene.export("mot"))[1]).tracks
    assert found.path.frames.tolist() == list(range(30))


async def test_a_new_box_needs_a_hundredth_of_a_pixel_and_a_stored_one_does_not(sqlite_context):
    campaign = await CampaignFixture.start(sqlite_context)
    job, client, thin = await campaign.open_segment(0), campaign.operator, track(keys=[(3, THIN)])
    assert "frame 3" in await refused(save(client, job, thin), 422)
    await ok(save(client, job, track("b", keys=[(0, (100, 0.1, 100.01, 0.11))])))
    await rows.add(
        sqlite_context, TrackRow(job_id=job["id"], id="a", position=0, track=Track(**thin), revision=1)
    )
    await campaign.finish(client, job, track(keys=[(3, THIN)], occluded=[{"frame": 5, "value": True}]))
    (offered,) = [each for each in (await campaign.open_segment(1))["carry_over"] if each["id"] == "a"]
    await ok(save(client, await campaign.open_segment(1), offered))


async def test_a_stored_box_that_is_too_thin_is_exported_a_hundredth_wide(sqlite_context, tmp_path):
    scene = await Scene.of(sqlite_context, 2)
    for number in range(2):
        await scene.finish(number, Track(**track(keys=[(0, THIN)])))
    _, text = await scene.export("mot")
    assert {line.split(",", 2)[2] for line in text.splitlines()} == {"100.00,100.00,0.01,40.00,1,1,1"}
    result, _ = await scene.export("json")
    async with sqlite_context.media.local(result.key) as file:
        assert formats.read(file)[0].tracks[0].keys.xyxy[0] == pytest.approx([100, 100, 100.01, 140])


@pytest.mark.parametrize("letters", ["道" * 90, "🚗" * 250, "a" * 251])
async def test_a_video_with_a_long_name_is_saved_under_a_name_that_fits(sqlite_context, tmp_path, letters):
    scene = await Scene.of(sqlite_context, 2, name=f"{letters}.mp4")
    await scene.finish(0, still("a", 0))
    operator = await Gateway(sqlite_context).operator()
    view = await ok(operator.post(f"/api/videos/{scene.video.id}/exports", json={"format": "json"}))
    await handler.export(sqlite_context, ExportRequested(export_id=view["id"]))
    reply = await operator.get(f"/api/exports/{view['id']}/file")

    def saved():
        return Download(
            httpx.Response(200, headers=reply.headers, content=reply.content, request=reply.request)
        ).save(tmp_path)

    first, second = saved(), saved()
    assert first != second and first.name.startswith(letters[:40]) and first.name.endswith(".unfinished.json")
    assert formats.read(second)[0].header.video.name == f"{letters}.mp4"


@pytest.mark.parametrize("name", WRITTEN)
async def test_names_that_differ_only_past_the_limit_stay_apart_in_a_zip(sqlite_context, tmp_path, name):
    names, project = [f"{'道' * 90}{end}.mp4" for end in "12"] + ["unannotated.mp4"], None
    for place, video_name in enumerate(names):
        scene = await Scene.of(sqlite_context, 2, name=video_name, project_id=project)
        await scene.finish(0, still("a", 100 * place))
        project = scene.video.project_id
    await ok(
        (await Gateway(sqlite_context).operator()).patch(
            f"/api/projects/{project}", json={"name": "道" * 255}
        )
    )
    view, archive = await exported(sqlite_context, f"/api/projects/{project}", format=name)
    file = tmp_path / view["file_name"]
    file.write_bytes(archive.fp.getvalue())
    with ZipFile(file) as saved:
        assert len(set(saved.namelist())) == len(saved.namelist())
        saved.extractall(tmp_path / "unpacked")
    for place, video_name in enumerate(names):
        tracks = formats.read(file, video=replace(VIDEO, name=video_name, frames=70))[0].tracks
        assert {round(track.path.xyxy[0, 0]) for track in tracks} == {100 * place}
