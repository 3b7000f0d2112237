"""`keytrack add`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

import typer

from keytrack.errors import BadInput, NotFound, TooLarge
from keytrack_cli.commands.projects import add_labels, create_project, format_labels
from keytrack_cli.commands.videos import VIDEO_COLUMNS
from keytrack_cli.label_syntax import CommandWithLabels
from keytrack_cli.output import escape_controls, pluralize, print_note, progress_bars
from keytrack_cli.remote import PARTLY_FAILED, Remote, in_project

if TYPE_CHECKING:
    from keytrack.client import Source
    from keytrack.client.client import FrameRange
    from keytrack.client.models import VideoView


@in_project
def add(
    remote: Remote,
    locations: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE", help="A video, a zip or folder of pictures, a folder of videos, or s3://..."
        ),
    ],
    labels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL",
            help="Such as: Person '~Walking' Car. They are added to the project, which is made if need be.",
        ),
    ] = None,
    frames: Annotated[
        str, typer.Option(metavar="FIRST-LAST,...", help="Only these. Each range becomes a video.")
    ] = "0-",
    segment_seconds: Annotated[float | None, typer.Option(help="[default: 10]")] = None,
    overlap_seconds: Annotated[float | None, typer.Option(help="[default: 1]")] = None,
    wait: Annotated[bool, typer.Option(help="Stay until the server has cut them into segments.")] = True,
) -> None:
    """Add videos from files, folders or S3.

    Safe to run again: what the project has already is neither sent nor added twice.
    """
    from keytrack.client import find_sources

    ranges = parse_ranges(frames)
    sources = [source for location in locations for source in find_sources(location)]
    if labels:
        _ensure_labels(remote, labels)
    before = {video.id for video in remote.videos}
    cutting = {"segment_seconds": segment_seconds, "overlap_seconds": overlap_seconds}
    videos, unsent = _upload(
        remote, sources, ranges, {name: s for name, s in cutting.items() if s is not None}
    )
    if wait:
        videos = _wait_for_ingest(remote, videos)
    failed = [video for video in videos if video.state == "failed"]
    new = sum(video.id not in before for video in videos if video.state != "failed")
    remote.print_table(
        videos, {name: get for name, get in VIDEO_COLUMNS.items() if name != "error"}, "Nothing was added."
    )
    for video in failed:
        print_note(f"{video.name} failed: {video.error}")
    print_note(
        f"{new} added, {len(videos) - len(failed) - new} there already, {len(failed) + unsent} failed."
    )
    if failed or unsent:
        raise typer.Exit(PARTLY_FAILED)


add.parser = CommandWithLabels  # type: ignore[attr-defined]


def parse_ranges(text: str) -> "list[FrameRange]":
    """Parse --frames into sorted ranges.

    Overlaps are refused, since those frames would be paid twice.
    """
    ranges: list[FrameRange] = []
    for piece in re.split(r"[,\s]+", text.strip(", ")):
        found = re.fullmatch(r"([0-9]{1,9})-([0-9]{0,9})", piece)
        if not found or (found[2] and int(found[2]) < int(found[1])):
            raise BadInput(f"--frames {piece}: write FIRST-LAST, or FIRST- for all from there on.")
        ranges.append((int(found[1]), int(found[2]) if found[2] else None))
    ranges.sort(key=lambda frames: frames[0])
    for (_, last), (first, _) in pairwise(ranges):
        if last is None or first <= last:
            raise BadInput(f"--frames: frame {first} is in two ranges.")
    return ranges


def _ensure_labels(remote: Remote, labels: list[str]) -> None:
    try:
        remote.project  # noqa: B018
    except NotFound:
        remote.project = create_project(remote, remote.project_name or "Videos", labels)
        print_note(
            f"Created the project {remote.project.name}, with the labels {format_labels(remote.project)}."
        )
    else:
        add_labels(remote, labels)


def _upload(
    remote: Remote, sources: "Sequence[Source]", ranges: "Sequence[FrameRange]", cutting: dict[str, Any]
) -> "tuple[list[VideoView], int]":
    """Returns the added videos, and how many files could not be sent. One bad file does not stop the rest."""
    from keytrack.client.sources import Unreadable

    videos: dict[str, VideoView] = {}
    done = unsent = 0
    with progress_bars() as progress:
        whole = progress.add_task(pluralize(len(sources), "file"), total=sum(s.size for s in sources))
        one = progress.add_task("")

        def advance(step: str, part: int, size: int) -> None:
            progress.update(
                one, description=escape_controls(f"{step} {source.name[-40:]}"), completed=part, total=size
            )
            progress.update(whole, completed=done + (part if step == "Sending" else 0))

        for source in sources:
            try:
                added = remote.client.add_video(remote.project.id, source, ranges, advance, **cutting)
                videos |= {video.id: video for video in added}
            except (OSError, TooLarge, Unreadable) as error:
                print_note(f"{source.name} was not sent: {error}")
                unsent += 1
            done += source.size
    return list(videos.values()), unsent


def _wait_for_ingest(remote: Remote, videos: "list[VideoView]") -> "list[VideoView]":
    with progress_bars() as progress:
        task = progress.add_task("Cutting (this goes on if you leave)", total=sum(v.size for v in videos))
        for videos in remote.client.follow_cutting(videos):  # noqa: B020
            shares = (v.size * (1 if v.state in ("ready", "failed") else v.progress) for v in videos)
            progress.update(task, completed=sum(shares))
    return videos
