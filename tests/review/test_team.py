import asyncio
from datetime import timedelta

from sqlmodel import update

from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.access import Token
from keytrack_api.access.links import has_password, setup_link
from tests.review.desk import PASSWORD, accept, invite, member, still
from tests.support.gateway import ok, refused


def sign_in(desk, name, password=PASSWORD):
    return desk.gateway.client().post("/api/sessions", json={"name": name, "password": password})


async def set_up(desk, name, password):
    secret = (await setup_link(desk.context)).split("setup=")[1]
    body = {"secret": secret, "name": name, "password": password}
    return await ok(desk.gateway.client().post("/api/setup", json=body))


async def team(client):
    return {person["name"]: person for person in await ok(client.get("/api/team"))}


async def test_a_link_makes_one_account_with_the_role_it_was_made_for(desk):
    invitation = await invite(desk.operator, "operator")
    assert invitation["url"].endswith(f"/#join={invitation['secret']}")
    await refused(desk.gateway.client(invitation["secret"]).get("/api/projects"), 401)
    replies = await asyncio.gather(*(accept(desk.gateway, invitation, name) for name in ("One", "Two")))
    won, lost = sorted(replies, key=lambda reply: reply.status_code)
    assert (won.json()["role"], lost.status_code) == ("operator", 401)
    assert "Ask an operator" in lost.json()["detail"]
    await desk.worker()
    assert [(person["role"], person["you"]) for person in (await team(desk.operator)).values()] == [
        ("operator", True),
        ("reviewer", False),
        ("operator", False),
    ]
    assert (await ok(sign_in(desk, "reviewer 1")))["role"] == "reviewer"
    await refused(desk.operator.post("/api/team/invitations", json={"role": "worker"}), 422)


async def test_a_link_cannot_take_over_an_account(desk):
    invitation = await invite(desk.operator)
    assert "taken" in await refused(
        accept(desk.gateway, invitation, " REVIEWER 1", "another passphrase"), 409
    )
    await refused(sign_in(desk, "Reviewer 1", "another passphrase"), 401)
    await ok(desk.reviewer.get("/api/projects"))
    body = {"secret": invitation["secret"], "name": "Admin", "password": PASSWORD}
    await refused(desk.gateway.client().post("/api/setup", json=body), 401)
    await refused(
        desk.gateway.client().post("/api/sessions/link", json={"secret": invitation["secret"]}), 401
    )

    # The link is still good, and the operator who has no password yet is not to be had by name either.
    assert (await ok(accept(desk.gateway, invitation, "Local operator")))["role"] == "reviewer"
    assert len(await ok(desk.operator.get("/api/team"))) == 3
    assert not await has_password(desk.context)


async def test_a_link_can_be_withdrawn_and_expires(desk):
    withdrawn, old = await invite(desk.operator), await invite(desk.operator)
    await ok(desk.operator.delete(f"/api/team/invitations/{withdrawn['id']}"))
    assert [each["id"] for each in await ok(desk.operator.get("/api/team/invitations"))] == [old["id"]]
    async with desk.context.db.write() as transaction:
        expired = now() - timedelta(seconds=1)
        await transaction.exec(update(Token).filter_by(kind="team").values(expires_at=expired))
        await transaction.commit()
    assert await ok(desk.operator.get("/api/team/invitations")) == []
    for invitation in (withdrawn, old):
        await refused(accept(desk.gateway, invitation, "Late"), 401)


async def test_removing_ends_every_way_in_and_keeps_the_work(desk):
    second = await member(desk, "operator", "Second")
    program = desk.gateway.client((await ok(second.post("/api/tokens", json={"note": "script"})))["token"])
    spare = await invite(second, "operator")
    await desk.finish(second, await ok(second.post(desk.of_segment(0, "job"))), still("a", 0))
    await ok(desk.operator.delete(f"/api/team/{(await team(second))['Second']['id']}"))

    for attempt in (
        second.get("/api/team"),
        program.get("/api/team"),
        sign_in(desk, "Second"),
        accept(desk.gateway, spare, "Back"),
    ):
        await refused(attempt, 401)
    assert "Second" not in await team(desk.operator)
    assert [(v["by"], v["current"]) for v in await ok(desk.operator.get(desk.of_segment(0, "versions")))] == [
        ("Second", True)
    ]
    await member(desk, "reviewer", "Second")


async def test_an_operator_always_remains_and_setup_revives_nobody(desk):
    second = await member(desk, "operator", "Second")
    ids = {name: person["id"] for name, person in (await team(second)).items()}
    await refused(second.delete(f"/api/team/{ids['Second']}"), 409)
    replies = await asyncio.gather(
        second.delete(f"/api/team/{ids['Local operator']}"),
        desk.operator.delete(f"/api/team/{ids['Second']}"),
    )
    assert sorted(reply.status_code for reply in replies) == [204, 401]
    for name in ("Third", "Fourth"):
        await team(desk.gateway.client((await set_up(desk, name, PASSWORD))["token"]))


async def test_the_servers_own_link_resets_a_reviewers_password_and_not_their_role(desk):
    assert (await set_up(desk, "Reviewer 1", "another passphrase"))["role"] == "reviewer"
    await ok(sign_in(desk, "Reviewer 1", "another passphrase"))


async def test_a_reviewer_is_shown_nothing_of_money_or_workers(desk):
    await desk.change_project(rates={"base_cents": 7319}, crowd={"budget_cents": 864_209})
    await desk.work([still("a", 0)])
    urls = (
        "/api/projects",
        desk.url,
        f"{desk.url}/videos",
        desk.of_video("segments"),
        desk.of_segment(0, "versions"),
    )
    for client, expected in ((desk.operator, 3), (desk.reviewer, 0)):
        seen = [await ok(client.get(url)) for url in urls]
        seen = repr([*seen, await ok(client.post(desk.of_segment(0, "job")))])
        assert sum(word in seen for word in (": 7319", ": 864209", "Simulated worker")) == expected
