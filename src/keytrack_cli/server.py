"""Running services in this process: locks, sockets, start-up, and an orderly stop on a signal."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections.abc import Callable, Collection, Coroutine, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from functools import partial

from filelock import FileLock, Timeout
from pydantic import ValidationError

from keytrack.errors import BadInput, Conflict, KeytrackError
from keytrack.infra.context import Context
from keytrack.infra.probes import ProcessHealth, probe_app
from keytrack.infra.settings import Settings
from keytrack_cli import status_line
from keytrack_cli.http_server import listen, serve_http
from keytrack_cli.logs import start_logging
from keytrack_cli.output import print_note
from keytrack_cli.wiring import ALL_SERVICES, consumers_of, open_context, run_consumers

USUAL_START_SECONDS = 5

log = logging.getLogger(__name__)

StartHook = Callable[[Context], Coroutine[None, None, None]]


def read_settings(**options: object) -> Settings:
    """Read the settings from the environment. Options that were given on the command line override it."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(f"KEYTRACK_{str(problem['loc'][0]).upper()}: {problem['msg']}") from None


async def print_link(context: Context) -> None:
    from keytrack_api.access.links import has_password, setup_link

    if await has_password(context):
        print(f"keytrack is running at {context.settings.link('/')}", flush=True)
    else:
        link = await setup_link(context)
        print(
            f"keytrack is running. Open this link to create the operator; it works once:\n\n  {link}\n",
            flush=True,
        )


async def log_start(context: Context) -> None:
    """Replaces `print_link` where output goes to a log, since the setup link is a secret."""
    log.info("keytrack is running at %s", context.settings.link("/"))


def run_services(settings: Settings, on_start: StartHook = print_link, service: str | None = None) -> None:
    """Run all services, or one, until SIGINT or SIGTERM. `on_start` runs once the process is listening."""
    status_line.hide()
    start_logging(settings.json_logs, service or "all")
    services = [service] if service else ALL_SERVICES
    with ExitStack() as stack:
        if settings.broker_url is None:
            stack.enter_context(lock_data_folder(settings))
        listener = stack.enter_context(listen(settings.host, settings.port)) if "api" in services else None
        if listener:
            settings.port = listener.getsockname()[1]
        try:
            with asyncio.Runner(loop_factory=partial(_new_loop, service)) as runner:
                runner.run(_run(settings, services, listener, on_start))
        except* KeytrackError as errors:
            raise _first_error(errors) from None


def _new_loop(service: str | None) -> asyncio.AbstractEventLoop:
    """uvloop makes the gateway quicker, but cannot give the tracker's children a process group."""
    if service != "api" or sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def _first_error(error: BaseException) -> BaseException:
    return _first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


@contextmanager
def lock_data_folder(settings: Settings) -> Iterator[None]:
    """Lock the data folder during the block, or raise `Conflict` if another process holds it."""
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(settings.data / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise Conflict(
            f"Another keytrack is running on {settings.data}. Stop it, or pass another --data."
        ) from None
    with lock:
        yield


async def _run(
    settings: Settings, services: Collection[str], listener: socket.socket | None, on_start: StartHook
) -> None:
    """Parts stop in the reverse order: first no new requests, then no new events, then the database."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    async with AsyncExitStack() as parts:
        context = await parts.enter_async_context(open_context(settings))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        if settings.broker_url is None:
            context.media.clear_scratch()
        running = await parts.enter_async_context(run_consumers(context, consumers_of(context, services)))
        if settings.probe_port:
            probes = parts.enter_context(listen(settings.host, settings.probe_port))
            await parts.enter_async_context(serve_http(probe_app(running), probes))
        if listener:
            from keytrack_api.app import create_app
            from keytrack_cli.local_login import provide_local_login

            await parts.enter_async_context(provide_local_login(context))
            await parts.enter_async_context(serve_http(create_app(context, running), listener))
        # Else every large request makes the collector walk through all that the libraries have loaded.
        gc.freeze()
        async with asyncio.TaskGroup() as tasks:
            messages = [tasks.create_task(on_start(context)), tasks.create_task(_explain_delay(running))]
            await stop.wait()
            for message in messages:
                message.cancel()


async def _explain_delay(running: ProcessHealth) -> None:
    await asyncio.sleep(USUAL_START_SECONDS)
    if running.preparing and not running.context.settings.json_logs:
        print_note(
            "The first start compiles the tracker, which takes about a minute. Until then, paths wait."
        )
        while running.preparing:
            await asyncio.sleep(0.2)
        print_note("The tracker is ready.")
