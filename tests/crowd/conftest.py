import pytest

from tests.support.gateway import Campaign


@pytest.fixture
async def campaign(context):
    return await Campaign.start(context, segments=12)
