"""A video file. Frame n is the nth picture that it decodes to, whatever its header and clock say."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import islice

import av
from av.container import InputContainer
from av.video import VideoStream
from av.video.frame import PictureType

from keytrack.errors import BadInput
from keytrack.files.remote import Readable
from keytrack_tracker.video.container import WITHOUT_LENGTHS, check_whole, format_of, open_stream
from keytrack_tracker.video.damage import UNDECODABLE, Damage, DamageDetector
from keytrack_tracker.video.limits import check_count, check_size
from keytrack_tracker.video.orientation import Orientation
from keytrack_tracker.video.picture import Bookmark, FrameConverter, Picture
from keytrack_tracker.video.ratio import fraction
from keytrack_tracker.video.source import BEGINNING, DEFAULT_RATE, Source, VideoInfo
from keytrack_tracker.video.structure import ContainerWalker

_SLOWEST_RATE, _FASTEST_RATE = Fraction(1, 100), 960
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
    def __init__(self, path: Readable, name: str, threads: int, inspect: bool) -> None:
        self._path, self._name, self._threads, self._inspect = path, name, threads, inspect
        with open_stream(path, name) as (container, stream):
            check_whole(path, name, stream)
            stream.codec_context.thread_count = 1
            first = next(self._decode(stream, BEGINNING), None)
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
                matrix=FrameConverter(first).matrix,
                frames_hint=stream.frames or round(seconds * rate) or None,
            )

    def frames(
        self, start: int = 0, stop: int | None = None, bookmark: Bookmark = BEGINNING
    ) -> Iterator[Picture]:
        stop = None if stop is None else max(stop - bookmark.frame, 0)
        return islice(self._pictures(bookmark), start - bookmark.frame, stop)

    def _pictures(self, bookmark: Bookmark) -> Iterator[Picture]:
        converter = FrameConverter(self._first)
        with open_stream(self._path, self._name) as (_, stream):
            stream.codec_context.thread_type = "AUTO"
            # On several threads the decoder often fails to report a picture that ends too soon.
            stream.codec_context.thread_count = 1 if format_of(stream) in WITHOUT_LENGTHS else self._threads
            clock = _Clock(bookmark.time, fraction(stream.time_base) or Fraction(0), self.info.rate)
            frames = self._decode(stream, bookmark)
            for index, frame in enumerate(frames, bookmark.frame):
                check_count(self._name, index + 1)
                time = clock.time_of(frame.best_effort_timestamp)
                if index and _can_begin_at(frame, stream):
                    bookmark = Bookmark(index, time, frame.duration)
                yield Picture(index, time, bookmark, frame, self._orientation, converter)

    def _decode(self, stream: VideoStream, bookmark: Bookmark) -> Iterator[av.VideoFrame]:
        """From the bookmark on, and only frames whose number no damage has changed."""
        index = bookmark.frame
        try:
            with self._detector(stream, bookmark) as detector:
                for frame in _frames(stream, bookmark, detector):
                    yield frame
                    index += 1
        except (Damage, av.FFmpegError) as error:
            cause = error if isinstance(error, Damage) else UNDECODABLE
            raise BadInput(f"{self._name} is damaged or cut short near frame {index}: {cause}") from error
        if index == bookmark.frame > 0:  # It was not the key frame that it claimed to be.
            with open_stream(self._path, self._name) as (_, again):
                yield from islice(self._decode(again, BEGINNING), index, None)

    @contextmanager
    def _detector(self, stream: VideoStream, bookmark: Bookmark) -> Iterator[DamageDetector | None]:
        if not self._inspect:
            yield None
            return
        with self._path.open("rb") as file:
            walker = ContainerWalker(file, self._path.stat().st_size, stream)
            yield DamageDetector(stream, walker, _nominal_rate(stream), resumes=bookmark.frame > 0)


def _frames(
    stream: VideoStream, bookmark: Bookmark, detector: DamageDetector | None
) -> Iterator[av.VideoFrame]:
    """Decodes from the bookmark. Packets are counted, because seeking by time is not exact everywhere.

    A frame's `duration` is made to hold the number of its packet, since decoders hand that field on.
    """
    assert isinstance(stream.container, InputContainer)
    started, last_packet, last_corrupt = False, 0, -1
    for number, packet in islice(enumerate(stream.container.demux(stream)), bookmark.packet, None):
        if packet.size:
            last_packet = packet.duration = number
            last_corrupt = number if packet.is_corrupt else last_corrupt
            if detector:
                detector.on_packet(number, packet)
        elif packet.dts is not None:
            continue  # A placeholder for a dropped frame, which the decoder would take for the end.
        elif last_corrupt == last_packet:
            raise Damage("it ends inside a picture")
        elif detector:
            detector.on_last_packet()
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            if started:
                raise
            if detector:
                detector.on_error_before_first_frame()
            continue
        for frame in frames:
            if bookmark.frame and not started and frame.duration != bookmark.packet:
                continue  # In an open group these are stored after the key frame but shown before.
            started = True
            yield from detector.on_frame(frame) if detector else [frame]
        if not packet.size:
            break  # Asked for more, PyAV may fail on a stream that first appeared midway.
    if detector:
        detector.on_last_frame()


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
        self._timestamp: int | None = None

    def time_of(self, timestamp: int | None) -> float:
        if timestamp is None or self._timestamp is None or timestamp < self._timestamp:
            self._time += self._frame
        else:
            self._time += (timestamp - self._timestamp) * self._tick
        self._timestamp = timestamp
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
