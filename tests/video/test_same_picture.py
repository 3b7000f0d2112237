"""Frame n is one picture in the reader, in `keytrack frames` and in the proxies."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import cv2
import pytest

from keytrack.domain.sheets import GOP_FRAMES
from keytrack.errors import BadInput
from keytrack_tracker.ingest.messages import Checkpoint, IngestTask
from keytrack_tracker.ingest.segmenter import segment_video
from keytrack_tracker.video.proxy import Proxy
from keytrack_tracker.video.reader import open_source
from keytrack_tracker.video.stills import write_stills
from tests import videos


@pytest.mark.parametrize(("kind", "expected"), videos.AWKWARD.items())
def test_frame_n_is_the_same_picture_everywhere(kind, expected, tmp_path):
    path = videos.make(kind, tmp_path)
    source = open_source(path)
    assert (source.info.width, source.info.height) == expected.size
    assert source.info.sample_aspect == expected.sample_aspect
    assert [(p.index, videos.read_code(p.planes().y)) for p in source.frames()] == list(
        enumerate(expected.codes)
    )

    assert write_stills(source, tmp_path / "stills") == len(expected.codes)
    stills = [cv2.imread(tmp_path / f"stills/{number:06d}.jpg") for number in range(len(expected.codes))]
    assert tuple(map(videos.read_code, stills)) == expected.codes
    assert {still.shape[1::-1] for still in stills} == {expected.size}

    _, *segments = segment_video(
        IngestTask(path, kind, tmp_path, Checkpoint(0), segment_seconds=1.1, overlap_seconds=0.2)
    )
    assert len(segments) > 1 and {segment.checkpoint.shot for segment in segments} == {0}
    assert segments[-1].checkpoint.frame + len(segments[-1].times) == len(expected.codes)
    for segment in segments:
        codes = expected.codes[segment.checkpoint.frame :][: len(segment.times)]
        proxy = Proxy(segment.proxy.read_bytes())
        assert (proxy.info.width, proxy.info.height) == tuple(side + side % 2 for side in expected.size)
        for start in range(len(proxy) + 1):
            found = [(p.index, videos.read_code(p.bgr())) for p in proxy.frames(start, start + 2)]
            assert found == list(enumerate(codes))[start : start + 2]
        height, width, _ = cv2.imread(segment.previews[1]).shape
        assert width / height == pytest.approx(
            expected.size[0] * expected.sample_aspect / expected.size[1], 0.01
        )
        assert_browser_ready(segment.proxy, source.info.rate, codes)


def assert_browser_ready(path, rate, codes):
    content = path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    assert b"elst" not in content[: content.index(b"mdat")]
    with av.open(path) as container:
        [stream] = container.streams
        decoder = stream.codec_context
        assert (decoder.codec.name, decoder.pix_fmt, decoder.has_b_frames) == ("h264", "yuv420p", False)
        frames = list(container.decode(stream))
        assert stream.duration * stream.time_base == len(codes) / rate
    assert [frame.pts * frame.time_base for frame in frames] == [
        Fraction(n) / rate for n in range(len(codes))
    ]
    assert tuple(videos.read_code(frame.to_ndarray(format="gray")) for frame in frames) == codes
    assert all(
        any(frame.key_frame for frame in frames[n : n + GOP_FRAMES]) for n in range(len(frames) - GOP_FRAMES)
    )
    assert {frame.rotation for frame in frames} == {0}


def run_frames(*arguments):
    command = [Path(sys.executable).with_name("keytrack"), "frames", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_command_writes_numbered_files_and_can_be_repeated(tmp_path):
    path = videos.coded_video(tmp_path / "a.mp4", 3)
    for _ in range(2):
        assert run_frames(path, "-o", tmp_path / "new/out").returncode == 0
    names = sorted(file.name for file in (tmp_path / "new/out").iterdir())
    assert names == ["000000.jpg", "000001.jpg", "000002.jpg"]


def test_the_command_gives_the_cause_in_one_line(tmp_path):
    (tmp_path / "a.mp4").write_text("hello")
    result = run_frames(tmp_path / "a.mp4", "-o", tmp_path / "out")
    assert result.returncode == 2
    assert result.stderr == f"keytrack: {tmp_path}/a.mp4 is not a video in a format that keytrack reads\n"
    assert not (tmp_path / "out").exists()


def test_frames_of_two_videos_are_never_mixed(tmp_path):
    write_stills(open_source(videos.make("base.mp4", tmp_path)), tmp_path / "out")
    before = {file: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    with pytest.raises(BadInput, match="already holds other frames"):
        write_stills(open_source(videos.make("editlist.mp4", tmp_path)), tmp_path / "out")
    assert {file: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before
