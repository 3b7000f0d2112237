"""Segments, and those among them that are gold."""

from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.layout import group
from keytrack_cli.output import counted
from keytrack_cli.remote import Place, Places, Remote, VideoName, in_project

if TYPE_CHECKING:
    from keytrack.client.models import GoldView

segments = group("segments", "List a video's segments, exclude some, or undo a false cut.")
gold = group("gold", "The segments that workers are tested on.")

Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


def _mark(at: Remote, places: list[str], **marks: bool) -> None:
    from keytrack.client.models import SegmentChange

    found = [at.segment(place) for place in places]
    for segment in found:
        at.client.change_segment(segment.id, SegmentChange(**marks))
    at.done(f"Changed {counted(len(found), 'segment')}.")


@segments.command("list")
@in_project
def list_segments(at: Remote, name: VideoName) -> None:
    """A video's segments, in order of time."""
    video = at.video(name)
    at.list(
        at.client.segments(video.id),
        {
            "segment": lambda segment: f"{video.name}@{segment.first_frame}",
            "last frame": lambda segment: segment.first_frame + segment.frames - 1,
            "shot": "shot",
            "state": "state",
            "known frames": lambda segment: (known := segment.known_frames) and f"{known.first}-{known.last}",
            "gold": "gold",
            "excluded": "excluded",
            "uncut": "continues",
            "taken by": lambda segment: ", ".join(job.holder for job in segment.jobs),
        },
        f"{video.name} has no segments yet.",
    )


@segments.command()
@in_project
def exclude(at: Remote, places: Places, undo: Undo = False) -> None:
    """Make these gaps: no worker is offered them, and no export has them. Their work is kept."""
    _mark(at, places, excluded=not undo)


@segments.command()
@in_project
def uncut(at: Remote, places: Places, undo: Undo = False) -> None:
    """Let tracks run across the cut before each of these."""
    _mark(at, places, continues=not undo)


@in_project
def edit(at: Remote, place: Place) -> None:
    """Print the editor's link to a segment, to label or correct it."""
    url = at.link(f"/work#segment={at.segment(place).id}")
    at.show({"url": url}, url)


@gold.command("list")
@in_project
def list_gold(at: Remote) -> None:
    """The gold segments, and how workers fare on them."""

    def place(one: "GoldView") -> str:
        (segment,) = at.client.list_segments(one.video_id, first=one.number, limit=1)
        return f"{one.video_name}@{segment.first_frame}"

    at.list(
        at.client.list_gold(at.project.id),
        {
            "segment": place,
            "practice": "practice",
            "tried": "tried",
            "passed": "passed",
            "first try": "passed_at_once",
            "most failed": lambda one: ", ".join(
                f"{track.label} {track.number} ({track.failures}x)" for track in one.most_failed
            ),
        },
        "There is no gold yet. Label a segment (keytrack edit VIDEO@0), then: keytrack gold add VIDEO@0",
    )


@gold.command("add")
@in_project
def add_gold(
    at: Remote,
    places: Places,
    practice: Annotated[bool, typer.Option("--practice", help="Show its answer, and test nobody.")] = False,
) -> None:
    """Test workers on segments that an operator has finished."""
    from keytrack.client.models import NewGold

    for segment in [at.segment(place) for place in places]:
        at.client.make_gold(segment.id, NewGold(practice=practice))
    at.done(f"Made {counted(len(places), 'segment')} {'practice' if practice else 'gold'}.")


@gold.command()
@in_project
def retire(at: Remote, places: Places) -> None:
    """Stop testing on these."""
    for segment in [at.segment(place) for place in places]:
        at.client.retire_gold(segment.id)
    at.done(f"Retired {counted(len(places), 'segment')}.")
