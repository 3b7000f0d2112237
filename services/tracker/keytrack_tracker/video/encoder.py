"""Writing H.264 in the one form that browsers and the tracker seek exactly."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from keytrack.domain.sheets import GOP_FRAMES
from keytrack_tracker.video.orientation import Pixels
from keytrack_tracker.video.source import DEFAULT_RATE, VideoInfo

# Without CABAC and the loop filter a frame decodes in half the time, for a quarter more bytes; the
# editor's seeks and the tracker both wait on that. The macroblock tree spends bits on what stays in view.
_X264 = f"keyint={GOP_FRAMES}:scenecut=0:bframes=0:cabac=0:no-deblock=1:weightp=0:mbtree=1:rc-lookahead=10"


class EncodedFrame(NamedTuple):
    """One frame. A run of them plays by itself if the first is a key frame."""

    data: bytes
    is_key: bool


class Encoder:
    """Frames go in one by one and come out in the same order, a few frames later."""

    def __init__(self, info: VideoInfo, threads: int = 0) -> None:
        codec = self._codec = av.CodecContext.create("libx264", "w")
        codec.width, codec.height, codec.pix_fmt = info.width, info.height, "yuv420p"
        codec.framerate, codec.time_base = info.rate, 1 / info.rate
        codec.colorspace, codec.color_range = info.matrix, ColorRange.MPEG
        # sRGB, so that a browser shows the same values as an exported image has.
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
        codec.options = {
            "preset": "superfast",
            "crf": f"{_crf(info):.1f}",
            "forced-idr": "1",
            "a53cc": "0",  # The source's captions stay out.
            "x264-params": _X264,
        }
        codec.thread_type, codec.thread_count = "FRAME", threads
        self._count = 0

    def add(self, frame: av.VideoFrame, *, key: bool = False) -> list[EncodedFrame]:
        """The frame is limited-range yuv420p of this encoder's size and matrix."""
        frame.pts, frame.time_base = self._count, self._codec.time_base
        frame.pict_type = PictureType.I if key else PictureType.NONE
        self._count += 1
        return self._encode(frame)

    def finish(self) -> list[EncodedFrame]:
        return self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> list[EncodedFrame]:
        return [EncodedFrame(bytes(packet), packet.is_keyframe) for packet in self._codec.encode(frame)]


def _crf(info: VideoInfo) -> float:
    """x264's quality, lower being finer: 21 at 1080p, down to 15 for small pictures, which are enlarged."""
    for_size = max(21 + 1.25 * math.log2(info.width * info.height / (1920 * 1080)), 15)
    # x264 saves bits on frames that are shown briefly, up to 100 a second, but here each is looked at.
    return for_size - 2.4 * math.log2(min(max(float(info.rate), 30), 100) / 30)


def write_mp4(path: Path, info: VideoInfo, frames: Iterable[EncodedFrame]) -> None:
    """Writes an MP4 with frame i at exactly i / rate, the index first, and no edit list or metadata."""
    ticks_a_second = info.rate.numerator * math.ceil(10_000 / info.rate.numerator)
    options = {
        "movflags": "+faststart",
        "use_editlist": "0",
        "fflags": "+bitexact",
        "video_track_timescale": str(ticks_a_second),
    }
    with av.open(str(path.absolute()), "w", format="mp4", container_options=options) as container:
        stream = container.add_mux_stream("h264", info.rate, width=info.width, height=info.height)
        for index, coded in enumerate(frames):
            packet: av.Packet[av.stream.Stream] = av.Packet(coded.data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, 1 / info.rate, coded.is_key
            packet.pts, packet.dts, packet.duration = index, index, 1
            container.mux(packet)


def write_video(path: Path, pictures: Iterable[Pixels], rate: Fraction = DEFAULT_RATE) -> None:
    """An MP4 from BGR arrays of one even size. It has a proxy's form, so `Proxy` reads it too."""
    remaining = iter(pictures)
    first = next(remaining)
    info = VideoInfo(first.shape[1], first.shape[0], rate)
    encoder, scaler = Encoder(info), VideoReformatter()

    def coded() -> Iterator[EncodedFrame]:
        for picture in chain([first], remaining):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            yield from encoder.add(
                scaler.reformat(
                    frame, format="yuv420p", dst_colorspace=Colorspace.ITU601, dst_color_range=ColorRange.MPEG
                )
            )
        yield from encoder.finish()

    write_mp4(path, info, coded())
