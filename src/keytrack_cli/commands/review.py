"""Going through the doubtful places of a video, and correcting them."""

from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.command_groups import group
from keytrack_cli.output import print_note
from keytrack_cli.remote import Id, Remote, SegmentName, VideoName, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.models import LinkView

review = group("review", "List doubts, join and split tracks, and send work back.")

Track = Annotated[int, typer.Argument(metavar="TRACK", help="Its id, as in review and in exports.")]
Limit = Annotated[int, typer.Option(help="List no more than this many.")]


def _describe(link: "LinkView") -> str:
    return f"{'Join' if link.joined else 'Split'} {link.id} at frame {link.frame}: {link.state}."


@review.command("list")
@in_project
def list_doubts(
    remote: Remote,
    name: VideoName,
    limit: Limit = 50,
    dismissed: Annotated[bool, typer.Option("--dismissed", help="Those that were dismissed.")] = False,
) -> None:
    """A video's doubtful places, the worst first."""
    video = remote.video(name)
    found = remote.client.list_doubts(video.id, limit=limit, dismissed=dismissed)
    columns = {"id": "id", "frame": "frame", "track": "track", "other": "other", "doubt": "text"}
    remote.print_table(found.doubts, columns, "Nothing is in doubt.")
    if found.total and not remote.json:
        print_note(f"{found.total:,} in all. See them at {remote.link(f'/#/videos/{video.id}/review')}")


@review.command()
@on_server
def dismiss(
    remote: Remote, doubt: Id, undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False
) -> None:
    """Take a doubt off the list."""
    (remote.client.restore_doubt if undo else remote.client.dismiss_doubt)(doubt)
    remote.print_done("Put back." if undo else "Dismissed.")


@review.command()
@in_project
def join(remote: Remote, name: VideoName, track: Track, other: Track) -> None:
    """Make two tracks one."""
    from keytrack.client.models import NewJoin

    link = remote.client.join_tracks(remote.video(name).id, NewJoin(track=track, other=other))
    remote.print_result(link, _describe(link))


@review.command()
@in_project
def split(remote: Remote, segment_name: SegmentName, track: Track) -> None:
    """End a track where this segment begins."""
    from keytrack.client.models import NewSplit

    segment = remote.segment(segment_name)
    video = remote.video(segment_name.rpartition("@")[0])
    link = remote.client.split_track(video.id, NewSplit(track=track, segment=segment.number))
    remote.print_result(link, _describe(link))


@review.command()
@in_project
def links(remote: Remote, name: VideoName, limit: Limit = 50) -> None:
    """The joins and splits that were made, newest first."""
    remote.print_table(
        remote.client.list_links(remote.video(name).id, limit=limit),
        {
            "id": "id",
            "kind": lambda link: "join" if link.joined else "split",
            "frame": "frame",
            "earlier": "earlier_track",
            "later": "later_track",
            "state": "state",
            "by": "by",
        },
        "There are none.",
    )


@review.command()
@on_server
def undo(remote: Remote, link: Id) -> None:
    """Take back a join or split."""
    remote.client.undo_link(link)
    remote.print_done("Taken back.")


@review.command()
@in_project
def versions(remote: Remote, segment_name: SegmentName) -> None:
    """All that was submitted for a segment, oldest first."""
    columns = {
        "id": "id",
        "by": "by",
        "role": "role",
        "at": "created_at",
        "current": "current",
        "note": "note",
    }
    remote.print_table(
        remote.client.list_versions(remote.segment(segment_name).id), columns, "Nothing has been submitted."
    )


@review.command()
@in_project
def send_back(
    remote: Remote,
    segment_name: SegmentName,
    note: Annotated[str, typer.Argument(metavar="NOTE", help="What is wrong.")],
    to_pool: Annotated[bool, typer.Option("--to-pool", help="Give it to anyone, as a new paid job.")] = False,
) -> None:
    """Have a segment done again."""
    from keytrack.client.models import SendBack

    sent = remote.client.send_back(remote.segment(segment_name).id, SendBack(note=note, to_pool=to_pool))
    remote.print_result(sent, f"Sent back to {'its worker' if sent.to == 'worker' else 'the pool'}.")
