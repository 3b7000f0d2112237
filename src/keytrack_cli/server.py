"""A process's life: claim what it needs, run its services, and stop in order on a signal."""

import asyncio
import logging
import signal
import socket
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager

import uvicorn
from filelock import FileLock, Timeout
from pydantic import ValidationError

from keytrack.context import Context
from keytrack.errors import BadInput, Conflict, KeytrackError
from keytrack.settings import Settings
from keytrack_cli.wiring import BACKGROUND_SERVICES, Running, consumers_of, open_context, run_consumers

ALL_SERVICES = ("api", *BACKGROUND_SERVICES)

Welcome = Callable[[Context], Awaitable[None]]


def read_settings(**options: object) -> Settings:
    """From the environment; options that were given on the command line win."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"KEYTRACK_{str(fault['loc'][0]).upper()}: {fault['msg']}") from None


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


def run_services(settings: Settings, services: Collection[str], welcome: Welcome = print_link) -> None:
    """Until SIGINT or SIGTERM. `welcome` runs once the gateway listens."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    with ExitStack() as stack:
        if settings.broker_url is None:
            stack.enter_context(_sole_use(settings))
        listener = stack.enter_context(_listen(settings)) if "api" in services else None
        try:
            asyncio.run(_run(settings, services, listener, welcome))
        except* KeytrackError as errors:
            raise errors.exceptions[0] from None


@contextmanager
def _sole_use(settings: Settings) -> Iterator[None]:
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(settings.data / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise Conflict(
            f"Another keytrack is running on {settings.data}. Stop it, or pass another --data."
        ) from None
    with lock:
        yield


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise BadInput(f"Cannot listen: {error.strerror}. Pass another --host or --port.") from None
    # Accepted connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    settings.port = listener.getsockname()[1]
    return listener


async def _run(
    settings: Settings, services: Collection[str], listener: socket.socket | None, welcome: Welcome
) -> None:
    async with open_context(settings) as context:
        if settings.broker_url is None:
            context.media.clear_scratch()
        consumers = consumers_of(context, [service for service in services if service != "api"])
        stop = asyncio.Event()
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        async with run_consumers(context, consumers) as running:
            if listener is None:
                print(f"keytrack {', '.join(services)} is running.", flush=True)
                await stop.wait()
            else:
                from keytrack_cli.serving import local_door

                async with local_door(context):
                    await _serve_gateway(context, running, listener, welcome)


async def _serve_gateway(
    context: Context, running: Running, listener: socket.socket, welcome: Welcome
) -> None:
    from keytrack_api.app import create_app

    app = create_app(context, running.problems)
    # No access log: the address of a download link is a secret.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=3
    )
    server = uvicorn.Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    greeting = asyncio.ensure_future(welcome(context))
    serving.add_done_callback(lambda _: greeting.cancel())
    try:
        await asyncio.wait([greeting])
        if not greeting.cancelled():
            greeting.result()
        await asyncio.shield(serving)
    finally:
        server.should_exit = True
        await serving
