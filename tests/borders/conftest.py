import pytest

from tests.borders.team import Team


@pytest.fixture
async def team(sqlite_context):
    return await Team.start(sqlite_context)
