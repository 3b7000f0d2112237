import asyncio
import re
from datetime import timedelta

import httpx
from sqlmodel import update

from keytrack.infra.db.columns import now
from keytrack.infra.db.schema import METADATA
from keytrack.infra.db.tables.access import Token
from keytrack_api.access.links import has_password, setup_link
from tests.review.fixture import member
from tests.support.gateway import Gateway, ok, refused

OPEN_TO_ALL = {
    "check_alive",
    "check_ready",
    "set_up",
    "sign_in",
    "sign_in_by_link",
    "join",
    "sign_in_worker",
    "join_team",
    "download_by_link",
    "preview_listing",
    "enter",
}
OPEN_TO_WORKERS = {"take_work", "practise", "show_earnings", "show_caller", "sign_out"}
OPEN_TO_WORKERS |= {"replace_own_link", "list_own_comments"}
FOR_THE_RECIPIENT = {"answer_comment", "resolve_comment", "reopen_comment"}
FOR_THE_HOLDER = {
    "show_job",
    "show_job_media",
    "show_job_example",
    "show_paths",
    "list_detections",
    "save",
    "submit",
    "hand_back",
}
OPEN_TO_REVIEWERS = {
    "merge_newer_work",
    "list_earlier_objects",
    "take_back_version",
    *("list_own_assigned", "add_comment", "list_comments", *FOR_THE_RECIPIENT),
    *("show_caller", "sign_out", "list_projects", "show_project", "list_videos", "show_video"),
    *("list_segments", "show_segment_media", "show_thumbnail", "open_segment_job", "send_back"),
    *("show_outline", "show_stitched_tracks", "list_versions", "show_version"),
    *(
        "list_doubts",
        "dismiss_doubt",
        "restore_doubt",
        "join_tracks",
        "split_track",
        "list_links",
        "undo_link",
    ),
}
PASSWORD = "correct horse battery"


async def set_up(gateway, secret=None, name="Admin", password=PASSWORD):
    secret = secret or (await setup_link(gateway.context)).split("setup=")[1]
    return await gateway.client().post(
        "/api/setup", json={"secret": secret, "name": name, "password": password}
    )


def sign_in(gateway, name, password):
    return gateway.client().post("/api/sessions", json={"name": name, "password": password})


async def test_the_link_creates_one_operator_and_there_is_no_other_way_in(context):
    gateway = Gateway(context)
    assert not await has_password(context)
    await refused(sign_in(gateway, "admin", ""), 401)
    await refused(set_up(gateway, "kt_guess"), 401)
    secret = (await setup_link(context)).split("setup=")[1]
    replies = await asyncio.gather(set_up(gateway, secret, "One"), set_up(gateway, secret, "Two"))
    assert sorted(reply.status_code for reply in replies) == [201, 401]
    assert await has_password(context)


async def test_signing_in_and_out_and_resetting_a_password(context):
    gateway = Gateway(context)
    first = gateway.client((await ok(set_up(gateway)))["token"])
    await refused(sign_in(gateway, "Admin", "wrong password"), 401)
    second = gateway.client((await ok(sign_in(gateway, " ADMIN ", PASSWORD)))["token"])
    await ok(second.delete("/api/sessions/current"))
    await refused(second.get("/api/projects"), 401)
    await ok(first.get("/api/projects"))

    await ok(set_up(gateway, password="another passphrase"))
    await refused(first.get("/api/projects"), 401)
    await refused(sign_in(gateway, "Admin", PASSWORD), 401)
    await ok(sign_in(gateway, "Admin", "another passphrase"))


async def test_an_api_token_works_until_deleted(campaign):
    issued = await ok(campaign.operator.post("/api/tokens", json={"note": "script"}))
    program = campaign.gateway.client(issued["token"])
    assert [token["note"] for token in await ok(program.get("/api/tokens"))] == ["script"]
    await ok(campaign.operator.delete(f"/api/tokens/{issued['id']}"))
    await refused(program.get("/api/projects"), 401)


async def test_no_secret_is_stored_and_a_link_is_no_token(campaign):
    session = await ok(set_up(campaign.gateway))
    api_token = await ok(
        campaign.gateway.client(session["token"]).post("/api/tokens", json={"note": "script"})
    )
    link = (await setup_link(campaign.context)).split("setup=")[1]
    secrets = [
        PASSWORD,
        session["token"],
        api_token["token"],
        campaign.invitation["secret"],
        await campaign.join(),
        link,
    ]
    async with campaign.context.db.writer.connect() as connection:
        dump = repr([(await connection.execute(table.select())).all() for table in METADATA.sorted_tables])
    assert "script" in dump
    assert [secret for secret in secrets if secret in dump] == []
    for secret in (link, campaign.invitation["secret"]):
        await refused(campaign.gateway.client(secret).get("/api/projects"), 401)


async def test_every_operation_is_shut_to_strangers_and_to_others_than_it_is_for(campaign):
    reviewer = await member(campaign)
    blocked, _ = await campaign.worker()
    (only,) = await ok(campaign.operator.get(f"{campaign.url}/workers"))
    holder, job = await campaign.worker()
    other, _ = await campaign.worker()
    await ok(campaign.operator.post(f"/api/workers/{only['id']}/block"))
    ids = {
        "job_id": job["id"],
        "project_id": campaign.video.project_id,
        "video_id": campaign.video.id,
        "segment_id": campaign.segments[0].id,
    }
    bodies = {"save": {"revision": 0}, "submit": {"revision": 0, "paths": {}}, "hand_back": {"reason": "no"}}
    bodies["answer_comment"] = {"text": "Done."}
    walked = set()
    for path, methods in campaign.gateway.app.openapi()["paths"].items():
        url = re.sub(r"\{(\w+)\}", lambda name: ids.get(name[1], "x"), path)
        for method, operation in methods.items():
            name = operation["operationId"]
            walked.add(name)
            if name not in OPEN_TO_ALL:
                await refused(campaign.gateway.client().request(method, url, json=bodies.get(name, {})), 401)
            shut = 404 if name in FOR_THE_HOLDER | FOR_THE_RECIPIENT else 403
            if name not in OPEN_TO_ALL | OPEN_TO_WORKERS:
                await refused(other.request(method, url, json=bodies.get(name, {})), shut)
            if name not in OPEN_TO_ALL | {"show_earnings", "show_caller", "sign_out"}:
                reply = await blocked.request(method, url, json=bodies.get(name, {}))
                assert reply.status_code in (403, shut), name
            if name not in OPEN_TO_ALL | FOR_THE_HOLDER | FOR_THE_RECIPIENT | OPEN_TO_WORKERS:
                await refused(holder.request(method, url, json=bodies.get(name, {})), 403)
            if name not in OPEN_TO_ALL | {"sign_out"}:
                status = (await reviewer.request(method, url, json=bodies.get(name, {}))).status_code
                if name in OPEN_TO_REVIEWERS:
                    assert status in (200, 404, 422), name
                else:
                    assert status == shut, name
    assert walked > OPEN_TO_ALL | OPEN_TO_REVIEWERS | OPEN_TO_WORKERS | FOR_THE_HOLDER


async def test_a_worker_learns_nothing_of_the_video(campaign):
    worker, job = await campaign.worker()
    media = await worker.get(job["media_url"])
    assert media.content == b"proxy"
    seen = repr((job, media.headers))
    video = campaign.video
    assert [
        word for word in (video.name, video.id, video.project_id, campaign.segments[0].id) if word in seen
    ] == []


async def test_an_expired_worker_comes_back_as_the_same_worker(campaign):
    token = await campaign.join()
    job = await ok(campaign.gateway.client(token).post("/api/work"))
    async with campaign.context.db.write() as transaction:
        await transaction.exec(update(Token).values(expires_at=now() - timedelta(seconds=1)))
        await transaction.commit()
    await refused(campaign.gateway.client(token).post("/api/work"), 401)
    renewed = campaign.gateway.client(await campaign.join(previous_token=token))
    assert (await ok(renewed.post("/api/work")))["id"] == job["id"]


async def test_an_invitation_cannot_renew_an_operator(campaign):
    token = campaign.operator.headers["authorization"].removeprefix("Bearer ")
    joined = campaign.gateway.client(await campaign.join(previous_token=token))
    assert (await ok(joined.get("/api/sessions/current")))["role"] == "worker"


async def test_revoking_shuts_workers_out_and_frees_their_segments(campaign):
    worker, job = await campaign.worker()
    await ok(campaign.operator.delete(f"/api/invitations/{campaign.invitation['id']}"))
    await refused(worker.get(f"/api/jobs/{job['id']}"), 403)
    await refused(
        worker.post("/api/workers", json={"invitation": campaign.invitation["secret"], "name": "x"}), 403
    )
    assert [segment["state"] for segment in await campaign.listed_segments()] == ["open"] * 3


async def test_only_the_workers_page_may_be_framed(sqlite_context):
    client = Gateway(sqlite_context).client()
    policies = {page: (await client.get(page)).headers["content-security-policy"] for page in ("/", "/work")}
    assert "frame-ancestors 'none'" in policies["/"]
    assert "frame-ancestors" not in policies["/work"]
    assert all("default-src 'self'" in policy for policy in policies.values())


async def test_guessing_is_slowed_for_one_address_only(sqlite_context):
    gateway = Gateway(sqlite_context)
    guesses = [
        await gateway.client().post("/api/sessions/link", json={"secret": f"kt_{n}"}) for n in range(21)
    ]
    assert [reply.status_code for reply in guesses] == [401] * 20 + [429]
    await refused(sign_in(gateway, "admin", "a guess"), 429)
    elsewhere = httpx.AsyncClient(
        transport=httpx.ASGITransport(gateway.app, client=("127.0.0.2", 1)), base_url="http://test"
    )
    await refused(elsewhere.post("/api/sessions/link", json={"secret": "kt_0"}), 401)
    joins = [
        await elsewhere.post("/api/workers", json={"invitation": "kt_0", "name": "x"}) for _ in range(121)
    ]
    assert [reply.status_code for reply in joins] == [404] * 120 + [429]


async def test_readiness_tells_of_a_store_that_is_away(sqlite_context, monkeypatch):
    client = Gateway(sqlite_context).client()
    await ok(client.get("/readyz"))

    async def away():
        raise OSError

    monkeypatch.setattr(sqlite_context.media, "prepare", away)
    assert "media store does not answer" in await refused(client.get("/readyz"), 503)
