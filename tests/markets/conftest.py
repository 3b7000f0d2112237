import pytest

from tests.markets.fixture import open_market_fixture
from tests.support.markets import STAND_INS


@pytest.fixture
def market_name(request):
    return request.param


def pytest_generate_tests(metafunc):
    """A test runs on each market, or on the one that its name begins with."""
    if "market_name" in metafunc.fixturenames:
        named = [name for name in STAND_INS if metafunc.function.__name__.startswith(f"test_{name}_")]
        metafunc.parametrize("market_name", named or STAND_INS, indirect=True)


@pytest.fixture
async def market(context, market_name, monkeypatch):
    with STAND_INS[market_name]() as site:
        for variable, value in site.env.items():
            monkeypatch.setenv(variable, value)
        async with open_market_fixture(context, site) as market:
            yield market
