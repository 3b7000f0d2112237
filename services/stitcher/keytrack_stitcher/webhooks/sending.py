"""Signing a delivery as Standard Webhooks lays down, and sending it."""

import base64
import hmac
import time

import httpx
from sqlmodel import col, select, update

from keytrack.domain.events import WebhookDue
from keytrack.errors import BadInput
from keytrack.infra.context import Context
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.webhooks import Webhook, WebhookDelivery
from keytrack_stitcher.webhooks.posting import Gone, NotDelivered, Resolver, post, resolve

ATTEMPTS = 16  # With pauses of 1, 2, 4, ... seconds, about nine hours in all.


def signed_headers(secret: str, delivery: WebhookDelivery, timestamp: int) -> dict[str, str]:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{delivery.id}.{timestamp}.{delivery.body}".encode(), "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "keytrack",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": "v1," + base64.b64encode(signature).decode(),
    }


async def send(context: Context, event: WebhookDue, resolver: Resolver = resolve) -> None:
    """A failure is raised, for the consumer loop to try again. A test gets one attempt."""
    this = col(WebhookDelivery.id) == event.delivery_id
    unsent = select(WebhookDelivery, Webhook).join(Webhook).where(col(WebhookDelivery.delivered_at).is_(None))
    async with context.db.read() as session:
        if (found := (await session.exec(unsent.where(this))).first()) is None:
            return
        delivery, webhook = found
        said_gone = col(WebhookDelivery.webhook_id) == webhook.id, col(WebhookDelivery.gone)
        gone = (await session.exec(select(WebhookDelivery.error).where(*said_gone).limit(1))).first()
    if delivery.type == "test" and delivery.attempts:
        return  # The event came again, because the service stopped before it had acknowledged it.
    headers = signed_headers(webhook.secret, delivery, int(time.time()))
    allowed = context.settings.private_networks
    failure: Exception | None = None
    try:
        if gone and delivery.type != "test":
            raise Gone(gone)
        await post(httpx.URL(webhook.url), headers, delivery.body.encode(), allowed, resolver)
    except (Gone, NotDelivered, BadInput) as error:
        failure = error
    except (UnicodeError, httpx.InvalidURL):
        failure = BadInput("The webhook's host name is not a valid one.")
    outcome = {"error": str(failure)} if failure else {"error": None, "delivered_at": now()}
    async with context.db.write() as transaction:
        await transaction.exec(
            update(WebhookDelivery)
            .where(this)
            .values(attempts=WebhookDelivery.attempts + 1, gone=isinstance(failure, Gone), **outcome)
        )
        if gone and not failure:
            await transaction.exec(update(WebhookDelivery).where(*said_gone).values(gone=False))
        transaction.notify(delivery.id)
        await transaction.commit()
    if failure and delivery.type != "test" and not isinstance(failure, Gone):
        raise failure
