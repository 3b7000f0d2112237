"""Workers, their invitations and their jobs."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from keytrack.errors import BadInput, NotFound
from keytrack_cli.command_groups import group
from keytrack_cli.output import confirm, format_money, pluralize
from keytrack_cli.remote import Id, Limit, Remote, WorkerName, Yes, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.models import WorkerView

invitations = group("invitations", "List, limit, reissue and end workers' links.")


@in_project
def invite(
    remote: Remote,
    note: Annotated[str | None, typer.Argument(metavar="[NOTE]", help="Who it is for.")] = None,
    seats: Annotated[int | None, typer.Option(min=0, help="Admit no more than this many.")] = None,
    name: Annotated[str | None, typer.Option(help="Invite this one person, by their personal link.")] = None,
) -> None:
    """Print a link that makes a worker of everyone who opens it, or of one named person."""
    from keytrack.client.models import NewInvitation, NewWorker

    if name is None:
        wanted = NewInvitation(note=note or "Workers", seats=seats)
        remote.print_invitation(remote.client.create_invitation(remote.project.id, wanted))
    elif note is None and seats is None:
        remote.print_invitation(remote.client.invite_worker(remote.project.id, NewWorker(name=name)))
    else:
        raise BadInput("--name invites one person, so it takes neither a note nor --seats.")


@invitations.command("list")
@in_project
def list_invitations(remote: Remote) -> None:
    """The project's invitations."""
    columns = {
        "id": "id",
        "note": "note",
        "named": "named",
        "joined": "joined",
        "seats": "seats",
        "created": "created_at",
        "revoked": "revoked",
    }
    remote.print_table(
        remote.client.list_invitations(remote.project.id),
        columns,
        "There are none. Make one: keytrack invite",
    )


@invitations.command()
@on_server
def revoke(remote: Remote, invitation: Id, yes: Yes = False) -> None:
    """Shut out everyone who joined by a link. What they submitted stays."""
    confirm("Everyone who joined by this link is shut out, and their work in hand goes to others.", yes)
    remote.client.revoke_invitation(invitation)
    remote.print_done("Revoked.")


@invitations.command()
@on_server
def seats(
    remote: Remote,
    invitation: Id,
    number: Annotated[int | None, typer.Argument(metavar="[NUMBER]", min=0, help="Any, if left out.")] = None,
) -> None:
    """Change how many a link admits in all. Those who have joined stay."""
    from keytrack.client.models import InvitationChange

    changed = remote.client.change_invitation(invitation, InvitationChange(seats=number))
    remote.print_result(
        changed, f"{changed.joined:,} of {'any number' if number is None else number} have joined."
    )


@invitations.command()
@in_project
def reissue(remote: Remote, name: WorkerName) -> None:
    """Print a new personal link for a worker. The old one ends, and they are signed out everywhere."""
    remote.print_invitation(remote.client.reissue_link(remote.worker(name).id))


@invitations.command()
@in_project
def end(remote: Remote, name: WorkerName) -> None:
    """End a worker's personal link, and sign them out everywhere. Their work stays."""
    worker = remote.worker(name)
    remote.client.end_link(worker.id)
    remote.print_done(f"{worker.name} is signed out. `keytrack invitations reissue` lets them in again.")


@in_project
def workers(remote: Remote) -> None:
    """List workers with their quality and pay, the doubtful first."""
    currency = remote.project.rates.currency
    money: dict[str, Callable[[WorkerView], object]] = {
        "owed": lambda one: format_money(one.totals.owed_cents, currency),
        "paid": lambda one: format_money(one.totals.paid_cents, currency),
        "hourly": lambda one: format_money(one.hourly_cents, currency) if one.hourly_cents else None,
    }
    remote.print_table(
        remote.client.list_workers(remote.project.id),
        {
            "name": "name",
            "id": "id",
            "from": "provider",
            "state": "standing",
            "score": lambda one: None if one.score is None else f"{one.score:.0%}",
            "jobs": "jobs",
            "objects": "objects",
            **(money if remote.project.paid else {}),
            "flags": lambda one: " ".join(one.flags),
            "left the test": "left_test",
        },
        "Nobody has joined yet. Invite some: keytrack invite",
    )


@in_project
def jobs(
    remote: Remote,
    video: Annotated[str | None, typer.Option(help="Its name or id.")] = None,
    frame: Annotated[int | None, typer.Option(help="Jobs whose segment has this frame.")] = None,
    worker: Annotated[str | None, typer.Option(help="Their name or id.")] = None,
    hit: Annotated[str | None, typer.Option(help="The id of a HIT, study or assignment.")] = None,
    state: Annotated[str | None, typer.Option(help="Such as open, leased, accepted or returned.")] = None,
    limit: Limit = None,
) -> None:
    """Find jobs by video, frame, worker, HIT or state."""
    found = remote.client.jobs(
        remote.project.id,
        video_id=remote.video(video).id if video else None,
        worker_id=remote.worker(worker).id if worker else None,
        frame=frame,
        market_id=hit,
        state=state,
    )
    remote.print_table(
        islice(found, limit),
        {
            "id": "id",
            "segment": lambda job: f"{job.video_name}@{job.first_frame}",
            "kind": "kind",
            "state": "state",
            "worker": "worker",
            "minutes": lambda job: f"{job.seconds / 60:.1f}" if job.seconds else None,
            "earned": lambda job: (
                format_money(job.earned_cents, remote.project.rates.currency) if job.earned_cents else None
            ),
            "hit": "market_id",
            "reason": "reason",
        },
        "No job fits.",
    )


@in_project
def sample(
    remote: Remote,
    name: WorkerName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.jpg", help="The picture to write.")],
    jobs: Annotated[int, typer.Option(help="Drawn at random, a row each.")] = 3,
    frames: Annotated[int, typer.Option(help="Of each job.")] = 4,
) -> None:
    """Write a contact sheet of a worker's boxes."""
    from keytrack_cli.contact_sheet import write_contact_sheet

    worker = remote.worker(name)
    samples = remote.client.sample_worker(worker.id, jobs=jobs, frames=frames)
    if not samples:
        raise NotFound(f"{worker.name} has no accepted work yet.")
    write_contact_sheet(remote.client, samples, output)
    remote.print_result(samples, f"Wrote {output}, with {pluralize(len(samples), 'job')}.")


@in_project
def block(remote: Remote, name: WorkerName, yes: Yes = False) -> None:
    """Shut a worker out for good, and have their segments redone."""
    worker = remote.worker(name)
    done = pluralize(worker.jobs, "job")
    paid = remote.project.paid
    again = " and paid for again" * paid
    confirm(f"{worker.name} is shut out for good, and their work ({done}) is redone{again}.", yes)
    remote.client.block_worker(worker.id)
    remote.print_done(f"Blocked {worker.name}." + " What they have earned stays owed." * paid)


@in_project
def clear(remote: Remote, name: WorkerName) -> None:
    """Let a flagged worker go on."""
    worker = remote.worker(name)
    remote.client.clear_worker(worker.id)
    remote.print_done(f"Cleared {worker.name}. Their work so far no longer counts against them.")


@in_project
def message(
    remote: Remote,
    name: WorkerName,
    subject: Annotated[str, typer.Argument(metavar="SUBJECT")],
    text: Annotated[str, typer.Argument(metavar="TEXT")],
) -> None:
    """Write to a worker through their market."""
    from keytrack.client.models import NewMessage

    worker = remote.worker(name)
    remote.client.message_worker(worker.id, NewMessage(subject=subject, text=text))
    remote.print_done(f"On its way to {worker.name}. If the market refuses it, `keytrack failures` says why.")
