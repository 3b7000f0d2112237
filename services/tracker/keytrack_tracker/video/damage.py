"""Seeing that every picture which a file holds comes out of the decoder, and comes out whole.

Decoders are made for playback: they drop or patch up what is damaged, and often report no error.
"""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import av
from av.video import VideoStream

from keytrack_tracker.video.container import WITHOUT_LENGTHS, format_of
from keytrack_tracker.video.packets import Packet, is_recovery_point, must_show
from keytrack_tracker.video.structure import Structure

_MOST_REORDERED = 33  # No encoder shows more pictures than this before one that it stored earlier.
_PROGRESSIVE = 1  # FFmpeg's field orders above this one are all interlaced.
# These state their length in front, and their structure does not tell where the pictures end.
_WITH_DURATION = {"avi", "flv", "ivf", "mxf"}

UNDECODABLE = "a picture cannot be decoded"
_PATCHED = "part of a picture cannot be decoded"
_BROKEN = "part of the file is missing or unreadable"


class Damage(Exception):
    """Its message is the cause."""


class _Turn(NamedTuple):
    """Sorts pictures as they are shown. Clocks restart where recordings are joined, so key frames count."""

    key_frames: int
    stamp: float
    packet: int


class Inspector:
    """Give it each packet, and each frame with the number of its packet as its `duration`."""

    def __init__(self, stream: VideoStream, structure: Structure, rate: Fraction, *, resumes: bool) -> None:
        self._stream, self._structure, self._format = stream, structure, format_of(stream)
        self._tick, self._frame_seconds = float(stream.time_base or 0), float(1 / rate)
        self._awaited: dict[int, _Turn] = {}
        self._held: deque[tuple[av.VideoFrame, set[int]]] = deque()  # with the pictures that are due first
        self._key_frames = self._shown = 0
        self._latest = self._last_stored = -float("inf")  # seconds
        self._suspect_until = -1
        self._opening: _Turn | None = None  # The key frame that the file says it begins with.
        self._stamps_tell = not resumes  # which pictures are due before the first frame
        self._settled = self._any_excused = False

    def stored(self, number: int, packet: Packet) -> None:
        if not self._structure.reaches(packet.pos or 0) or self._follows_lost_packets(number, packet):
            raise Damage(_BROKEN)
        # AVI knows only the order in which pictures are stored.
        stamp = packet.dts if self._format == "avi" else packet.pts
        seconds = self._latest if stamp is None else stamp * self._tick
        self._latest = max(self._latest, seconds)
        self._key_frames += packet.is_keyframe
        turn = _Turn(self._key_frames, seconds, number)
        if not self._shown and (stamp is None or self._format == "avi"):
            self._stamps_tell = False
        if number == 0 and self._is_listed_as_key(packet) and not is_recovery_point(packet, self._stream):
            self._opening = turn
        is_leading = self._opening is not None and turn < self._opening
        if is_leading or not must_show(packet, self._stream):
            self._any_excused = True
        elif not packet.is_discard:
            self._awaited[number] = turn

    def failed_before_first_frame(self) -> None:
        """That is harmless only for pictures that lean on a key frame from before the start."""
        if self._opening and not self._any_excused:
            raise Damage(UNDECODABLE)

    def decoded(self, frame: av.VideoFrame) -> Iterator[av.VideoFrame]:
        """The frames that are now known to have their right number."""
        # A recording that starts between key frames may be smeared up to the first.
        self._settled |= frame.key_frame or self._opening is not None
        if frame.is_corrupt and self._settled:
            raise Damage(_PATCHED)
        number = frame.duration
        turn = self._awaited.pop(number, None)
        if frame.interlaced_frame or self._stream.codec_context.field_order > _PROGRESSIVE:
            self._awaited.pop(number + 1, None)  # Its second field may have a packet of its own.
        self._shown += 1
        if self._shown <= 2:
            self._excuse_leading(turn or _Turn(0, 0, number))
        # Some files have their stamps in the wrong order, so an overdue picture is waited for.
        self._held.append((frame, {n for n, other in self._awaited.items() if turn and other < turn}))
        while self._held and self._held[0][1].isdisjoint(self._awaited):
            yield self._held.popleft()[0]
        if len(self._held) > _MOST_REORDERED:
            raise Damage(UNDECODABLE)

    def all_stored(self) -> None:
        """Before the decoder is emptied, since its last frames may be due after pictures that are lost."""
        container = self._stream.container
        assert isinstance(container, av.container.InputContainer)
        stated = self._stream.frames * self._tick or (container.duration or 0) / av.time_base
        reached = stated < self._latest + 1.5 * self._frame_seconds
        if stated and reached and self._format in _WITH_DURATION:
            return  # Whatever is wrong with the rest of the file has cost no picture.
        # In MXF all streams are equally long. In others, the length may be that of the sound.
        if not self._structure.ends_with_the_file() or (self._format == "mxf" and not reached):
            raise Damage(_BROKEN)

    def all_decoded(self) -> None:
        only_leading_left = self._shown == 1 and self._may_be_leading()
        if self._awaited and self._shown and not only_leading_left:
            raise Damage(UNDECODABLE)

    def _excuse_leading(self, turn: _Turn) -> None:
        """Pictures due before the first frame lean on one from before the start, so they do not count.

        Where stamps cannot tell which those are, they are the ones stored before the second frame.
        """
        if self._shown == 1 and not self._opening:
            self._awaited = {n: t for n, t in self._awaited.items() if n > turn.packet and t > turn}
        elif self._shown == 2 and self._may_be_leading():
            self._awaited = {n: t for n, t in self._awaited.items() if n > turn.packet}

    def _may_be_leading(self) -> bool:
        return not (self._stamps_tell or self._held)

    def _is_listed_as_key(self, packet: Packet) -> bool:
        """The index remembers, even if the packet is too damaged to look like one."""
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
