"""Finding a market's job, paying extra for it, and writing to its worker."""

from functools import partial

from keytrack.domain.events import ExtraGranted, WorkerMessaged
from keytrack.infra.events.consumer import Consumer
from keytrack_cli.wiring import run_consumers
from keytrack_turk.messages import send_message
from keytrack_turk.money.extras import book_extra
from tests.support.gateway import ok, refused


async def test_a_job_is_found_by_its_assignment_and_its_worker_gets_an_extra_and_a_message(market):
    campaign, context = market.campaign, market.campaign.context
    visit = await market.work(objects=0)
    (job,) = await market.get(f"jobs?market_id={visit.slot.assignment}")
    assert (job["id"], job["worker"]) == (visit.job["id"], visit.slot.worker)
    assert await market.get(f"jobs?market_id={job['market_id']}") == [job]

    extra = partial(campaign.operator.put, f"/api/jobs/{job['id']}/extra", json={"cents": 70})
    words = {"subject": "Thanks", "text": "Fine work."}
    message = partial(campaign.operator.post, f"/api/workers/{job['worker_id']}/messages", json=words)
    await refused(extra(), 409)
    await refused(message(), 409)

    await market.run_periodic_tasks(2)
    async with run_consumers(context, [Consumer(ExtraGranted, partial(book_extra, context))]):
        await ok(extra())
    await book_extra(context, ExtraGranted(job_id=job["id"], cents=70))
    await market.run_periodic_tasks(2)
    assert await market.paid_cents() == [150, 70]

    await ok(message())
    await campaign.deliver(
        WorkerMessaged, lambda context, event: send_message(context, market.markets, event)
    )
    ((worker, text),) = market.site.messages
    assert (worker, "Fine work." in text) == (visit.slot.worker, True)


async def test_mturk_an_extra_that_the_budget_no_longer_covers_is_held(market):
    visit = await market.work(objects=0)
    await market.run_periodic_tasks(2)
    await book_extra(market.campaign.context, ExtraGranted(job_id=visit.job["id"], cents=10_000))
    await market.run_periodic_tasks(2)
    assert await market.paid_cents() == [150]
    assert [one["state"] for one in await market.get("payments?share=extra")] == ["held"]
