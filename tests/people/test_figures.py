import csv
from datetime import UTC, datetime

from sqlmodel import col, update

from keytrack.infra.db.tables.jobs import Job
from keytrack.infra.db.tables.quality import Grading
from keytrack.infra.db.tables.work import Submission
from tests.review.fixture import still
from tests.support.gateway import ok, refused


async def test_figures_count_each_segment_once_and_all_of_its_time(team):
    await team.make_gold(4, still("a", 10))
    ann = await team.invite("=Ann")
    test = await ok(ann.post("/api/work"))
    await team.finish(ann, test, still("a", 300))
    await team.finish(ann, test, still("a", 10))
    first = await team.finish(ann, await ok(ann.post("/api/work")), still("a", 10), still("b", 200, stop=50))
    await team.finish(ann, await ok(ann.post("/api/work")), still("a", 10))
    await ok(team.send_back(await team.number_of(first)))
    await team.finish(ann, await ok(ann.post("/api/work")), still("c", 300))
    await team.stitch()
    await team.correct(await team.number_of(first), still("d", 400))
    async with team.context.db.write() as transaction:
        await transaction.exec(update(Job).values(seconds=900))
        for table in (Submission, Grading):
            await transaction.exec(update(table).values(created_at=datetime(2026, 3, 2, 12, tzinfo=UTC)))
        late = update(Submission).values(created_at=datetime(2026, 3, 1, 23, 30, tzinfo=UTC))
        await transaction.exec(late.where(col(Submission.job_id) == first["id"]))
        await transaction.commit()

    async def figures(**dates):
        return {one["name"]: one for one in await ok(team.operator.get(f"{team.url}/figures", params=dates))}

    everyone = await figures()
    assert everyone["=Ann"]["total"] == {
        **{"segments": 3, "boxes": 350, "hours": 1, "segments_per_hour": 3, "boxes_per_hour": 350},
        **{"sent_back": 1, "sent_back_share": 0.5, "corrections": 0},
        **{"gold_attempts": 2, "gold_passed": 1, "gold_score": 0.5},
    }
    assert everyone["Local operator"]["total"]["boxes_per_hour"] == 400
    assert [everyone["Reviewer 1"]["total"][name] for name in ("corrections", "boxes_per_hour")] == [1, None]
    assert (await figures(until="2026-03-01"))["=Ann"]["total"]["boxes"] == 150
    assert await figures(until="2026-03-01", utc_offset=60) == {}
    assert list((await figures(since="2026-03-02", utc_offset=60))["=Ann"]["days"]) == ["2026-03-02"]
    assert (await figures(since="2026-03-02", utc_offset=60))["=Ann"]["total"]["boxes"] == 350
    await refused(team.operator.get(f"{team.url}/figures?since=2026-03-02&until=2026-03-01"), 422)

    reply = await team.operator.get(f"{team.url}/figures/csv", params={"daily": True})
    rows = list(csv.DictReader(reply.content.decode("utf-8-sig").splitlines()))
    assert [(row["name"], row["day"], row["boxes"]) for row in rows[:2]] == [
        ("'=Ann", "2026-03-01", "150"),
        ("'=Ann", "2026-03-02", "200"),
    ]
