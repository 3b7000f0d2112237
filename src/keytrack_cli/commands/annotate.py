"""`keytrack annotate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from keytrack_cli.commands.serve import Data, Host, Port


def annotate(
    video: Annotated[Path, typer.Argument(exists=True, help="A video, or a folder or zip of images.")],
    labels: Annotated[
        list[str],
        typer.Option(help="Such as: Person '~Walking' Car. A ~ marks a flag of the label before it."),
    ],
    more_labels: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="LABEL")] = None,
    browser: Annotated[bool, typer.Option(help="Open the editor in your browser.")] = True,
    propose: Annotated[
        bool | None,
        typer.Option(help="Have a detector propose tracks, if the models extra is installed.  [default: on]"),
    ] = None,
    data: Data = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Label your own clip. Run it again to go on where you stopped."""
    from keytrack_cli.label_syntax import parse_labels
    from keytrack_cli.quickstart import start_annotating
    from keytrack_cli.server import read_settings, run_services

    on_start = partial(
        start_annotating, video, parse_labels([*labels, *(more_labels or [])]), browser, propose
    )
    run_services(read_settings(data=data, host=host, port=port), on_start)
