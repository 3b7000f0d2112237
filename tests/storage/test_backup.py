import json
from zipfile import ZipFile

import pytest
from sqlmodel import delete

from keytrack.domain.events import SegmentChanged
from keytrack.errors import BadInput, Conflict
from keytrack.infra.backup.restoring import restore
from keytrack.infra.backup.writing import back_up
from keytrack.infra.db.schema import METADATA
from keytrack.infra.db.tables.events import OutboxRow
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from keytrack_stitcher.service import stitch
from tests.stitching.videos import Scene, still
from tests.support.backends import postgres_database
from tests.support.gateway import CampaignFixture, Gateway, ok, save, track
from tests.support.rows import all_rows


async def contents(context):
    async with context.db.read() as session:
        connection = await session.connection()
        tables = [table for table in METADATA.sorted_tables if table.name != "outbox"]
        rows = {table.name: sorted(map(repr, await connection.execute(table.select()))) for table in tables}
    media = {key: [chunk async for chunk in context.media.stream(key)] for key in await context.media.keys()}
    return rows, media


@pytest.fixture
async def campaign(sqlite_context):
    """With one job paid, one being checked and one in hand."""
    campaign = await CampaignFixture.start(sqlite_context)
    await campaign.change_project(name="Straße 路", rates={"base_cents": 10}, crowd={"budget_cents": 100})
    (first, paid), (second, checking), (third, in_hand) = [await campaign.worker() for _ in range(3)]
    await campaign.finish(first, paid, track())
    await campaign.submit(second, checking)
    await ok(save(third, in_hand, track()))
    return campaign


async def test_an_installation_moves_to_postgresql_and_s3_and_back(campaign, s3, tmp_path):
    original = await contents(campaign.context)
    async with campaign.context.db.write() as transaction:  # As if a broker held the events.
        await transaction.exec(delete(OutboxRow))
        await transaction.commit()
    await back_up(campaign.context, tmp_path / "1.zip")
    assert (tmp_path / "1.zip").stat().st_mode & 0o077 == 0

    with postgres_database() as url:
        async with open_context(Settings(data=tmp_path / "there", database_url=url, **s3)) as there:
            await restore(there, tmp_path / "1.zip")
            assert await contents(there) == original
            assert {"checks", "paths", "stitch"} <= {row.queue for row in await all_rows(there, OutboxRow)}
            operator = Gateway(there).client(campaign.operator.headers["authorization"].split()[1])
            assert (await ok(operator.get(f"{campaign.url}/crowd")))["totals"]["owed_cents"] == 10
            await back_up(there, tmp_path / "2.zip")

    async with open_context(Settings(data=tmp_path / "back")) as back:
        await restore(back, tmp_path / "2.zip")
        assert await contents(back) == original


async def test_work_that_the_stitcher_had_not_reached_is_stitched_after_a_restore(sqlite_context, tmp_path):
    scene = await Scene.of(sqlite_context, 4)
    await scene.finish(0, still("a", 0))
    for number in (1, 3):  # A broker holds their events.
        await scene.accept(number, still("a", 0))
    await back_up(sqlite_context, tmp_path / "backup.zip")

    async with open_context(Settings(data=tmp_path / "new")) as scene.context:
        await restore(scene.context, tmp_path / "backup.zip")
        for row in await all_rows(scene.context, OutboxRow):
            if row.queue == SegmentChanged.queue:
                await stitch(scene.context, SegmentChanged.model_validate_json(row.body))
        assert await scene.ids() == {"0a": 1, "1a": 1, "3a": 2}


async def test_a_restore_overwrites_nothing_and_a_bad_file_leaves_the_installation_usable(campaign, tmp_path):
    good = tmp_path / "good.zip"
    await back_up(campaign.context, good)
    with pytest.raises(Conflict, match="holds projects"):
        await restore(campaign.context, good)

    with ZipFile(good) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["keytrack.json"])
    faults = [
        ({"keytrack.json": json.dumps(manifest | {"schema": "9999"})}, "newer keytrack"),
        ({"keytrack.json": json.dumps(manifest | {"version": 2})}, "newer keytrack"),
        ({"media/../../escaped": b"x"}, "did not write"),
        ({"tables/tracks.jsonl": None}, "not a whole keytrack backup"),
    ]
    async with open_context(Settings(data=tmp_path / "new")) as new:
        for change, cause in faults:
            with ZipFile(tmp_path / "bad.zip", "w") as archive:
                for name, content in (members | change).items():
                    if content is not None:
                        archive.writestr(name, content)
            with pytest.raises(BadInput, match=cause):
                await restore(new, tmp_path / "bad.zip")
            assert await all_rows(new, Project) == []
        await restore(new, good)
        assert await contents(new) == await contents(campaign.context)
