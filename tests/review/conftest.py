import pytest

from tests.review.fixture import ReviewFixture


@pytest.fixture
async def project(context):
    return await ReviewFixture.start(context, segments=5)
