"""`keytrack track`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.annotation_files import Columns, FrameBase, From, Output, To, read_file, write_file
from keytrack_cli.output import print_note

if TYPE_CHECKING:
    from keytrack.domain.annotations import Annotations, Gap
    from keytrack.domain.boxes import FileTrack
    from keytrack.domain.detections import Detections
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
    extend: Annotated[
        int,
        typer.Option(
            min=0,
            metavar="N",
            help="Also follow each track up to N frames past its last key frame, while it is in the picture.",
        ),
    ] = 0,
    detections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A detector's boxes, for the tracks to follow.")
    ] = None,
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
    found = read_detections_file(detections, given) if detections else None
    results = zip(annotations.tracks, track_file(given, annotations, method, extend, found), strict=True)
    tracks = [_filled(each, tracked) for each, tracked in results]
    header = replace(annotations.header, gaps=_remaining_gaps(annotations.header.gaps, tracks))
    write_file(replace(annotations, header=header, tracks=tracks), output, format, video=given)


def _filled(given: "FileTrack", tracked: "TrackResult") -> "FileTrack":
    """The track with its path. Past its last given box, it has none where the object has left the picture."""
    from keytrack.domain.paths import empty_path

    first, stop, path = given.first_frame, given.last_frame + 1, tracked.path
    if first + len(path) == stop:
        return given.with_path(path, first)
    for absence in (each for each in tracked.absences if first + each.first >= stop):
        frames = range(absence.first, len(path) if absence.last is None else absence.last + 1)
        what = "has left the picture" if absence.cause == "left" else "seems hidden"
        print_note(f"track {given.id} {what} on frames {first + frames[0]} to {first + frames[-1]}")
        if absence.cause == "left":
            path[frames.start : frames.stop] = empty_path(len(frames))
    shown = [True, *path.visible[stop - first :].tolist(), False]
    flips = [(frame, not now) for frame, (was, now) in enumerate(pairwise(shown), stop) if was != now]
    outside = (*(change for change in given.outside if change[0] < stop), *flips)
    return replace(given.with_path(path, first), outside=outside)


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


def read_detections_file(
    path: Path,
    video: "InputVideo",
    format: str | None = None,
    columns: str | None = None,
    frame_base: int | None = None,
) -> "Detections":
    """Read a detector's boxes in the video's pixels, and print the reader's notes."""
    from keytrack.domain.read_options import ReadOptions
    from keytrack.formats.detections import read_detections
    from keytrack_tracker.tracking.engine.frames import require_frame

    options = ReadOptions(columns=columns or None, frame_base=frame_base)
    found, notes, _ = read_detections(path, video.uncounted, format, options=options)
    if len(found) and found.frames[-1] >= (video.source.info.frames_hint or 0):
        require_frame(video.source, int(found.frames[-1]))
    for note in notes:
        print_note(f"{path}: {note}")
    return found


def track_file(
    video: "InputVideo",
    annotations: "Annotations",
    method: str,
    extend: int = 0,
    detections: "Detections | None" = None,
) -> "list[TrackResult]":
    """Track every track of a file. Each result counts frames from its track's first frame."""
    from keytrack_tracker.tracking.engine.clues import Clues
    from keytrack_tracker.tracking.engine.videos import TrackRequest, track_video

    stop = max((given.last_frame + 1 + extend for given in annotations.tracks), default=0)
    if extend:  # Only decoding tells where a video ends.
        stop = sum(1 for _ in video.source.frames(0, stop))
    labels = {given.label for given in annotations.tracks}
    clues = {label: Clues.from_file(detections, label) for label in labels} if detections else {}
    wanted = []
    for given in annotations.tracks:
        first, further = given.first_frame, max(min(extend, stop - given.last_frame - 1), 0)
        wanted.append(
            TrackRequest(
                given.geometry(first, further),
                first,
                given.last_frame + further + 1 - first,
                clues.get(given.label),
            )
        )
    return track_video(video.source, wanted, method).tracks
