import asyncio
import csv
import io
from datetime import timedelta

import pytest

from keytrack.domain.events import ExtraGranted, PaymentDecided
from keytrack_api.csv_files import escape_formula
from keytrack_turk.money import holds
from keytrack_turk.money.extras import book_extra
from keytrack_turk.money.ledger import NOT_COVERED
from keytrack_turk.money.payouts import book_payouts
from tests.support.gateway import ok, refused, track

RATES = {"base_cents": 10, "object_cents": 20, "paid_objects": 2}  # A job reserves 50.


async def status(campaign):
    return await ok(campaign.operator.get(f"{campaign.url}/crowd"))


async def ledger(campaign):
    lines = await ok(campaign.operator.get(f"{campaign.url}/ledger"))
    return sorted((line["share"], line["event"], line["cents"]) for line in lines)


async def over_the_cap(campaign, budget):
    await campaign.change_project(rates=RATES, crowd={"budget_cents": budget})
    worker, job = await campaign.worker()
    done = await campaign.finish(worker, job, *(track(name) for name in "abcde"))
    assert (done["pay"]["cents"], done["pay"]["held_cents"]) == (50, 60)
    (held,) = await ok(campaign.operator.get(f"{campaign.url}/payments?troubled=true"))
    return f"/api/payments/{held['id']}/decision"


async def test_leases_never_reserve_more_than_the_budget(campaign):
    await campaign.change_project(rates=RATES, crowd={"budget_cents": 170})
    taken = [pair for pair in await asyncio.gather(*(campaign.worker() for _ in range(8))) if pair[1]]
    now = await status(campaign)
    assert (len(taken), now["reserved_cents"], now["obstacles"]) == (
        3,
        150,
        ["The rest of the budget is reserved for jobs in hand. Work goes on as they end."],
    )
    assert "cannot be less" in await refused(
        campaign.operator.patch(campaign.url, json={"crowd": {"budget_cents": 149}}), 409
    )
    assert "currency" in await refused(
        campaign.operator.patch(campaign.url, json={"rates": {**RATES, "currency": "EUR"}}), 409
    )

    await campaign.finish(*taken[0], track("a"))  # Costs 30 of its 50, and the next reserves the last 40.
    assert (await campaign.worker())[1]
    assert (await campaign.worker())[1] is None
    campaign.context.settings.lease_seconds = 1e-6
    assert (await campaign.worker())[1]
    assert (await status(campaign))["reserved_cents"] == 140


async def test_work_goes_on_until_less_than_a_job_is_left_as_the_forecast_says(campaign, monkeypatch):
    monkeypatch.setattr("keytrack_api.money.extras.DECISION_SECONDS", 0)
    await campaign.change_project(rates={"base_cents": 10, "object_cents": 7}, crowd={"budget_cents": 200})
    worker, job = await campaign.worker()
    await campaign.finish(worker, job, track("a"), track("b"))
    url = f"/api/jobs/{job['id']}/extra"
    for key in ("", "again"):
        await refused(campaign.operator.put(url, json={"cents": 5, "key": key}), 503)
        await campaign.deliver(ExtraGranted, book_extra)
    assert (await ok(campaign.operator.put(url, json={"cents": 5})))["repeated"]
    await ok(campaign.publication("pause"))
    forecast = (await ok(campaign.publication("resume")))["forecast"]
    assert (forecast["segment_cents"], forecast["covered_segments"]) == (24, 6)

    while (reply := await worker.post("/api/work")).status_code == 200:
        assert (await campaign.finish(worker, reply.json(), track("a"), track("b")))["pay"]["held_cents"] == 0
    now = await status(campaign)
    assert (now["finished"], now["free_cents"], now["forecast"]["covered_segments"]) == (7, 22, 0)
    assert (reply.headers["Keytrack-Reason"], now["obstacles"]) == (
        "budget",
        ["The budget does not cover another job."],
    )


async def test_a_last_job_that_costs_more_than_is_left_is_paid_once_the_budget_allows(campaign):
    await campaign.change_project(rates=RATES, crowd={"budget_cents": 70})
    await campaign.finish(*await campaign.worker(), track())
    worker, job = await campaign.worker()
    assert job["pay"]["most_cents"] == 40
    await campaign.finish(worker, job, track("a"), track("b"))
    for budget, owed in ((70, 70), (80, 80)):
        await campaign.change_project(crowd={"budget_cents": budget})
        await holds.release_old_holds(campaign.context)
        assert (await status(campaign))["totals"]["owed_cents"] == owed


async def test_a_box_outside_the_picture_earns_nothing(campaign):
    await campaign.change_project(rates=RATES, crowd={"budget_cents": 1000})
    worker, job = await campaign.worker()
    boxes = {
        "right": (job["width"], 0, job["width"] + 9, 9),
        "above": (0, -9, 9, 0),
        "partly": (-9, -9, 5, 5),
    }
    done = await campaign.finish(worker, job, *(track(name, keys=[(0, box)]) for name, box in boxes.items()))
    assert (done["uncounted"], (await status(campaign))["totals"]["owed_cents"]) == (["right", "above"], 30)


async def test_a_rate_must_be_payable_in_its_currency(campaign):
    change = {"rates": {"currency": "JPY", "base_cents": 750}}
    assert "whole units" in await refused(campaign.operator.patch(campaign.url, json=change), 422)


@pytest.mark.parametrize(
    ("decision", "event", "owed"), [("release", "released", 110), ("decline", "declined", 50)]
)
async def test_pay_over_the_cap_waits_for_one_decision(campaign, monkeypatch, decision, event, owed):
    monkeypatch.setattr("keytrack_api.money.payments.DECISION_SECONDS", 0)
    url = await over_the_cap(campaign, budget=1000)
    await holds.release_old_holds(campaign.context)
    await refused(campaign.operator.post(url, json={"decision": "was_paid"}), 409)
    for choice in (decision, "release", "decline"):
        await ok(campaign.operator.post(url, json={"decision": choice}))
    await campaign.deliver(PaymentDecided, holds.apply_decision)
    assert [line for line in await ledger(campaign) if line[0] == "over_cap"] == sorted(
        [("over_cap", "held", 60), ("over_cap", event, 60)]
    )
    assert (await status(campaign))["totals"]["owed_cents"] == owed


@pytest.mark.parametrize(
    ("budget", "outcome"),
    [(110, {"released": 60}), (95, {"released": 45, "declined": 15}), (50, {"declined": 60})],
)
async def test_a_hold_outlasts_neither_seven_days_nor_the_budget(campaign, monkeypatch, budget, outcome):
    url = await over_the_cap(campaign, budget=50)
    assert "Raise it" in await refused(campaign.operator.post(url, json={"decision": "release"}), 409)
    await campaign.change_project(crowd={"budget_cents": budget})
    await holds.release_old_holds(campaign.context)
    (held,) = await ok(campaign.operator.get(f"{campaign.url}/payments?troubled=true"))
    assert (held["state"], held["error"]) == ("held", NOT_COVERED)

    monkeypatch.setattr(holds, "MAX_HOLD", timedelta(0))
    await asyncio.gather(*(holds.release_old_holds(campaign.context) for _ in range(2)))
    lines = {event: cents for share, event, cents in await ledger(campaign) if share == "over_cap"}
    totals = (await status(campaign))["totals"]
    assert (lines, totals["owed_cents"], totals["held_cents"]) == ({"held": 60, **outcome}, budget, 0)


async def test_an_abandoned_jobs_reserve_gives_way_to_an_old_hold(campaign, monkeypatch):
    await campaign.change_project(rates=RATES, crowd={"budget_cents": 110})
    assert (await campaign.worker())[1]
    await over_the_cap(campaign, budget=110)
    campaign.context.settings.lease_seconds = 1e-6
    monkeypatch.setattr(holds, "MAX_HOLD", timedelta(0))
    await holds.release_old_holds(campaign.context)
    now = await status(campaign)
    assert (now["totals"]["owed_cents"], now["reserved_cents"]) == (110, 0)


async def test_a_removed_label_takes_its_rate_and_its_iou_along(campaign):
    await campaign.change_project(
        rates={"label_cents": {"person": 3, "car": 4}}, crowd={"grading": {"label_iou": {"car": 0.4}}}
    )
    project = await campaign.change_project(labels=[{"name": "Person"}])
    assert (project["rates"]["label_cents"], project["crowd"]["grading"]["label_iou"]) == ({"person": 3}, {})


async def test_a_payout_pays_just_what_it_listed_and_once(campaign):
    await campaign.change_project(rates=RATES, crowd={"budget_cents": 1000})
    worker = campaign.gateway.client(await campaign.join('=HYPERLINK("x"), Zoë'))
    job = await ok(worker.post("/api/work"))
    no_charity = worker.post(
        f"/api/jobs/{job['id']}/submission", json={"revision": 0, "paths": {}, "donation": "all"}
    )
    assert "no charity" in await refused(no_charity, 422)
    await campaign.finish(worker, job)
    await campaign.change_project(crowd={"charity": "Food bank"})
    await campaign.finish(worker, await ok(worker.post("/api/work")), track(), donation="half")

    replies = await asyncio.gather(*(campaign.operator.post(f"{campaign.url}/payouts") for _ in range(2)))
    (payout,) = [reply.json() for reply in replies if reply.status_code != 409]
    await campaign.finish(worker, await ok(worker.post("/api/work")))
    sheet = (await campaign.operator.get(f"/api/payouts/{payout['id']}/csv")).content.decode("utf-8-sig")
    rows = [(row["payee"], row["name"], row["amount"]) for row in csv.DictReader(io.StringIO(sheet))]
    assert rows == [("charity", "Food bank", "0.15"), ("worker", '\'=HYPERLINK("x"), Zoë', "0.25")]

    await book_payouts(campaign.context)
    assert (await ok(worker.get("/api/earnings")))["paid_cents"] == 0
    assert (await status(campaign))["totals"]["charity_owed_cents"] == 15
    for _ in range(2):
        await ok(campaign.operator.post(f"/api/payouts/{payout['id']}/paid"))
        await asyncio.gather(*(book_payouts(campaign.context) for _ in range(2)))
    earned = await ok(worker.get("/api/earnings"))
    assert (earned["paid_cents"], earned["owed_cents"], earned["donated_cents"]) == (25, 10, 15)
    assert (await status(campaign))["totals"]["charity_owed_cents"] == 0
    assert (
        sum(cents for _, event, cents in await ledger(campaign) if event == "paid") == payout["cents"] == 40
    )


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@a", " =1", "\uff1d1", 'a;"=1'])
def test_no_cell_starts_a_formula(text):
    assert "'" in escape_formula(text).split(";")[-1][:1]
    assert escape_formula("Ana-María; a=b") == "Ana-María; a=b"
