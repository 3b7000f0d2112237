"""Annotations into a server."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from keytrack.errors import BadInput
from keytrack_cli.layout import group
from keytrack_cli.output import bars, confirm, counted, tell
from keytrack_cli.remote import Id, Remote, VideoName, Yes, in_project, on_server

imports = group("imports", "List a video's imports, or withdraw one.")


@in_project
def import_(
    at: Remote,
    name: VideoName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Annotations, in any format that is read.")],
    use: Annotated[
        Literal["gold", "finished", "start"],
        typer.Option("--as", help="To test workers, as the result, or for workers to start from."),
    ],
    from_: Annotated[
        str | None, typer.Option("--from", metavar="FORMAT", help="By default it is told from the file.")
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="THEIRS=OURS", help="THEIRS= leaves it out. Can be repeated.")
    ] = None,
    drawn_on: Annotated[
        str | None, typer.Option(metavar="WxH|vatic", help="The frame size, if it is not the video's.")
    ] = None,
    tolerance: Annotated[
        float | None,
        typer.Option(metavar="PIXELS", help="For thinning to key frames. By default 5% of a side."),
    ] = None,
    fill: Annotated[int, typer.Option(metavar="N", help="Bridge up to N missing frames by a line.")] = 0,
    frames: Annotated[str | None, typer.Option(metavar="FIRST-LAST", help="What the file covers.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Also where there is work already.")] = False,
    yes: Yes = False,
) -> None:
    """Take in annotations as gold, finished work or a starting point."""
    from keytrack.client.sources import file_source
    from keytrack_cli.commands.add import parse_ranges

    (first, last), *more = parse_ranges(frames) if frames else [(None, None)]
    if more:
        raise BadInput("--frames takes one range here.")
    video, source = at.video(name), file_source(file)
    if replace:
        finished = counted(video.finished_segments, "finished segment")
        confirm(f"The file takes the place of work on {video.name}, which has {finished}.", yes)
    with bars() as progress:
        task = progress.add_task("Sending", total=source.size)
        content = source.read(lambda done, _: progress.update(task, completed=done))
        view = at.client.create_import(
            video.id,
            content,
            name=source.name,
            use=use,
            replace=replace,
            format=from_,
            fill=fill,
            label=label,
            drawn_on=drawn_on,
            tolerance=tolerance,
            first_frame=first,
            last_frame=last,
        )
        try:
            progress.remove_task(task)
            progress.add_task("Reading", total=None)
            view = at.client.wait_for_import(view)
        except KeyboardInterrupt:
            at.client.delete_import(view.id, withdraw_work=True)
            tell("The import was cancelled, and the video is as it was.")
            raise
    for note in view.notes:
        tell(note)
    taken = f"{counted(view.tracks, 'track')} and {counted(view.keys, 'key frame')}"
    at.show(view, f"Imported {counted(view.segments, 'segment')}, with {taken}.")


@imports.command("list")
@in_project
def list_imports(at: Remote, name: VideoName) -> None:
    """What was imported into a video."""
    columns = {"id": "id", "file": "name", "as": "use", "state": "state", "segments": "segments"}
    at.list(at.client.list_imports(at.video(name).id), columns | {"error": "error"}, "There are none.")


@imports.command()
@on_server
def withdraw(at: Remote, import_id: Id, yes: Yes = False) -> None:
    """Cancel an import, or take it back. Earlier work stands again, and people's corrections stay."""
    view = at.client.show_import(import_id)
    corrected = counted(view.corrected_segments, "segment")
    stays = f" People's later work on {corrected} stays." * bool(view.corrected_segments)
    if view.use != "start" and view.state != "reading" and view.segments:
        taken = counted(view.segments, "segment")
        confirm(f"The work that {view.name} brought to {taken} leaves the result.{stays}", yes)
    at.client.delete_import(import_id, withdraw_work=True)
    at.done(f"Withdrawn.{stays}")
