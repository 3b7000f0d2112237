"""Which packets must give a picture. A healthy video has some that give none."""

from typing import TypeAlias

import av
from av.video import VideoStream

Packet: TypeAlias = "av.Packet[VideoStream]"

_REPEAT_BYTES = 32  # An MPEG packet this small may only say that the last picture stays, or end a sequence.

# NAL unit types, from table 7-1 of ITU-T H.264 and of H.265.
_H264_HEADERS = frozenset(range(6, 13))
_H264_PLAIN_SLICE = 1
_HEVC_HEADERS = frozenset(range(32, 41))
_HEVC_SKIPPABLE = frozenset((8, 9))  # Where a video was cut and joined, these lack their reference.


def must_yield_frame(packet: Packet, stream: VideoStream) -> bool:
    """Whether this packet must decode to a frame. False where the codec does not tell."""
    codec, first = stream.codec_context.codec, memoryview(packet)[0]
    match codec.canonical_name:
        case "h264":
            return not (units := _h264_nal_types(packet)) or not units <= _H264_HEADERS
        case "hevc":
            units = {head // 2 for head in _nal_headers(packet)}
            return not units or not units <= _HEVC_HEADERS | _HEVC_SKIPPABLE
        case "mpeg1video" | "mpeg2video" | "mpeg4":
            return packet.size > _REPEAT_BYTES
        case "vp8":  # RFC 6386, section 9.1: an inter frame may be kept for reference and never shown.
            return first & 0b10001 != 0b00001
        case "vp9":  # The same, in its uncompressed header. Profile 3 has one more bit in front.
            return (first << 1 if first & 0x30 == 0x30 else first) & 0b1110 != 0b0100
        case "av1":
            return True
    return codec.intra_only or packet.is_keyframe


def is_recovery_point(packet: Packet, stream: VideoStream) -> bool:
    """Whether this key frame is one of H.264's after which the picture may take a while to build up."""
    if stream.codec_context.codec.canonical_name != "h264":
        return False
    return _h264_nal_types(packet) - _H264_HEADERS == {_H264_PLAIN_SLICE}


def _h264_nal_types(packet: Packet) -> set[int]:
    return {head % 32 for head in _nal_headers(packet)}


def _nal_headers(packet: Packet) -> list[int]:
    """The first byte of each NAL unit, in length-prefixed or Annex B form. Empty if it is neither."""
    content, heads, offset = memoryview(packet), [], 0
    while offset + 4 < len(content) and (length := int.from_bytes(content[offset : offset + 4])):
        heads.append(content[offset + 4])
        offset += 4 + length
    if offset == len(content):
        return heads
    before, *units = bytes(content).split(b"\0\0\1")
    return [] if any(before) else [unit[0] for unit in units if unit]
