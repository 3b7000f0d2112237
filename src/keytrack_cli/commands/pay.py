"""Payments, payouts and the ledger."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from keytrack_cli.command_groups import group
from keytrack_cli.output import confirm, format_money
from keytrack_cli.remote import Id, Limit, Remote, Yes, in_project, on_server

pay = group("pay", "Payments, payouts by hand, extra pay and the ledger.")

_CONSEQUENCES = {
    "decline": "The worker never gets this pay.",
    "was-paid": "This is booked as paid, and never sent.",
    "send-again": "If the first attempt did arrive, the worker is paid twice.",
}


@pay.command("list")
@in_project
def list_payments(
    remote: Remote,
    troubled: Annotated[bool, typer.Option("--troubled", help="Only the held, unknown and refused.")] = False,
    donations: Annotated[bool, typer.Option("--donations", help="Only donations.")] = False,
    limit: Limit = None,
) -> None:
    """Payments as they stand, newest first. Markets are paid without you."""
    from keytrack.client import pages

    share = "donation" if donations else None
    remote.print_table(
        islice(pages(remote.client.list_payments, remote.project.id, troubled=troubled, share=share), limit),
        {
            "id": "id",
            "worker": "worker",
            "through": "provider",
            "amount": lambda payment: format_money(payment.cents, remote.project.rates.currency),
            "state": "state",
            "charity": "charity",
            "error": "error",
        },
        "There are no such payments.",
    )


@pay.command()
@in_project
def ledger(remote: Remote, limit: Limit = None) -> None:
    """All that has happened to the money, newest first."""
    from keytrack.client import pages

    remote.print_table(
        islice(pages(remote.client.show_ledger, remote.project.id), limit),
        {
            "at": "at",
            "event": "event",
            "worker": "worker",
            "amount": lambda line: format_money(line.cents, remote.project.rates.currency),
            "fee": lambda line: (
                format_money(line.fee_cents, remote.project.rates.currency) if line.fee_cents else None
            ),
            "payment": "payment_id",
        },
        "Nothing has been earned yet.",
    )


@pay.command()
@on_server
def decide(
    remote: Remote,
    payment: Id,
    decision: Annotated[Literal["release", "decline", "was-paid", "send-again"], typer.Argument()],
    yes: Yes = False,
) -> None:
    """Decide on a held payment, or on one whose outcome is unknown."""
    from keytrack.client.models import Verdict

    if decision in _CONSEQUENCES:
        confirm(_CONSEQUENCES[decision], yes)
    result = remote.client.decide_payment(
        payment, Verdict.model_validate({"decision": decision.replace("-", "_")})
    )
    remote.print_result(result, f"The payment is {result.state}.")


@pay.command()
@in_project
def payout(
    remote: Remote,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.csv", help="Or a folder.")] = Path(),
) -> None:
    """Write the list of what you owe invited workers and charities.

    Until it is marked as paid, this writes the same list again.
    """
    unpaid = [one for one in remote.client.list_payouts(remote.project.id) if one.paid_at is None]
    listed = unpaid[-1] if unpaid else remote.client.create_payout(remote.project.id)
    path = remote.client.download_payout(listed.id).save(output)
    remote.print_result(
        {**dict(listed), "file": path},
        f"{path} lists {format_money(listed.cents, remote.project.rates.currency)}.",
        *(["This list was made before and is not marked as paid. Do not pay it twice."] if unpaid else []),
        f"Once you have paid it: keytrack pay paid {listed.id}",
    )


@pay.command()
@in_project
def payouts(remote: Remote) -> None:
    """The lists that were made, newest first."""
    remote.print_table(
        remote.client.list_payouts(remote.project.id),
        {
            "id": "id",
            "amount": lambda one: format_money(one.cents, remote.project.rates.currency),
            "made": "created_at",
            "paid": lambda one: one.paid_at or "not yet",
        },
        "There are none. Make one: keytrack pay payout",
    )


@pay.command()
@on_server
def paid(remote: Remote, payout: Id) -> None:
    """Say that you have paid everyone on a payout."""
    remote.print_result(remote.client.mark_paid(payout), "Marked as paid.")


@pay.command()
@on_server
def extra(
    remote: Remote,
    job: Annotated[str, typer.Argument(metavar="JOB", help="As `keytrack jobs --worker NAME` lists it.")],
    cents: Annotated[int, typer.Option(min=1)],
    key: Annotated[str, typer.Option(help="Names a further extra for the same job.")] = "",
    yes: Yes = False,
) -> None:
    """Add to the pay for an accepted job. Safe to repeat."""
    from keytrack.client.models import Extra

    confirm(f"This pays {cents:,} cents more for the job, and cannot be taken back.", yes)
    payment = remote.client.pay_extra(job, Extra(cents=cents, key=key))
    remote.print_result(
        payment,
        f"{payment.cents:,} cents for {payment.worker}: {payment.state}.",
        *["This was booked before, and nothing is added. To pay again, give a new --key."] * payment.repeated,
    )
