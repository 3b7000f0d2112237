"""What the commands that read and write annotation files have in common."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.output import tell

if TYPE_CHECKING:
    from keytrack.formats import Annotations, ExportOptions, Format, VideoFacts
    from keytrack.formats.packs import Footage

GAPS_TOLD = 20

Output = Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="FORMAT", help="As for --to. By default it is told from the file."),
]
To = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        help="mot, json, coco, yolo, voc, cvat, kitti, label-studio, vatic, vatic-xml, vatic-json, "
        "labelme or mp4. By default the input's format.",
    ),
]


def read_file(
    path: Path, format: str | None, video: "VideoFacts | None" = None
) -> "tuple[Annotations, Format]":
    from keytrack import formats

    annotations, found = formats.read(path, format, video)
    for note in annotations.notes:
        tell(f"{path}: {note}")
    return annotations, found


def write_file(
    annotations: "Annotations",
    path: Path,
    format: str | None,
    default: "Format",
    options: "ExportOptions | None" = None,
    footage: "Footage | None" = None,
) -> None:
    from keytrack import formats

    chosen = formats.format_named(format) if format else default
    header = formats.write(annotations, path, chosen, options or formats.ExportOptions(), footage)
    for gap in header.gaps[:GAPS_TOLD]:
        tell(f"frames {gap.first} to {gap.last} are not annotated: {gap.reason}")
    if header.gaps[GAPS_TOLD:]:
        tell(f"nor are {len(header.gaps) - GAPS_TOLD} more stretches")
    for note in chosen.notes(header):
        tell(f"{path}: {note}")
