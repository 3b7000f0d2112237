from pathlib import Path
from typing import Annotated

import typer

from keytrack_cli.annotation_files import From, Output, To, read_file, write_file


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="An annotation file.")],
    output: Output,
    to: To = None,
    from_: From = None,
) -> None:
    """Write an annotation file in another format."""
    annotations, found = read_file(source, from_)
    write_file(annotations, output, to, found)
