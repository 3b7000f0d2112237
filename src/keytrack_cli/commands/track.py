"""`keytrack track`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.annotation_files import From, Output, To, read_file, write_file

if TYPE_CHECKING:
    from keytrack.formats import Annotations
    from keytrack_tracker.tracking.video import Tracked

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
) -> None:
    """Write a box for every frame between each track's key frames."""
    from keytrack import formats

    annotations, found = read_file(keys, from_)
    if to:
        formats.format_named(to)  # A mistyped name must not cost the wait.
    results = zip(annotations.tracks, track_file(video, annotations, method), strict=True)
    tracks = [given.with_path(tracked.path, given.first_frame) for given, tracked in results]
    write_file(replace(annotations, tracks=tracks), output, to, found)


def track_file(video: Path, annotations: "Annotations", method: str) -> "list[Tracked]":
    """Each result counts frames from its track's first."""
    from keytrack_tracker.tracking.video import Wanted, track_video
    from keytrack_tracker.video.reader import open_source

    wanted = [
        Wanted(given.geometry(given.first_frame), given.first_frame, given.last_frame - given.first_frame + 1)
        for given in annotations.tracks
    ]
    return track_video(open_source(video), wanted, method).tracks
