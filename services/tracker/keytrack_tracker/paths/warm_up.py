"""Having the kernels ready before the first edit."""

from asyncio import to_thread
from collections.abc import Iterator

from keytrack_tracker.tracking import methods
from keytrack_tracker.video.child import in_child


class _NotCached(Exception):
    pass


async def warm_up() -> None:
    """Compiling holds the GIL for many seconds, so a child does that, and fills Numba's cache on disk."""
    if not await to_thread(_load_without_compiling):
        async with in_child(_compile) as steps:
            await anext(steps)
        await to_thread(methods.load, "auto")


def _load_without_compiling() -> bool:
    from numba.core import event

    class Refusal(event.Listener):
        def on_start(self, _: event.Event) -> None:
            raise _NotCached

        def on_end(self, _: event.Event) -> None:
            pass

    try:
        with event.install_listener("numba:compile", Refusal()):
            methods.load("auto")
    except _NotCached:
        return False
    return True


def _compile() -> Iterator[None]:
    methods.load("auto")
    yield
