"""A worker who is shut out never holds a job, whatever was under way at that moment."""

import pytest

from tests.crowd.test_gold import RIGHT, make_gold, workers
from tests.support.gateway import ok, refused, save


@pytest.fixture(params=["blocked", "revoked"])
def shut_out(request, campaign):
    async def act():
        if request.param == "revoked":
            await ok(campaign.operator.delete(f"/api/invitations/{campaign.invitation['id']}"))
        else:
            (worker,) = (await workers(campaign)).values()
            await ok(campaign.operator.post(f"/api/workers/{worker['id']}/block"))

    return act


async def held(campaign):
    status = await ok(campaign.operator.get(f"{campaign.url}/crowd"))
    return status["in_work"], status["reserved_cents"]


async def test_a_request_for_work_that_was_let_in_just_before(campaign, shut_out, monkeypatch):
    worker, people = campaign.gateway.client(await campaign.join()), campaign.gateway.app.state.token_lookup
    look_up = people.do

    async def overtaken(token):
        monkeypatch.setattr(people, "do", look_up)
        person = await look_up(token)
        await shut_out()
        return person

    monkeypatch.setattr(people, "do", overtaken)
    assert "no longer work" in await refused(worker.post("/api/work"), 403)
    assert await held(campaign) == (0, 0)


async def test_a_failing_test_that_was_being_checked(campaign, shut_out):
    await campaign.change_project(rates={"base_cents": 10}, crowd={"budget_cents": 1000})
    await make_gold(campaign, 11)
    worker, test = await campaign.worker()
    await ok(save(worker, test, RIGHT[0]))
    await campaign.submit(worker, test)
    await shut_out()
    await campaign.check_all()
    assert await held(campaign) == (0, 0)
