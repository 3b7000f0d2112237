"""The services on a PostgreSQL, a RabbitMQ and an S3 that can each be taken away."""

import asyncio
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.faults.backends import Postgres, Rabbit
from tests.support.proxy import relayed
from tests.support.seaweed import KEYS, seaweedfs
from tests.support.server import Process, Server

SERVICES = ("api", "tracker", "turk", "stitcher")
SETTINGS = {"KEYTRACK_MARKET_PATIENCE_SECONDS": "10", "KEYTRACK_LEARNING_EFFORT": "0.15"}


class InterruptibleS3:
    """S3 behind a relay that can be cut."""

    def __init__(self, endpoint: str) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._open = relayed(endpoint)
        self._relay, self.url = asyncio.run_coroutine_threadsafe(self._open.__aenter__(), self._loop).result()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._relay.cut)

    def start(self) -> None:
        self._relay.open = True


def cause_outages(parts: dict, counts: Counter, rounds: int) -> None:
    chance = random.Random(0)
    for name in list(parts) * rounds:
        time.sleep(chance.uniform(5, 20))
        parts[name].stop()
        time.sleep(chance.uniform(1, 6))
        parts[name].start()
        counts[name] += 1


@contextmanager
def deployed(folder: Path) -> Iterator[tuple[Server, dict]]:
    """The server, and the parts under it by name. Detectors have a service of their own, `models`."""
    with ExitStack() as stack:
        parts = {"PostgreSQL": Postgres(folder / "postgres"), "RabbitMQ": Rabbit(folder / "rabbit")}
        for part in parts.values():
            part.start()
            stack.callback(part.stop)
        parts["S3"] = InterruptibleS3(stack.enter_context(seaweedfs(folder / "s3")))
        env = {
            **KEYS,
            **SETTINGS,
            "KEYTRACK_DATABASE_URL": parts["PostgreSQL"].url,
            "KEYTRACK_BROKER_URL": parts["RabbitMQ"].url,
            "KEYTRACK_S3_BUCKET": "faults",
            "KEYTRACK_S3_ENDPOINT": parts["S3"].url,
            "KEYTRACK_PORT": "0",
        }
        processes = {}
        for name in (*SERVICES, "models"):
            service, models = ("tracker", "only") if name == "models" else (name, "off")
            own = {"KEYTRACK_DATA": str(folder / name), "KEYTRACK_MODELS": models}
            processes[name] = Process(folder / f"{name}.log", ("run", service), env | own)
            stack.callback(processes[name].stop)
            processes[name].printed("is running")
        yield Server(processes), parts
