"""A project's webhooks."""

from typing import TYPE_CHECKING, Annotated

import typer

from keytrack_cli.layout import group
from keytrack_cli.output import tell
from keytrack_cli.remote import PARTLY_FAILED, Id, Remote, in_project, on_server

if TYPE_CHECKING:
    from keytrack.client.models import DeliveryView

webhooks = group("webhooks", "Have a URL told of finished and failed videos.")


def _outcome(delivery: "DeliveryView") -> str:
    return f"{delivery.type}: {'delivered' if delivery.delivered_at else delivery.error or 'on its way'}"


@webhooks.command("list")
@in_project
def list_webhooks(at: Remote) -> None:
    """The project's webhooks."""
    at.list(
        at.client.list_webhooks(at.project.id),
        {
            "id": "id",
            "url": "url",
            "latest": lambda one: _outcome(one.deliveries[0]) if one.deliveries else None,
        },
        "There are none. Add one: keytrack webhooks add URL",
    )


@webhooks.command()
@in_project
def add(at: Remote, url: Annotated[str, typer.Argument(metavar="URL")]) -> None:
    """Add one, and print its secret, which is shown only now."""
    from keytrack.client.models import NewWebhook

    webhook = at.client.create_webhook(at.project.id, NewWebhook.model_validate({"url": url}))
    at.show(webhook, f"Added {webhook.id}. Keep its secret, which is not shown again:", webhook.secret)


@webhooks.command()
@on_server
def test(at: Remote, webhook: Id) -> None:
    """Send a test delivery."""
    delivery = at.client.try_webhook(webhook)
    at.show(delivery, *([] if delivery.error else ["Delivered."]))
    if delivery.error:
        tell(delivery.error)
        raise typer.Exit(PARTLY_FAILED)


@webhooks.command()
@on_server
def delete(at: Remote, webhook: Id) -> None:
    """End one."""
    at.client.delete_webhook(webhook)
    at.done("Deleted.")
