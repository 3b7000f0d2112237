from contextlib import asynccontextmanager

import pytest

from keytrack_turk.providers.markets import open_market
from tests.providers.desk import Desk
from tests.support.markets import STAND_INS


@pytest.fixture
def open_desk(monkeypatch):
    @asynccontextmanager
    async def open_desk(name):
        with STAND_INS[name]() as site:
            for variable, value in site.env.items():
                monkeypatch.setenv(variable, value)
            async with open_market(name) as market:
                yield Desk(market, site)

    return open_desk


@pytest.fixture(params=STAND_INS)
async def desk(request, open_desk):
    async with open_desk(request.param) as desk:
        yield desk
