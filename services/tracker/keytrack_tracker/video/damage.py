"""Detects pictures that a file holds but the decoder drops or conceals.

Decoders are made for playback: they drop or patch up what is damaged, and often report no error.
"""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import av
from av.video import VideoStream

from keytrack_tracker.video.container import WITHOUT_LENGTHS, format_of
from keytrack_tracker.video.packets import Packet, is_recovery_point, must_yield_frame
from keytrack_tracker.video.structure import ContainerWalker

_MOST_REORDERED = 33  # No encoder shows more pictures than this before one that it stored earlier.
_PROGRESSIVE = 1  # FFmpeg's field orders above this one are all interlaced.
# These state their length in front, and their structure does not tell where the pictures end.
_WITH_DURATION = {"avi", "flv", "ivf", "mxf"}

UNDECODABLE = "a picture cannot be decoded"
_CONCEALED = "part of a picture cannot be decoded"
_BROKEN = "part of the file is missing or unreadable"


class Damage(Exception):
    """Its message is the cause."""


class _DisplayOrder(NamedTuple):
    """Sorts pictures as they are shown. Clocks restart where recordings are joined, so key frames count."""

    key_frames: int
    timestamp: float
    packet: int


class DamageDetector:
    """Matches packets with the frames that they decode to, and raises `Damage` when one is lost.

    Give it each packet, and each frame with the number of its packet as its `duration`.
    """

    def __init__(
        self, stream: VideoStream, walker: ContainerWalker, rate: Fraction, *, resumes: bool
    ) -> None:
        self._stream, self._walker, self._format = stream, walker, format_of(stream)
        self._tick, self._frame_seconds = float(stream.time_base or 0), float(1 / rate)
        self._pending: dict[int, _DisplayOrder] = {}
        self._held: deque[tuple[av.VideoFrame, set[int]]] = deque()  # with the pictures that are due first
        self._key_frames = self._shown = 0
        self._latest = self._last_stored = -float("inf")  # seconds
        self._suspect_until = -1
        self._opening: _DisplayOrder | None = None  # The key frame that the file says it begins with.
        self._timestamps_usable = not resumes  # which pictures are due before the first frame
        self._past_first_key = self._any_ignored = False

    def on_packet(self, number: int, packet: Packet) -> None:
        if not self._walker.reaches(packet.pos or 0) or self._follows_lost_packets(number, packet):
            raise Damage(_BROKEN)
        # AVI knows only the order in which pictures are stored.
        timestamp = packet.dts if self._format == "avi" else packet.pts
        seconds = self._latest if timestamp is None else timestamp * self._tick
        self._latest = max(self._latest, seconds)
        self._key_frames += packet.is_keyframe
        order = _DisplayOrder(self._key_frames, seconds, number)
        if not self._shown and (timestamp is None or self._format == "avi"):
            self._timestamps_usable = False
        if number == 0 and self._is_listed_as_key(packet) and not is_recovery_point(packet, self._stream):
            self._opening = order
        is_leading = self._opening is not None and order < self._opening
        if is_leading or not must_yield_frame(packet, self._stream):
            self._any_ignored = True
        elif not packet.is_discard:
            self._pending[number] = order

    def on_error_before_first_frame(self) -> None:
        """A decoding error here is harmless only if a picture may refer to one from before the start."""
        if self._opening and not self._any_ignored:
            raise Damage(UNDECODABLE)

    def on_frame(self, frame: av.VideoFrame) -> Iterator[av.VideoFrame]:
        """Takes a decoded frame, and yields those that no lost picture can now come before."""
        # A recording that starts between key frames may be smeared up to the first.
        self._past_first_key |= frame.key_frame or self._opening is not None
        if frame.is_corrupt and self._past_first_key:
            raise Damage(_CONCEALED)
        number = frame.duration
        order = self._pending.pop(number, None)
        if frame.interlaced_frame or self._stream.codec_context.field_order > _PROGRESSIVE:
            self._pending.pop(number + 1, None)  # Its second field may have a packet of its own.
        self._shown += 1
        if self._shown <= 2:
            self._ignore_leading(order or _DisplayOrder(0, 0, number))
        # Some files have their timestamps in the wrong order, so an overdue picture is waited for.
        self._held.append((frame, {n for n, other in self._pending.items() if order and other < order}))
        while self._held and self._held[0][1].isdisjoint(self._pending):
            yield self._held.popleft()[0]
        if len(self._held) > _MOST_REORDERED:
            raise Damage(UNDECODABLE)

    def on_last_packet(self) -> None:
        """Call before flushing the decoder, since its last frames may be due after pictures that are lost."""
        container = self._stream.container
        assert isinstance(container, av.container.InputContainer)
        stated = self._stream.frames * self._tick or (container.duration or 0) / av.time_base
        reached = stated < self._latest + 1.5 * self._frame_seconds
        if stated and reached and self._format in _WITH_DURATION:
            return  # Whatever is wrong with the rest of the file has cost no picture.
        # In MXF all streams are equally long. In others, the length may be that of the sound.
        if not self._walker.ends_with_the_file() or (self._format == "mxf" and not reached):
            raise Damage(_BROKEN)

    def on_last_frame(self) -> None:
        only_leading_left = self._shown == 1 and self._may_be_leading()
        if self._pending and self._shown and not only_leading_left:
            raise Damage(UNDECODABLE)

    def _ignore_leading(self, order: _DisplayOrder) -> None:
        """Pictures due before the first frame refer to one from before the start, so they do not count.

        Where timestamps cannot tell which those are, they are the ones stored before the second frame.
        """
        if self._shown == 1 and not self._opening:
            self._pending = {n: t for n, t in self._pending.items() if n > order.packet and t > order}
        elif self._shown == 2 and self._may_be_leading():
            self._pending = {n: t for n, t in self._pending.items() if n > order.packet}

    def _may_be_leading(self) -> bool:
        return not (self._timestamps_usable or self._held)

    def _is_listed_as_key(self, packet: Packet) -> bool:
        """Asks the container's index too, since the packet may be too damaged to look like a key frame."""
        listed = self._stream.index_entries[:1]
        return self._format not in WITHOUT_LENGTHS and (
            packet.is_keyframe
            or any(entry.is_keyframe and entry.timestamp in (packet.dts, packet.pts) for entry in listed)
        )

    def _follows_lost_packets(self, number: int, packet: Packet) -> bool:
        """MPEG-TS counts its packets. Where both the count and the clock jump, pictures were lost.

        Unless a key frame comes next: then it is a second recording. The flag comes up to two packets early.
        """
        if packet.is_corrupt:
            self._suspect_until = number + 2
        if packet.dts is None:
            return False
        step, self._last_stored = packet.dts * self._tick - self._last_stored, packet.dts * self._tick
        jumps = step > 1.5 * self._frame_seconds
        return jumps and number <= self._suspect_until and self._shown > 0 and not packet.is_keyframe
