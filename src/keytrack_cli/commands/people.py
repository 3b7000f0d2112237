"""Assigning work, comments on it, and each person's figures."""

import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from keytrack.errors import BadInput
from keytrack_cli.command_groups import group
from keytrack_cli.output import pluralize, print_note
from keytrack_cli.remote import Id, Remote, SegmentName, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.models import PersonView

comments = group("comments", "List, add, answer and resolve comments on boxes and frames.")

Work = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[VIDEO | VIDEO@FRAME]...", help="Whole videos, or the segments with these frames."
    ),
]
FromPerson = Annotated[
    str | None, typer.Option("--from", metavar="PERSON", help="Only what this person is assigned or holds.")
]
Text = Annotated[str, typer.Argument(metavar="TEXT")]
Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Included, in your time zone.")]


@in_project
def assign(
    remote: Remote,
    person: Annotated[str, typer.Argument(metavar="PERSON", help="A worker's or a member's name or id.")],
    work: Work = None,
    from_: FromPerson = None,
) -> None:
    """Set videos or segments aside for one person, or move them with their saved boxes."""
    _assign(remote, _person(remote, person), work or [], from_)


@in_project
def unassign(remote: Remote, work: Work = None, from_: FromPerson = None) -> None:
    """Free assigned segments for anyone. Jobs in hand go on."""
    _assign(remote, None, work or [], from_)


def _person(remote: Remote, name: str) -> "PersonView":
    from keytrack.client.client import find_by_name

    return find_by_name("person", name, remote.client.list_people(remote.project.id))


def _assign(remote: Remote, person: "PersonView | None", work: list[str], from_name: str | None) -> None:
    from keytrack.client.models import Assign

    if not (work or from_name):
        raise BadInput("Name videos or segments, or pass --from PERSON for all of someone's work.")
    names = {video.name for video in remote.videos}
    segments = [name for name in work if "@" in name and name not in names]
    parts: list[dict[str, Any]] = [
        {"video_id": remote.video(name).id} for name in work if name not in segments
    ]
    if segments:
        parts.append({"segment_ids": [remote.segment(name).id for name in segments]})
    people = {
        "person_id": person and person.id,
        "from_person_id": from_name and _person(remote, from_name).id,
    }
    replies = [remote.client.assign(remote.project.id, Assign(**part | people)) for part in parts or [{}]]
    total = {name: sum(getattr(one, name) for one in replies) for name in type(replies[0]).model_fields}
    count = pluralize(total["segments"], "unfinished segment")
    done = f"Assigned {count} to {person.name}." if person else f"Freed {count}."
    moved = f" Moved {pluralize(total['moved_jobs'], 'job')} in hand, with the saved boxes."
    remote.print_result(total, done + moved * bool(total["moved_jobs"]))
    if total["unpublished"]:
        print_note(f"{total['unpublished']:,} of them wait until you publish or resume: keytrack publish")


@in_project
def assigned(remote: Remote) -> None:
    """List what each person has still to do."""
    remote.print_table(
        remote.client.list_assigned(remote.project.id),
        {
            "name": "name",
            "role": "role",
            "video": "video_name",
            "segments": "segments",
            "unpublished": lambda one: one.unpublished or None,
        },
        "Nothing is assigned. Assign a video: keytrack assign PERSON VIDEO",
    )


@in_project
def figures(
    remote: Remote,
    since: Day = None,
    until: Day = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT.csv", help="Write a CSV.")
    ] = None,
    daily: Annotated[bool, typer.Option("--daily", help="A row for each person and day.")] = False,
) -> None:
    """Show each person's pace, share sent back and gold score."""
    dates: dict[str, Any] = {
        "since": since and str(since.date()),
        "until": until and str(until.date()),
        "utc_offset": time.localtime().tm_gmtoff // 60,
    }
    if output:
        path = remote.client.download_figures(remote.project.id, daily=daily, **dates).save(output)
        return remote.print_result({"file": str(path)}, f"Wrote {path}.")
    people = remote.client.show_figures(remote.project.id, **dates)
    if remote.json:
        return remote.print_result(people)

    def shown(name: str, form: str) -> Any:
        return lambda row: None if (value := getattr(row[2], name)) is None else format(value, form)

    return remote.print_table(
        [(one, *each) for one in people for each in (one.days.items() if daily else [(None, one.total)])],
        {
            "name": lambda row: row[0].name,
            "role": lambda row: row[0].role,
            "day": lambda row: row[1],
            "segments": shown("segments", ","),
            "boxes": shown("boxes", ","),
            "hours": shown("hours", ".2f"),
            "segments/h": shown("segments_per_hour", ".1f"),
            "boxes/h": shown("boxes_per_hour", ",.0f"),
            "sent back": shown("sent_back_share", ".0%"),
            "corrections": lambda row: row[2].corrections or None,
            "gold": shown("gold_score", ".0%"),
        },
        "Nobody has finished any work in those days.",
    )


@comments.command("list")
@in_project
def list_comments(
    remote: Remote, all_: Annotated[bool, typer.Option("--all", help="The resolved ones too.")] = False
) -> None:
    """The project's open comments, with their answers."""
    from keytrack.client import pages

    remote.print_table(
        pages(remote.client.list_comments, project_id=remote.project.id, resolved=None if all_ else False),
        {
            "id": "id",
            "at": lambda one: f"{one.video_name}@{one.frame}",
            "for": "recipient",
            "resolved": "resolved",
            "text": lambda one: " | ".join(
                f"{each.author or 'A worker'}: {each.text}" for each in one.messages
            ),
        },
        "There are none.",
    )


@comments.command("add")
@in_project
def add_comment(
    remote: Remote,
    at: SegmentName,
    text: Text,
    track: Annotated[
        int | None, typer.Option(help="Pin it to this track's box, by its id in review.")
    ] = None,
) -> None:
    """Pin a comment to a frame, or to a box on it."""
    from keytrack.client.models import NewComment

    segment, frame, box = remote.segment(at), int(at.rpartition("@")[2]), None
    if track is not None:
        tracks = remote.client.show_stitched_tracks(segment.id).tracks
        row = next((one.boxes[frame - segment.first_frame] for one in tracks if one.id == track), None)
        if row is None:
            raise BadInput(f"Track {track} has no box on frame {frame}.")
        box = row[:4]
    comment = remote.client.add_comment(segment.id, NewComment(frame=frame, box=box, text=text))
    remote.print_result(
        comment, f"Added {comment.id}" + (f", for {comment.recipient}." if comment.recipient else ".")
    )


@comments.command()
@on_server
def answer(remote: Remote, comment: Id, text: Text) -> None:
    """Add an answer to a comment."""
    from keytrack.client.models import Reply

    remote.client.answer_comment(comment, Reply(text=text))
    remote.print_done("Answered.")


@comments.command()
@on_server
def resolve(
    remote: Remote, comment: Id, undo: Annotated[bool, typer.Option("--undo", help="Open it again.")] = False
) -> None:
    """Say that a comment is dealt with."""
    (remote.client.reopen_comment if undo else remote.client.resolve_comment)(comment)
    remote.print_done("Open again." if undo else "Resolved.")
