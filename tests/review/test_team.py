import asyncio
from datetime import timedelta

from sqlmodel import update

from keytrack.infra.db.columns import now
from keytrack.infra.db.tables.access import Token
from keytrack_api.access.links import has_password, setup_link
from tests.review.fixture import PASSWORD, accept, invite, member, still
from tests.support.gateway import ok, refused


def sign_in(project, name, password=PASSWORD):
    return project.gateway.client().post("/api/sessions", json={"name": name, "password": password})


async def set_up(project, name, password):
    secret = (await setup_link(project.context)).split("setup=")[1]
    body = {"secret": secret, "name": name, "password": password}
    return await ok(project.gateway.client().post("/api/setup", json=body))


async def team(client):
    return {person["name"]: person for person in await ok(client.get("/api/team"))}


async def test_a_link_makes_one_account_with_the_role_it_was_made_for(project):
    invitation = await invite(project.operator, "operator")
    assert invitation["url"].endswith(f"/#join={invitation['secret']}")
    await refused(project.gateway.client(invitation["secret"]).get("/api/projects"), 401)
    replies = await asyncio.gather(*(accept(project.gateway, invitation, name) for name in ("One", "Two")))
    won, lost = sorted(replies, key=lambda reply: reply.status_code)
    assert (won.json()["role"], lost.status_code) == ("operator", 401)
    assert "Ask an operator" in lost.json()["detail"]
    await project.worker()
    assert [(person["role"], person["you"]) for person in (await team(project.operator)).values()] == [
        ("operator", True),
        ("reviewer", False),
        ("operator", False),
    ]
    assert (await ok(sign_in(project, "reviewer 1")))["role"] == "reviewer"
    await refused(project.operator.post("/api/team/invitations", json={"role": "worker"}), 422)


async def test_a_link_cannot_take_over_an_account(project):
    invitation = await invite(project.operator)
    assert "taken" in await refused(
        accept(project.gateway, invitation, " REVIEWER 1", "another passphrase"), 409
    )
    await refused(sign_in(project, "Reviewer 1", "another passphrase"), 401)
    await ok(project.reviewer.get("/api/projects"))
    body = {"secret": invitation["secret"], "name": "Admin", "password": PASSWORD}
    await refused(project.gateway.client().post("/api/setup", json=body), 401)
    await refused(
        project.gateway.client().post("/api/sessions/link", json={"secret": invitation["secret"]}), 401
    )

    # The link is still good, and the operator who has no password yet is not to be had by name either.
    assert (await ok(accept(project.gateway, invitation, "Local operator")))["role"] == "reviewer"
    assert len(await ok(project.operator.get("/api/team"))) == 3
    assert not await has_password(project.context)


async def test_a_link_can_be_withdrawn_and_expires(project):
    withdrawn, old = await invite(project.operator), await invite(project.operator)
    await ok(project.operator.delete(f"/api/team/invitations/{withdrawn['id']}"))
    assert [each["id"] for each in await ok(project.operator.get("/api/team/invitations"))] == [old["id"]]
    async with project.context.db.write() as transaction:
        expired = now() - timedelta(seconds=1)
        await transaction.exec(update(Token).filter_by(kind="team").values(expires_at=expired))
        await transaction.commit()
    assert await ok(project.operator.get("/api/team/invitations")) == []
    for invitation in (withdrawn, old):
        await refused(accept(project.gateway, invitation, "Late"), 401)


async def test_removing_ends_every_way_in_and_keeps_the_work(project):
    second = await member(project, "operator", "Second")
    program = project.gateway.client((await ok(second.post("/api/tokens", json={"note": "script"})))["token"])
    spare = await invite(second, "operator")
    await project.finish(second, await ok(second.post(project.of_segment(0, "job"))), still("a", 0))
    await ok(project.operator.delete(f"/api/team/{(await team(second))['Second']['id']}"))

    for attempt in (
        second.get("/api/team"),
        program.get("/api/team"),
        sign_in(project, "Second"),
        accept(project.gateway, spare, "Back"),
    ):
        await refused(attempt, 401)
    assert "Second" not in await team(project.operator)
    assert [
        (v["by"], v["current"]) for v in await ok(project.operator.get(project.of_segment(0, "versions")))
    ] == [("Second", True)]
    await member(project, "reviewer", "Second")


async def test_an_operator_always_remains_and_setup_revives_nobody(project):
    second = await member(project, "operator", "Second")
    ids = {name: person["id"] for name, person in (await team(second)).items()}
    await refused(second.delete(f"/api/team/{ids['Second']}"), 409)
    replies = await asyncio.gather(
        second.delete(f"/api/team/{ids['Local operator']}"),
        project.operator.delete(f"/api/team/{ids['Second']}"),
    )
    assert sorted(reply.status_code for reply in replies) == [204, 401]
    for name in ("Third", "Fourth"):
        await team(project.gateway.client((await set_up(project, name, PASSWORD))["token"]))


async def test_the_servers_own_link_resets_a_reviewers_password_and_not_their_role(project):
    assert (await set_up(project, "Reviewer 1", "another passphrase"))["role"] == "reviewer"
    await ok(sign_in(project, "Reviewer 1", "another passphrase"))


async def test_a_reviewer_is_shown_nothing_of_money_or_workers(project):
    await project.change_project(rates={"base_cents": 7319}, crowd={"budget_cents": 864_209})
    await project.work([still("a", 0)])
    urls = (
        "/api/projects",
        project.url,
        f"{project.url}/videos",
        project.of_video("segments"),
        project.of_segment(0, "versions"),
    )
    for client, expected in ((project.operator, 3), (project.reviewer, 0)):
        seen = [await ok(client.get(url)) for url in urls]
        seen = repr([*seen, await ok(client.post(project.of_segment(0, "job")))])
        assert sum(word in seen for word in (": 7319", ": 864209", "Simulated worker")) == expected
