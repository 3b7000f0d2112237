import asyncio

import pytest
from starlette.requests import ClientDisconnect

from keytrack.domain.events import MediaCleanupDue, VideoSubmitted
from keytrack.infra.db.tables.events import Message
from keytrack.infra.db.tables.exports import ExportGap, ExportResult
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.events.transport import dead_letter
from keytrack_api.housekeeping import delete_unowned_media
from keytrack_api.videos.upload import NewVideo, add_video
from tests.support import rows
from tests.support.gateway import CampaignFixture, ok, refused, save, track
from tests.support.rows import add, all_rows, emitted, put_bytes


def upload(campaign, content=b"pictures", headers=None, **options):
    url = f"/api/projects/{campaign.video.project_id}/videos"
    return campaign.operator.post(
        url, params={"name": "clip.mp4", **options}, content=content, headers=headers
    )


def stored(campaign):
    return {path for path in (campaign.context.settings.data / "media").rglob("*") if path.is_file()}


async def test_an_upload_is_stored_once_however_often_it_is_sent(campaign):
    before = stored(campaign)
    replies = await asyncio.gather(*(upload(campaign, name="../../clip.mp4") for _ in range(3)))
    assert {(reply.status_code, reply.json()["state"]) for reply in replies} == {(202, "queued")}
    (event,) = await emitted(campaign.context, VideoSubmitted)
    assert {reply.headers["location"] for reply in replies} == {
        f"http://127.0.0.1:8000/api/videos/{event.video_id}"
    }
    (file,) = stored(campaign) - before
    assert (file.read_bytes(), file.parent.name) == (b"pictures", event.video_id)
    assert (await ok(upload(campaign, last_frame=50)))["id"] != event.video_id


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"content": b""}, "empty"),
        ({"headers": {"content-type": "multipart/form-data; boundary=x"}}, "not a form"),
        ({"overlap_seconds": 6}, "at most a third"),
        ({"first_frame": 9, "last_frame": 8}, "before first_frame"),
        ({"segment_secs": 5}, "segment_secs"),
    ],
)
async def test_a_bad_upload_leaves_nothing(sqlite_context, options, cause):
    campaign = await CampaignFixture.start(sqlite_context)
    before = stored(campaign)
    assert cause in await refused(upload(campaign, **options), 422)
    assert stored(campaign) == before


async def test_a_broken_or_oversized_upload_leaves_nothing(sqlite_context):
    sqlite_context.settings.largest_upload = 10_000_000
    campaign = await CampaignFixture.start(sqlite_context)
    before = stored(campaign)

    async def megabytes(count, error=None):
        for _ in range(count):
            yield bytes(1_000_000)
        if error:
            raise error

    with pytest.raises(ClientDisconnect):
        await add_video(
            sqlite_context, campaign.video.project_id, NewVideo(name="x"), megabytes(2, ClientDisconnect())
        )
    assert "10,000,000 bytes" in await refused(upload(campaign, megabytes(11)), 413)
    assert stored(campaign) == before
    assert (await ok(upload(campaign, megabytes(10))))["size"] == 10_000_000


async def test_a_dead_letter_fails_its_video_until_it_is_retried(campaign):
    video = await ok(upload(campaign))
    body = VideoSubmitted(video_id=video["id"]).model_dump_json()
    await dead_letter(
        campaign.context.db, Message(queue="ingest", subject=video["id"], body=body), "No space left"
    )
    failed = await ok(campaign.operator.get(f"/api/videos/{video['id']}?wait=30"))
    assert (failed["state"], failed["error"]) == ("failed", "No space left")

    (failure,) = await ok(campaign.operator.get("/api/failures"))
    await ok(campaign.operator.post(f"/api/failures/{failure['id']}/retry"))
    assert (await ok(campaign.operator.get(f"/api/videos/{video['id']}")))["state"] == "queued"
    assert len(await emitted(campaign.context, VideoSubmitted)) == 2


async def test_deleting_work_needs_confirmation(campaign):
    worker, job = await campaign.worker()
    await ok(save(worker, job, track()))
    await campaign.finish(worker, job)
    url = f"/api/videos/{campaign.video.id}"
    assert (await ok(campaign.operator.get(url)))["finished_segments"] == 1
    assert "holds work" in await refused(campaign.operator.delete(url), 409)
    await ok(campaign.operator.delete(url, params={"discard_work": True}))
    await campaign.deliver(MediaCleanupDue, delete_unowned_media)
    assert (await all_rows(campaign.context, Video), stored(campaign)) == ([], set())


async def test_a_download_link_gives_its_one_file_under_a_safe_name(campaign):
    await ok(campaign.operator.patch(f"/api/videos/{campaign.video.id}", json={"name": 'x/ü"; y.mp4'}))
    exports = f"/api/videos/{campaign.video.id}/exports"
    assert "choose from" in await refused(campaign.operator.post(exports, json={"format": "doc"}), 422)
    export = await ok(campaign.operator.post(exports, json={"format": "mot"}))
    await refused(campaign.operator.get(f"/api/exports/{export['id']}/file"), 409)
    await put_bytes(campaign.context, "result.txt", b"rows")
    await add(
        campaign.context,
        ExportResult(
            export_id=export["id"],
            key="result.txt",
            gaps=(ExportGap(video="a", first=0, last=99, reason=""),),
        ),
    )

    link = (await ok(campaign.operator.post(f"/api/exports/{export['id']}/link")))["url"]
    reply = await campaign.gateway.client().get(link)
    assert reply.content == b"rows"
    assert (
        reply.headers["content-disposition"] == "attachment; filename*=UTF-8''%C3%BC%22%3B%20y.unfinished.txt"
    )
    await refused(campaign.gateway.client().get(link + "x"), 404)
    await refused(campaign.gateway.client(link.split("/")[-1]).get("/api/projects"), 401)


async def test_deleting_a_project_takes_its_workers_and_media_too(campaign):
    worker, job = await campaign.worker()
    await campaign.finish(worker, job, track())
    assert "holds work" in await refused(campaign.operator.delete(campaign.url), 409)
    await ok(campaign.operator.delete(campaign.url, params={"discard_work": True}))
    await campaign.deliver(MediaCleanupDue, delete_unowned_media)
    await refused(worker.post("/api/work"), 401)
    assert (await ok(campaign.operator.get("/api/projects")), stored(campaign)) == ([], set())


async def test_an_excluded_segment_is_neither_offered_nor_awaited(campaign):
    for segment in campaign.segments:
        await ok(campaign.operator.patch(f"/api/segments/{segment.id}", json={"excluded": True}))
    assert (await campaign.worker())[1] is None
    await ok(campaign.operator.patch(f"/api/segments/{campaign.segments[2].id}", json={"excluded": False}))
    assert [segment["excluded"] for segment in await campaign.listed_segments()] == [True, True, False]
    status = await ok(campaign.operator.get(f"{campaign.url}/crowd"))
    assert (status["segments"], status["on_offer"]) == (1, 1)


async def test_tracks_carry_over_a_cut_only_once_it_is_undone(campaign):
    video = await rows.add_video(campaign.context, project_id=campaign.video.project_id)
    campaign.segments = await rows.add_segments(campaign.context, video, [(0, 100, 0), (100, 100, 1)])
    first, second = (f"/api/segments/{segment.id}" for segment in campaign.segments)
    job = await campaign.finish(campaign.operator, await campaign.open_segment(0), track())
    assert (await campaign.open_segment(1))["carry_over"] == []
    assert "no cut" in await refused(campaign.operator.patch(first, json={"continues": True}), 409)
    await ok(campaign.operator.patch(second, json={"continues": True}))
    assert (await campaign.open_segment(1))["carry_over"] == [
        track(continues={"job": job["id"], "track": "a"})
    ]


async def test_media_whose_row_was_never_written_are_removed_later(campaign, monkeypatch):
    await ok(upload(campaign, b"kept"))
    before = stored(campaign)

    async def crash(*_):
        raise OSError("the database went away")

    monkeypatch.setattr("keytrack_api.videos.upload._register", crash)
    await refused(upload(campaign, b"orphan"), 503)
    assert stored(campaign) > before
    await campaign.deliver(MediaCleanupDue, delete_unowned_media)
    assert stored(campaign) == before
