import asyncio
import os
import re
import signal
from itertools import pairwise

import cv2
import numpy as np
import pytest
from sqlmodel import delete

from keytrack.domain.events import SegmentsReady, VideoSubmitted
from keytrack.infra.db.tables.ingest import Ingest, Segment
from keytrack.infra.db.tables.projects import Video
from keytrack.infra.media import video_key
from keytrack_tracker.ingest import handler
from keytrack_tracker.ingest.child import run_task
from keytrack_tracker.ingest.messages import SegmentEncoded
from keytrack_tracker.video.child import ChildStopped
from keytrack_tracker.video.proxy import Proxy
from tests import videos
from tests.support.rows import add_video, all_rows, emitted, put_bytes

SHORT = {"segment_seconds": 1, "overlap_seconds": 0.2}
SPANS = [(0, 30), (24, 30), (48, 30), (72, 18)]


@pytest.fixture
def clip(tmp_path):
    return videos.make("base.mp4", tmp_path)


async def deliver(context, video):
    await handler.consumer(context).handle(VideoSubmitted(video_id=video.id))


async def outcome(context, video):
    [row] = [row for row in await all_rows(context, Ingest) if row.video_id == video.id]
    segments = [segment for segment in await all_rows(context, Segment) if segment.video_id == video.id]
    return row, sorted(segments, key=lambda segment: segment.number)


def proxies(context):
    return list(context.settings.data.rglob("*.mp4"))


async def assert_whole(context, video):
    row, segments = await outcome(context, video)
    assert (row.state, row.progress, row.error, row.frames) == ("ready", 1, None, 90)
    assert (row.width, row.height, row.rate, row.pixel_aspect) == (160, 96, 30, 1)
    assert [(segment.first_frame, segment.frames) for segment in segments] == SPANS
    announced = [name for event in await emitted(context, SegmentsReady) for name in event.segment_ids]
    assert sorted(announced) == sorted(segment.id for segment in segments)
    for segment in segments:
        numbers = np.arange(segment.frames) + segment.first_frame
        assert np.frombuffer(segment.timestamps, "<f8") == pytest.approx(numbers / 30, abs=1e-5)
        async with context.media.local(segment.proxy_key) as file:
            assert [videos.read_code(picture.bgr()) for picture in Proxy(file).frames()] == list(numbers)
        for end, number in (("first", numbers[0]), ("last", numbers[-1])):
            async with context.media.local(segment.thumbnail_key(end)) as file:
                preview = cv2.imread(file)
            assert (preview.shape, videos.read_code(preview)) == ((144, 240, 3), number)


def run_faulty_task(task):
    """The child process gets a signal, named by the video, after the second segment."""
    for message in run_task(task):
        yield message
        if isinstance(message, SegmentEncoded) and message.checkpoint.number == 1:
            os.kill(os.getpid(), signal.Signals[task.name])


async def test_a_video_becomes_announced_segments_and_a_second_delivery_changes_nothing(context, clip):
    video = await add_video(context, clip, **SHORT)
    await deliver(context, video)
    await deliver(context, video)
    await assert_whole(context, video)
    assert await emitted(context, VideoSubmitted) == []


async def test_deliveries_at_the_same_time_make_each_segment_once(context, clip):
    video = await add_video(context, clip, **SHORT)
    await asyncio.gather(*(deliver(context, video) for _ in range(3)))
    await assert_whole(context, video)
    assert len(proxies(context)) == len(SPANS)


async def test_a_long_video_goes_on_by_further_events_with_rising_progress(sqlite_context, clip, monkeypatch):
    monkeypatch.setattr(handler, "MAX_SLICE_SECONDS", 0)
    video = await add_video(sqlite_context, clip, **SHORT)
    progress = []
    for turn in range(len(SPANS)):
        assert len(await emitted(sqlite_context, VideoSubmitted)) == turn
        await deliver(sqlite_context, video)
        row, segments = await outcome(sqlite_context, video)
        assert len(segments) == len(await emitted(sqlite_context, SegmentsReady)) == turn + 1
        progress.append(row.progress)
    assert all(0 < before < after for before, after in pairwise(progress))
    await assert_whole(sqlite_context, video)


async def test_a_killed_decoder_is_tried_again_from_where_it_was(sqlite_context, clip, monkeypatch):
    video = await add_video(sqlite_context, clip, name="SIGKILL", **SHORT)
    with monkeypatch.context() as patch, pytest.raises(ChildStopped):
        patch.setattr(handler, "run_task", run_faulty_task)
        await deliver(sqlite_context, video)
    row, before = await outcome(sqlite_context, video)
    assert (row.state, len(before)) == ("cutting", 2)
    await deliver(sqlite_context, video)
    await assert_whole(sqlite_context, video)
    assert (await outcome(sqlite_context, video))[1][:2] == before


async def test_a_proxy_whose_row_was_never_written_goes_when_cutting_ends(context, clip, monkeypatch):
    other, video = await add_video(context, clip, **SHORT), await add_video(context, clip, **SHORT)
    await put_bytes(context, video_key(other.id, "segments/on-its-way/proxy.mp4"), b"proxy")

    async def crash(*_):
        raise OSError("the database went away")

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(handler._TimeSlice, "_describe", lambda *_: asyncio.sleep(0))
        patch.setattr(handler._TimeSlice, "_claim", crash)
        await deliver(context, video)
    assert len(proxies(context)) == 2
    await deliver(context, video)
    await assert_whole(context, video)
    assert len(proxies(context)) == len(SPANS) + 1


async def test_a_decoder_crash_fails_the_video_and_keeps_its_segments(sqlite_context, clip, monkeypatch):
    monkeypatch.setattr(handler, "run_task", run_faulty_task)
    video = await add_video(sqlite_context, clip, name="SIGSEGV", **SHORT)
    await deliver(sqlite_context, video)
    row, segments = await outcome(sqlite_context, video)
    assert (row.state, row.error) == ("failed", "the decoder crashed on this video (SIGSEGV)")
    assert len(segments) == len(proxies(sqlite_context)) == 2


async def test_a_file_cut_short_fails_before_any_segment_is_announced(context, tmp_path):
    file = videos.coded_video(tmp_path / "holiday.mp4", container_options={"movflags": "+faststart"})
    file.write_bytes(file.read_bytes()[:-300])
    video = await add_video(context, file, **SHORT)
    await deliver(context, video)
    row, segments = await outcome(context, video)
    assert (row.state, segments) == ("failed", [])
    assert row.error.startswith("holiday.mp4 is cut short")


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.avi"])
async def test_damage_is_named_and_the_frames_before_it_keep_their_numbers(name, sqlite_context, tmp_path):
    file = videos.coded_video(tmp_path / name, 400)
    videos.overwrite(file, 0.46, 0.08)
    video = await add_video(sqlite_context, file, **SHORT)
    await deliver(sqlite_context, video)
    row, segments = await outcome(sqlite_context, video)
    assert row.state == "failed" and segments
    frame = int(re.match(rf"{name} is damaged or cut short near frame (\d+): ", row.error)[1])
    for segment in segments:
        async with sqlite_context.media.local(segment.proxy_key) as proxy:
            codes = [videos.read_code(picture.bgr()) for picture in Proxy(proxy).frames()]
        assert codes == list(range(segment.first_frame, segment.first_frame + segment.frames))

    sound_part = await add_video(sqlite_context, file, last_frame=frame - 1, **SHORT)
    await deliver(sqlite_context, sound_part)
    row, _ = await outcome(sqlite_context, sound_part)
    assert (row.state, row.frames) == ("ready", frame)


async def test_a_frame_range_keeps_the_numbers_of_the_whole_video(sqlite_context, clip):
    video = await add_video(sqlite_context, clip, first_frame=35, last_frame=79, **SHORT)
    await deliver(sqlite_context, video)
    row, segments = await outcome(sqlite_context, video)
    assert (row.state, row.frames) == ("ready", 80)
    assert [(segment.first_frame, segment.frames) for segment in segments] == [(35, 30), (59, 21)]


async def test_a_video_deleted_while_it_is_cut_leaves_nothing(context, clip, monkeypatch):
    video = await add_video(context, clip, **SHORT)
    put_file = context.media.put_file

    async def delete_first(key, file):
        async with context.db.write() as transaction:
            await transaction.exec(delete(Video))
            await transaction.commit()
        await put_file(key, file)

    monkeypatch.setattr(context.media, "put_file", delete_first)
    await deliver(context, video)
    await deliver(context, video)
    assert await all_rows(context, Ingest) == await all_rows(context, Segment) == proxies(context) == []
