"""`keytrack frames`."""

from pathlib import Path
from typing import Annotated

import typer


def frames(
    video: Annotated[Path, typer.Argument(help="A video file, or a folder or zip of images.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
) -> None:
    """Write the pictures as keytrack numbers them: 000000.jpg, 000001.jpg, ..."""
    from keytrack_cli.input_video import InputVideo
    from keytrack_tracker.video.stills import write_stills

    count = write_stills(InputVideo(video).source, output)
    typer.echo(f"Wrote {count:,} frames to {output}", err=True)
