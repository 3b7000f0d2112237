"""Importing annotations into a server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from keytrack.errors import BadInput, KeytrackError, TooLarge
from keytrack_cli.annotation_files import Columns, FrameBase
from keytrack_cli.command_groups import group
from keytrack_cli.output import confirm, escape_controls, pluralize, print_note, progress_bars
from keytrack_cli.remote import PARTLY_FAILED, Id, Remote, VideoName, Yes, in_project, on_server

if TYPE_CHECKING:
    from rich.progress import Progress

    from keytrack.client import Source
    from keytrack.client.models import ImportView

NAMES_SHOWN = 5

imports = group("imports", "List a video's imports, or withdraw one.")


@in_project
def import_(
    remote: Remote,
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="[VIDEO] FILE",
            help="A video, and its annotations in a file, zip or folder. Or a folder alone, in which each "
            "file or folder goes to the video whose name it has.",
        ),
    ],
    use: Annotated[
        Literal["gold", "finished", "start", "detections"],
        typer.Option(
            "--as", help="To test workers, as the result, as tracks to check, or as boxes to link into those."
        ),
    ],
    from_: Annotated[
        str | None, typer.Option("--from", metavar="FORMAT", help="By default it is told from the file.")
    ] = None,
    columns: Columns = None,
    frame_base: FrameBase = None,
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
    from keytrack.client import annotation_source
    from keytrack_cli.commands.add import parse_ranges

    (first, last), *more = parse_ranges(frames) if frames else [(None, None)]
    if more:
        raise BadInput("--frames takes one range here.")
    if len(names) == 2:
        sources, unmatched = {remote.video(names[0]).id: annotation_source(Path(names[1]))}, False
    elif len(names) == 1 and Path(names[0]).is_dir() and not frames:
        sources, unmatched = _match_folder(remote, Path(names[0]))
    else:
        raise BadInput("Name a video and its file. Or name one folder for many videos, without --frames.")
    videos = [video for video in remote.videos if video.id in sources]
    if replace:
        where = videos[0].name if len(videos) == 1 else pluralize(len(videos), "video")
        finished = pluralize(sum(video.finished_segments for video in videos), "finished segment")
        confirm(f"The import takes the place of work on {where}, with {finished}.", yes)
    options: dict[str, Any] = {
        "use": use,
        "format": from_,
        "columns": columns or None,
        "frame_base": frame_base,
        "label": label,
    }
    options |= {"drawn_on": drawn_on, "tolerance": tolerance, "fill": fill, "replace": replace}
    with progress_bars() as progress:
        results = _send_all(remote, progress, sources, options | {"first_frame": first, "last_frame": last})
    views, lines = [], []
    for video in videos:
        about = f"{video.name}: " * (len(names) == 1)
        if isinstance(result := results[video.id], KeytrackError):
            if not about:
                raise result
            print_note(f"{about}{result}")
            continue
        for note in result.notes:
            print_note(about + note)
        views.append(result)
        lines.append(about + _summary(result))
    remote.print_result(views if len(names) == 1 else views[0], *lines)
    if unmatched or len(views) < len(videos):
        raise typer.Exit(PARTLY_FAILED)


def _match_folder(remote: Remote, folder: Path) -> "tuple[dict[str, Source], bool]":
    """Also says which files have no video, and returns whether there are any."""
    sources, unmatched = remote.client.match_folder(remote.project.id, folder)
    if not sources:
        raise BadInput(
            f"Nothing in {folder} has the name of a video. For one video, name it before the folder."
        )
    if unmatched:
        some = ", ".join(map(str, unmatched[:NAMES_SHOWN])) + ", ..." * (len(unmatched) > NAMES_SHOWN)
        print_note(f"Left out, for having the name of no video or of several: {some}")
    return sources, bool(unmatched)


def _send_all(
    remote: Remote, progress: "Progress", sources: "dict[str, Source]", options: dict[str, Any]
) -> "dict[str, ImportView | KeytrackError]":
    """Imports one video after another. A file that is refused does not stop the others."""
    results: dict[str, ImportView | KeytrackError] = {}
    for video_id, source in sources.items():
        try:
            results[video_id] = _send(remote, progress, video_id, source, options)
        except (BadInput, TooLarge) as error:
            results[video_id] = error
    return results


def _send(
    remote: Remote, progress: "Progress", video_id: str, source: "Source", options: dict[str, Any]
) -> "ImportView":
    task = progress.add_task(f"Sending {escape_controls(source.name)}", total=source.size)
    try:
        content = source.read(lambda done, _: progress.update(task, completed=done))
        view = remote.client.create_import(video_id, content, name=source.name, **options)
        try:
            progress.remove_task(task)
            task = progress.add_task(f"Reading {escape_controls(source.name)}", total=None)
            return remote.client.wait_for_import(view)
        except KeyboardInterrupt:
            remote.client.delete_import(view.id, withdraw_work=True)
            print_note(f"The import of {source.name} was cancelled, and its video is as it was.")
            raise
    finally:
        progress.remove_task(task)


def _summary(view: "ImportView") -> str:
    taken = pluralize(view.tracks, "track")
    taken += f" and {pluralize(view.keys, 'key frame')}" * (view.use in ("gold", "finished"))
    return f"Imported {pluralize(view.segments, 'segment')}, with {taken}."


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
