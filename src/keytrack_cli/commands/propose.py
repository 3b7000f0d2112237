"""`keytrack propose`."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack.errors import BadInput
from keytrack_cli.annotation_files import FORMAT_NAMES, Columns, FrameBase, From, Output, write_windows
from keytrack_cli.commands.track import Video, read_detections_file
from keytrack_cli.label_syntax import CommandWithLabels

if TYPE_CHECKING:
    from keytrack.domain.detections import Detections

PART_BOXES = 10_000


def propose(
    video: Video,
    output: Output,
    detections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A detector's boxes, on every frame or on some.")
    ] = None,
    learn_from: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Learn a detector from these finished tracks."),
    ] = None,
    labels: Annotated[
        list[str] | None, typer.Option(metavar="LABEL...", help="Find these with a pretrained detector.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="For --labels: a Hugging Face name, or a folder.")
    ] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="LABEL=CLASS,...", help="The model's classes for a label."),
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help=f"{FORMAT_NAMES} By default it is told from OUT.")
    ] = None,
    from_: From = None,
    columns: Columns = None,
    frame_base: FrameBase = None,
) -> None:
    """Propose whole tracks: from a file of detections, a detector that learns, or a pretrained one."""
    if sum(map(bool, (detections, learn_from, labels))) != 1:
        raise BadInput("Give one of --detections, --learn-from and --labels.")
    if (model or classes) and not labels:
        raise BadInput("--model and --class go with --labels.")
    if (columns or frame_base is not None) and not detections:
        raise BadInput("--columns and --frame-base go with --detections.")

    from keytrack.domain.annotations import FileLabel, Header
    from keytrack.formats.registry import FORMATS, format_named
    from keytrack_cli.detectors import learned_detector, pretrained_detector
    from keytrack_cli.input_video import InputVideo
    from keytrack_tracker.proposals.linking.videos import link_video

    by_suffix = next((name for name, each in FORMATS.items() if each.suffix == output.suffix.lower()), "mot")
    format, given = format_named(to or by_suffix), InputVideo(video)
    if detections:
        names, parts = _spooled(read_detections_file(detections, given, from_, columns, frame_base))
    else:
        detector = (
            learned_detector(learn_from, from_, given)
            if learn_from
            else pretrained_detector(labels or [], model, classes or [])
        )
        names, parts = detector.labels, detector.detect(given.source)
    # Counting the frames costs a pass over the video, and MOT text does not state their number.
    is_plain = format.name == "mot" and output.suffix.lower() != ".zip"
    header = Header(tuple(map(FileLabel, names)), given.uncounted if is_plain else given.metadata())
    write_windows(header, link_video(given.source, parts), output, format, given)


propose.parser = CommandWithLabels  # type: ignore[attr-defined]


def _spooled(found: "Detections") -> "tuple[tuple[str, ...], Iterator[Detections]]":
    """The labels, and the boxes in parts through a temporary file, so that they are not all held."""

    def parts(whole: "Detections") -> "Iterator[Detections]":
        with TemporaryFile() as file:
            starts = range(0, len(whole), PART_BOXES)
            for start in starts:
                pickle.dump(whole[start : start + PART_BOXES], file)
            del whole
            file.seek(0)
            for _ in starts:
                yield pickle.load(file)

    return found.labels, parts(found)
