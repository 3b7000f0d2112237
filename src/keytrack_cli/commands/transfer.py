"""Annotations into and out of a server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from keytrack.errors import BadInput
from keytrack_cli.layout import group
from keytrack_cli.output import bars, confirm, counted, tell
from keytrack_cli.remote import PARTLY_FAILED, Id, Remote, VideoName, Yes, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.models import ExportView

GAPS_SHOWN = 10

exports = group("exports", "List, fetch and delete the exports on the server.")
imports = group("imports", "List a video's imports, or withdraw a starting point.")

Output = Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="A file, or a folder for it.")]
Partial = Annotated[bool, typer.Option("--partial", help="Exit with 0 even if segments are unfinished.")]


def _given(**options: Any) -> dict[str, Any]:
    """Defaults are the server's."""
    return {name: value for name, value in options.items() if value is not None}


@in_project
def export(
    at: Remote,
    video: Annotated[str | None, typer.Argument(metavar="VIDEO", help="By default, all of them.")] = None,
    to: Annotated[
        str, typer.Option(metavar="FORMAT", help="`keytrack exports formats` lists them.")
    ] = "json",
    output: Output = Path(),
    every: Annotated[int | None, typer.Option(metavar="N", help="Only every Nth frame.")] = None,
    label: Annotated[list[str] | None, typer.Option(help="Only this label. Can be repeated.")] = None,
    scale: Annotated[float | None, typer.Option(help="For boxes and pictures alike.")] = None,
    pictures: Annotated[
        bool | None,
        typer.Option(help="Add each annotated frame as a JPEG. yolo and voc do.", show_default=False),
    ] = None,
    validation: Annotated[
        float | None, typer.Option(metavar="SHARE", help="For yolo and voc.  [default: 0.2]")
    ] = None,
    partial: Partial = False,
) -> None:
    """Write the tracks of a project or a video to a file."""
    from keytrack.client.models import NewExport

    options = _given(every=every, labels=label, scale=scale, validation=validation)
    wanted = NewExport(format=to, pictures=to in ("yolo", "voc") if pictures is None else pictures, **options)
    videos = [at.video(video)] if video else at.videos
    if video:
        view = at.client.create_export(videos[0].id, wanted)
    else:
        view = at.client.create_project_export(at.project.id, wanted)
    _fetch(at, view, output)
    at.client.delete_export(view.id)
    # Frames that the operator left out on purpose are no fault.
    if not partial and any(
        v.state != "ready" or v.finished_segments + v.excluded_segments < v.segments for v in videos
    ):
        tell("Not all segments were finished. Pass --partial if you expect that.")
        raise typer.Exit(PARTLY_FAILED)


def _fetch(at: Remote, view: "ExportView", output: Path) -> None:
    with bars() as progress:
        task = progress.add_task("Writing", total=1)
        view = at.client.wait_for_export(view, lambda share: progress.update(task, completed=share))
        progress.reset(task, description="Fetching")
        path = at.client.download_export(view.id).save(
            output, lambda done, size: progress.update(task, completed=done, total=size)
        )
    at.show({**dict(view), "file": path}, str(path))
    for note in view.notes:
        tell(note)
    for gap in view.gaps[:GAPS_SHOWN]:
        tell(f"{gap.video}: frames {gap.first} to {gap.last} are unknown, not empty: {gap.reason}")
    if len(view.gaps) > GAPS_SHOWN:
        tell(f"--json lists all {len(view.gaps):,} such stretches.")


@exports.command("list")
@in_project
def list_exports(at: Remote) -> None:
    """The project's exports. `keytrack export` removes its own once it has the file."""
    columns = {"id": "id", "file": "file_name", "state": "state", "bytes": "size", "error": "error"}
    at.list(at.client.list_exports(at.project.id), columns, "There are none.")


@exports.command()
@on_server
def formats(at: Remote) -> None:
    """What can be exported, and what can be imported too."""
    at.list(
        at.client.list_formats(), {"name": "name", "format": "title", "import": "reads"}, "There are none."
    )


@exports.command()
@on_server
def fetch(at: Remote, export: Id, output: Output = Path()) -> None:
    """Save one that was begun earlier."""
    _fetch(at, at.client.show_export(export), output)


@exports.command()
@on_server
def delete(at: Remote, export: Id) -> None:
    """Free its room on the server."""
    at.client.delete_export(export)
    at.done("Deleted.")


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
    options = _given(
        format=from_,
        fill=fill,
        label=label,
        drawn_on=drawn_on,
        tolerance=tolerance,
        first_frame=first,
        last_frame=last,
    )
    with bars() as progress:
        task = progress.add_task("Sending", total=source.size)
        content = source.read(lambda done, _: progress.update(task, completed=done))
        view = at.client.create_import(
            video.id, content, name=source.name, use=use, replace=replace, **options
        )
        progress.remove_task(task)
        progress.add_task("Reading", total=None)
        view = at.client.wait_for_import(view)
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
def withdraw(at: Remote, import_id: Id) -> None:
    """Stop giving workers a starting point. Finished work stays."""
    at.client.delete_import(import_id)
    at.done("Withdrawn.")
