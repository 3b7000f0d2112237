"""`keytrack track`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.annotation_files import Columns, FrameBase, From, Output, To, read_file, write_file

if TYPE_CHECKING:
    from keytrack.domain.annotations import Annotations, Gap
    from keytrack.domain.boxes import FileTrack
    from keytrack.formats import Format
    from keytrack_cli.input_video import InputVideo
    from keytrack_tracker.tracking.engine.videos import TrackResult

Video = Annotated[Path, typer.Argument(help="A video file, or a folder or zip of images.")]
Keys = Annotated[Path, typer.Argument(help="An annotation file. In MOT text, every row is a key frame.")]


def track(
    video: Video,
    keys: Keys,
    output: Output,
    method: Annotated[
        str, typer.Option(help="auto, linear, or paper (also paper-hog4, paper-hog8 and paper-colour).")
    ] = "auto",
    to: To = None,
    from_: From = None,
    columns: Columns = None,
    frame_base: FrameBase = None,
) -> None:
    """Write a box for every frame between each track's key frames."""
    from keytrack.formats import format_named
    from keytrack_cli.input_video import InputVideo

    wanted, given = format_named(to) if to else None, InputVideo(video)
    annotations, format = read_keys(keys, from_, given, wanted, columns, frame_base)
    results = zip(annotations.tracks, track_file(given, annotations, method), strict=True)
    tracks = [each.with_path(tracked.path, each.first_frame) for each, tracked in results]
    header = replace(annotations.header, gaps=_remaining_gaps(annotations.header.gaps, tracks))
    write_file(replace(annotations, header=header, tracks=tracks), output, format, video=given)


def _remaining_gaps(gaps: "Sequence[Gap]", tracks: "Sequence[FileTrack]") -> "tuple[Gap, ...]":
    """The gaps without the frames that were tracked. In a COCO file, frames between key frames are gaps."""
    from keytrack.domain.stitching.gaps import uncovered

    filled = [
        span for track in tracks if gaps for span in track.geometry().visible_spans(track.last_frame + 1)
    ]
    return tuple(
        replace(gap, first=hole.start, last=hole[-1])
        for gap in gaps
        for hole in uncovered(range(gap.first, gap.last + 1), filled)
    )


def read_keys(
    keys: Path,
    from_: str | None,
    video: "InputVideo",
    to: "Format | None" = None,
    columns: str | None = None,
    frame_base: int | None = None,
) -> "tuple[Annotations, Format]":
    """Read key frames in the video's pixels, and return them with the format to write.

    The video is decoded only if the boxes must be scaled, or the format needs its size.
    """
    annotations, found = read_file(keys, from_, video, columns, frame_base)
    format = to or found
    if annotations.header.size not in (None, video.size) or format.stores_size or format.needs_size:
        annotations = video.rescale(keys, annotations, annotations.header.size or video.size)
    return annotations, format


def track_file(video: "InputVideo", annotations: "Annotations", method: str) -> "list[TrackResult]":
    """Track every track of a file. Each result counts frames from its track's first frame."""
    from keytrack_tracker.tracking.engine.videos import TrackRequest, track_video

    wanted = [
        TrackRequest(
            given.geometry(given.first_frame), given.first_frame, given.last_frame - given.first_frame + 1
        )
        for given in annotations.tracks
    ]
    return track_video(video.source, wanted, method).tracks
