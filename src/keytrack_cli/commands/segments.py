"""Segments, and those among them that are gold."""

from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.command_groups import group
from keytrack_cli.output import pluralize
from keytrack_cli.remote import Remote, SegmentName, SegmentNames, VideoName, in_project

if TYPE_CHECKING:
    from keytrack.client.models import GoldView

segments = group("segments", "List a video's segments, exclude some, or undo a false cut.")
gold = group("gold", "The segments that workers are tested on.")

Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


def _change_segments(remote: Remote, segment_names: list[str], **marks: bool) -> None:
    from keytrack.client.models import SegmentChange

    found = [remote.segment(segment_name) for segment_name in segment_names]
    for segment in found:
        remote.client.change_segment(segment.id, SegmentChange(**marks))
    remote.print_done(f"Changed {pluralize(len(found), 'segment')}.")


@segments.command("list")
@in_project
def list_segments(remote: Remote, name: VideoName) -> None:
    """A video's segments, in order of time."""
    video = remote.video(name)
    remote.print_table(
        remote.client.segments(video.id),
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
def exclude(remote: Remote, segment_names: SegmentNames, undo: Undo = False) -> None:
    """Make these gaps: no worker is offered them, and no export has them. Their work is kept."""
    _change_segments(remote, segment_names, excluded=not undo)


@segments.command()
@in_project
def uncut(remote: Remote, segment_names: SegmentNames, undo: Undo = False) -> None:
    """Let tracks run across the cut before each of these."""
    _change_segments(remote, segment_names, continues=not undo)


@in_project
def edit(remote: Remote, segment_name: SegmentName) -> None:
    """Print the editor's link to a segment, to label or correct it."""
    url = remote.link(f"/work#segment={remote.segment(segment_name).id}")
    remote.print_result({"url": url}, url)


@gold.command("list")
@in_project
def list_gold(remote: Remote) -> None:
    """The gold segments, and how workers fare on them."""

    def segment_name(one: "GoldView") -> str:
        (segment,) = remote.client.list_segments(one.video_id, first=one.number, limit=1)
        return f"{one.video_name}@{segment.first_frame}"

    remote.print_table(
        remote.client.list_gold(remote.project.id),
        {
            "segment": segment_name,
            "practice": "practice",
            "tried": "tried",
            "passed": "passed",
            "first try": "passed_at_once",
            "most failed": lambda one: ", ".join(
                f"{track.label} {track.number} ({track.failures}x)" for track in one.most_failed
            ),
            "note": lambda one: one.unfit or ("the test" if one.is_test else None),
        },
        "There is no gold yet. Label a segment (keytrack edit VIDEO@0), then: keytrack gold add VIDEO@0",
    )


@gold.command("add")
@in_project
def add_gold(
    remote: Remote,
    segment_names: SegmentNames,
    practice: Annotated[bool, typer.Option("--practice", help="Show its answer, and test nobody.")] = False,
) -> None:
    """Test workers on segments that an operator has finished."""
    from keytrack.client.models import NewGold

    for segment in [remote.segment(segment_name) for segment_name in segment_names]:
        remote.client.make_gold(segment.id, NewGold(practice=practice))
    remote.print_done(
        f"Made {pluralize(len(segment_names), 'segment')} {'practice' if practice else 'gold'}."
    )


@gold.command()
@in_project
def retire(remote: Remote, segment_names: SegmentNames) -> None:
    """Stop testing on these."""
    for segment in [remote.segment(segment_name) for segment_name in segment_names]:
        remote.client.retire_gold(segment.id)
    remote.print_done(f"Retired {pluralize(len(segment_names), 'segment')}.")
