"""A project's proposals."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from keytrack_cli.command_groups import group
from keytrack_cli.output import confirm, format_table, pluralize
from keytrack_cli.remote import Remote, Yes, in_project

if TYPE_CHECKING:
    from keytrack.client import models

proposals = group("proposals", "Follow, renew or withdraw the machine's proposals.")

OneVideo = Annotated[str | None, typer.Argument(metavar="[VIDEO]", help="By default, every video.")]


@proposals.command("list")
@in_project
def show(remote: Remote) -> None:
    """How far they are, and each detector's score. Choose the source with `projects set source=`."""
    _print(remote, remote.client.show_proposals(remote.project.id))


@proposals.command()
@in_project
def again(remote: Remote, video: OneVideo = None) -> None:
    """Propose anew where nobody has begun, and retry a detector that failed."""
    _ask(remote, "again", video)


@proposals.command()
@in_project
def learn(remote: Remote) -> None:
    """Learn a new detector from the finished segments now."""
    _ask(remote, "learn", None)


@proposals.command()
@in_project
def withdraw(remote: Remote, video: OneVideo = None, yes: Yes = False) -> None:
    """Take them away until `again`. Jobs that have begun keep their tracks."""
    confirm(f"This withdraws all proposals from {video or remote.project.name}, imported ones too.", yes)
    _ask(remote, "withdraw", video)


def _ask(remote: Remote, action: Literal["again", "learn", "withdraw"], video: str | None) -> None:
    from keytrack.client.models import ProposalsRequest

    request = ProposalsRequest(action=action, video_id=remote.video(video).id if video else None)
    _print(remote, remote.client.change_proposals(remote.project.id, request))


def _print(remote: Remote, view: "models.ProposalsView") -> None:
    unfinished = pluralize(view.unfinished_segments, "unfinished segment")
    lines = [f"{view.proposed_segments:,} of {unfinished} have proposed tracks."]
    lines += [f"{pluralize(view.waiting_segments, 'segment')} to go."] * bool(view.waiting_segments)
    lines += [
        each.text + ("" if each.progress is None else f": {each.progress:.0%}") for each in view.activities
    ]
    if view.detectors:
        lines += format_table(
            view.detectors, {"detector": "name", "score": _score, "in use": "in_use", "error": "error"}
        )
    if view.least_sure_segment:
        lines.append(f"Least sure: {remote.link(f'/work#segment={view.least_sure_segment}')}")
    remote.print_result(view, *lines, *view.notes)


def _score(detector: "models.DetectorView") -> str:
    if detector.score is None:
        return ""
    return f"{detector.score:.0%} on {pluralize(detector.scored_segments, 'segment')}"
