"""What the commands that read and write annotation files have in common."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.output import print_note

if TYPE_CHECKING:
    from keytrack.domain.annotations import Annotations, Header
    from keytrack.domain.boxes import Window
    from keytrack.domain.export_options import ExportOptions
    from keytrack.formats import Format
    from keytrack_cli.input_video import InputVideo

GAPS_SHOWN = 20
FORMAT_NAMES = (
    "mot, json, coco, yolo, voc, cvat, kitti, label-studio, vatic, vatic-xml, vatic-json, labelme or mp4."
)

Output = Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="FORMAT", help="As for --to. By default it is told from the file."),
]
Columns = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES", help="A table's columns in order, as in id,frame,left,top,right,bottom,-,label."
    ),
]
FrameBase = Annotated[
    int | None,
    typer.Option(min=0, max=1, metavar="0|1", help="The number that the file gives the video's first frame."),
]
Validation = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=0.99,
        metavar="SHARE",
        help="The share kept back: by default 0.2 in yolo and voc. It splits coco too.",
    ),
]
Differ = Annotated[
    float | None,
    typer.Option(
        min=0.001,
        max=1,
        metavar="SHARE",
        help="Only frames on which an object comes or goes, or a box has changed by this share, such as 0.5.",
    ),
]
To = Annotated[
    str | None,
    typer.Option("--to", metavar="FORMAT", help=f"{FORMAT_NAMES} By default the input's format."),
]


def read_file(
    path: Path,
    format: str | None,
    video: "InputVideo | None" = None,
    columns: str | None = None,
    frame_base: int | None = None,
) -> "tuple[Annotations, Format]":
    """Read an annotation file, and print the reader's notes. Also returns the format to write by default."""
    from keytrack import formats
    from keytrack.domain.read_options import ReadOptions

    options = ReadOptions(columns=columns or None, frame_base=frame_base)
    annotations, found = formats.read(path, format, video.metadata if video else None, options=options)
    for note in annotations.notes:
        print_note(f"{path}: {note}")
    return annotations, found.written_as


def write_file(
    annotations: "Annotations",
    path: Path,
    format: "Format",
    options: "ExportOptions | None" = None,
    video: "InputVideo | None" = None,
) -> None:
    """Write an annotation file, and print its gaps and the format's notes."""
    from keytrack import formats

    _write(partial(formats.write, annotations), path, format, options, video)


def write_windows(
    header: "Header", windows: "Iterable[Window]", path: Path, format: "Format", video: "InputVideo"
) -> None:
    """As `write_file`, for tracks that come window by window."""
    from keytrack.formats import read_write

    _write(partial(read_write.write_windows, header, windows), path, format, None, video)


def _write(
    write: "Callable[..., Header]",
    path: Path,
    format: "Format",
    options: "ExportOptions | None",
    video: "InputVideo | None",
) -> None:
    from keytrack.domain.export_options import ExportOptions
    from keytrack.formats.registry import MP4

    options = options or ExportOptions(pictures=bool(video) and format.is_data_set)
    footage = video.footage() if video and (options.pictures or format is MP4) else None
    header = write(path, format, options, footage, lambda note: print_note(f"{path}: {note}"))
    if format.conflicts_with_suffix(path):
        print_note(f"{path} holds {format.title}, whatever its name; --to picks the format")
    for gap in header.gaps[:GAPS_SHOWN]:
        print_note(f"frames {gap.first} to {gap.last} are not annotated: {gap.reason}")
    if header.gaps[GAPS_SHOWN:]:
        print_note(f"nor are {len(header.gaps) - GAPS_SHOWN} more stretches")
    for note in format.notes(header):
        print_note(f"{path}: {note}")
