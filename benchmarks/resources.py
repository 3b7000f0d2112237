"""Measures another process's time and memory while a block runs."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

LOOK_SECONDS = 0.05


@dataclass
class Cost:
    seconds: float = 0
    megabytes: float = 0  # The peak of what the process and its children hold.
    longest_probe: float = 0  # The longest that `probe` took, in seconds.


def megabytes(pid: int) -> float:
    """Resident memory of the process and its descendants. Shared pages count once for each."""
    with suppress(OSError, IndexError):  # It has just ended.
        own = int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) * 1024 / 1e6
        return own + sum(map(megabytes, _children(pid)))
    return 0


def _children(pid: int) -> Iterator[int]:
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):
            yield from map(int, (thread / "children").read_text().split())


@contextmanager
def measuring(pid: int, probe: Callable[[], object] | None = None) -> Iterator[Cost]:
    """`probe` is a small request, which is made again and again to see whether others are kept waiting."""
    cost, done = Cost(megabytes=megabytes(pid)), threading.Event()

    def sample_memory() -> None:
        while not done.wait(LOOK_SECONDS):
            cost.megabytes = max(cost.megabytes, megabytes(pid))

    def ask() -> None:
        while probe and not done.wait(LOOK_SECONDS):
            asked = time.perf_counter()
            probe()
            cost.longest_probe = max(cost.longest_probe, time.perf_counter() - asked)

    threads, began = (
        [threading.Thread(target=sample_memory), threading.Thread(target=ask)],
        time.perf_counter(),
    )
    for thread in threads:
        thread.start()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - began
        done.set()
        for thread in threads:
            thread.join()
