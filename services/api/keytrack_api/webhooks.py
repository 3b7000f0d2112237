"""Managing a project's webhooks. The stitcher sends them."""

import base64
import secrets
from datetime import datetime
from ipaddress import ip_address
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, HttpUrl, UrlConstraints
from sqlmodel import col, select
from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.events import WebhookTested
from keytrack.domain.tracks import Id, Value
from keytrack.errors import BadInput, Conflict, Unavailable
from keytrack.infra.addresses import check_address
from keytrack.infra.db.columns import new_id
from keytrack.infra.db.lookup import get_or_404
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.db.tables.webhooks import NoticeType, Webhook, WebhookDelivery
from keytrack.infra.settings import Settings
from keytrack_api.access.callers import OPERATORS_ONLY
from keytrack_api.common import Ctx, View, example
from keytrack_api.long_polling import wait_for

router = APIRouter(tags=["webhooks"], dependencies=OPERATORS_ONLY)

MAX_WEBHOOKS = 20
MAX_LISTED_DELIVERIES = 10
TEST_SECONDS = 20

_URL = "https://example.org/keytrack"
_EXAMPLE = {"id": "a3d90c5e71f2b846", "url": _URL, "created_at": "2027-01-01T09:00:00Z", "deliveries": []}


class NewWebhook(Value):
    model_config = example(url=_URL)

    url: Annotated[HttpUrl, UrlConstraints(max_length=2000)]


class DeliveryView(View):
    model_config = example(
        id="f07c2b9e54a1d368",
        type="test",
        attempts=1,
        error=None,
        created_at="2027-01-01T09:00:00Z",
        delivered_at="2027-01-01T09:00:00Z",
    )

    id: str
    type: NoticeType
    attempts: int
    error: str | None = Field(description="Of the latest attempt.")
    created_at: datetime
    delivered_at: datetime | None


class WebhookView(View):
    model_config = example(**_EXAMPLE)

    id: str
    url: str
    created_at: datetime
    deliveries: list[DeliveryView] = Field(description="The latest ten, newest first.")


class IssuedWebhook(WebhookView):
    model_config = example(**_EXAMPLE, secret="whsec_...")

    secret: str = Field(description="Verifies signatures. Shown only now.")


def _check(url: HttpUrl, settings: Settings) -> None:
    """Refuses credentials and private IP addresses. A host name is resolved and checked at every delivery."""
    if url.username or url.password:
        raise BadInput("Leave the name and password out of the URL. The signature shows who is calling.")
    try:
        address = ip_address(str(url.host).strip("[]"))
    except ValueError:
        return
    check_address(address, settings.private_networks)


async def _webhooks(session: AsyncSession, project_id: str) -> list[Webhook]:
    query = select(Webhook).where(Webhook.project_id == project_id).order_by(col(Webhook.created_at))
    return list(await session.exec(query))


@router.post("/projects/{project_id}/webhooks", status_code=201)
async def create_webhook(context: Ctx, project_id: Id, body: NewWebhook) -> IssuedWebhook:
    """Have a signed POST sent to this URL whenever one of the project's videos finishes or fails."""
    _check(body.url, context.settings)
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    row = Webhook(project_id=project_id, url=str(body.url), secret=secret)
    async with context.db.write() as transaction:
        await get_or_404(transaction, Project, project_id, lock=True)
        urls = [webhook.url for webhook in await _webhooks(transaction, project_id)]
        if row.url in urls:
            raise Conflict("This project has a webhook with that URL. For a new secret, delete it first.")
        if len(urls) >= MAX_WEBHOOKS:
            raise Conflict(f"A project can have {MAX_WEBHOOKS} webhooks.")
        transaction.add(row)
        await transaction.commit()
    return IssuedWebhook(**dict(row), deliveries=[])


@router.get("/projects/{project_id}/webhooks")
async def list_webhooks(context: Ctx, project_id: Id) -> list[WebhookView]:
    """The project's webhooks, oldest first."""
    latest = (
        select(WebhookDelivery).order_by(col(WebhookDelivery.created_at).desc()).limit(MAX_LISTED_DELIVERIES)
    )
    views = []
    async with context.db.read() as session:
        await get_or_404(session, Project, project_id)
        for webhook in await _webhooks(session, project_id):
            rows = await session.exec(latest.where(WebhookDelivery.webhook_id == webhook.id))
            views.append(
                WebhookView(**dict(webhook), deliveries=list(map(DeliveryView.model_validate, rows)))
            )
    return views


@router.post("/webhooks/{webhook_id}/test")
async def try_webhook(context: Ctx, webhook_id: Id) -> DeliveryView:
    """Send a delivery of the type `test`, once, and say how that went."""
    delivery_id = new_id()
    async with context.db.write() as transaction:
        await get_or_404(transaction, Webhook, webhook_id)
        transaction.emit(WebhookTested(webhook_id=webhook_id, delivery_id=delivery_id))
        await transaction.commit()

    async def read(session: AsyncSession) -> WebhookDelivery | None:
        row = await session.get(WebhookDelivery, delivery_id)
        return row if row and row.attempts else None

    delivery = await wait_for(context, delivery_id, TEST_SECONDS, read, lambda row: row is not None)
    if delivery is None:
        raise Unavailable("The test is still waiting to be sent. Is the stitcher running?")
    return DeliveryView.model_validate(delivery)


@router.delete("/webhooks/{webhook_id}", status_code=204)
async def delete_webhook(context: Ctx, webhook_id: Id) -> None:
    """End a webhook, and its deliveries that are still being tried."""
    async with context.db.write() as transaction:
        await transaction.delete(await get_or_404(transaction, Webhook, webhook_id))
        await transaction.commit()
