import pytest

from tests.support.gateway import CampaignFixture


@pytest.fixture
async def campaign(context):
    return await CampaignFixture.start(context, segments=12)
