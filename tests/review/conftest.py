import pytest

from tests.review.desk import Desk


@pytest.fixture
async def desk(context):
    return await Desk.start(context, segments=5)
