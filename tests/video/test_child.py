import asyncio
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from keytrack.errors import BadInput
from keytrack_tracker.video.child import ChildStopped, DecoderCrashed, in_child


def count(stop):
    print("a library's chatter", flush=True)
    yield from (bytes(200_000 * number) for number in range(stop))


def refuse():
    yield 1
    raise BadInput("not a video")


def gorge():
    yield 1
    yield bytes(2**60)


def die(number):
    yield 1
    os.kill(os.getpid(), number)


def hang():
    yield os.getpid()
    time.sleep(600)


def flood():
    while True:
        yield os.getpid(), bytes(100_000)


async def collect(work, **options):
    async with in_child(work, **options) as items:
        return [item async for item in items]


async def test_items_arrive_in_order():
    assert await collect(partial(count, 4)) == [bytes(200_000 * number) for number in range(4)]


@pytest.mark.parametrize(
    ("work", "error", "cause"),
    [
        (refuse, BadInput, "not a video"),
        (partial(die, signal.SIGSEGV), DecoderCrashed, r"crashed on this video \(SIGSEGV\)"),
        (gorge, BadInput, "more memory"),
        (partial(die, signal.SIGKILL), ChildStopped, "was killed"),
    ],
)
async def test_a_failure_arrives_with_its_cause(work, error, cause):
    with pytest.raises(error) as raised:
        await collect(work)
    assert raised.match(cause)


async def test_a_silent_child_is_given_up():
    with pytest.raises(ChildStopped, match="gave nothing"):
        await collect(hang, timeout=0.5)


async def test_leaving_the_block_ends_a_child_that_is_still_writing():
    async with in_child(flood) as items:
        pid, _ = await anext(items)
        await asyncio.sleep(0.1)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_the_child_dies_when_its_parent_is_killed():
    script = f"""
import asyncio
from {__name__} import hang, in_child
async def main():
    async with in_child(hang) as items:
        async for pid in items:
            print(pid, flush=True)
asyncio.run(main())
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[2], **pipes) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        # The child shares the parent's standard error, which therefore ends only when both are gone.
        assert parent.communicate(timeout=20) == (b"", b"")
