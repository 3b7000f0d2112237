"""The `keytrack` command."""

import sys

import typer

from keytrack.errors import KeytrackError
from keytrack_cli.commands.annotate import annotate
from keytrack_cli.commands.convert import convert
from keytrack_cli.commands.demo import demo
from keytrack_cli.commands.evaluate import evaluate
from keytrack_cli.commands.frames import frames
from keytrack_cli.commands.grade import grade
from keytrack_cli.commands.serve import link, openapi, run, serve
from keytrack_cli.commands.stitch import stitch
from keytrack_cli.commands.suggest import suggest
from keytrack_cli.commands.track import track

BAD_INPUT = 2

app = typer.Typer(
    help="Every object in a video, boxed on every frame, from a few key frames.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (demo, annotate, serve, run, link, openapi):
    app.command()(command)
app.command()(track)
app.command()(suggest)
app.command()(stitch)
app.command()(grade)
app.command()(convert)
app.command()(evaluate)
app.command()(frames)


def main() -> None:
    try:
        app()
    except (KeytrackError, OSError) as error:
        print(f"keytrack: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
