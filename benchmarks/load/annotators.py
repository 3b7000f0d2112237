"""Simulated annotators who edit on a fixed schedule, however slowly the server answers."""

import asyncio
import json
import random
import time
from urllib.parse import urlsplit

from tests.support.gateway import track
from tests.support.rest_worker import JobEditor


class Connection:
    """A minimal HTTP/1.1 client in place of `Api`, which would take the core that the server needs."""

    def __init__(self, url: str, token: str) -> None:
        self._address, self._token = urlsplit(url), token
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def __call__(self, method: str, path: str, **body: object) -> dict:
        if self._streams is None or self._streams[0].at_eof():
            self._streams = await asyncio.open_connection(self._address.hostname, self._address.port)
        reader, writer = self._streams
        content = json.dumps(body).encode() if body else b""
        head = f"{method} /api/{path} HTTP/1.1\r\nHost: load\r\nAuthorization: Bearer {self._token}\r\n"
        writer.write(
            f"{head}Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n".encode()
            + content
        )
        answer = (await reader.readuntil(b"\r\n\r\n")).lower()
        reply = await reader.readexactly(int(answer.split(b"content-length:")[1].split()[0]))
        if not answer.split()[1].startswith(b"2"):
            raise ConnectionError(reply)
        return json.loads(reply)


class Annotator:
    """Works on one job. `tracks` has the key frames of each track, as they are to be in the end."""

    def __init__(self, url: str, token: str, job: dict, *tracks: list[tuple[int, list[float]]]) -> None:
        self.editor = JobEditor(Connection(url, token), job, wait=60)
        self._chance = random.Random(str(tracks))
        self.tracks = [list(keys) for keys in tracks]

    async def save(self, *tracks: list) -> None:
        await self.editor.save([track(str(n), keys=keys) for n, keys in enumerate(tracks)])

    async def place(self, count: int) -> None:
        """Saves the first track with only its first `count` key frames."""
        await self.save(self.tracks[0][:count])

    async def nudge(self) -> None:
        """Moves one key frame."""
        keys = self.tracks[0]
        place = self._chance.randrange(len(keys))
        keys[place] = self._moved(*keys[place])
        await self.save(keys)

    async def redraw(self) -> None:
        """Moves every key frame of every track."""
        await self.save(*([self._moved(*key) for key in keys] for keys in self.tracks))

    def _moved(self, frame: int, box: list[float]) -> tuple[int, list[float]]:
        return frame, [side + self._chance.uniform(-1, 1) for side in box]


async def open_loop(steps: list, every: float, seconds: float) -> tuple[list[float], int]:
    """Calls each of `steps` every `every` seconds. Returns the latencies in ms, and the number of errors.

    A latency runs from when the call was due, so that a backlog counts.
    """
    began, times, errors = time.perf_counter() + 0.2, [], 0

    async def repeat_on_schedule(place: int, step) -> None:
        nonlocal errors
        for round_ in range(round(seconds / every)):
            due = began + every * (round_ + place / len(steps))
            await asyncio.sleep(due - time.perf_counter())
            try:
                await step()
            except (OSError, asyncio.IncompleteReadError):
                errors += 1
            times.append(1000 * (time.perf_counter() - due))

    await asyncio.gather(*(repeat_on_schedule(place, step) for place, step in enumerate(steps)))
    return times, errors
