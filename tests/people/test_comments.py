from tests.review.fixture import still
from tests.support.gateway import ok, refused

BOX = [10, 100, 50, 140]


def comment(team, number, frame, text="Include the feet.", **more):
    return team.reviewer.post(
        team.of_segment(number, "comments"), json={"frame": frame, "text": text, **more}
    )


async def test_its_worker_sees_answers_and_resolves_a_comment(team):
    ann, bo = await team.invite("Ann"), await team.invite("Bo")
    await ok(team.assign(ann.id, 1))
    job = await team.finish(ann, await ok(ann.post("/api/work")), still("a", 10))
    assert "90 to 189" in await refused(comment(team, 1, 5), 422)
    url = f"/api/comments/{(await ok(comment(team, 1, 95, box=BOX)))['id']}"
    (seen,) = await ok(ann.get("/api/work/comments"))
    assert (seen["job_id"], seen["frame"], seen["box"]) == (job["id"], 5, BOX)

    await ok(team.send_back(1))
    (seen,) = await ok(ann.get("/api/work/comments"))
    assert seen["job_id"] == (await ok(ann.post("/api/work")))["id"] != job["id"]
    await refused(bo.put(f"{url}/resolution"), 404)
    await ok(ann.post(f"{url}/replies", json={"text": "Done."}))
    await ok(ann.put(f"{url}/resolution"))
    for reader, name in ((team.operator, "Ann"), (team.reviewer, None)):
        (seen,) = await ok(reader.get("/api/comments", params={"video_id": team.video.id}))
        assert (seen["resolved"], seen["frame"], seen["recipient"]) == (True, 95, name)
        assert [each["author"] for each in seen["messages"]] == ["Reviewer 1", name]
    assert await ok(team.operator.get("/api/comments", params={"mine": True})) == []
    await ok(team.reviewer.post(f"{url}/replies", json={"text": "Not on frame 99."}))
    assert len(await ok(team.reviewer.get("/api/comments", params={"mine": True, "resolved": False}))) == 1


async def test_no_comment_reaches_a_worker_on_gold_or_on_anothers_work(team):
    ann, bo = await team.invite("Ann"), await team.invite("Bo")
    await team.finish(ann, await ok(ann.post("/api/work")), still("a", 10))
    await ok(comment(team, 0, 5))
    await ok(team.send_back(0, to_pool=True))
    await team.make_gold(4, still("a", 10))
    await team.finish(bo, await ok(bo.post("/api/work")), still("a", 10))
    assert (await ok(comment(team, 4, 400)))["recipient_role"] == "operator"
    assert await team.number_of(await ok(bo.post("/api/work"))) == 0
    await ok(comment(team, 0, 6))
    assert await ok(bo.get("/api/work/comments")) == []
