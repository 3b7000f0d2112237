from contextlib import asynccontextmanager

import pytest

from keytrack_turk.providers.markets import open_market
from tests.providers.fixture import ProviderFixture
from tests.support.markets import STAND_INS


@pytest.fixture
def open_setup(monkeypatch):
    @asynccontextmanager
    async def open_setup(name):
        with STAND_INS[name]() as site:
            for variable, value in site.env.items():
                monkeypatch.setenv(variable, value)
            async with open_market(name) as market:
                yield ProviderFixture(market, site)

    return open_setup


@pytest.fixture(params=STAND_INS)
async def setup(request, open_setup):
    async with open_setup(request.param) as setup:
        yield setup
