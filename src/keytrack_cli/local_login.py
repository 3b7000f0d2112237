"""A login for commands on the server's own machine: whoever can read the data folder need not sign in."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from keytrack.client.logins import Login, read_login, serving_file
from keytrack.errors import BadInput
from keytrack.infra.context import Context
from keytrack_api.access.links import end_token, local_token


@asynccontextmanager
async def provide_local_login(context: Context) -> AsyncIterator[None]:
    """Keep a token in the data folder during the block. After a crash, it is revoked at the next start."""
    settings, file = context.settings, serving_file(context.settings.data)
    with suppress(BadInput):
        if left := read_login(file):
            await end_token(context, left.token)
    login = Login(
        server=settings.model_copy(update={"public_url": None}).link(""),
        token=await local_token(context),
        public_url=settings.link(""),
    )
    login.store(file)
    try:
        yield
    finally:
        if read_login(file) == login:  # Else a later replica has taken over.
            file.unlink()
        # The database may be away. Nobody has the token once the file is gone.
        with suppress(Exception):
            await end_token(context, login.token)
