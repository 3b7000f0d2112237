"""Opens a market from its settings. A market's client library is imported only when it is used."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from keytrack.domain.markets import MarketName
from keytrack_turk.providers.interface import Market
from keytrack_turk.providers.settings import MTurkSettings, ProlificSettings, read_settings


@asynccontextmanager
async def open_market(name: MarketName) -> AsyncIterator[Market]:
    """Keep it open: it holds connections, and remembers what is slow to look up."""
    if name == "mturk":
        settings = read_settings(MTurkSettings, "Mechanical Turk")
        from keytrack_turk.providers.mturk import MTurk
        from keytrack_turk.providers.mturk_api import open_mturk_api

        keys = settings.access_key_id.get_secret_value(), settings.secret_access_key.get_secret_value()
        async with open_mturk_api(*keys, str(settings.endpoint)) as api:
            yield MTurk(api, settings.submit_url)
    else:
        account = read_settings(ProlificSettings, "Prolific")
        from keytrack_turk.providers.prolific import Prolific
        from keytrack_turk.providers.prolific_api import open_prolific_api

        async with open_prolific_api(account) as researcher:
            yield Prolific(researcher, account)
