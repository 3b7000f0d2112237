from dataclasses import replace

import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace

from keytrack.errors import BadInput
from keytrack_tracker.demo.scene import Scene
from keytrack_tracker.ingest import cutter
from keytrack_tracker.ingest.order import Order, Place, Skipped
from keytrack_tracker.video.proxy import Proxy
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.source import VideoInfo
from tests import videos


def order_for(path, first_frame=0, **settings):
    return Order(path, "clip", path.parent, Place(first_frame), first_frame=first_frame, **settings)


def facts(cuts):
    return [(cut.place, len(cut.times), cut.next, round(cut.times[-1], 4)) for cut in cuts]


def test_shots_share_no_frames_and_going_on_from_any_segment_changes_nothing(tmp_path):
    scene = Scene(320, 180, frames=150)
    order = order_for(
        videos.encode(tmp_path / "a.mp4", scene.pictures()), segment_seconds=1.5, overlap_seconds=0.2
    )
    _, *cuts = order.carry_out()
    spans = [(cut.place.shot, cut.place.frame, cut.place.frame + len(cut.times)) for cut in cuts]
    assert spans == [(0, 0, 45), (0, 39, 84), (0, 78, scene.cut), (1, scene.cut, 150)]
    for number, cut in enumerate(cuts):
        _, *rest = replace(order, place=cut.place).carry_out()
        assert facts(rest) == facts(cuts[number:])


def test_the_way_to_a_late_range_is_reported_and_can_be_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr(cutter, "SKIPPED_PER_REPORT", 50)
    order = order_for(videos.coded_video(tmp_path / "a.mp4", 150), 120, last_frame=999)
    _, *skips, cut = order.carry_out()
    assert [(type(skip), skip.next.bookmark[0]) for skip in skips] == [(Skipped, 30), (Skipped, 90)]
    *_, cut = replace(order, place=skips[-1].next).carry_out()
    assert [videos.read_code(picture.bgr()) for picture in Proxy(cut.proxy).frames()] == list(range(120, 150))
    assert cut.times[0] == pytest.approx(4)


def test_a_range_past_the_end_is_refused(tmp_path):
    with pytest.raises(BadInput, match="clip ends before frame 90"):
        list(order_for(videos.make("base.mp4", tmp_path), 90).carry_out())


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (3, 500)])
def test_a_single_tiny_frame(size, tmp_path):
    picture = np.full((*size[::-1], 3), 200, np.uint8)
    path = videos.encode(tmp_path / "a.mov", [picture], codec="png", pixels="rgb24", options={})
    _, cut = order_for(path).carry_out()
    [found] = Proxy(cut.proxy).frames()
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
    info = cutter.proxy_info(VideoInfo(*source))
    assert (info.width, info.height) == proxy


@pytest.mark.parametrize("space", [Colorspace.ITU601, Colorspace.ITU709, Colorspace.BT2020])
@pytest.mark.parametrize("levels", [ColorRange.MPEG, ColorRange.JPEG])
def test_a_smaller_proxy_shows_all_of_the_source_in_its_colours_and_none_of_its_tags(
    space, levels, tmp_path, monkeypatch
):
    monkeypatch.setattr(cutter, "PROXY_PIXELS", 160 * 96)

    def prepare(stream):
        stream.codec_context.colorspace, stream.codec_context.color_range = space, levels
        stream.container.metadata["title"] = stream.metadata["handler_name"] = "secret place"

    convert = {"dst_colorspace": space, "dst_color_range": levels}
    path = videos.encode(tmp_path / "a.mp4", [videos.draw(99, 480, 288)], prepare=prepare, convert=convert)
    _, cut = order_for(path).carry_out()
    [copy] = Proxy(cut.proxy).frames()
    left, top, right, bottom = (side / 3 for side in videos.square(99, 480, 288))
    weights = np.maximum(copy.planes().y[20:] - 75.0, 0)
    row, column = (np.average(numbers, weights=weights) for numbers in np.indices(weights.shape))
    assert (column + 0.5, row + 20.5) == pytest.approx(((left + right) / 2, (top + bottom) / 2), abs=0.1)
    assert copy.bgr()[46, 44, ::-1].tolist() == pytest.approx([240, 200, 90], abs=6)
    assert Proxy(cut.proxy).info.matrix == open_source(path).info.matrix
    assert b"secret" in path.read_bytes() and b"secret" not in cut.proxy.read_bytes()
    with av.open(cut.proxy) as container:
        assert container.streams.video[0].codec_context.color_range == ColorRange.MPEG
