"""The gateway's routes and the stitcher's handlers together, on both databases."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from ipaddress import ip_address, ip_network

import pytest
from sqlmodel import update
from standardwebhooks import Webhook, WebhookVerificationError

from keytrack.domain.events import VideoChanged, WebhookDue
from keytrack.errors import BadInput
from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.events import Message, OutboxRow
from keytrack.infra.db.tables.ingest import Ingest
from keytrack.infra.events.transport import dead_letter
from keytrack_cli.wiring import run_consumers
from keytrack_stitcher.service import consumers, stitch
from keytrack_stitcher.webhooks.announcing import announce
from keytrack_stitcher.webhooks.sending import send
from tests.support.gateway import CampaignFixture, ok, refused
from tests.support.receiver import receiver
from tests.support.rows import accept, add_video, all_rows, emitted


async def loopback(_):
    return [ip_address("127.0.0.1")]


@dataclass
class WebhookFixture:
    campaign: CampaignFixture
    server: object
    webhook: dict

    def running(self):
        context = self.campaign.context
        sending = {"handle": partial(send, context, resolver=loopback), "attempts": 3}
        return run_consumers(
            context,
            [replace(one, **sending) if one.event is WebhookDue else one for one in consumers(context)],
        )

    async def received_notices(self):
        """All that has arrived once the stitcher's queues are empty, verified by another implementation."""
        queues = {one.event.queue for one in consumers(self.campaign.context)}
        async with asyncio.timeout(60), self.running():
            while any(row.queue in queues for row in await all_rows(self.campaign.context, OutboxRow)):
                await asyncio.sleep(0.02)
        return [Webhook(self.webhook["secret"]).verify(one.body, one.headers) for one in self.server.received]

    async def finish(self, *numbers):
        for number in numbers:
            event = await accept(
                self.campaign.context, self.campaign.video, self.campaign.segments[number], []
            )
            await stitch(self.campaign.context, event)

    async def deliveries(self):
        return (await ok(self.campaign.operator.get(f"{self.campaign.url}/webhooks")))[0]["deliveries"]


@pytest.fixture
async def webhooks(context):
    context.settings.private_networks, context.settings.retry_seconds = (ip_network("127.0.0.1"),), 0.01
    campaign = await CampaignFixture.start(context, segments=2)
    with receiver() as server:
        wanted = {"url": f"http://hooks.test:{server.port}/in"}
        yield WebhookFixture(
            campaign, server, await ok(campaign.operator.post(f"{campaign.url}/webhooks", json=wanted))
        )


async def test_a_video_is_announced_once_when_all_of_it_is_stitched_and_again_when_corrected(webhooks):
    campaign, context = webhooks.campaign, webhooks.campaign.context
    await webhooks.finish(0)
    last = await accept(context, campaign.video, campaign.segments[1], [])
    assert await webhooks.received_notices() == []

    await stitch(context, last)
    await asyncio.gather(*(announce(context, VideoChanged(video_id=campaign.video.id)) for _ in range(3)))
    (due,) = await emitted(context, WebhookDue)
    (news,) = await webhooks.received_notices()
    assert (news["type"], news["data"]["video_name"]) == ("video.finished", "secret-street.mp4")
    await send(context, due, loopback)
    assert len(webhooks.server.received) == 1

    await webhooks.finish(0)
    assert (await webhooks.received_notices())[1]["data"]["revision"] > news["data"]["revision"]
    first, second = webhooks.server.received
    assert first.headers["webhook-id"] != second.headers["webhook-id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(webhooks.webhook["secret"]).verify(second.body, first.headers)


async def test_a_video_that_is_still_being_cut_is_not_finished(webhooks):
    async with webhooks.campaign.context.db.write() as transaction:
        await transaction.exec(update(Ingest).values(state="cutting"))
        await transaction.commit()
    await webhooks.finish(0, 1)
    assert await webhooks.received_notices() == []


async def test_excluding_the_last_open_segment_finishes_a_video(webhooks):
    await webhooks.finish(0)
    assert await webhooks.received_notices() == []
    url = f"/api/segments/{webhooks.campaign.segments[1].id}"
    await ok(webhooks.campaign.operator.patch(url, json={"excluded": True}))
    (news,) = await webhooks.received_notices()
    assert (news["data"]["segments"], news["data"]["excluded_segments"]) == (2, 1)


async def test_excluding_a_finished_segment_is_announced(webhooks):
    await webhooks.finish(0, 1)
    await webhooks.received_notices()
    url = f"/api/segments/{webhooks.campaign.segments[1].id}"
    await ok(webhooks.campaign.operator.patch(url, json={"excluded": True}))
    assert [news["data"]["excluded_segments"] for news in await webhooks.received_notices()] == [0, 1]


async def test_an_ingest_that_was_given_up_on_is_announced_to_its_own_project_only(webhooks):
    context = webhooks.campaign.context
    ours = await add_video(context, project_id=webhooks.campaign.video.project_id)
    for video in (ours, await add_video(context)):
        await dead_letter(
            context.db, Message(queue="ingest", subject=video.id, body="{}"), "The disk is full."
        )
    (news,) = await webhooks.received_notices()
    assert (news["type"], news["data"]["video_id"]) == ("video.failed", ours.id)
    assert news["data"]["error"] == "The disk is full."


async def test_attempts_keep_their_id_and_body_and_end_among_the_failures(webhooks):
    operator = webhooks.campaign.operator
    webhooks.server.answer = lambda _: (503, {}, b"")
    await webhooks.finish(0, 1)
    assert len(await webhooks.received_notices()) == 3
    assert [(one["attempts"], one["error"]) for one in await webhooks.deliveries()] == [
        (3, "hooks.test answered 503.")
    ]

    webhooks.server.answer = lambda _: (200, {}, b"")
    (failure,) = await ok(operator.get("/api/failures"))
    await ok(operator.post(f"/api/failures/{failure['id']}/retry"))
    assert len(await webhooks.received_notices()) == 4
    assert len({(one.headers["webhook-id"], one.body) for one in webhooks.server.received}) == 1
    (delivery,) = await webhooks.deliveries()
    assert (delivery["error"], bool(delivery["delivered_at"])) == (None, True)


async def test_by_default_a_private_address_is_neither_taken_nor_called(webhooks):
    campaign = webhooks.campaign
    campaign.context.settings.private_networks = ()
    for host in ("127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
        wanted = {"url": f"http://{host}:{webhooks.server.port}"}
        assert "not a public" in await refused(
            campaign.operator.post(f"{campaign.url}/webhooks", json=wanted), 422
        )
    await webhooks.finish(0, 1)
    assert await webhooks.received_notices() == []
    (delivery,) = await webhooks.deliveries()
    assert (delivery["attempts"], "not a public" in delivery["error"]) == (1, True)


async def test_a_test_gets_one_attempt_and_says_how_it_went(webhooks):
    operator = webhooks.campaign.operator
    webhooks.server.answer = lambda _: (404, {}, b"")
    async with webhooks.running():
        outcome = await ok(operator.post(f"/api/webhooks/{webhooks.webhook['id']}/test"))
    assert outcome["error"] == "hooks.test answered 404."
    await send(webhooks.campaign.context, WebhookDue(delivery_id=outcome["id"]), loopback)  # Delivered again.
    assert [news["type"] for news in await webhooks.received_notices()] == ["test"]
    assert await ok(operator.get("/api/failures")) == []


async def test_webhooks_are_checked_keep_their_secret_and_can_be_ended(webhooks):
    campaign, url = webhooks.campaign, f"{webhooks.campaign.url}/webhooks"
    await refused(campaign.operator.post(url, json={"url": webhooks.webhook["url"]}), 409)
    for bad in ("ftp://hooks.test", "hooks.test", "http://name:word@hooks.test"):
        await refused(campaign.operator.post(url, json={"url": bad}), 422)
    assert "whsec" not in (await campaign.operator.get(url)).text

    await webhooks.finish(0, 1)
    await announce(campaign.context, VideoChanged(video_id=campaign.video.id))
    await ok(campaign.operator.delete(f"/api/webhooks/{webhooks.webhook['id']}"))
    assert await webhooks.received_notices() == []
    await webhooks.finish(0)
    assert await emitted(campaign.context, VideoChanged) == []


async def test_a_name_that_cannot_be_looked_up_is_given_up_on_at_once(webhooks):
    async def refusing(host):
        raise UnicodeError("label too long")

    await webhooks.finish(0, 1)
    await announce(webhooks.campaign.context, VideoChanged(video_id=webhooks.campaign.video.id))
    (due,) = await emitted(webhooks.campaign.context, WebhookDue)
    with pytest.raises(BadInput):
        await send(webhooks.campaign.context, due, refusing)
    assert "host name" in (await webhooks.deliveries())[0]["error"]


async def test_after_410_nothing_is_sent_until_a_test_succeeds(webhooks):
    webhooks.server.answer = lambda _: (410, {}, b"")
    await webhooks.finish(0, 1)
    assert len(await webhooks.received_notices()) == 1
    webhooks.server.answer = lambda _: (204, {}, b"")
    await webhooks.finish(0)
    assert len(await webhooks.received_notices()) == 1
    assert "410" in (await webhooks.deliveries())[0]["error"]
    assert await ok(webhooks.campaign.operator.get("/api/failures")) == []
    async with webhooks.running():
        await ok(webhooks.campaign.operator.post(f"/api/webhooks/{webhooks.webhook['id']}/test"))
    await webhooks.finish(0)
    assert [each["type"] for each in await webhooks.received_notices()][1:] == ["test", "video.finished"]


@pytest.mark.parametrize(("header", "seconds"), [("120", 120), ("Fri, 01 Jan 2100 00:00:00 GMT", 86_400)])
async def test_a_retry_waits_as_long_as_the_receiver_asks(webhooks, header, seconds):
    webhooks.server.answer = lambda _: (429, {"Retry-After": header}, b"")
    await webhooks.finish(0, 1)
    async with asyncio.timeout(60), webhooks.running():
        while not (
            retries := [row for row in await all_rows(webhooks.campaign.context, OutboxRow) if row.failures]
        ):
            await asyncio.sleep(0.02)
    assert (retries[0].due_at - now()).total_seconds() == pytest.approx(seconds, abs=60)
