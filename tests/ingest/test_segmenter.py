from dataclasses import replace

import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace

from keytrack.errors import BadInput
from keytrack_tracker.demo.scene import Scene
from keytrack_tracker.ingest import segmenter
from keytrack_tracker.ingest.messages import Checkpoint, FramesSkipped, IngestTask
from keytrack_tracker.ingest.segmenter import segment_video
from keytrack_tracker.video.proxy import Proxy
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.source import VideoInfo
from tests import videos


def task_for(path, first_frame=0, **settings):
    return IngestTask(path, "clip", path.parent, Checkpoint(first_frame), first_frame=first_frame, **settings)


def facts(segments):
    return [
        (segment.checkpoint, len(segment.times), segment.next, round(segment.times[-1], 4))
        for segment in segments
    ]


def test_shots_share_no_frames_and_going_on_from_any_segment_changes_nothing(tmp_path):
    scene = Scene(320, 180, frames=150)
    task = task_for(
        videos.encode(tmp_path / "a.mp4", scene.pictures()), segment_seconds=1.5, overlap_seconds=0.2
    )
    _, *segments = segment_video(task)
    spans = [
        (segment.checkpoint.shot, segment.checkpoint.frame, segment.checkpoint.frame + len(segment.times))
        for segment in segments
    ]
    assert spans == [(0, 0, 45), (0, 39, 84), (0, 78, scene.cut), (1, scene.cut, 150)]
    for number, segment in enumerate(segments):
        _, *rest = segment_video(replace(task, checkpoint=segment.checkpoint))
        assert facts(rest) == facts(segments[number:])


def test_progress_toward_a_late_range_is_reported_and_can_be_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr(segmenter, "SKIPPED_PER_MESSAGE", 50)
    task = task_for(videos.coded_video(tmp_path / "a.mp4", 150), 120, last_frame=999)
    _, *skips, segment = segment_video(task)
    assert [(type(skip), skip.next.bookmark[0]) for skip in skips] == [
        (FramesSkipped, 30),
        (FramesSkipped, 90),
    ]
    *_, segment = segment_video(replace(task, checkpoint=skips[-1].next))
    assert [videos.read_code(picture.bgr()) for picture in Proxy(segment.proxy).frames()] == list(
        range(120, 150)
    )
    assert segment.times[0] == pytest.approx(4)


def test_a_range_past_the_end_is_refused(tmp_path):
    with pytest.raises(BadInput, match="clip ends before frame 90"):
        list(segment_video(task_for(videos.make("base.mp4", tmp_path), 90)))


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (3, 500)])
def test_a_single_tiny_frame(size, tmp_path):
    picture = np.full((*size[::-1], 3), 200, np.uint8)
    path = videos.encode(tmp_path / "a.mov", [picture], codec="png", pixels="rgb24", options={})
    _, segment = segment_video(task_for(path))
    [found] = Proxy(segment.proxy).frames()
    assert found.bgr()[0, 0].tolist() == pytest.approx([200] * 3, abs=3)


@pytest.mark.parametrize(
    ("source", "proxy"),
    [
        ((1920, 1080), (1920, 1080)),
        ((3840, 2160), (1920, 1080)),
        ((2160, 3840), (1080, 1920)),
        ((4000, 3000), (1664, 1248)),
        ((16000, 100), (4096, 26)),
    ],
)
def test_the_size_of_a_proxy(source, proxy):
    info = segmenter.proxy_info(VideoInfo(*source))
    assert (info.width, info.height) == proxy


@pytest.mark.parametrize("space", [Colorspace.ITU601, Colorspace.ITU709, Colorspace.BT2020])
@pytest.mark.parametrize("levels", [ColorRange.MPEG, ColorRange.JPEG])
def test_a_smaller_proxy_shows_all_of_the_source_in_its_colours_and_none_of_its_tags(
    space, levels, tmp_path, monkeypatch
):
    monkeypatch.setattr(segmenter, "PROXY_PIXELS", 160 * 96)

    def prepare(stream):
        stream.codec_context.colorspace, stream.codec_context.color_range = space, levels
        stream.container.metadata["title"] = stream.metadata["handler_name"] = "secret place"

    convert = {"dst_colorspace": space, "dst_color_range": levels}
    path = videos.encode(tmp_path / "a.mp4", [videos.draw(99, 480, 288)], prepare=prepare, convert=convert)
    _, segment = segment_video(task_for(path))
    [copy] = Proxy(segment.proxy).frames()
    left, top, right, bottom = (side / 3 for side in videos.square(99, 480, 288))
    weights = np.maximum(copy.planes().y[20:] - 75.0, 0)
    row, column = (np.average(numbers, weights=weights) for numbers in np.indices(weights.shape))
    assert (column + 0.5, row + 20.5) == pytest.approx(((left + right) / 2, (top + bottom) / 2), abs=0.1)
    assert copy.bgr()[46, 44, ::-1].tolist() == pytest.approx([240, 200, 90], abs=6)
    assert Proxy(segment.proxy).info.matrix == open_source(path).info.matrix
    assert b"secret" in path.read_bytes() and b"secret" not in segment.proxy.read_bytes()
    with av.open(segment.proxy) as container:
        assert container.streams.video[0].codec_context.color_range == ColorRange.MPEG
