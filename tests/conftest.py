import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from keytrack.infra.db.database import sqlite_file
from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from tests.support import tiers
from tests.support.backends import postgres_database, run_in_thread
from tests.support.browser import chromium
from tests.support.sql_cache import share_compiled_sql

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")

# The developer's own installation must never be the one under test.
for name in [name for name in os.environ if name.startswith(("KEYTRACK_", "AWS_"))]:
    del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["KEYTRACK_MODELS"] = "off"  # Or every new project would run a detector.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The tests start keytrack hundreds of times.


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="only the fast tier (docs/development.md)")


def pytest_collection_finish(session):
    if session.config.getoption("fast"):
        session.config.pluginmanager.register(tiers.FastTier())
    share_compiled_sql()
    gc.freeze()  # Or every full collection walks through all the imported modules.


def pytest_report_teststatus(report):
    return ("deselected", "", "") if tiers.is_left_out(report) else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not tiers.is_left_out(report) and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report


async def _migrated(settings):
    async with open_context(settings):
        return settings


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    """A migrated database file. Copying it is much quicker than migrating for each test."""
    return sqlite_file(run_in_thread(_migrated(Settings(data=tmp_path_factory.mktemp("template")))))


@pytest.fixture(scope="session")
def postgresql_template(tmp_path_factory):
    """The URL of a migrated database, to be copied likewise."""
    with postgres_database() as url:
        run_in_thread(_migrated(Settings(data=tmp_path_factory.mktemp("template"), database_url=url)))
        yield url


@pytest.fixture
def sqlite_settings(sqlite_template, tmp_path):
    settings = Settings(data=tmp_path / "data")
    settings.data.mkdir(mode=0o700, exist_ok=True)
    shutil.copy(sqlite_template, sqlite_file(settings))
    return settings


@pytest.fixture
def postgresql_settings(postgresql_template, tmp_path):
    with postgres_database(copy_of=postgresql_template) as url:
        yield Settings(data=tmp_path / "data", database_url=url)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_settings(request):
    return request.getfixturevalue(f"{request.param}_settings")


@pytest.fixture
async def context(database_settings):
    """A migrated, empty database of each kind, and a media store. No consumer runs."""
    async with open_context(database_settings) as opened:
        yield opened


@pytest.fixture
async def sqlite_context(sqlite_settings):
    """For tests in which the kind of database plays no part."""
    async with open_context(sqlite_settings) as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    """Not for a whole session: Playwright holds this thread's event loop, which async tests need."""
    with chromium() as launched:
        yield launched
