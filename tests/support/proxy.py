"""A loopback relay in front of a server, which a test can cut as a network would."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, url):
        self._target = urlsplit(url)
        self._writers = set()
        self.open = True

    def cut(self):
        self.open = False
        for writer in self._writers:
            writer.transport.abort()

    async def serve(self, reader, writer):
        if not self.open:
            return writer.transport.abort()
        far_reader, far_writer = await asyncio.open_connection(self._target.hostname, self._target.port)
        self._writers |= {writer, far_writer}
        await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))
        return None


async def _pump(reader, writer):
    with suppress(ConnectionError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()


@asynccontextmanager
async def relayed(url):
    """The relay, and the address to use in place of `url`."""
    relay = Relay(url)
    async with await asyncio.start_server(relay.serve, "127.0.0.1", 0) as server:
        parts = urlsplit(url)
        port = server.sockets[0].getsockname()[1]
        yield (
            relay,
            parts._replace(netloc="".join(parts.netloc.rpartition("@")[:2]) + f"127.0.0.1:{port}").geturl(),
        )
        relay.cut()
