import socket
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace

from keytrack.errors import BadInput
from keytrack_tracker.video import limits
from keytrack_tracker.video.colour import yuv_to_rgb
from keytrack_tracker.video.picture import Bookmark
from keytrack_tracker.video.reader import open_source
from tests import videos


def codes(pictures):
    return tuple(videos.read_code(picture.bgr()) for picture in pictures)


@pytest.mark.parametrize("kind", videos.AWKWARD)
def test_a_bookmark_leads_to_the_same_frames_and_times_as_reading_from_the_start(kind, tmp_path):
    source = open_source(videos.make(kind, tmp_path))
    pictures = list(source.frames())
    for bookmark in {picture.bookmark for picture in pictures}:
        start = min(bookmark.frame + 1, len(pictures) - 1)
        again, wanted = list(source.frames(start, None, bookmark)), pictures[start:]
        assert codes(again) == codes(wanted)
        assert [picture.index for picture in again] == [picture.index for picture in wanted]
        assert [picture.time for picture in again] == pytest.approx([p.time for p in wanted], abs=1e-5)


@pytest.mark.parametrize(
    "kind", ["base.mp4", "offset.ts", "opengop.mp4", "vp9.webm", "mpeg4.avi", "raw.h264"]
)
def test_bookmarks_keep_up_with_the_key_frames(kind, tmp_path):
    *_, last = open_source(videos.make(kind, tmp_path)).frames()
    assert last.bookmark.frame >= 60


def test_a_codec_whose_key_frames_lean_on_others_gets_no_bookmarks(tmp_path):
    source = open_source(
        videos.coded_video(tmp_path / "a.apng", 20, codec="apng", pixels="rgb24", options={})
    )
    *_, last = source.frames()
    assert codes(source.frames(19, None, last.bookmark)) == (19,)


def test_a_bookmark_at_which_decoding_cannot_begin_costs_only_time(tmp_path):
    source = open_source(videos.make("onekey.mp4", tmp_path))
    assert codes(source.frames(45, 48, Bookmark(41, 41 / 30, 41))) == (45, 46, 47)


@pytest.mark.parametrize(
    ("kind", "times"),
    [
        ("vfr.mp4", np.array(videos.VFR_CODES) / 30),
        ("ntsc.mp4", np.arange(90) * 1001 / 30000),
        ("duppts.mkv", [(15 if n == 16 else n) / 30 for n in range(90)]),
        ("editlist.mp4", np.arange(75) / 30),
        *((kind, np.arange(90) / 30) for kind in ("offset.ts", "raw.h264", "mpeg4.avi", "images.zip")),
    ],
)
def test_every_frame_keeps_its_time(kind, times, tmp_path):
    found = [picture.time for picture in open_source(videos.make(kind, tmp_path)).frames()]
    assert found == pytest.approx(list(times), abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "rate"),
    [("ntsc.mp4", Fraction(30000, 1001)), ("interlaced.ts", 15), ("raw.h264", 30), ("duppts.mkv", 30)],
)
def test_the_nominal_rate(kind, rate, tmp_path):
    assert open_source(videos.make(kind, tmp_path)).info.rate == rate


@pytest.mark.parametrize("kind", ["base.mp4", "sar.mp4", "raw.h264", "offset.ts"])
def test_ratios_are_fractions_and_not_of_the_type_that_pyav_has(kind, tmp_path):
    info = open_source(videos.make(kind, tmp_path)).info
    assert (type(info.rate), type(info.sample_aspect)) == (Fraction, Fraction)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.flv"])
def test_a_title_that_is_not_utf_8_does_no_harm(name, tmp_path):
    def prepare(stream):
        stream.container.metadata["title"] = stream.metadata["title"] = "Caf######"
        stream.metadata["handler_name"] = "Caf######"

    path = videos.coded_video(tmp_path / name, prepare=prepare)
    assert b"Caf######" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Caf######", b"Caf\xe9 \xff\xfe\x80!"))
    assert codes(open_source(path).frames()) == tuple(range(90))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_every_turn_and_mirror_image_comes_out_upright(degrees, mirrored, tmp_path):
    upright = videos.draw(37)
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -degrees // 90)

    def prepare(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    source = open_source(videos.encode(tmp_path / "turned.mp4", [stored], prepare=prepare))
    [picture] = source.frames()
    assert source.info.sample_aspect == (Fraction(1, 2) if degrees % 180 else 2)
    assert np.abs(picture.bgr() - upright.astype(int)).mean() < 3
    assert videos.read_code(picture.planes().y) == videos.read_code(picture.planes((80, 48)).y) == 37


def test_joined_recordings_of_two_sizes_keep_the_first_size_and_a_rising_clock(tmp_path):
    small = videos.coded_video(tmp_path / "small.ts", 20)
    large = videos.encode(tmp_path / "large.ts", (videos.draw(n, 320, 192) for n in range(20, 40)))
    joined = tmp_path / "joined.ts"
    joined.write_bytes(small.read_bytes() + large.read_bytes())
    pictures = list(open_source(joined).frames())
    assert codes(pictures) == tuple(range(40))
    assert {picture.planes().y.shape for picture in pictures} == {(96, 160)}
    assert [picture.time for picture in pictures] == pytest.approx(np.arange(40) / 30, abs=1e-5)


def test_a_recording_that_starts_between_key_frames_starts_at_the_next(tmp_path):
    path = videos.make("offset.ts", tmp_path)
    path.write_bytes(path.read_bytes()[188 * 20 :])
    assert codes(open_source(path).frames()) == tuple(range(30, 90))


@pytest.mark.parametrize("space", [Colorspace.ITU601, Colorspace.ITU709, Colorspace.SMPTE240M])
@pytest.mark.parametrize("levels", [ColorRange.MPEG, ColorRange.JPEG])
def test_colours_are_right_in_any_matrix_and_range(space, levels, tmp_path):
    rgb = (220, 40, 90)  # The wrong range, or BT.601 for BT.709, is off by more than 12.

    def prepare(stream):
        stream.codec_context.colorspace, stream.codec_context.color_range = space, levels

    convert = {"dst_colorspace": space, "dst_color_range": levels}
    flat = np.full((32, 32, 3), rgb[::-1], np.uint8)
    source = open_source(videos.encode(tmp_path / "a.mp4", [flat], prepare=prepare, convert=convert))
    [picture] = source.frames()
    assert picture.bgr()[8, 8, ::-1].tolist() == pytest.approx(rgb, abs=6)
    assert yuv_to_rgb(source.info.matrix) @ [
        *(plane[8, 8] for plane in picture.planes()),
        1,
    ] == pytest.approx(rgb, abs=6)


def noisy(path, **options):
    """So that pictures, and not headers, take up the file."""
    random = np.random.default_rng(0)
    return videos.encode(
        path, (random.integers(0, 255, (96, 160, 3), np.uint8) for _ in range(40)), **options
    )


@pytest.mark.parametrize(
    ("name", "options", "known_on_opening"),
    [
        ("index-last.mp4", {}, True),
        ("index-first.mp4", {"container_options": {"movflags": "+faststart"}}, True),
        ("fragments.mp4", {"container_options": {"movflags": "frag_keyframe+empty_moov"}}, True),
        ("a.mkv", {}, True),
        ("a.avi", {}, True),
        ("a.flv", {}, False),
        ("a.ts", {}, False),
        ("a.h264", {}, False),
    ],
)
@pytest.mark.parametrize("kept", [0.5, 0.9])
def test_a_file_that_is_cut_short_is_refused(name, options, known_on_opening, kept, tmp_path):
    path = noisy(tmp_path / name, **options)
    assert len(list(open_source(path).frames())) == 40
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(BadInput, match=f"{name} is .*cut short"):
        source = open_source(path)
        assert not known_on_opening
        list(source.frames())


def test_a_bare_stream_is_refused_wherever_in_a_picture_it_ends(tmp_path):
    path = noisy(tmp_path / "a.h264")
    with av.open(path) as container:
        middles = [packet.pos + packet.size // 2 for packet in container.demux() if packet.size]
    whole = path.read_bytes()
    for middle in middles[10:]:
        path.write_bytes(whole[:middle])
        with pytest.raises(BadInput, match="cut short"):
            list(open_source(path, threads=4).frames())


def test_a_recording_whose_length_was_never_written_is_read(tmp_path):
    path = videos.coded_video(tmp_path / "live.mkv", container_options={"live": "1"})
    assert codes(open_source(path).frames()) == tuple(range(90))


@pytest.mark.parametrize("threads", [1, 4])
def test_a_lost_picture_is_an_error_and_never_shifts_the_numbers(threads, tmp_path):
    path = videos.make("base.mp4", tmp_path)
    with av.open(path) as container:
        entry = container.streams.video[0].index_entries[45]
        position, size = entry.pos, entry.size
    content = path.read_bytes()
    path.write_bytes(content[:position] + b"\xff" * size + content[position + size :])
    with pytest.raises(BadInput, match=r"damaged or cut short near frame 4\d"):
        list(open_source(path, threads=threads).frames())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"1,1,10,10,20,20\n" * 500, "is not a video"),
        (b"<html><body>404</body></html>", "is not a video"),
        (np.random.default_rng(0).bytes(100_000), "is not a video"),
    ],
    ids=["empty", "text", "page", "noise"],
)
@pytest.mark.parametrize("name", ["clip.mp4", "clip.txt", "clip.h264"])
def test_what_is_not_video_is_refused_whatever_it_is_called(content, cause, name, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=f"^my file {cause}"):
        open_source(tmp_path / name, name="my file")


def test_a_single_image_is_refused_with_advice(tmp_path):
    cv2.imwrite(tmp_path / "a.png", videos.draw(0))
    with pytest.raises(BadInput, match="give all the frames as a folder or a zip"):
        open_source(tmp_path / "a.png")


def test_sound_alone_is_refused(tmp_path):
    with av.open(videos.make("longaudio.mp4", tmp_path)) as both, av.open(tmp_path / "a.m4a", "w") as sound:
        stream = sound.add_stream_from_template(both.streams.audio[0])
        for packet in both.demux(audio=0):
            if packet.size:
                packet.stream = stream
                sound.mux(packet)
    with pytest.raises(BadInput, match="has no video in it"):
        open_source(tmp_path / "a.m4a")


@pytest.mark.parametrize("name", ["list.m3u8", "list.ffconcat", "list.mp4"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile offset.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{file}\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_refused_and_what_it_names_is_not_opened(name, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        named = {"file": videos.make("offset.ts", tmp_path), "port": server.getsockname()[1]}
        (tmp_path / name).write_text(text.format(**named))
        with pytest.raises(BadInput, match="is a playlist"):
            open_source(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_never_taken_for_a_pattern_or_a_protocol(tmp_path):
    path = videos.make("base.mp4", tmp_path).rename(tmp_path / "concat:é %03d.jpg")
    assert codes(open_source(path).frames(0, 3)) == (0, 1, 2)


@pytest.mark.parametrize("size", [(20_000, 16), (9000, 9000)])
def test_an_absurd_resolution_is_refused(size, tmp_path):
    path = tmp_path / "huge.y4m"
    path.write_bytes(b"YUV4MPEG2 W%d H%d F30:1 C420\nFRAME\n" % size + bytes(480_000))
    with pytest.raises(BadInput, match=limits.SIZE_LIMIT):
        open_source(path)


def test_too_many_frames_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_FRAMES", 89)
    with pytest.raises(BadInput, match="more than 89 frames"):
        open_source(videos.make("base.mp4", tmp_path))  # Its index tells, so nothing is decoded.
    with pytest.raises(BadInput, match="more than 89 frames"):
        list(open_source(videos.make("raw.h264", tmp_path)).frames())
