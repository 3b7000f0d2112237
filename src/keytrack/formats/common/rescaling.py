"""Scaling a file's boxes to the video that they belong to, and checking that they fit it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keytrack.domain.annotations import Annotations, Gap, VideoMetadata
from keytrack.domain.boxes import FileTrack
from keytrack.domain.imports import DRAWN_ON_PATTERN
from keytrack.domain.timelines import is_set
from keytrack.errors import BadInput
from keytrack.formats.common.thinning import interpolate

MAX_OUTSIDE_SHARE = 0.1  # of all boxes; with more, they were drawn on another picture
VATIC_MAX_SIZE = (720, 480)

Size = tuple[int, int]


def find_drawn_size(requested: str | None, file: Annotations, format: str, video: VideoMetadata) -> Size:
    """The width and height that the boxes were drawn on: as requested, else the file's, else the video's."""
    size = video.width, video.height
    if requested:
        return parse_drawn_size(requested, video)
    farthest = np.max([(0, 0), *(t.path.xyxy[:, 2:].max(axis=0, initial=0) for t in file.tracks)], axis=0)
    if (
        format.startswith("vatic")
        and file.tracks
        and _vatic_size(size) != size
        and (farthest <= _vatic_size(size)).all()
    ):
        raise BadInput(
            "Every box fits in the {}x{} to which VATIC shrinks this video. Say what they were drawn on: "
            "vatic, or {}x{}.".format(*_vatic_size(size), *size)
        )
    return file.header.size or size


def parse_drawn_size(requested: str, video: VideoMetadata) -> Size:
    if not re.match(DRAWN_ON_PATTERN, requested):
        raise BadInput(f"{requested!r} is no size. Write one like 720x405, or vatic.")
    if requested == "vatic":
        return _vatic_size((video.width, video.height))
    width, height = map(int, re.findall(r"\d+", requested))
    return width, height


def scale_factors(drawn_on: Size, video: VideoMetadata) -> tuple[tuple[float, float], list[str]]:
    """The x and y scale from `drawn_on` to the video, and a note if they change anything."""
    factors = video.width / drawn_on[0], video.height / drawn_on[1]
    note = "boxes were scaled from {}x{} to {}x{}".format(*drawn_on, video.width, video.height)
    return factors, [note] * (factors != (1, 1))


def check_inside(parts: Sequence[NDArray[np.float32]], video: VideoMetadata) -> None:
    """Refuse boxes, given as (n, 4) arrays, of which many lie outside the picture."""
    outside = sum(
        np.count_nonzero((xyxy[:, :2] >= (video.width, video.height)).any(axis=1)) for xyxy in parts
    )
    if outside > MAX_OUTSIDE_SHARE * (boxes := sum(map(len, parts))):
        raise BadInput(
            f"{outside} of {boxes} boxes lie outside the {video.width}x{video.height} picture. If they "
            "were drawn on another size, say which."
        )


def _vatic_size(size: Size) -> Size:
    """The size at which VATIC extracted the frames of a video of this size."""
    (width, height), (most_width, most_height) = size, VATIC_MAX_SIZE
    if width > most_width:
        width, height = most_width, max(height * most_width // width, 1)
    if height > most_height:
        width, height = max(width * most_height // height, 1), most_height
    return width, height


def rescale_to_video(file: Annotations, video: VideoMetadata, drawn_on: Size) -> Annotations:
    """Scale the boxes from `drawn_on` to the video's size. Frames after the file's end become a gap.

    Raises `BadInput` if the boxes run past the video's end, or many lie outside its picture.
    """
    factors, scaled = scale_factors(drawn_on, video)
    tracks = [track.scaled(*factors) for track in file.tracks]
    for track in tracks:
        if track.last_frame >= video.frames:
            raise BadInput(
                f"Track {track.id} has a box on frame {track.last_frame}, but {video.name} has frames 0 to "
                f"{video.frames - 1}. Is it the right video?"
            )
    check_inside([track.path.xyxy for track in tracks], video)
    header = file.header
    known = header.video.frames + header.every - 1 if header.video else video.frames
    beyond = (Gap(known, video.frames - 1, "the file ends before them"),) * (known < video.frames)
    return replace(
        file,
        header=replace(header, video=video, gaps=header.gaps + beyond),
        tracks=tracks,
        notes=(*file.notes, *scaled),
    )


def interpolate_missing(track: FileTrack, longest: int) -> FileTrack:
    """Interpolate across up to `longest` missing frames, except where the object is marked as outside."""
    frames = track.path.frames
    short = np.diff(frames, append=frames[-1:]) <= longest + 1
    return replace(track, path=interpolate(track.path, short & ~is_set(track.outside, frames + 1)))
