"""A video file. Frame n is the nth picture that it decodes to, whatever its header and clock say."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import av
from av.container import InputContainer
from av.video import VideoStream
from av.video.frame import PictureType

from keytrack.errors import BadInput
from keytrack.media.remote import Readable
from keytrack_tracker.video.container import check_whole, open_stream
from keytrack_tracker.video.limits import check_count, check_size
from keytrack_tracker.video.orientation import Orientation
from keytrack_tracker.video.picture import Bookmark, Converter, Picture
from keytrack_tracker.video.pyav import fraction
from keytrack_tracker.video.source import BEGINNING, DEFAULT_RATE, Source, VideoInfo

_SLOWEST_RATE, _FASTEST_RATE = Fraction(1, 100), 960
# Only the decoder can tell that these end inside a picture, and on several threads it often fails to.
_WITHOUT_LENGTHS = {"mpegts", "mpeg", "mpegvideo", "h264", "hevc", "m4v"}
# In others, such as APNG, a frame marked as a key frame may still draw on the ones before.
_TRUE_KEY_FRAMES = {
    "h264",
    "hevc",
    "av1",
    "vp8",
    "vp9",
    "mpeg1video",
    "mpeg2video",
    "mpeg4",
    "vc1",
    "wmv3",
    "ffv1",
}


class VideoFile(Source):
    def __init__(self, path: Readable, name: str, threads: int) -> None:
        self._path, self._name, self._threads = path, name, threads
        with open_stream(path, name) as (container, stream):
            check_whole(path, name, stream)
            stream.codec_context.thread_count = 1
            first = next(self._decode(container, stream, BEGINNING), None)
            if first is None:
                raise BadInput(f"{name} has no picture that can be decoded")
            check_size(name, first.width, first.height)
            self._first, self._orientation = first, Orientation.of(first)
            aspect = fraction(stream.sample_aspect_ratio) or Fraction(1)
            rate = _nominal_rate(stream)
            seconds = Fraction(container.duration or 0, av.time_base)
            self.info = VideoInfo(
                *self._orientation.size(first.width, first.height),
                rate=rate,
                sample_aspect=1 / aspect if self._orientation.transpose else aspect,
                matrix=Converter(first).matrix,
                frames_hint=stream.frames or round(seconds * rate) or None,
            )

    def frames(
        self, start: int = 0, stop: int | None = None, bookmark: Bookmark = BEGINNING
    ) -> Iterator[Picture]:
        stop = None if stop is None else max(stop - bookmark.frame, 0)
        return islice(self._pictures(bookmark), start - bookmark.frame, stop)

    def _pictures(self, bookmark: Bookmark) -> Iterator[Picture]:
        converter = Converter(self._first)
        with open_stream(self._path, self._name) as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            stream.codec_context.thread_count = (
                1 if container.format.name in _WITHOUT_LENGTHS else self._threads
            )
            clock = _Clock(bookmark.time, fraction(stream.time_base) or Fraction(0), self.info.rate)
            frames = self._decode(container, stream, bookmark)
            for index, frame in enumerate(frames, bookmark.frame):
                check_count(self._name, index + 1)
                time = clock.time_of(frame.best_effort_timestamp)
                if index and _can_begin_at(frame, stream):
                    bookmark = Bookmark(index, time, frame.duration)
                yield Picture(index, time, bookmark, frame, self._orientation, converter)

    def _decode(
        self, container: InputContainer, stream: VideoStream, bookmark: Bookmark
    ) -> Iterator[av.VideoFrame]:
        """From the bookmark on. Packets are counted, because seeking by time is not exact everywhere.

        A frame's `duration` is made to hold the number of its packet, since decoders hand that field on.
        """
        index, last_packet, last_corrupt = bookmark.frame, 0, -1
        try:
            for number, packet in islice(enumerate(container.demux(stream)), bookmark.packet, None):
                if packet.size:
                    last_packet = packet.duration = number
                    last_corrupt = number if packet.is_corrupt else last_corrupt
                elif packet.dts is not None:
                    continue  # A placeholder for a dropped frame, which the decoder would take for the end.
                try:
                    frames = packet.decode()
                except av.InvalidDataError:
                    if index > bookmark.frame:
                        raise
                    continue  # These pictures lean on a key frame from before the start.
                for frame in frames:
                    if index == bookmark.frame > 0 and frame.duration != bookmark.packet:
                        continue  # In an open group these are stored after the key frame but shown before.
                    if frame.is_corrupt:
                        last_corrupt = max(last_corrupt, frame.duration)
                    yield frame
                    index += 1
        except av.FFmpegError as error:
            raise BadInput(f"{self._name} is damaged or cut short near frame {index}") from error
        if last_corrupt == last_packet:
            raise BadInput(f"{self._name} is cut short: it ends inside a picture, near frame {index}")
        if index == bookmark.frame > 0:  # It was not the key frame that it claimed to be.
            with open_stream(self._path, self._name) as again:
                yield from islice(self._decode(*again, BEGINNING), index, None)


def _can_begin_at(frame: av.VideoFrame, stream: VideoStream) -> bool:
    codec = stream.codec_context.codec
    is_key = frame.key_frame and frame.pict_type == PictureType.I and frame.duration > 0
    return (
        is_key
        and (codec.canonical_name in _TRUE_KEY_FRAMES or codec.intra_only)
        and not frame.format.has_palette
    )


class _Clock:
    """Seconds since frame 0. Where a timestamp is missing or goes back, it moves on by one frame."""

    def __init__(self, time: float, tick: Fraction, rate: Fraction) -> None:
        self._tick, self._frame = float(tick), float(1 / rate)
        self._time = time - self._frame
        self._stamp: int | None = None

    def time_of(self, stamp: int | None) -> float:
        if stamp is None or self._stamp is None or stamp < self._stamp:
            self._time += self._frame
        else:
            self._time += (stamp - self._stamp) * self._tick
        self._stamp = stamp
        return round(self._time, 6)


def _nominal_rate(stream: VideoStream) -> Fraction:
    """The stated rate if the frames keep to it, else their average, so that playback takes as long."""
    stated, average = fraction(stream.guessed_rate), fraction(stream.average_rate)
    if stream.start_time is None:  # A bare stream has no clock; its rate is in the codec's header.
        stated = fraction(stream.codec_context.framerate) or stated
    elif average and not (stated and abs(stated / average - 1) < 0.02):
        stated = min(average, stated or average)  # AVI counts the placeholders of dropped frames too.
    if stated and _SLOWEST_RATE <= stated <= _FASTEST_RATE:
        return stated.limit_denominator(1001)
    return DEFAULT_RATE
