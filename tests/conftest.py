import os
from contextlib import nullcontext

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from keytrack.infra.settings import Settings
from keytrack_cli.wiring import open_context
from tests.support.browser import chromium
from tests.support.outside import postgres_database

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")

# The developer's own installation must never be the one under test.
for name in [name for name in os.environ if name.startswith(("KEYTRACK_", "AWS_"))]:
    del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report


@pytest.fixture(params=["sqlite", "postgresql"])
async def context(request, tmp_path):
    """A migrated, empty database of each kind, and a media store. No consumer runs."""
    with postgres_database() if request.param == "postgresql" else nullcontext() as url:
        async with open_context(Settings(data=tmp_path / "data", database_url=url)) as opened:
            yield opened


@pytest.fixture
async def sqlite_context(tmp_path):
    """For tests in which the kind of database plays no part."""
    async with open_context(Settings(data=tmp_path / "data")) as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    """Not for a whole session: Playwright holds this thread's event loop, which async tests need."""
    with chromium() as launched:
        yield launched
