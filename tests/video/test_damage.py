"""Damage is named before it changes a frame's number, and video that only looks damaged is read."""

import random
import re
import subprocess
from functools import cache

import av
import pytest

from keytrack.errors import BadInput
from keytrack_tracker.video.reader import open_source
from tests import videos
from tests.support.server import KEYTRACK

FRAMES = 200
HEVC = {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": "log-level=none:keyint=30"}}
MPEG2 = {"codec": "mpeg2video", "rate": 25, "options": {"bf": "2"}}
OPEN_GROUPS = {"options": {"x264-params": "open-gop=1:keyint=22:b-adapt=0:scenecut=0:repeat-headers=1"}}
KINDS = {
    **{f"h264.{suffix}": {} for suffix in ("mp4", "mov", "mkv", "ts", "m2ts", "avi", "flv")},
    **{f"hevc.{suffix}": HEVC for suffix in ("mp4", "mkv", "ts")},
    **{f"mpeg2.{suffix}": MPEG2 for suffix in ("ts", "mpg", "mxf")},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "live.mkv": {"container_options": {"live": "1"}},
    "vp8.webm": {"codec": "libvpx", "options": {"deadline": "realtime", "g": "30"}},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"deadline": "realtime", "g": "30"}},
    "vp8.ivf": {"codec": "libvpx", "options": {"deadline": "realtime", "g": "30"}},
    "vp8.ogv": {"codec": "libvpx", "options": {"deadline": "realtime", "g": "30"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj422p", "options": {}},
    "wmv2.wmv": {"codec": "wmv2", "options": {}},
    "a.gif": {"codec": "gif", "pixels": "rgb8", "options": {}},
    "a.apng": {"codec": "apng", "pixels": "rgb24", "options": {}},
}
FILLS = {"zeros": bytes, "noise": lambda count: random.Random(0).randbytes(count), "gone": lambda _: b""}


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("healthy")
    return cache(lambda kind: videos.coded_video(folder / kind, FRAMES, **KINDS[kind]).read_bytes())


@pytest.fixture
def file(kind, healthy, tmp_path):
    (tmp_path / kind).write_bytes(healthy(kind))
    return tmp_path / kind


def codes(path, **options):
    return [videos.read_code(picture.bgr()) for picture in open_source(path, **options).frames()]


def refusal(path, threads=4):
    """The error, and how many frames came before it. Each of those has its right number."""
    found = []
    with pytest.raises(BadInput, match=f"{path.name} is (damaged|cut short)") as raised:
        for picture in open_source(path, threads=threads).frames():
            found.append(videos.read_code(picture.bgr()))
    assert found == list(range(len(found)))
    return str(raised.value), len(found)


def places(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


def copy(source, target, first=0, change=lambda packet: None, **options):
    """Its packets from the `first` on, in another container."""
    with av.open(source) as old, av.open(target, "w", **options) as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in [packet for packet in old.demux(video=0) if packet.size][first:]:
            packet.stream = stream
            change(packet)
            new.mux(packet)
    return target


@pytest.mark.parametrize("kind", KINDS)
def test_a_healthy_file_is_read_whole(file):
    assert codes(file) == list(range(FRAMES))


@pytest.mark.parametrize("fill", FILLS)
@pytest.mark.parametrize("start", [0.46, 0.92], ids=["middle", "tail"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_stretch_of_pictures_that_is_lost_is_named(file, start, fill):
    known = [place for place, _ in places(file) if place is not None]
    first, last = (place / file.stat().st_size for place in (min(known), max(known)))
    videos.overwrite(file, first + start * (last - first), 0.08 if start < 0.5 else 1, FILLS[fill])
    error, count = refusal(file)
    assert f"near frame {count}: " in error or re.search(r"it has [\d,]+ bytes of|index of its frames", error)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("number", [0, 1, 2, 100, FRAMES - 1])
@pytest.mark.parametrize(
    "kind", ["h264.mp4", "h264.mov", "h264.mkv", "h264.avi", "hevc.mp4", "hevc.mkv", "vp9.webm", "mpeg4.avi"]
)
def test_one_lost_picture_is_named_near_where_it_is(file, number, threads):
    place, size = places(file)[number]
    content = file.read_bytes()
    file.write_bytes(content[:place] + bytes(size) + content[place + size :])
    error, count = refusal(file, threads)
    assert f"near frame {count}: " in error
    assert number - 12 <= count <= number + 4


@pytest.mark.parametrize("kind", ["h264.ts", "hevc.ts", "mpeg2.ts"])
def test_packets_lost_on_a_network_are_named(file):
    starts, content = [place for place, _ in places(file)], file.read_bytes()
    file.write_bytes(content[: starts[100]] + content[starts[101] :])
    assert 88 <= refusal(file)[1] <= 100


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "mpeg2.mxf"])
def test_a_pause_in_a_recording_is_no_damage(kind, tmp_path):
    stamps = [n + 100 * (n > 16) + 3 * (n > 40) for n in range(60)]
    assert codes(videos.coded_video(tmp_path / kind, 60, stamps=stamps, **KINDS[kind])) == list(range(60))


@pytest.mark.parametrize("kind", ["h264.mp4", "fragments.mp4", "h264.mkv", "h264.avi", "h264.flv", "a.gif"])
def test_padding_after_a_whole_file_is_no_damage(file):
    file.write_bytes(file.read_bytes() + bytes(5000))
    assert codes(file) == list(range(FRAMES))


def test_room_between_the_chunks_of_an_avi_is_no_damage(tmp_path):
    path = videos.coded_video(tmp_path / "a.avi", 60, stamps=[n + 9 * (n > 16) for n in range(60)])
    content, empty_chunks = path.read_bytes(), b"00dc\0\0\0\0" * 3
    assert empty_chunks in content
    path.write_bytes(content.replace(empty_chunks, bytes(len(empty_chunks))))
    assert codes(path) == list(range(60))


@pytest.mark.parametrize("kind", ["h264.m2ts"])
def test_a_time_that_looks_like_the_start_of_a_packet_is_no_damage(file):
    content = bytearray(file.read_bytes())
    content[1 : 192 * 6 : 192] = b"G" * 6
    file.write_bytes(content)
    assert codes(file) == list(range(FRAMES))


@pytest.mark.parametrize("kind", ["h264.ts"])
def test_a_recording_that_starts_inside_a_packet_is_no_damage(file):
    file.write_bytes(file.read_bytes()[4000:])
    assert codes(file) == list(range(30, FRAMES))


def test_a_second_recording_that_is_joined_on_later_is_no_damage(tmp_path):
    first = videos.coded_video(tmp_path / "a.ts", 20)
    second = videos.encode(tmp_path / "b.ts", map(videos.draw, range(20, 40)), stamps=range(900, 920))
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert codes(first) == list(range(40))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize(
    "options",
    [{}, OPEN_GROUPS, HEVC, {"options": {"x264-params": "intra-refresh=1:keyint=30:repeat-headers=1"}}],
    ids=["closed", "open", "hevc", "intra refresh"],
)
def test_a_clip_that_was_cut_out_anywhere_begins_where_it_can(options, suffix, tmp_path):
    whole = videos.coded_video(tmp_path / "whole.mp4", 120, **options)
    with av.open(whole) as container:
        _, key, *_ = (n for n, packet in enumerate(container.demux()) if packet.is_keyframe)
    for first in (key - 5, key):
        clip = copy(whole, tmp_path / f"clip.{suffix}", first)
        found = codes(clip)
        assert found == codes(clip, inspect=False)
        assert found[-50:] == list(range(70, 120))


@pytest.mark.parametrize("kind", ["h264.mp4"])
def test_a_first_packet_with_no_picture_in_it_is_no_damage(file, tmp_path):
    """Some phones store the encoder's notes as a sample."""
    with av.open(file) as old, av.open(tmp_path / "phone.mp4", "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        first, *others = (packet for packet in old.demux() if packet.size)
        content = bytes(first)
        assert content[4] == 6  # x264's note of its settings.
        notes = av.Packet(content[: 4 + int.from_bytes(content[:4])])
        notes.pts, notes.dts = first.pts, first.dts - 1
        notes.time_base, notes.is_keyframe = first.time_base, True
        for packet in (notes, first, *others):
            packet.stream = stream
            new.mux(packet)
    assert codes(tmp_path / "phone.mp4") == list(range(FRAMES))


def test_stamps_in_the_order_of_storage_are_no_damage(tmp_path):
    """As when a bare stream is put into an MP4."""
    whole = videos.coded_video(tmp_path / "whole.mp4", **OPEN_GROUPS)

    def in_storage_order(packet):
        packet.pts = packet.dts = packet.dts + 2 * packet.duration

    source = open_source(copy(whole, tmp_path / "a.mp4", change=in_storage_order))
    *_, last = source.frames()
    again = source.frames(last.bookmark.frame, None, last.bookmark)
    assert [videos.read_code(picture.bgr()) for picture in again] == list(range(last.bookmark.frame, 90))


@pytest.mark.parametrize("kind", ["h264.ts"])
def test_a_stored_video_is_still_read_as_it_was_numbered(file):
    videos.overwrite(file, 0.46, 0.08)
    found = codes(file, inspect=False)
    assert 150 < len(found) < FRAMES and found[-1] == FRAMES - 1


@pytest.mark.parametrize("kind", ["h264.mkv"])
@pytest.mark.parametrize(
    "command",
    ["frames {} -o out", "track {} keys.txt -o out", "convert keys.txt --video {} --to coco -o out"],
)
def test_a_file_command_names_the_damage_and_writes_nothing(command, file, tmp_path):
    videos.overwrite(file, 0.46, 0.08)
    (tmp_path / "keys.txt").write_text("1,1,8,38,19,19,1,1,1\n150,1,24,38,19,19,1,1,1\n")
    words = command.format(file.name).split()
    done = subprocess.run([KEYTRACK, *words], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and re.search(r"h264.mkv is damaged or cut short near frame \d+", done.stderr)
    assert not (tmp_path / "out").is_file() and not list(tmp_path.glob("out/*"))
