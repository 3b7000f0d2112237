"""A backup is whole or fails, and a restore gives back what was there and nothing else."""

import asyncio
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from keytrack.domain import events
from keytrack.domain.imports import ImportOptions
from keytrack.errors import BadInput, Conflict
from keytrack.infra.backup.restoring import restore
from keytrack.infra.backup.writing import back_up
from keytrack.infra.db.migrate import upgrade
from keytrack.infra.db.tables.events import DeadLetter, OutboxRow
from keytrack.infra.db.tables.imports import Import, ImportResult
from keytrack.infra.db.tables.projects import Project, Video
from keytrack.infra.events.consumer import Consumer
from keytrack.infra.media import video_key
from keytrack.infra.settings import Settings
from keytrack.workflow.imports.applying import apply_import
from keytrack_api.access.links import local_token, setup_link
from keytrack_cli.wiring import connect, open_context, run_consumers
from keytrack_stitcher.service import stitch
from keytrack_tracker.imports import handler as importing
from tests.export.test_routes import exported
from tests.storage.test_stored_versions import STORED
from tests.support import rows
from tests.support.backends import RABBITMQ, postgres_database, rabbit_prefix
from tests.support.gateway import CampaignFixture, Gateway, ok, refused
from tests.support.rest_worker import until
from tests.support.server import KEYTRACK, running


def command(*arguments, cwd, url=None):
    env = os.environ | ({"KEYTRACK_DATABASE_URL": url} if url else {})
    done = subprocess.run([KEYTRACK, *map(str, arguments)], cwd=cwd, env=env, text=True, capture_output=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stderr


def copy_without(source, to, unwanted):
    with ZipFile(source) as archive, ZipFile(to, "w") as copy:
        for name in archive.namelist():
            if not unwanted(name):
                copy.writestr(name, archive.read(name))


@pytest.fixture
async def new(tmp_path):
    async with open_context(Settings(data=tmp_path / "new")) as opened:
        yield opened


@pytest.fixture
def good(tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/good.zip").write_bytes((STORED / "0002.zip").read_bytes())
    yield tmp_path / "kept/good.zip"
    assert [file.read_bytes() for file in (tmp_path / "kept").iterdir()] == [
        (STORED / "0002.zip").read_bytes()
    ]


def test_where_there_is_no_installation_nothing_is_written_or_made(good, tmp_path):
    (tmp_path / "empty").mkdir()
    with postgres_database() as url:
        for database in (None, url):
            code, said = command("backup", good, "--data", "empty", cwd=tmp_path, url=database)
            assert (code, "no keytrack" in said) == (2, True)
    assert list((tmp_path / "empty").iterdir()) == []


async def test_the_backup_of_another_installation_is_not_replaced(good, new, tmp_path):
    with pytest.raises(Conflict, match="another installation"):
        await back_up(new, good)
    await restore(new, good)
    (tmp_path / "own.zip").write_bytes(good.read_bytes())
    await back_up(new, tmp_path / "own.zip")
    assert (tmp_path / "own.zip").read_bytes() != good.read_bytes()


async def test_postgresql_without_its_media_folder_is_not_backed_up(good, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    with postgres_database() as url:
        async with open_context(Settings(data=tmp_path / "data", database_url=url)) as context:
            await restore(context, good)
        code, said = command("backup", good, cwd=tmp_path / "elsewhere", url=url)
        assert (code, "secret-street.mp4" in said, "--data" in said) == (2, True, True)
        assert list((tmp_path / "elsewhere").iterdir()) == []
        assert command("backup", "whole.zip", "--data", "data", cwd=tmp_path, url=url)[0] == 0


@pytest.mark.parametrize("after_files", [0, 2, 5])
async def test_videos_that_go_and_come_during_a_backup_are_there_whole_or_not_at_all(
    context, new, tmp_path, monkeypatch, after_files
):
    gone, kept = await CampaignFixture.start(context), await CampaignFixture.start(context)
    reads = iter(range(1000))
    stream = context.media.stream

    async def meddling(key):
        if next(reads) == after_files:
            await ok(gone.operator.delete(f"/api/videos/{gone.video.id}"))
            await context.media.delete(video_key(gone.video.id))
            await CampaignFixture.start(context)
        async for chunk in stream(key):
            yield chunk

    monkeypatch.setattr(context.media, "stream", meddling)
    await back_up(context, tmp_path / "backup.zip")
    await restore(new, tmp_path / "backup.zip")
    videos = {video.id for video in await rows.all_rows(new, Video)}
    assert len(videos) == 2 and kept.video.id in videos and gone.video.id not in videos
    assert await new.media.keys() == await context.media.keys()


def test_a_killed_backup_leaves_nothing(good, tmp_path):
    script = """
import asyncio, os, signal, sys
from pathlib import Path
from keytrack.infra.backup.restoring import restore
from keytrack.infra.backup.writing import back_up
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context

async def main(file):
    async with open_context(Settings(data="data")) as context:
        await restore(context, file)
        await back_up(context, file, lambda keys: os.kill(os.getpid(), signal.SIGKILL))

asyncio.run(main(Path(sys.argv[1])))
"""
    assert subprocess.run([sys.executable, "-c", script, good], cwd=tmp_path).returncode == -9


async def test_where_files_need_names_the_next_backup_removes_an_abandoned_draft(new, tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    abandoned, in_use = (tmp_path / f".keytrack-{digit * 16}" for digit in "01")
    abandoned.touch(), in_use.touch()
    os.utime(abandoned, (0, 0))
    await back_up(new, tmp_path / "backup.zip")
    assert {file.name for file in tmp_path.iterdir()} == {in_use.name, "backup.zip", "new"}


async def test_a_restore_revives_no_token_of_the_old_machine(sqlite_context, new, tmp_path):
    operator = await Gateway(sqlite_context).operator()
    token, link = await local_token(sqlite_context), await setup_link(sqlite_context)
    await back_up(sqlite_context, tmp_path / "backup.zip")
    await restore(new, tmp_path / "backup.zip")
    await refused(Gateway(new).client(token).get("/api/projects"), 401)
    setup = {"secret": link.partition("=")[2], "name": "Ada", "password": "a long enough password"}
    await refused(Gateway(new).client().post("/api/setup", json=setup), 401)
    await ok(Gateway(new).client(operator.headers["authorization"].split()[1]).get("/api/projects"))


async def test_imports_go_on_from_where_they_were_and_failed_ones_stay_failed(sqlite_context, new, tmp_path):
    campaign = await CampaignFixture.start(sqlite_context)
    url, box = f"/api/videos/{campaign.video.id}/imports", b"1,7,10,20,30,40,1,1,1\n"

    async def send(name, content, is_read):
        view = await ok(campaign.operator.post(url, params={"name": name, "use": "start"}, content=content))
        if is_read:
            await importing.read(sqlite_context, events.ImportRequested(import_id=view["id"]))
        return view["id"]

    await ok(campaign.operator.patch(campaign.url, json={"labels": [{"name": "1"}]}))
    await send("refused", box + b"2,7,x,20,30,40,1,1,1\n", True)
    await send("read", box, True)
    await send("sent", box, False)
    given_up = await send("given up", box, True)
    await rows.add(sqlite_context, DeadLetter(queue="filing", subject=given_up, body="", error="No room"))
    await back_up(sqlite_context, tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as archive, ZipFile(tmp_path / "brokered.zip", "w") as copy:
        for name in archive.namelist():  # As if a broker held the events.
            copy.writestr(name, b"" if name == "tables/outbox.jsonl" else archive.read(name))

    await restore(new, tmp_path / "brokered.zip")
    for kind, handle in ((events.ImportRequested, importing.read), (events.ImportRead, apply_import)):
        for event in await rows.emitted(new, kind):
            await handle(new, event)
    found = await ok((await Gateway(new).operator()).get(url))
    assert {view["name"]: (view["state"], view["boxes"]) for view in found} == {
        "refused": ("failed", 0),
        "read": ("ready", 1),
        "sent": ("ready", 1),
        "given up": ("failed", 1),
    }


async def test_an_import_whose_file_is_lost_stops_a_backup(sqlite_context, tmp_path):
    campaign = await CampaignFixture.start(sqlite_context)
    account = (await ok(campaign.operator.get("/api/team")))[0]["id"]
    options = ImportOptions(name="gt.txt", use="start")
    row = await rows.add(
        sqlite_context, Import(video_id=campaign.video.id, account_id=account, options=options)
    )
    await rows.add(sqlite_context, ImportResult(import_id=row.id, folder=row.prefix, parts=1))
    with pytest.raises(BadInput, match="the import"):
        await back_up(sqlite_context, tmp_path / "backup.zip")
    assert not (tmp_path / "backup.zip").exists()


@pytest.mark.parametrize(
    "event",
    [
        events.PaymentDecided(payment_id="p", decision="decline", attempts=0),
        events.ExtraGranted(job_id="j", cents=50),
        events.WorkerMessaged(account_id="a", entry_id="e", title="Feet", text="Include them."),
    ],
    ids=lambda event: event.queue,
)
async def test_a_decision_that_waits_in_the_broker_is_in_the_backup(event, new, tmp_path):
    handled = []

    async def handle(found):
        handled.append(found)

    with postgres_database() as url, rabbit_prefix() as prefix:
        settings = Settings(
            data=tmp_path / "data", database_url=url, broker_url=RABBITMQ, queue_prefix=prefix
        )
        async with open_context(settings) as context:
            async with run_consumers(context, []) as process:
                async with context.db.write() as transaction:
                    transaction.emit(event)
                    await transaction.commit()

                async def is_in_the_broker():
                    return (await process.transport.depths([event.queue]))[event.queue]

                await until(is_in_the_broker, pause=0.05, seconds=20)
                await asyncio.sleep(0.3)
                await back_up(context, tmp_path / "backup.zip")

            async def is_done(where):
                return not await rows.all_rows(where, OutboxRow)

            await restore(new, tmp_path / "backup.zip")
            for where in (new, context):
                async with run_consumers(where, [Consumer(type(event), handle)]):
                    await until(lambda where=where: is_done(where), pause=0.05, seconds=20)
    assert handled == [event, event]


async def test_a_damaged_archive_is_refused_before_anything_is_changed(new, tmp_path):
    source = (STORED / "0002.zip").read_bytes()
    async with open_context(Settings(data=tmp_path / "old")) as old:
        await restore(old, STORED / "0002.zip")
        await back_up(old, tmp_path / "good.zip")
    copy_without(tmp_path / "good.zip", tmp_path / "short.zip", lambda name: name.endswith("1.mp4"))
    damaged = [b"", source[:-300], (tmp_path / "short.zip").read_bytes()]
    with ZipFile(STORED / "0002.zip") as archive:
        for member in archive.infolist():
            if member.compress_size > 20:
                start = member.header_offset + 60 + len(member.filename)
                damaged.append(source[:start] + random.Random(start).randbytes(8) + source[start + 8 :])
        for name, content in {
            "keytrack.json": "[]",
            "tables/jobs.jsonl": "{not json",
            "tables/videos.jsonl": json.dumps({"id": "a"}),
            "tables/segments.jsonl": "",
        }.items():
            copy_without(STORED / "0002.zip", tmp_path / "bad.zip", name.__eq__)
            with ZipFile(tmp_path / "bad.zip", "a") as bad:
                bad.writestr(name, content)
            damaged.append((tmp_path / "bad.zip").read_bytes())
    for content in damaged:
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises(BadInput, match="not a whole keytrack backup"):
            await restore(new, tmp_path / "bad.zip")
        assert (await rows.all_rows(new, Project), await new.media.keys()) == ([], [])


async def test_an_older_backup_that_lacks_media_gives_its_work_and_names_the_rest(tmp_path):
    copy_without(STORED / "0002.zip", tmp_path / "bare.zip", lambda name: name.startswith("media/"))
    code, said = command("restore", "bare.zip", "--data", "data", cwd=tmp_path)
    assert (code, "secret-street.mp4" in said) == (1, True)
    async with open_context(Settings(data=tmp_path / "data")) as context:
        (video,) = await rows.all_rows(context, Video)
        view = await ok((await Gateway(context).operator()).get(f"/api/videos/{video.id}"))
        assert (view["state"], "backup" in view["error"], view["segments"]) == ("failed", True, 3)
        await back_up(context, tmp_path / "next.zip")


async def test_a_restore_is_refused_while_a_service_uses_the_database(tmp_path):
    with postgres_database() as url:
        async with open_context(Settings(data=tmp_path / "served", database_url=url)) as service:
            code, said = command("restore", STORED / "0002.zip", "--data", "other", cwd=tmp_path, url=url)
            assert (code, "running" in said, await rows.all_rows(service, Project)) == (2, True, [])


def test_a_restore_is_refused_beside_a_running_server(tmp_path):
    with running(tmp_path):
        code, said = command("restore", STORED / "0002.zip", "--data", "data", cwd=tmp_path)
    assert (code, "running" in said, list(Path(tmp_path, "data/media").glob("videos/*"))) == (2, True, [])


async def test_labels_that_were_removed_from_under_stored_tracks_come_back(context, tmp_path):
    with ZipFile(STORED / "0002.zip") as archive:
        project = json.loads(archive.read("tables/projects.jsonl"))
    project["labels"] = json.dumps([{"id": "car", "name": "Person", "attributes": []}])
    copy_without(STORED / "0002.zip", tmp_path / "raced.zip", "tables/projects.jsonl".__eq__)
    with ZipFile(tmp_path / "raced.zip", "a") as archive:
        archive.writestr("tables/projects.jsonl", json.dumps(project))
    await restore(context, tmp_path / "raced.zip")
    for event in await rows.emitted(context, events.SegmentChanged):
        await stitch(context, event)
    _, archive = await exported(context, f"/api/projects/{project['id']}", format="json")
    (track,) = json.loads(archive.read("secret-street.json"))["tracks"]
    assert (track["label"], track["attributes"]["pose"][0]["value"]) == ("person (removed)", "sitting")


async def test_a_backup_of_an_older_installation_does_not_migrate_it(tmp_path):
    async with connect(Settings(data=tmp_path)) as old, old.db.writer.begin() as connection:
        await connection.run_sync(upgrade, "0001")
    for name in ("first.zip", "second.zip"):
        assert command("backup", name, "--data", tmp_path, cwd=tmp_path)[0] == 0
        with ZipFile(tmp_path / name) as archive:
            assert json.loads(archive.read("keytrack.json"))["schema"] == "0001"


async def test_a_stray_file_among_the_media_does_not_spoil_a_backup(sqlite_context, new, tmp_path):
    await CampaignFixture.start(sqlite_context)
    keys = await sqlite_context.media.keys()
    (tmp_path / "data/media/videos/.DS_Store").touch()
    await back_up(sqlite_context, tmp_path / "backup.zip")
    await restore(new, tmp_path / "backup.zip")
    assert await new.media.keys() == keys
