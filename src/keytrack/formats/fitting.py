"""Putting a file's boxes on the video that they belong to."""

import re
from dataclasses import replace

import numpy as np

from keytrack.domain.annotations import Annotations, Gap, VideoFacts
from keytrack.domain.boxes import FileTrack
from keytrack.domain.imports import DRAWN_ON
from keytrack.domain.timelines import is_set
from keytrack.errors import BadInput
from keytrack.formats.thinning import lined
from keytrack.formats.vatic.records import shrunk

MOST_OUTSIDE = 0.1  # of all boxes; with more, they were drawn on another picture

Size = tuple[int, int]


def drawn_size(said: str | None, file: Annotations, format: str, video: VideoFacts) -> Size:
    """The size of the pictures that the boxes were drawn on: as the user says, else as the file says."""
    size = video.width, video.height
    if said and not re.match(DRAWN_ON, said):
        raise BadInput(f"{said!r} is no size. Write one like 720x405, or vatic.")
    if said:
        width, height = shrunk(size) if said == "vatic" else map(int, re.split(r"\D", said))
        return width, height
    farthest = np.max([(0, 0), *(t.path.xyxy[:, 2:].max(axis=0, initial=0) for t in file.tracks)], axis=0)
    if (
        format.startswith("vatic")
        and file.tracks
        and shrunk(size) != size
        and (farthest <= shrunk(size)).all()
    ):
        raise BadInput(
            "Every box fits in the {}x{} to which VATIC shrinks this video. Say what they were drawn on: "
            "vatic, or {}x{}.".format(*shrunk(size), *size)
        )
    return file.header.size or size


def on_video(file: Annotations, video: VideoFacts, drawn_on: Size) -> Annotations:
    x, y, notes = video.width / drawn_on[0], video.height / drawn_on[1], file.notes
    if (x, y) != (1, 1):
        notes += ("boxes were scaled from {}x{} to {}x{}".format(*drawn_on, video.width, video.height),)
    tracks = [track.scaled(x, y) for track in file.tracks]
    for track in tracks:
        if track.last_frame >= video.frames:
            raise BadInput(
                f"Track {track.id} has a box on frame {track.last_frame}, but {video.name} has frames 0 to "
                f"{video.frames - 1}. Is it the right video?"
            )
    boxes = np.concatenate([np.empty((0, 4), np.float32), *(track.path.xyxy for track in tracks)])
    outside = np.count_nonzero((boxes[:, :2] >= (video.width, video.height)).any(axis=1))
    if outside > MOST_OUTSIDE * len(boxes):
        raise BadInput(
            f"{outside} of {len(boxes)} boxes lie outside the {video.width}x{video.height} picture. If they "
            "were drawn on another size, say which."
        )
    header = file.header
    known = header.video.frames + header.every - 1 if header.video else video.frames
    beyond = (Gap(known, video.frames - 1, "the file ends before them"),) * (known < video.frames)
    return replace(
        file, header=replace(header, video=video, gaps=header.gaps + beyond), tracks=tracks, notes=notes
    )


def bridged(track: FileTrack, longest: int) -> FileTrack:
    """With straight lines across up to `longest` missing frames, unless the file says that it is outside."""
    frames = track.path.frames
    short = np.diff(frames, append=frames[-1:]) <= longest + 1
    return replace(track, path=lined(track.path, short & ~is_set(track.outside, frames + 1)))
