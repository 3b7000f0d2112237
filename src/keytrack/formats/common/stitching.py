"""Stitching a file for each segment, with no server."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from keytrack.domain.annotations import Annotations, FileLabel, Gap, Header
from keytrack.domain.boxes import Window
from keytrack.domain.stitching.blending import Blender, SegmentWork
from keytrack.domain.stitching.gaps import uncovered
from keytrack.domain.stitching.matches import match_tracks, overlap
from keytrack.errors import BadInput
from keytrack.formats.common.spooling import whole_tracks


@dataclass(frozen=True)
class SegmentFile:
    name: str
    frames: range
    annotations: Annotations


def stitch(segments: Sequence[SegmentFile]) -> Annotations:
    """Join the segments' tracks into tracks of the whole video, numbered from 1 in order of appearance."""
    for segment in segments:
        _check_frames(segment)
    ordered = sorted(segments, key=lambda s: (s.frames.start, -s.frames.stop, s.name))
    return Annotations(_header(ordered), list(whole_tracks(_windows(ordered))))


def _check_frames(segment: SegmentFile) -> None:
    frames = segment.frames
    for track in segment.annotations.tracks:
        for frame in (track.first_frame, track.last_frame):
            if frame not in frames:
                raise BadInput(
                    f"{segment.name}: track {track.id} has a box on frame {frame}, outside {frames.start}-"
                    f"{frames[-1]}. Both count from 0 in the whole video; MOT calls that frame {frame + 1}"
                )


def _windows(segments: Sequence[SegmentFile]) -> Iterator[Window]:
    blender, numbers = Blender(), count(1)
    for segment in segments:
        yield blender.release(segment.frames.start)
        held = blender.held
        tracks = sorted(segment.annotations.tracks, key=lambda track: (track.first_frame, track.id))
        links = match_tracks(held, tracks, overlap(blender.frames, segment.frames))
        ids = {pair.later: held[pair.earlier].id for pair in links}
        numbered = [replace(track, id=ids.get(index) or next(numbers)) for index, track in enumerate(tracks)]
        blender.add(SegmentWork(segment.frames, numbered))
    yield blender.release()


def _header(segments: Sequence[SegmentFile]) -> Header:
    headers = [segment.annotations.header for segment in segments]
    videos = [header.video for header in headers if header.video]
    if len({(video.width, video.height) for video in videos}) > 1:
        raise BadInput("the files are of videos of different sizes")
    video = max(videos, key=lambda video: video.frames, default=None)
    whole = range(max(video.frames if video else 0, *(segment.frames.stop for segment in segments)))
    covered = [
        part
        for segment, header in zip(segments, headers, strict=True)
        for part in uncovered(segment.frames, (range(gap.first, gap.last + 1) for gap in header.gaps))
    ]
    gaps = tuple(Gap(hole.start, hole[-1], "no file covers them") for hole in uncovered(whole, covered))
    return Header(_labels(segments), video, gaps, headers[0].scope)


def _labels(segments: Sequence[SegmentFile]) -> tuple[FileLabel, ...]:
    labels: dict[str, dict[str, tuple[str, ...]]] = {}
    for segment in segments:
        for label in segment.annotations.header.labels:
            attributes = labels.setdefault(label.name, {})
            for name, choices in label.attributes.items():
                known = attributes.get(name, choices)
                if bool(known) != bool(choices):
                    raise BadInput(
                        f"{segment.name}: {name!r} is a flag in one file and has choices in another"
                    )
                attributes[name] = tuple(dict.fromkeys(known + choices))
    return tuple(FileLabel(name, attributes) for name, attributes in labels.items())
