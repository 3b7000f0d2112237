"""Exporting annotations from a server."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from keytrack.errors import BadInput
from keytrack_cli.annotation_files import Differ, Validation
from keytrack_cli.command_groups import group
from keytrack_cli.output import print_note, progress_bars
from keytrack_cli.remote import PARTLY_FAILED, Id, Remote, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.connection import Download, Progress
    from keytrack.client.models import ExportView

GAPS_SHOWN = 10
DEFAULT_FORMAT = "json"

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
    remote: Remote,
    video: Annotated[str | None, typer.Argument(metavar="VIDEO", help="By default, all of them.")] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help=f"See `keytrack exports formats`.  [default: {DEFAULT_FORMAT}]"),
    ] = None,
    output: Output = Path(),
    every: Annotated[int | None, typer.Option(metavar="N", help="Only every Nth frame.")] = None,
    label: Annotated[list[str] | None, typer.Option(help="Only this label. Can be repeated.")] = None,
    scale: Annotated[float | None, typer.Option(help="For boxes and pictures alike.")] = None,
    pictures: Annotated[
        bool | None,
        typer.Option(help="Add each annotated frame as a JPEG. yolo and voc do.", show_default=False),
    ] = None,
    validation: Validation = None,
    differ: Differ = None,
    proposals: Annotated[
        bool, typer.Option("--proposals", help="Add proposed tracks that nobody has checked, and mark them.")
    ] = False,
    allow_partial: Partial = False,
) -> None:
    """Write the tracks of a project or a video to a file."""
    from keytrack.client.models import NewExport
    from keytrack.formats import format_named

    format = format_named(to or DEFAULT_FORMAT)
    if not to and not output.is_dir() and format.conflicts_with_suffix(output):
        raise BadInput(f"{output} would hold {format.title}. Name the format with --to.")
    given: dict[str, Any] = {
        "every": every,
        "labels": label,
        "scale": scale,
        "validation": validation,
        "differ": differ,
    }
    wanted = NewExport(
        format=format.name,
        proposals=proposals,
        pictures=format.is_data_set if pictures is None else pictures,
        **{name: value for name, value in given.items() if value is not None},  # Defaults are the server's.
    )
    videos = [remote.video(video)] if video else remote.videos
    is_one_file = bool(video) or (len(videos) == 1 and _names_a_plain_file(output))
    _check_name(output, is_zip=not is_one_file or format.is_bundle(wanted.pictures, validation))
    if is_one_file:
        view = remote.client.create_export(videos[0].id, wanted)
    else:
        view = remote.client.create_project_export(remote.project.id, wanted)
    view = _fetch(remote, view, output)
    remote.client.delete_export(view.id)
    _fail_if_lacking(view, allow_partial)
    if allow_partial or ".unfinished." not in str(view.file_name):
        return
    # Work may have come or gone meanwhile. Frames that the operator excluded, or that their
    # import did not speak for, are no fault.
    ids = {each.id for each in videos}
    videos = videos + [each for each in remote.client.list_videos(remote.project.id) if each.id in ids]
    if any(
        v.state != "ready" or v.finished_segments + v.excluded_segments + v.partial_segments < v.segments
        for v in videos
    ):
        print_note("Not all segments were finished. Pass --partial if you expect that.")
        raise typer.Exit(PARTLY_FAILED)


def _fail_if_lacking(view: "ExportView", allow_partial: bool = False) -> None:
    """Exit with 1 if submitted work is missing.

    --partial excuses that only where the work replaces nothing.
    """
    if any(lack.replaces or not allow_partial for lack in view.lacks):
        print_note("The file lacks work that was submitted. Export again once that counts.")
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

    from keytrack.formats.common.bundles import create_folder_atomically

    with create_folder_atomically(folder) as temp, TemporaryDirectory(dir=temp) as scratch:
        unpack_archive(download.save(scratch, progress), temp, "zip")
    return folder


def _fetch(remote: Remote, view: "ExportView", output: Path) -> "ExportView":
    with progress_bars() as progress:
        task = progress.add_task("Writing", total=1)
        view = remote.client.wait_for_export(view, lambda share: progress.update(task, completed=share))
        progress.reset(task, description="Fetching")
        is_zip = str(view.file_name).endswith(".zip")
        _check_name(output, is_zip)
        download = remote.client.download_export(view.id)
        save = (
            partial(_unpack, download)
            if is_zip and not output.suffix and not output.exists()
            else download.save
        )
        path = save(output, lambda done, size: progress.update(task, completed=done, total=size))
    remote.print_result({**dict(view), "file": path}, str(path))
    if view.outdated:
        print_note("The work has changed since this export was written.")
    for note in view.notes:
        print_note(note)
    for gap in view.gaps[:GAPS_SHOWN]:
        print_note(f"{gap.video}: frames {gap.first} to {gap.last} are unknown, not empty: {gap.reason}")
    if len(view.gaps) > GAPS_SHOWN:
        print_note(f"--json lists all {len(view.gaps):,} such stretches.")
    return view


@exports.command("list")
@in_project
def list_exports(remote: Remote) -> None:
    """The project's exports. `keytrack export` removes its own once it has the file."""
    columns = {"id": "id", "date": "created_at", "file": "file_name", "state": "state", "bytes": "size"}
    columns |= {"outdated": "outdated", "error": "error"}
    remote.print_table(remote.client.list_exports(remote.project.id), columns, "There are none.")


@exports.command()
@on_server
def formats(remote: Remote) -> None:
    """What can be exported, and what can be imported."""
    remote.print_table(
        remote.client.list_formats(),
        {"name": "name", "format": "title", "export": "writes", "import": "reads"},
        "There are none.",
    )


@exports.command()
@on_server
def fetch(remote: Remote, export: Id, output: Output = Path()) -> None:
    """Save one that was begun earlier."""
    _fail_if_lacking(_fetch(remote, remote.client.show_export(export), output))


@exports.command()
@on_server
def delete(remote: Remote, export: Id) -> None:
    """Free its room on the server."""
    remote.client.delete_export(export)
    remote.print_done("Deleted.")
