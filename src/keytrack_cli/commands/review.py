"""Going through the doubtful places of a video, and correcting them."""

from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.layout import group
from keytrack_cli.output import tell
from keytrack_cli.remote import Id, Place, Remote, VideoName, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.models import LinkView

review = group("review", "List doubts, join and split tracks, and send work back.")

Track = Annotated[int, typer.Argument(metavar="TRACK", help="Its id, as in review and in exports.")]
Most = Annotated[int, typer.Option(help="List no more than this many.")]


def _described(link: "LinkView") -> str:
    return f"{'Join' if link.joined else 'Split'} {link.id} at frame {link.frame}: {link.state}."


@review.command("list")
@in_project
def list_doubts(
    at: Remote,
    name: VideoName,
    limit: Most = 50,
    dismissed: Annotated[bool, typer.Option("--dismissed", help="Those that were dismissed.")] = False,
) -> None:
    """A video's doubtful places, the worst first."""
    video = at.video(name)
    found = at.client.list_doubts(video.id, limit=limit, dismissed=dismissed)
    columns = {"id": "id", "frame": "frame", "track": "track", "other": "other", "doubt": "text"}
    at.list(found.doubts, columns, "Nothing is in doubt.")
    if found.total and not at.json:
        tell(f"{found.total:,} in all. See them at {at.link(f'/#/videos/{video.id}/review')}")


@review.command()
@on_server
def dismiss(
    at: Remote, doubt: Id, undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False
) -> None:
    """Take a doubt off the list."""
    (at.client.restore_doubt if undo else at.client.dismiss_doubt)(doubt)
    at.done("Put back." if undo else "Dismissed.")


@review.command()
@in_project
def join(at: Remote, name: VideoName, track: Track, other: Track) -> None:
    """Make two tracks one."""
    from keytrack.client.models import NewJoin

    link = at.client.join_tracks(at.video(name).id, NewJoin(track=track, other=other))
    at.show(link, _described(link))


@review.command()
@in_project
def split(at: Remote, place: Place, track: Track) -> None:
    """End a track where this segment begins."""
    from keytrack.client.models import NewSplit

    segment = at.segment(place)
    video = at.video(place.rpartition("@")[0])
    link = at.client.split_track(video.id, NewSplit(track=track, segment=segment.number))
    at.show(link, _described(link))


@review.command()
@in_project
def links(at: Remote, name: VideoName, limit: Most = 50) -> None:
    """The joins and splits that were made, newest first."""
    at.list(
        at.client.list_links(at.video(name).id, limit=limit),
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
def undo(at: Remote, link: Id) -> None:
    """Take back a join or split."""
    at.client.undo_link(link)
    at.done("Taken back.")


@review.command()
@in_project
def versions(at: Remote, place: Place) -> None:
    """All that was submitted for a segment, oldest first."""
    columns = {
        "id": "id",
        "by": "by",
        "role": "role",
        "at": "created_at",
        "current": "current",
        "note": "note",
    }
    at.list(at.client.list_versions(at.segment(place).id), columns, "Nothing has been submitted.")


@review.command()
@in_project
def send_back(
    at: Remote,
    place: Place,
    note: Annotated[str, typer.Argument(metavar="NOTE", help="What is wrong.")],
    to_pool: Annotated[bool, typer.Option("--to-pool", help="Give it to anyone, as a new paid job.")] = False,
) -> None:
    """Have a segment done again."""
    from keytrack.client.models import SendBack

    sent = at.client.send_back(at.segment(place).id, SendBack(note=note, to_pool=to_pool))
    at.show(sent, f"Sent back to {'its worker' if sent.to == 'worker' else 'the pool'}.")
