"""Small videos whose pictures carry their own number: eight bars along the top, lowest bit first.

`make("vfr.mp4", folder)` writes one of AWKWARD, whose values say what it must decode to.
"""

from dataclasses import dataclass
from fractions import Fraction
from zipfile import ZipFile

import av
import cv2
import numpy as np

BARS = 8
VFR_CODES = tuple(n for n in range(90) if n < 30 or n % 3 == 0)


@dataclass(frozen=True)
class Expected:
    codes: tuple[int, ...] = tuple(range(90))
    size: tuple[int, int] = (160, 96)
    sample_aspect: Fraction = Fraction(1)


AWKWARD = {
    "base.mp4": Expected(),
    "ntsc.mp4": Expected(),
    "longaudio.mp4": Expected(),
    "offset.ts": Expected(),
    "onekey.mp4": Expected(),
    "duppts.mkv": Expected(),
    "raw.h264": Expected(),
    "hevc10.mp4": Expected(),
    "opengop.mp4": Expected(),
    "vp9.webm": Expected(),
    "mjpeg.avi": Expected(),
    "mpeg4.avi": Expected(),
    "images.zip": Expected(),
    "vfr.mp4": Expected(VFR_CODES),
    "editlist.mp4": Expected(tuple(range(15, 90))),
    "interlaced.ts": Expected(tuple(range(0, 90, 2))),
    "rot90.mp4": Expected(size=(96, 160)),
    "odd.mp4": Expected(size=(161, 97)),
    "sar.mp4": Expected(sample_aspect=Fraction(4, 3)),
}


def square(code, width=160, height=96):
    """Left, top, right and bottom of the bright square that slides to the right, and starts again."""
    side = height // 5
    left = 8 + code % (width - side - 8)
    return left, 2 * side, left + side, 3 * side


def draw(code, width=160, height=96):
    """BGR."""
    picture = np.full((height, width, 3), 60, np.uint8)
    picture[: height // 6] = 255 * (code >> np.arange(width) * BARS // width & 1)[:, None]
    left, top, right, bottom = square(code, width, height)
    picture[top:bottom, left:right] = (90, 200, 240)
    return picture


def read_code(picture):
    """From a grey or colour picture of any size, upright."""
    height, width = picture.shape[:2]
    return sum(
        int(picture[height // 12, (2 * k + 1) * width // (2 * BARS)].mean() > 128) << k for k in range(BARS)
    )


def encode(
    path,
    pictures,
    *,
    codec="libx264",
    pixels="yuv420p",
    rate=30,
    stamps=None,
    options=None,
    container_options=None,
    prepare=None,
    convert=None,
    audio_seconds=0,
):
    """BGR pictures to a file. `stamps` count frames, `prepare` gets the stream, `convert` the scaler."""
    pictures = iter(pictures)
    picture = next(pictures)
    if options is None:
        options = {"preset": "veryfast", "g": "30", "x264-params": "bframes=3:b-adapt=0:scenecut=0"}
    with av.open(str(path), "w", container_options=container_options) as container:
        stream = container.add_stream(codec, rate, options=options)
        encoder = stream.codec_context
        encoder.height, encoder.width = picture.shape[:2]
        encoder.pix_fmt, encoder.thread_count = pixels, 1
        if prepare:
            prepare(stream)
        sound = container.add_stream("aac", 8000, layout="mono") if audio_seconds else None
        number = 0
        while picture is not None:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")
            frame = frame.reformat(format=pixels, threads=1, **(convert or {}))
            frame.pts, frame.time_base = stamps[number] if stamps else number, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
            picture, number = next(pictures, None), number + 1
        container.mux(stream.encode(None))
        if sound:
            silence = av.AudioFrame.from_ndarray(
                np.zeros((1, 8000 * audio_seconds), np.float32), "fltp", "mono"
            )
            silence.sample_rate, silence.pts = 8000, 0
            container.mux([*sound.encode(silence), *sound.encode(None)])
    return path


def coded_video(path, frames=90, width=160, height=96, **options):
    """An ordinary video; its codes start again after 255."""
    return encode(path, (draw(n, width, height) for n in range(frames)), **options)


def overwrite(path, start, length, fill=bytes):
    """Damage. `start` and `length` are shares of the file, and `fill` makes so many bytes."""
    content = bytearray(path.read_bytes())
    first, stop = (min(int(share * len(content)), len(content)) for share in (start, start + length))
    content[first:stop] = fill(stop - first)
    path.write_bytes(content)


def _interlace(stream):
    stream.codec_context.options = {"preset": "veryfast", "flags": "+ildct+ilme", "x264-params": "tff=1"}


def _woven(number):
    picture = draw(number)
    picture[17::2] = draw(number + 1)[17::2]
    return picture


def _zip_of_images(path):
    with ZipFile(path, "w") as archive:
        for number in sorted(range(90), key=str):
            archive.writestr(f"clip/frame{number}.jpg", cv2.imencode(".jpg", draw(number))[1].tobytes())
    return path


def make(kind, folder):
    """The bars are at the top once the picture is upright, in the rotated one too."""
    path = folder / kind
    match kind:
        case "base.mp4" | "raw.h264":
            return coded_video(path)
        case "ntsc.mp4":
            return coded_video(path, rate=Fraction(30000, 1001))
        case "longaudio.mp4":
            return coded_video(path, audio_seconds=5)
        case "offset.ts":
            return coded_video(path, stamps=range(300, 390))
        case "onekey.mp4":
            return coded_video(path, options={"preset": "veryfast", "x264-params": "keyint=9999:scenecut=0"})
        case "duppts.mkv":
            return coded_video(path, stamps=[15 if n == 16 else n for n in range(90)], options={"bf": "0"})
        case "hevc10.mp4":
            options = {"preset": "ultrafast", "x265-params": "log-level=none:pools=1:keyint=30"}
            return coded_video(path, codec="libx265", pixels="yuv420p10le", options=options)
        case "opengop.mp4":
            return coded_video(path, options={"x264-params": "open-gop=1:keyint=22:b-adapt=0:scenecut=0"})
        case "vp9.webm":
            return coded_video(path, codec="libvpx-vp9", options={"deadline": "realtime", "g": "30"})
        case "mjpeg.avi":
            return coded_video(path, codec="mjpeg", pixels="yuvj422p", options={})
        case "mpeg4.avi":
            return coded_video(path, codec="mpeg4", options={"bf": "2", "g": "12"})
        case "images.zip":
            return _zip_of_images(path)
        case "vfr.mp4":
            return encode(path, map(draw, VFR_CODES), stamps=VFR_CODES)
        case "editlist.mp4":  # The muxer hides frames before time 0 behind an edit list.
            return coded_video(path, stamps=range(-15, 75))
        case "interlaced.ts":
            return encode(path, map(_woven, range(0, 90, 2)), rate=15, prepare=_interlace)
        case "rot90.mp4":
            lying = (np.rot90(draw(n, 96, 160), -1) for n in range(90))
            return encode(path, lying, prepare=lambda stream: stream.set_display_rotation(90))
        case "odd.mp4":
            return coded_video(path, width=161, height=97, pixels="yuv444p")
        case "sar.mp4":
            wide = Fraction(4, 3)
            return coded_video(path, prepare=lambda s: setattr(s.codec_context, "sample_aspect_ratio", wide))
    raise KeyError(kind)
