"""Running decoder work in a child process, so that a crash takes one video and no more."""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, BinaryIO, TypeVar

from keytrack.errors import NO_MEMORY, BadInput

Item = TypeVar("Item")

_LENGTH_BYTES = 8
_NICEST = 19
_FAULTS = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL")
_WINDOWS_FAULT = 0xC0000000  # Exit codes from here on are crashes.


class DecoderCrashed(BadInput):
    """The child died by its own fault, and would again."""


class ChildStopped(Exception):
    """Something else killed the child, or it fell silent. Another try may succeed."""


@asynccontextmanager
async def in_child(
    work: Callable[[], Iterable[Item]], *, background: bool = False, timeout: float | None = None
) -> AsyncIterator[AsyncIterator[Item]]:
    """`async with in_child(partial(generator, ...)) as items: async for item in items: ...`

    `work`, its items and its exceptions are pickled. The child ends with the block, or with this
    process however that ends. `timeout` is the longest wait for an item, in seconds. In the `background`
    it gets only the time that nothing else wants, so a person who waits for a path comes first.
    """
    # A fresh interpreter: forking is unsafe beside threads, and multiprocessing runs the main script again.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        **_start_options(background),
    )
    assert process.stdin
    try:
        process.stdin.write(pickle.dumps((sys.path, _NICEST if background else 0)) + pickle.dumps(work))
        yield _receive(process, timeout)
    finally:
        process.stdin.close()
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


def _start_options(background: bool) -> dict[str, Any]:
    """A process group of its own, since Ctrl+C is for the parent to handle."""
    if sys.platform == "win32":
        return {
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS * background
        }
    return {"process_group": 0}


async def _receive(process: asyncio.subprocess.Process, timeout: float | None) -> AsyncIterator[Any]:
    assert process.stdout
    while True:
        try:
            async with asyncio.timeout(timeout):
                length = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
                kind, value = pickle.loads(await process.stdout.readexactly(length))
        except TimeoutError:
            raise ChildStopped(f"the child process gave nothing for {timeout} seconds") from None
        except asyncio.IncompleteReadError:
            raise _exit_error(await process.wait()) from None
        if kind == "end":
            return
        if isinstance(value, MemoryError):  # Another try would meet the same cap.
            raise BadInput(NO_MEMORY) from value
        if kind == "error":
            raise value
        yield value


def _exit_error(status: int) -> Exception:
    name = {-each: each.name for each in signal.Signals}.get(status)
    if name in _FAULTS or status >= _WINDOWS_FAULT:
        return DecoderCrashed(f"the decoder crashed on this video ({name or hex(status)})")
    if name == "SIGKILL":
        return ChildStopped("the child process was killed, perhaps for lack of memory")
    return ChildStopped(f"the child process stopped with status {status}")


def _send(pipe: BinaryIO, kind: str, value: object = None) -> None:
    message = pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL)
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def _exit_with_parent(pipe: int) -> None:
    """The kernel closes the parent's end of the pipe even when the parent is killed."""
    os.read(pipe, 1)
    os._exit(1)


def _serve() -> None:
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the results.
    try:
        sys.path[:], nice = pickle.load(sys.stdin.buffer)
        if sys.platform != "win32":
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            os.nice(nice)
        work = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_exit_with_parent, args=[os.dup(0)], daemon=True).start()
        # On Windows, loading a library waits for a read of standard input to end.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for item in work():
            _send(pipe, "item", item)
        _send(pipe, "end")
    except Exception as error:
        error.add_note(f"In the child process:\n{traceback.format_exc()}")
        _send(pipe, "error", error)


if __name__ == "__main__":
    _serve()
