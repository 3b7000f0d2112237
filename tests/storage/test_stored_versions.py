"""A backup made at each schema version, in `stored/`, must open whole in the present one.

With a new migration, add one: `python -m tests.storage.test_stored_versions`. Never replace an old one.
"""

import asyncio
import json
import tempfile
from pathlib import Path
from zipfile import ZipFile

import pytest

from keytrack.infra.backup.restoring import restore
from keytrack.infra.backup.writing import back_up
from keytrack.infra.db import migrate
from keytrack.infra.db.schema import METADATA
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from tests.support.gateway import CampaignFixture, Gateway, ok, save, steps, track

VERSIONS = sorted(
    file.name[:4] for file in (Path(migrate.__file__).parent / "migrations/versions").glob("*.py")
)
STORED = Path(__file__).with_name("stored")
TRACK = track(
    keys=[(0, (10, 10, 50, 90)), (10, (30, 10, 70, 90))],
    occluded=steps((3, True)),
    attributes={"pose": steps((0, "sitting"))},
)


@pytest.mark.parametrize("version", VERSIONS)
async def test_it_opens_whole(context, version):
    await restore(context, STORED / f"{version}.zip")
    with ZipFile(STORED / f"{version}.zip") as archive:
        assert json.loads(archive.read("keytrack.json"))["schema"] == version
        async with context.db.read() as session:
            for table in METADATA.sorted_tables:
                name = f"tables/{table.name}.jsonl"
                rows = (await (await session.connection()).execute(table.select())).all()
                assert name not in archive.namelist() or len(rows) >= len(archive.read(name).splitlines())

    operator = await Gateway(context).operator()
    (project,) = await ok(operator.get("/api/projects"))
    (video,) = await ok(operator.get(f"/api/projects/{project['id']}/videos"))
    segments = await ok(operator.get(f"/api/videos/{video['id']}/segments"))
    assert [segment["state"] for segment in segments] == ["finished", "working", "open"]
    job = await ok(operator.post(f"/api/segments/{segments[0]['id']}/job"))
    (path,) = (await ok(operator.get(f"/api/jobs/{job['id']}/paths")))["paths"]
    assert (job["tracks"], path["boxes"][5]) == ([TRACK], [20, 10, 60, 90, 0])
    assert (await ok(operator.get(f"/api/projects/{project['id']}/crowd")))["totals"]["owed_cents"] == 13


async def store_the_present_version():
    with tempfile.TemporaryDirectory() as folder:
        async with open_context(Settings(data=folder)) as context:
            campaign = await CampaignFixture.start(context)
            await campaign.change_project(
                rates={"base_cents": 10, "object_cents": 3}, crowd={"budget_cents": 500}
            )
            worker, job = await campaign.worker()
            await campaign.finish(worker, job, TRACK)
            await ok(save(worker, await ok(worker.post("/api/work")), TRACK))
            STORED.mkdir(exist_ok=True)
            await back_up(context, STORED / f"{VERSIONS[-1]}.zip")


if __name__ == "__main__":
    asyncio.run(store_the_present_version())
