"""Importing annotations into a server."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from keytrack.errors import BadInput
from keytrack_cli.command_groups import group
from keytrack_cli.output import confirm, pluralize, print_note, progress_bars
from keytrack_cli.remote import Id, Remote, VideoName, Yes, in_project, on_server

imports = group("imports", "List a video's imports, or withdraw one.")


@in_project
def import_(
    remote: Remote,
    name: VideoName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Annotations, in any format that is read.")],
    use: Annotated[
        Literal["gold", "finished", "start", "detections"],
        typer.Option(
            "--as", help="To test workers, as the result, as tracks to check, or as boxes to link into those."
        ),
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
    """Take in annotations as gold, finished work or proposals."""
    from keytrack.client.sources import file_source
    from keytrack_cli.commands.add import parse_ranges

    (first, last), *more = parse_ranges(frames) if frames else [(None, None)]
    if more:
        raise BadInput("--frames takes one range here.")
    video, source = remote.video(name), file_source(file)
    if replace:
        finished = pluralize(video.finished_segments, "finished segment")
        confirm(f"The file takes the place of work on {video.name}, which has {finished}.", yes)
    with progress_bars() as progress:
        task = progress.add_task("Sending", total=source.size)
        content = source.read(lambda done, _: progress.update(task, completed=done))
        view = remote.client.create_import(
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
            view = remote.client.wait_for_import(view)
        except KeyboardInterrupt:
            remote.client.delete_import(view.id, withdraw_work=True)
            print_note("The import was cancelled, and the video is as it was.")
            raise
    for note in view.notes:
        print_note(note)
    taken = pluralize(view.tracks, "track")
    taken += f" and {pluralize(view.keys, 'key frame')}" * (use in ("gold", "finished"))
    remote.print_result(view, f"Imported {pluralize(view.segments, 'segment')}, with {taken}.")


@imports.command("list")
@in_project
def list_imports(remote: Remote, name: VideoName) -> None:
    """What was imported into a video."""
    columns = {"id": "id", "file": "name", "as": "use", "state": "state", "segments": "segments"}
    remote.print_table(
        remote.client.list_imports(remote.video(name).id), columns | {"error": "error"}, "There are none."
    )


@imports.command()
@on_server
def withdraw(remote: Remote, import_id: Id, yes: Yes = False) -> None:
    """Cancel an import, or take it back. Earlier work stands again, and people's corrections stay."""
    view = remote.client.show_import(import_id)
    corrected = pluralize(view.corrected_segments, "segment")
    stays = f" People's later work on {corrected} stays." * bool(view.corrected_segments)
    if view.use in ("gold", "finished") and view.state != "reading" and view.segments:
        taken = pluralize(view.segments, "segment")
        confirm(f"The work that {view.name} brought to {taken} leaves the result.{stays}", yes)
    remote.client.delete_import(import_id, withdraw_work=True)
    remote.print_done(f"Withdrawn.{stays}")
