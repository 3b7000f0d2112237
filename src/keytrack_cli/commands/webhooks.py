"""A project's webhooks."""

from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.command_groups import group
from keytrack_cli.output import print_note
from keytrack_cli.remote import PARTLY_FAILED, Id, Remote, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.models import DeliveryView

webhooks = group("webhooks", "Have a URL told of finished and failed videos.")


def _outcome(delivery: "DeliveryView") -> str:
    return f"{delivery.type}: {'delivered' if delivery.delivered_at else delivery.error or 'on its way'}"


@webhooks.command("list")
@in_project
def list_webhooks(remote: Remote) -> None:
    """The project's webhooks."""
    remote.print_table(
        remote.client.list_webhooks(remote.project.id),
        {
            "id": "id",
            "url": "url",
            "latest": lambda one: _outcome(one.deliveries[0]) if one.deliveries else None,
        },
        "There are none. Add one: keytrack webhooks add URL",
    )


@webhooks.command()
@in_project
def add(remote: Remote, url: Annotated[str, typer.Argument(metavar="URL")]) -> None:
    """Add one, and print its secret, which is shown only now."""
    from keytrack.client.models import NewWebhook

    webhook = remote.client.create_webhook(remote.project.id, NewWebhook.model_validate({"url": url}))
    remote.print_result(
        webhook, f"Added {webhook.id}. Keep its secret, which is not shown again:", webhook.secret
    )


@webhooks.command()
@on_server
def test(remote: Remote, webhook: Id) -> None:
    """Send a test delivery."""
    delivery = remote.client.try_webhook(webhook)
    remote.print_result(delivery, *([] if delivery.error else ["Delivered."]))
    if delivery.error:
        print_note(delivery.error)
        raise typer.Exit(PARTLY_FAILED)


@webhooks.command()
@on_server
def delete(remote: Remote, webhook: Id) -> None:
    """End one."""
    remote.client.delete_webhook(webhook)
    remote.print_done("Deleted.")
