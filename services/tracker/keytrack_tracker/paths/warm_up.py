"""Loads a method's kernels before the first edit."""

from asyncio import to_thread
from collections.abc import Iterator
from functools import partial

from keytrack_tracker.tracking import methods
from keytrack_tracker.tracking.methods.base import Method
from keytrack_tracker.video.child import in_child


class _NotCached(Exception):
    pass


async def warm_up(method: Method) -> None:
    """Compiling holds the GIL for many seconds, so a child does that, and fills Numba's cache on disk."""
    if not await to_thread(_load_without_compiling, method):
        async with in_child(partial(_compile, method)) as steps:
            await anext(steps)
        await to_thread(methods.load, method)


def _load_without_compiling(method: Method) -> bool:
    """Whether every kernel was in the cache. It stops at the first that is not."""
    from numba.core import event

    class RaiseOnCompile(event.Listener):
        def on_start(self, _: event.Event) -> None:
            raise _NotCached

        def on_end(self, _: event.Event) -> None:
            pass

    try:
        with event.install_listener("numba:compile", RaiseOnCompile()):
            methods.load(method)
    except _NotCached:
        return False
    return True


def _compile(method: Method) -> Iterator[None]:
    methods.load(method)
    yield
