"""`keytrack stitch`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from keytrack.errors import BadInput
from keytrack_cli.annotation_files import From, Output, To, read_file, write_file


def stitch(
    segments: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE:FIRST-LAST...",
            help="A segment's file, and its first and last frame, counted from 0 in the whole video.",
        ),
    ],
    output: Output,
    to: To = None,
    from_: From = None,
) -> None:
    """Join the tracks of overlapping segments into tracks of the whole video."""
    from keytrack.formats import format_named
    from keytrack.formats.common import stitching as files

    named = sorted(map(_file_and_frames, segments), key=lambda segment: segment[1].start)
    contents = [read_file(path, from_) for path, _ in named]
    parts = [
        files.SegmentFile(str(path), frames, annotations)
        for (path, frames), (annotations, _) in zip(named, contents, strict=True)
    ]
    write_file(files.stitch(parts), output, format_named(to) if to else contents[0][1])


def _file_and_frames(argument: str) -> tuple[Path, range]:
    found = re.fullmatch(r"(.+):(\d{1,9})-(\d{1,9})", argument)
    if not found:
        raise BadInput(f"{argument}: expected FILE:FIRST-LAST, such as a.txt:0-299")
    if int(found[3]) < int(found[2]):
        raise BadInput(f"{argument}: the last frame comes before the first")
    return Path(found[1]), range(int(found[2]), int(found[3]) + 1)
