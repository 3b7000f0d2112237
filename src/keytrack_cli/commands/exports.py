"""Annotations out of a server."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from keytrack.errors import BadInput
from keytrack_cli.layout import group
from keytrack_cli.output import bars, tell
from keytrack_cli.remote import PARTLY_FAILED, Id, Remote, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.connection import Download, Progress
    from keytrack.client.models import ExportView

GAPS_SHOWN = 10
USUAL_FORMAT = "json"

exports = group("exports", "List, fetch and delete the exports on the server.")

Output = Annotated[
    Path,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A file or a folder. Into a new folder, a zip is unpacked.",
    ),
]
Partial = Annotated[bool, typer.Option("--partial", help="Exit with 0 even if segments are unfinished.")]


@in_project
def export(
    at: Remote,
    video: Annotated[str | None, typer.Argument(metavar="VIDEO", help="By default, all of them.")] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help=f"See `keytrack exports formats`.  [default: {USUAL_FORMAT}]"),
    ] = None,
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
    in_part: Partial = False,
) -> None:
    """Write the tracks of a project or a video to a file."""
    from keytrack.client.models import NewExport
    from keytrack.formats import format_named

    format = format_named(to or USUAL_FORMAT)
    if not to and not output.is_dir() and format.is_belied_by(output):
        raise BadInput(f"{output} would hold {format.title}. Name the format with --to.")
    given: dict[str, Any] = {"every": every, "labels": label, "scale": scale, "validation": validation}
    wanted = NewExport(
        format=format.name,
        pictures=format.is_data_set if pictures is None else pictures,
        **{name: value for name, value in given.items() if value is not None},  # Defaults are the server's.
    )
    videos = [at.video(video)] if video else at.videos
    is_one_file = bool(video) or (len(videos) == 1 and _names_a_plain_file(output))
    _check_name(output, is_zip=not is_one_file or format.is_pack(wanted.pictures))
    if is_one_file:
        view = at.client.create_export(videos[0].id, wanted)
    else:
        view = at.client.create_project_export(at.project.id, wanted)
    view = _fetch(at, view, output)
    at.client.delete_export(view.id)
    _fail_if_lacking(view, in_part)
    if in_part or ".unfinished." not in str(view.file_name):
        return
    # Work may have come or gone meanwhile. Frames that the operator left out on purpose are no fault.
    ids = {each.id for each in videos}
    videos = videos + [each for each in at.client.list_videos(at.project.id) if each.id in ids]
    if any(v.state != "ready" or v.finished_segments + v.excluded_segments < v.segments for v in videos):
        tell("Not all segments were finished. Pass --partial if you expect that.")
        raise typer.Exit(PARTLY_FAILED)


def _fail_if_lacking(view: "ExportView", in_part: bool = False) -> None:
    """Whoever expects unfinished segments expects gaps, but not work that has since been replaced."""
    if any(lack.replaces or not in_part for lack in view.lacks):
        tell("The file lacks work that was submitted. Export again once that counts.")
        raise typer.Exit(PARTLY_FAILED)


def _names_a_plain_file(output: Path) -> bool:
    return output.suffix.lower() not in ("", ".zip") and not output.is_dir()


def _check_name(output: Path, is_zip: bool) -> None:
    if is_zip and _names_a_plain_file(output):
        raise BadInput(f"This export is several files, so {output} must end in .zip or name a folder.")
    if not is_zip and output.suffix.lower() == ".zip":
        raise BadInput(f"This export is one file and no zip, so {output} must not end in .zip.")


def _unpack(download: "Download", folder: Path, progress: "Progress") -> Path:
    from shutil import unpack_archive
    from tempfile import TemporaryDirectory

    from keytrack.formats.packs import new_folder

    with new_folder(folder) as draft, TemporaryDirectory(dir=draft) as scratch:
        unpack_archive(download.save(scratch, progress), draft, "zip")
    return folder


def _fetch(at: Remote, view: "ExportView", output: Path) -> "ExportView":
    with bars() as progress:
        task = progress.add_task("Writing", total=1)
        view = at.client.wait_for_export(view, lambda share: progress.update(task, completed=share))
        progress.reset(task, description="Fetching")
        is_zip = str(view.file_name).endswith(".zip")
        _check_name(output, is_zip)
        download = at.client.download_export(view.id)
        save = (
            partial(_unpack, download)
            if is_zip and not output.suffix and not output.exists()
            else download.save
        )
        path = save(output, lambda done, size: progress.update(task, completed=done, total=size))
    at.show({**dict(view), "file": path}, str(path))
    for note in view.notes:
        tell(note)
    for gap in view.gaps[:GAPS_SHOWN]:
        tell(f"{gap.video}: frames {gap.first} to {gap.last} are unknown, not empty: {gap.reason}")
    if len(view.gaps) > GAPS_SHOWN:
        tell(f"--json lists all {len(view.gaps):,} such stretches.")
    return view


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
    _fail_if_lacking(_fetch(at, at.client.show_export(export), output))


@exports.command()
@on_server
def delete(at: Remote, export: Id) -> None:
    """Free its room on the server."""
    at.client.delete_export(export)
    at.done("Deleted.")
