"""A project's videos."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack.errors import Conflict, HoldsWork
from keytrack_cli.command_groups import group
from keytrack_cli.output import confirm, pluralize
from keytrack_cli.remote import Remote, VideoName, Yes, in_project
from keytrack_cli.setting_syntax import format_settings, parse_changes

if TYPE_CHECKING:
    from keytrack.client.models import VideoView

videos = group("videos", "List videos, or change one's name, schedule or ignore regions.")

VIDEO_COLUMNS: "dict[str, str | Callable[[VideoView], object]]" = {
    "name": "name",
    "id": "id",
    "state": lambda video: f"cutting {video.progress:.0%}" if video.state == "cutting" else video.state,
    "size": lambda video: f"{video.width}x{video.height}" if video.width else None,
    "segments": "segments",
    "finished": "finished_segments",
    "partial": lambda video: video.partial_segments or None,
    "excluded": lambda video: video.excluded_segments or None,
    "published": lambda video: "paused" if video.paused else video.published,
    "error": "error",
}


@videos.command("list")
@in_project
def list_videos(remote: Remote) -> None:
    """The project's videos, and how far each has come."""
    remote.print_table(remote.videos, VIDEO_COLUMNS, "There is no video yet. Add some: keytrack add FOLDER")


@videos.command("set")
@in_project
def set_(
    remote: Remote,
    name: VideoName,
    settings: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=VALUE",
            help="name=..., split=train|val|test|none, ignore_regions=[[LEFT,TOP,RIGHT,BOTTOM]], "
            "schedule.mode=... and the rest of a project's schedule, or schedule=none to follow "
            "the project's again.",
        ),
    ],
) -> None:
    """Change one video."""
    from keytrack.client.models import VideoChange

    video, fields = remote.video(name), set(VideoChange.model_fields)
    now = video.model_copy(update={"schedule": video.schedule or remote.project.schedule})
    unset = {f"{name}=none": name for name in ("schedule", "split")}
    changes = parse_changes(now.model_dump(include=fields), [one for one in settings if one not in unset]) | {
        unset[one]: None for one in settings if one in unset
    }
    video = remote.client.change_video(video.id, VideoChange.model_validate(changes))
    remote.print_result(video, *format_settings(video.model_dump(include=fields)))


@in_project
def delete(
    remote: Remote, names: Annotated[list[str], typer.Argument(metavar="VIDEO")], yes: Yes = False
) -> None:
    """Delete videos. One that holds work needs confirmation, and one with paid work stays."""
    for video in {video.id: video for video in map(remote.video, names)}.values():
        try:
            remote.client.delete_video(video.id)
        except HoldsWork:
            finished = pluralize(video.finished_segments, "finished segment")
            confirm(f"{video.name} holds work ({finished}), which would be lost for good.", yes)
            remote.client.delete_video(video.id, discard_work=True)
        except Conflict as refusal:
            raise Conflict(f"{video.name}: {refusal}") from None
        if not remote.json:
            remote.print_done(f"Deleted {video.name}.")
    remote.print_done()
