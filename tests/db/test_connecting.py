"""Database addresses as hosts print them, and a pooler in between."""

import asyncio
import os
import socket
import sqlite3
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import trustme
from sqlalchemy import text

from keytrack.errors import BadInput
from keytrack.infra.db.database import Database
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from tests.review.fixture import ReviewFixture, still
from tests.support.backends import postgres_database
from tests.support.gateway import ok
from tests.support.ports import free_port
from tests.support.seaweed import program
from tests.support.server import eventually


async def test_libpqs_options_are_taken(postgresql_settings):
    postgresql_settings.database_url += (
        "?sslmode=prefer&connect_timeout=5&application_name=labels&channel_binding=prefer"
        "&keepalives_idle=30&options=-c%20statement_timeout%3D7s"
    )
    async with open_context(postgresql_settings) as context, context.db.read() as session:
        assert (await session.scalar(text("SHOW application_name"))).startswith("labels keytrack ")
        assert await session.scalar(text("SHOW statement_timeout")) == "7s"
        async with open_context(postgresql_settings) as other:
            assert await other.db.is_used_by_another()


async def test_a_certificate_is_checked_if_the_url_says_so(postgresql_settings, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "root.pem")
    postgresql_settings.database_url += f"?sslmode=verify-full&sslrootcert={tmp_path / 'root.pem'}"
    with pytest.raises(OSError, match=r"SSL|certificate"):
        await open_context(postgresql_settings).__aenter__()


def test_an_old_sqlite_is_refused_at_the_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(BadInput, match=r"needs SQLite 3\.35"):
        Database(Settings(data=tmp_path))


@pytest.fixture
def pgbouncer():
    """The URL of an empty database behind PgBouncer, where each transaction gets another connection."""
    with postgres_database() as url, tempfile.TemporaryDirectory() as folder:
        server, port = urlsplit(url), free_port()
        password = f"password={server.password}" * bool(server.password)
        Path(folder).chmod(0o755)
        Path(folder, "ini").write_text(
            f"[databases]\npooled = host={server.hostname} port={server.port} dbname={server.path[1:]} "
            f"user={server.username} {password}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n"
            "unix_socket_dir =\nauth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        user = ["-u", "nobody"] * (os.geteuid() == 0)  # It refuses to run as root.
        with subprocess.Popen([program("pgbouncer"), "-q", *user, f"{folder}/ini"]) as process:
            try:
                with socket.socket() as probe:
                    eventually(lambda: probe.connect_ex(("127.0.0.1", port)) == 0)
                yield f"postgresql://any@127.0.0.1:{port}/pooled?pgbouncer=true"
            finally:
                process.kill()


async def test_work_goes_through_pgbouncer_in_transaction_mode(pgbouncer, tmp_path):
    async with open_context(Settings(data=tmp_path, database_url=pgbouncer)) as context:
        project = await ReviewFixture.start(context, 2)
        await asyncio.gather(*(ok(project.operator.get(project.url)) for _ in range(20)))
        await project.work([still("a", 100)], [still("b", 100)])
        await project.change_project(
            labels=[{"name": "Person"}, {"name": "Car", "attributes": [{"name": "Parked"}]}]
        )
        assert await project.ids() == [{100: 1}, {100: 1}]
