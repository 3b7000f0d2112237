"""`keytrack propose`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.annotation_files import FORMAT_NAMES, Columns, FrameBase, From, Output, write_windows
from keytrack_cli.commands.track import Video
from keytrack_cli.output import print_note

if TYPE_CHECKING:
    from keytrack.domain.detections import Detections
    from keytrack_cli.input_video import InputVideo

# The labels, and the detections in parts, in order of frames.
Found = tuple[Sequence[str], Iterable["Detections"]]


def propose(
    video: Video,
    output: Output,
    detections: Annotated[
        Path, typer.Option(metavar="FILE", help="A detector's boxes, on every frame or on some.")
    ],
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help=f"{FORMAT_NAMES} By default it is told from OUT.")
    ] = None,
    from_: From = None,
    columns: Columns = None,
    frame_base: FrameBase = None,
) -> None:
    """Link a detector's boxes into tracks, with a box on every frame."""
    from keytrack.domain.annotations import FileLabel, Header
    from keytrack.formats.registry import FORMATS, format_named
    from keytrack_cli.input_video import InputVideo
    from keytrack_tracker.proposals.linking.videos import link_video

    by_suffix = next((name for name, each in FORMATS.items() if each.suffix == output.suffix.lower()), "mot")
    format, given = format_named(to or by_suffix), InputVideo(video)
    labels, parts = _read(detections, given, from_, columns, frame_base)
    # Counting the frames costs a pass over the video, and MOT text does not state their number.
    is_plain = format.name == "mot" and output.suffix.lower() != ".zip"
    header = Header(tuple(map(FileLabel, labels)), given.uncounted if is_plain else given.metadata())
    write_windows(header, link_video(given.source, parts), output, format, given)


def _read(
    path: Path, video: "InputVideo", format: str | None, columns: str | None, frame_base: int | None
) -> Found:
    from keytrack.domain.read_options import ReadOptions
    from keytrack.formats.detections import read_detections
    from keytrack_tracker.tracking.engine.frames import require_frame

    options = ReadOptions(columns=columns or None, frame_base=frame_base)
    found, notes, _ = read_detections(path, video.uncounted, format, options=options)
    if len(found) and found.frames[-1] >= (video.source.info.frames_hint or 0):
        require_frame(video.source, int(found.frames[-1]))
    for note in notes:
        print_note(f"{path}: {note}")
    return found.labels, [found]
