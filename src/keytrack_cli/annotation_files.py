"""What the commands that read and write annotation files have in common."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from keytrack.formats import Annotations, Format

Output = Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="FORMAT", help="mot or json. By default it is told from the file."),
]
To = Annotated[
    str | None, typer.Option("--to", metavar="FORMAT", help="mot or json. By default the input's format.")
]


def tell(note: str) -> None:
    print(f"keytrack: {note}", file=sys.stderr)


def read_file(path: Path, format: str | None) -> "tuple[Annotations, Format]":
    from keytrack import formats

    annotations, found = formats.read(path, format)
    for note in annotations.notes:
        tell(f"{path}: {note}")
    return annotations, found


def write_file(annotations: "Annotations", path: Path, format: str | None, default: "Format") -> None:
    from keytrack import formats

    chosen = formats.format_named(format) if format else default
    formats.write(annotations, path, chosen)
    for gap in annotations.header.gaps:
        tell(f"frames {gap.first} to {gap.last} are not annotated: {gap.reason}")
    for note in chosen.unsaid(annotations.header):
        tell(f"{path}: {note}")
